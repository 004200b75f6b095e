package memory

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// Pattern is a quiet NaN as a float and, twice, as a double, and an integer that no program counts up to.
const Pattern uint32 = 0x7ff9a7c3 //c:runner HEAP_

const patternSize, pageSize = 4, 4096

// filledAtOnce is how much of an allocation gets the pattern. The rest takes no memory until it is touched, and
// is known to be unset for as long as it has not been.
func filledAtOnce(ranks int) int { return min(max(64<<20/ranks, 64<<10), 1<<20) }

// A freshBlock is an allocation that began unset.
type freshBlock struct {
	start, filled, end shm.Offset
	owner              job.ID
	site               job.Site
}

// A freshList keeps the latest of the job's.
type freshList struct {
	lock   shm.Mutex
	added  shm.Word
	blocks [1024]freshBlock
}

func (l *freshList) add(b freshBlock) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.blocks[int(l.added.Add(1)-1)%len(l.blocks)] = b
}

// with visits the block around an offset, if there is one.
func (l *freshList) with(at shm.Offset, visit func(*freshBlock)) {
	if l.added.Load() == 0 {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	for i := range min(int(l.added.Load()), len(l.blocks)) {
		if b := &l.blocks[i]; b.start <= at && at < b.end {
			visit(b)
			return
		}
	}
}

type freshLists struct{ all, large freshList }

type unsetMemory struct {
	*freshLists
	touched map[shm.Offset]bool // pages
}

// A read is a transfer's, which is judged when it lands.
type read struct {
	target   datatype.Buffer
	site     job.Site
	computes bool
}

func (c *checker) listenForUnset(on *job.Events) {
	c.unset.freshLists = job.Shared[freshLists](c.rank, job.RootMemory)
	on.Allocated.Listen(c.fill)
	on.Deallocated.Listen(func(a job.Allocation) {
		if a.At != 0 && a.Size > 0 {
			for _, list := range []*freshList{&c.unset.all, &c.unset.large} {
				list.with(a.At, func(b *freshBlock) { *b = freshBlock{} })
			}
		}
	})
	on.Folded.Listen(func(b datatype.Buffer) {
		if b.Size() > 0 && c.inSegment(firstByte(b)) {
			c.checkRead(read{b, c.rank.Site(), true})
		}
	})
	on.Issued.Listen(c.aimed)
	on.Landing.Listen(func(attached job.Attachments) {
		for _, a := range attached {
			if r, ok := a.(*read); ok {
				c.checkRead(*r)
			}
		}
	})
}

func (c *checker) inSegment(address uintptr) bool {
	_, found := c.rank.Job.Segment.Find(shm.Address(address), 1)
	return found
}

// words gives the aligned ones that hold any of some bytes.
func words(start uintptr, size int) []uint32 {
	first := start &^ (patternSize - 1)
	return unsafe.Slice((*uint32)(shm.Address(first)), (int(start-first)+size+patternSize-1)/patternSize)
}

func (c *checker) fill(a job.Allocation) {
	if !a.Unset || a.Size == 0 {
		return
	}
	if a.Part && !c.rank.IsUsersOwn(c.rank.Site()) {
		return // ADIOS2 takes such zeros for open spin locks, and no check sees a library's loads: it would only hang
	}
	size := min(a.Size, filledAtOnce(c.rank.World.Size()))
	all := words(addressOf(a.Base), size)
	for i := range all {
		all[i] = Pattern
	}
	b := freshBlock{a.At, a.At + shm.Offset(size), a.At + shm.Offset(a.Size), c.rank.ID, c.rank.Site()}
	if c.unset.all.add(b); b.filled < b.end {
		c.unset.large.add(b)
	}
}

func (c *checker) aimed(t *job.Transfer) {
	computes := t.Atomic && t.Writes && !t.Replaces
	if t.Place.Offset == 0 || t.Writes && !computes || t.Target.Size() == 0 {
		return
	}
	target := t.Target
	base, _ := c.rank.Reach(t.Place)
	target.Base = unsafe.Add(base, t.Displacement)
	if t.Origin.Size() > 0 && t.Origin.Size() < target.Size() { // the rest is left alone
		return
	}
	*job.Attached[read](&t.Attachments) = read{target, c.rank.Site(), computes}
}

// firstUnset finds an element that still holds the whole pattern. Bytes may be a struct's, whose padding nobody
// sets, so a run of them counts as one element.
func (c *checker) firstUnset(b datatype.Buffer) (address uintptr, found bool) {
	element := b.Type.Element()
	for offset, length := range b.Runs() {
		start, unit := addressOf(b.Base)+uintptr(offset), length
		if address, found = c.untouchedPage(start, length); found {
			return address, true
		}
		if length == 1 || !slices.Contains(words(start, length), Pattern) { // a lone byte may well have been set to the pattern's
			continue
		}
		if element != nil && element.Size() > 1 {
			unit = min(element.Size(), length)
		}
		for at := 0; at+unit <= length; at += unit {
			if !slices.ContainsFunc(words(start+uintptr(at), unit), func(word uint32) bool { return word != Pattern }) {
				return start + uintptr(at), true
			}
		}
	}
	return 0, false
}

// untouchedPage looks at the first and the last page of some bytes, beyond the part of a block that was filled.
func (c *checker) untouchedPage(start uintptr, size int) (address uintptr, found bool) {
	if c.unset.large.added.Load() == 0 {
		return 0, false
	}
	segment := c.rank.Job.Segment
	for _, address = range [...]uintptr{start, start + uintptr(size) - 1} {
		at, _ := segment.Find(shm.Address(address), 1)
		if page := at &^ (pageSize - 1); !c.unset.touched[page] {
			c.unset.large.with(at, func(b *freshBlock) { found = at >= b.filled && segment.Untouched(at) })
			if remember(&c.unset.touched, page, true); found {
				return address, true
			}
		}
	}
	return 0, false
}

func (c *checker) checkRead(r read) {
	address, found := c.firstUnset(r.target)
	if !found {
		return
	}
	rank, j := c.rank, c.rank.Job
	build := func() error {
		f := &finding.Finding{
			Kind: finding.Misuse, Headline: "a get reads memory that nobody has set", Sides: []finding.Side{j.Side(rank.ID, r.site, "")},
			Advice: []string{"Fresh memory from MPI or SHMEM holds anything, except that of shmem_calloc. Set it, and synchronize, before it is used."},
		}
		if r.computes {
			f.Headline = "an operation computes with memory that nobody has set"
		}
		at, _ := j.Segment.Find(shm.Address(address), 1)
		var origin freshBlock
		if c.unset.all.with(at, func(b *freshBlock) { origin = *b }); origin.site != 0 {
			f.Sides = append(f.Sides, j.Side(origin.owner, origin.site, "allocated it"))
		}
		return f
	}
	switch {
	case !r.computes:
		rank.Warn(finding.UnsetCheck, build)
	case j.Config.Race:
		rank.FailSoon(finding.UnsetCheck, r.site, build) // the store that sets it may be about to race with this
	default:
		rank.Survivable(finding.UnsetCheck, build)
	}
}
