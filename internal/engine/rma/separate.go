package rma

import (
	"bytes"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// In the separate memory model the program's memory is the private copy of a window, and transfers reach a
// public one in the segment. The owner's synchronizations carry the changes of one to the other.
type copies struct {
	*Window
	list ordered.Tree[publicCopy]
}

type publicCopy struct {
	region
	private, public []byte
	agreed          []byte // the value of each byte when it was last carried over
}

// A direction is the ways in which a synchronization carries changes.
type direction uint8

const (
	publish direction = 1 << iota // from private to public
	refresh                       // and back

	neitherWay direction = 0
)

// Separate reports whether the window has the separate memory model. MPI defines none for shared memory.
func (w *Window) Separate() bool { return w.copies != nil }

func (w *Window) separate() {
	w.copies = &copies{Window: w}
	w.queue.Copies = w.copies
	w.copies.add(w.base, w.own().size)
	_ = w.comm.DoInternal(comm.Internal{Name: "share public copies"}) // only a Read can fail
}

// meet is the part of every synchronization that concerns the rank's loads and stores.
func (w *Window) meet(way direction) {
	if w.copies != nil || w.rank.On.Synced.Heard() {
		w.meetInFull(way)
	}
}

func (w *Window) meetInFull(way direction) {
	if w.copies == nil {
		way = neitherWay
	} else {
		w.copies.merge(way)
	}
	w.rank.On.Synced.Announce(job.Sync{Window: w.comm.Context(), Publishes: way&publish != 0, Refreshes: way&refresh != 0})
}

func (c *copies) Number() int64 {
	if c == nil {
		return 0
	}
	return c.comm.Context()
}

// add gives memory a public copy, unless it is a window over the whole address space.
func (c *copies) add(base unsafe.Pointer, size int) {
	if c == nil || base == nil || size == 0 || size > c.rank.Job.Capacity() {
		return
	}
	at := c.rank.Alloc(size)
	added := publicCopy{
		region{uintptr(base), uintptr(base) + uintptr(size), at},
		unsafe.Slice((*byte)(base), size), shm.Slice[byte](c.rank.Job.Segment, at, size), make([]byte, size),
	}
	carry(added.public, added.private, added.agreed)
	c.list.Insert(added.start, added.end, added)
	c.insertRegion(&c.own().public, added.region)
}

// remove gives the program what was last written to the copy that starts at an address.
func (c *copies) remove(start uintptr) {
	if c == nil {
		return
	}
	p, found := c.list.Delete(start)
	if !found {
		return
	}
	list := &c.own().public
	list.lock.Lock()
	c.regions(list).Delete(start)
	list.lock.Unlock()
	// Many programs free their memory just before its window. That must not be written to.
	if c.rank.Handler == nil || c.flavor == FlavorAllocate || c.isMapped(c.comm.Rank(), start, len(p.private)) {
		for from := 0; from < len(p.private); from += cacheLine {
			to := min(from+cacheLine, len(p.private))
			if agreed := p.agreed[from:to]; !bytes.Equal(p.public[from:to], agreed) && bytes.Equal(p.private[from:to], agreed) {
				copy(p.private[from:to], p.public[from:to])
			}
		}
	}
	c.rank.Job.Segment.Free(p.offset, len(p.public))
}

func (c *copies) free() {
	if c == nil {
		return
	}
	const highest = ^uintptr(0)
	for p := c.list.Floor(highest); p != nil; p = c.list.Floor(highest) {
		c.remove(p.start)
	}
	c.freeRegionList(&c.own().public)
}

// merge holds transfers off, so that a flag never arrives without the data that went before it.
func (c *copies) merge(way direction) {
	list := &c.own().public
	list.lock.Lock()
	defer list.lock.Unlock()
	for p := range c.list.Backward() {
		if way&publish != 0 {
			carry(p.public, p.private, p.agreed)
		}
		if way&refresh != 0 {
			carry(p.private, p.public, p.agreed)
		}
	}
}

// carry copies the bytes that have changed since they were agreed, and no others.
func carry(to, from, agreed []byte) {
	const stretch = 512
	for start := 0; start < len(from); start += stretch {
		end := min(start+stretch, len(from))
		if bytes.Equal(from[start:end], agreed[start:end]) {
			continue
		}
		for i := start; i < end; i++ {
			if value := from[i]; value != agreed[i] {
				to[i], agreed[i] = value, value
			}
		}
	}
}

func (c *copies) Move(owner job.ID, data []byte, spans []shm.Span, write bool) error {
	list := &c.parts[c.comm.RankOf(owner)].public
	for _, s := range spans {
		for end := s.Address + uintptr(s.Size); s.Address < end; {
			moved := c.movePublic(list, data[:end-s.Address], s.Address, write)
			if moved == 0 {
				moved = int(end - s.Address)
				if err := c.moveUncopied(owner, data[:moved], s.Address, write); err != nil {
					return err
				}
			}
			data, s.Address = data[moved:], s.Address+uintptr(moved)
		}
	}
	return nil
}

// movePublic moves as much as one copy holds.
func (c *copies) movePublic(list *regionList, data []byte, address uintptr, write bool) int {
	list.lock.Lock()
	defer list.lock.Unlock()
	r := c.regions(list).Holding(address)
	if r == nil {
		return 0
	}
	public := shm.Slice[byte](c.rank.Job.Segment, r.offset, int(r.end-r.start))[address-r.start:]
	if write {
		return copy(public, data)
	}
	return copy(data, public)
}

// moveUncopied is for a window at MPI_BOTTOM, and for a transfer outside a window that has been forgiven.
func (c *copies) moveUncopied(owner job.ID, data []byte, address uintptr, write bool) error {
	switch spans := []shm.Span{{Address: address, Size: len(data)}}; {
	case !c.rank.Job.Config.Processes && !c.rank.Guest:
		return fault.New(fault.RMARange, "a transfer reaches memory that is no longer attached to %s", c.Window)
	case write:
		return c.rank.WritePrivate(owner, data, spans)
	default:
		return c.rank.ReadPrivate(owner, data, spans)
	}
}
