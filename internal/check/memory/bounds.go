package memory

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

const boundsCheck = "buffer-size"

// maxRuns bounds the work on a datatype that leaves the object which it starts in.
const maxRuns = 1 << 12

// checkBounds takes the object at the buffer's first byte.
func (c *checker) checkBounds(a job.Argument, o object) {
	b, base := a.Buffer, addressOf(a.Buffer.Base)
	lowest, highest := b.Span()
	if a.From != nil && !c.checkDisplacement(addressOf(a.From), b, o) {
		return
	}
	switch {
	case o.storage == freed:
		c.reportFreed(o)
	case o.bounded() && base+uintptr(highest) <= o.limit:
	case b.Type.Scattered() && !isArrayIn(b, o):
		c.checkEntries(b)
	case o.bounded():
		c.reportOverrun(a, o, highest-lowest, base+uintptr(highest))
	case o.storage == unnamed:
		if o.limit != 0 && base+uintptr(highest) > o.limit {
			c.reportBounds(o, countAdvice, "%s of %s runs past the end of its array on the stack", subject(a), finding.Count(highest-lowest, "byte"))
		}
	case lowest != 0:
		if around := c.objectAt(base); around.bounded() && !c.inSegment(firstByte(b)) {
			c.reportEntry(b, around, lowest)
		}
	}
}

// isArrayIn reports several items of which the first lies in the object. A datatype that joins objects on purpose has no such item.
func isArrayIn(b datatype.Buffer, o object) bool {
	one := datatype.Buffer{Base: b.Base, Count: 1, Type: b.Type}
	_, highest := one.Span()
	extent := b.Type.Extent()
	return o.bounded() && b.Count > 1 && addressOf(b.Base)+uintptr(highest) <= o.end && 0 < extent && uintptr(extent) <= o.end-o.start
}

// checkEntries is for a datatype whose displacements may be differences of addresses. Each entry has its own object.
func (c *checker) checkEntries(b datatype.Buffer) {
	base, seen := addressOf(b.Base), 0
	home := c.objectAt(base)
	o := home
	for offset, length := range b.Runs() {
		start := base + uintptr(offset)
		end := start + uintptr(length)
		if !o.holds(start) {
			o = c.objectAt(start)
		}
		// Entries in variables that touch have become one run.
		for (o.storage == static || o.storage == local) && end > o.limit {
			if o = c.objectAt(o.end); o.storage == gap || o.storage == freed {
				return
			}
		}
		switch seen++; {
		case home.bounded() && (hasWrapped(home, base, offset, b.Type) || o.storage == gap || o.storage == freed):
			c.reportEntry(b, home, offset)
		case o.storage == freed:
			c.reportFreed(o)
		case o.bounded() && end > o.limit:
			c.reportBounds(o, "Each entry must fit the variable or block that it starts in.",
				"an entry of the datatype, at displacement %d, runs %s past the end of %s", offset, finding.Count(int(end-o.end), "byte"), &o)
		case seen < maxRuns:
			continue
		}
		return
	}
}

// checkDisplacement is for a block of a collective. One that lies in some other object may have been put there on purpose.
func (c *checker) checkDisplacement(from uintptr, b datatype.Buffer, o object) (ok bool) {
	if o.holds(from) && o.holds(firstByte(b)) {
		return true
	}
	home, offset := c.objectAt(from), int(addressOf(b.Base)-from)
	wrapped := hasWrapped(home, from, offset, b.Type)
	if !home.bounded() || b.Type.Scattered() && !wrapped || !wrapped && (o.bounded() || o.storage == unnamed && !c.hasOwnSlots(home) || c.inSegment(firstByte(b))) {
		return true
	}
	displacement, advice := offset/max(b.Type.Extent(), 1), "Displacements count items of the datatype, and each block must lie in the buffer."
	if wrapped {
		advice = wrapAdvice
	}
	if offset < 0 {
		c.reportBounds(home, advice, "a block's displacement is negative (%d), and leads outside %s", displacement, &home)
	} else {
		c.reportBounds(home, advice, "a block's displacement of %d leads past the end of %s", displacement, &home)
	}
	return false
}

func (c *checker) hasOwnSlots(o object) bool { return o.storage == local && o.limit == o.end }

const wrapAdvice = "It has wrapped around in an int. Count in a larger datatype, or use the call's _c form, which takes 64 bits."

// hasWrapped reports an offset that leads out of an object, and would have led into it with a 33rd bit.
func hasWrapped(o object, base uintptr, offset int, t *datatype.Type) bool {
	unit := t.Extent()
	if element := t.Element(); t.Scattered() && element != nil {
		unit = element.Extent()
	}
	at := base + uintptr(offset)
	return offset < 0 && !o.holds(at) && (o.holds(at+1<<32) || o.holds(at+uintptr(unit)<<32))
}

func (c *checker) reportEntry(b datatype.Buffer, home object, offset int) {
	if advice := "Each entry must lie in a variable or an allocated block."; offset >= 0 {
		c.reportBounds(home, advice, "an entry of the datatype, at displacement %d, lies past the end of %s", offset, &home)
	} else {
		if hasWrapped(home, addressOf(b.Base), offset, b.Type) {
			advice = wrapAdvice
		}
		c.reportBounds(home, advice, "an entry of the datatype has a negative displacement (%d), which leads outside %s", offset, &home)
	}
}

const countAdvice = "The count times the datatype's size must fit, even if less data arrives."

func subject(a job.Argument) string {
	if a.From != nil {
		return "a rank's part"
	}
	return cmp.Or(a.What, "a buffer")
}

func (c *checker) reportOverrun(a job.Argument, o object, size int, end uintptr) {
	advice := countAdvice
	switch {
	case a.Spare:
		c.rank.Warn(boundsCheck, func() error {
			return c.withOrigin(fault.New(fault.Buffer, "%s, of %d bytes, would not fit %s", a.What, size, &o), &o).
				Advise("Another library's text may be longer. Size the array with the call's MPI_MAX_ constant.")
		})
		return
	case a.What != "":
		advice = "All that the call is told of must fit the memory that it starts in."
	case a.From != nil:
		advice = "Each block's displacement and count must fit the buffer."
	case !a.Buffer.Type.Predefined():
		advice = "All that the count and the datatype reach must fit, even if less data arrives."
	}
	c.reportBounds(o, advice, "%s of %s runs %d past the end of %s", subject(a), finding.Count(size, "byte"), end-o.end, &o)
}

func (c *checker) reportBounds(o object, advice, format string, args ...any) {
	c.rank.Survivable(boundsCheck, func() error { return c.withOrigin(fault.New(fault.Buffer, format, args...), &o).Advise(advice) })
}
