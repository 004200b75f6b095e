package memory

import (
	"math"
	"strings"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A suspect is a mismatch in what may be work space. C programs keep that behind a pointer to double, for its
// alignment, and store integers and structs there too.
type suspect struct {
	site job.Site
	object
	mismatch string
}

// mayBeWorkSpace is for a block without a type of its own, as new would give it. A real of another size is no such use.
func (c *checker) mayBeWorkSpace(b datatype.Buffer, o object) bool {
	if element := b.Type.Element(); element != nil && element.Kind() >= datatype.Float && element.Kind() != datatype.Pair {
		return false
	}
	return o.storage == allocated || o.storage == heap && !strings.Contains(c.codeAt(o.caller).path, "c++.so")
}

// confirm reports the suspect if its call reads doubles there. Two small integers, taken for one, are tiny or not a number.
func (c *checker) confirm(u job.Use) {
	const size, most, smallest, largest = 8, 16, 1e-30, 1e30
	if c.suspect.site != u.Site || u.Write || u.Buffer.Type.Element() == nil || !c.suspect.holds(firstByte(u.Buffer)) {
		return
	}
	lowest, highest := u.Buffer.Span()
	count, found := min((highest-lowest)/size, int(c.suspect.end-firstByte(u.Buffer))/size, most), false
	for _, value := range unsafe.Slice((*float64)(unsafe.Add(u.Buffer.Base, lowest)), count) {
		if value = math.Abs(value); value != 0 && !(smallest < value && value < largest) {
			return
		}
		found = found || value != 0
	}
	if found {
		c.reportMismatch(c.suspect.mismatch, c.suspect.object)
	}
}
