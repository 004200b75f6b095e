// Package rma is MPI's windows: their memory, epochs, operations and hints. Everything here runs
// between job.Rank's Enter and Leave. Attributes are the faces' to keep.
package rma

import (
	"cmp"
	"fmt"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A Flavor is how a window came by its memory, numbered as in the standard ABI.
type Flavor int

// The flavors.
const ( //c:mpi
	FlavorCreate   Flavor = iota + 311 // = MPI_WIN_FLAVOR_CREATE
	FlavorAllocate                     // = MPI_WIN_FLAVOR_ALLOCATE
	FlavorDynamic                      // = MPI_WIN_FLAVOR_DYNAMIC
	FlavorShared                       // = MPI_WIN_FLAVOR_SHARED
)

// table is the one record that all ranks of a window share. A part for each rank follows it.
type table struct {
	locks      lockTable
	released   shm.Word
	shared     shm.Offset // the memory of a shared window
	sharedSize int
	hasSlack   bool // some part has
	_          [8]byte
}

// A part is one rank's memory, and the state of access to it.
type part struct {
	place   job.Place
	size    int
	unit    int
	noPut   [2]bool // promised at the last even and the last odd fence
	exposed shm.Word
	regions regionList
	start   partStart

	_       job.Padding // the rest is written often
	atomics shm.Mutex
	lock    partLock

	public regionList // the copies that the separate model makes

	// A strict run needs these for its freedoms.
	fences, awaited shm.Word // how many it has entered, and whether an operation waits for the next
	opened          job.SyncVar
	undelivered     shm.Word // origins that have completed, but whose transfers have not landed
	_               job.Padding
}

func tableSize(ranks int) int { return shm.SizeOf[table](1) + shm.SizeOf[part](ranks) }

// A Window is one rank's handle on a window.
type Window struct {
	Name   string
	Holder Holder // nil unless a face takes permits

	rank   *job.Rank
	comm   *comm.Comm
	flavor Flavor
	at     shm.Offset
	table  *table
	parts  []part
	queue  *transfer.Queue
	hints  hints

	base         unsafe.Pointer
	block        Block                  // of an allocated window
	pin          *job.Pin               // of a created one
	attached     map[uintptr][]*job.Pin // of a dynamic one
	emptyRegions ordered.Tree[struct{}]
	mapped       bool    // the program may have a pointer to another rank's part
	copies       *copies // nil in the unified model
	firstLock    firstLock
	neverLocked  bool // it was made with the hint no_locks

	epochs
	freedoms
	collectives
	_ job.Padding
}

// Create makes a window over the caller's own memory.
func Create(c *comm.Comm, base unsafe.Pointer, size, unit int, given *info.Info) (*Window, error) {
	w, err := begin(c, FlavorCreate, size, unit, given)
	if err != nil {
		return nil, err
	}
	if base == nil && size > 0 {
		// Displacements are then addresses, which is how programs did without dynamic windows.
		if err := w.rank.Forgive(fault.New(fault.Arg, "a window of %d bytes has a null base", size).SurvivedBy(fault.OpenMPI, "argument")); err != nil {
			return nil, err
		}
	}
	own := offer{size: size, unit: unit}
	w.base = base
	if own.place, w.pin = w.rank.Expose(base, size); w.pin != nil {
		transfer.OpenMailbox(w.rank)
	}
	return w.join(c, own)
}

// Allocate makes a window over new, zeroed memory.
func Allocate(c *comm.Comm, size, unit int, given *info.Info) (*Window, error) {
	w, err := begin(c, FlavorAllocate, size, unit, given)
	if err != nil {
		return nil, err
	}
	own := offer{size: size, unit: unit}
	w.block, err = AllocBlock(w.rank, size, given)
	w.base, own.failed = w.block.Base, err != nil
	own.place, _ = w.rank.Expose(w.base, size)
	return w.join(c, own)
}

// AllocateShared makes a window whose parts follow each other in memory that every rank can load and store.
func AllocateShared(c *comm.Comm, size, unit int, given *info.Info) (*Window, error) {
	w, err := begin(c, FlavorShared, size, unit, given)
	if err != nil {
		return nil, err
	}
	if !c.OnOneNode() {
		return nil, fault.New(fault.RMAShared, "the ranks of a shared window are on different nodes").
			Advise("Split the communicator with MPI_COMM_TYPE_SHARED first.")
	}
	own := offer{place: job.Place{Owner: w.rank.ID}, size: size, unit: unit}
	own.alignment, own.apart = max(w.hints.alignment, cacheLine), w.hints.flags[hintNoncontig]
	return w.join(c, own)
}

// CreateDynamic makes a window without memory, to which each rank can Attach some.
func CreateDynamic(c *comm.Comm, given *info.Info) (*Window, error) {
	w, err := begin(c, FlavorDynamic, 0, 1, given)
	if err != nil {
		return nil, err
	}
	w.rank.AllowAccess() // an operation that is not within one region goes by address
	return w.join(c, offer{place: job.Place{Owner: w.rank.ID}, unit: 1})
}

func begin(c *comm.Comm, flavor Flavor, size, unit int, given *info.Info) (*Window, error) {
	switch {
	case size < 0:
		return nil, fault.New(fault.Size, "the size of a window is %d", size)
	case unit <= 0:
		return nil, fault.New(fault.Disp, "the displacement unit of a window is %d, but must be positive", unit)
	}
	r := c.Endpoint().Rank
	w := &Window{rank: r, flavor: flavor, hints: defaultHints}
	w.queue = transfer.NewQueue(r, w.String)
	w.hints.apply(given)
	w.neverLocked = w.hints.flags[hintNoLocks]
	if flavor == FlavorAllocate || flavor == FlavorShared {
		w.hints.alignment = alignmentOf(given)
	}
	return w, c.RequireIntra()
}

// An offer is what a rank brings to the making of a window.
type offer struct {
	place                 job.Place
	size, unit, alignment int
	failed                bool
	apart                 bool // its part of a shared window need not follow the one before, and is aligned
}

// hasSlack holds where a part has room before it, since only its owner can tell which place is aligned.
// Processes map the segment at addresses that agree only within a page.
func (o *offer) hasSlack() bool { return o.apart && o.size > 0 && o.alignment > pageSize }

func (w *Window) join(c *comm.Comm, own offer) (*Window, error) {
	var moved []part
	err := c.DoInternal(comm.Internal{
		Name: "make window " + string(rune(w.flavor)), Data: comm.Raw(&own), Finish: w.build,
		Read: func(g comm.Gathered) error {
			if result := *g.Result(); result < 0 {
				size := comm.Contribution[offer](g, int(^result)).size
				return fault.Failed(fault.NoMem, "there is no memory for a window in which rank %d asks for %d bytes", ^result, size)
			}
			w.view(shm.Offset(*g.Result()), g.Size())
			moved = w.partsToAlign(g)
			return nil
		},
	})
	if err != nil {
		w.releaseMemory()
		return nil, err
	}
	if w.table.hasSlack {
		w.align(moved, own.alignment)
		_ = c.DoInternal(comm.Internal{Name: "align window"}) // only a Read can fail
	}
	own.place = w.parts[c.Rank()].place
	if w.table.shared != 0 {
		w.base, _ = w.rank.Reach(own.place)
	}
	if w.table.shared != 0 && w.rank.On.Allocated.Heard() {
		w.rank.On.Allocated(w.sharedPart(own.place, own.size))
		_ = c.DoInternal(comm.Internal{Name: "fill window"})
	}
	w.comm = c.Private("window")
	w.comm.Name, w.comm.Topology = w.String(), nil
	if w.flavor == FlavorShared {
		w.mapParts()
	} else if w.rank.Job.Config.Separate {
		w.separate()
	}
	if w.base != nil {
		w.announceExposed(w.base, own.size, own.place)
	}
	w.announce()
	w.own().start.madeAt.Store(time.Now().UnixNano())
	return w, nil
}

func (w *Window) sharedPart(place job.Place, size int) job.Allocation {
	return job.Allocation{Base: w.base, At: place.Offset, Size: size, Unset: true, Part: true}
}

// partsToAlign gives this rank's part if it has slack, and those that must follow it.
func (w *Window) partsToAlign(g comm.Gathered) []part {
	if !comm.Contribution[offer](g, g.Own()).hasSlack() {
		return nil
	}
	end := g.Own() + 1
	for end < g.Size() && !comm.Contribution[offer](g, end).apart {
		end++
	}
	return w.parts[g.Own():end]
}

// align moves parts down together, until the first is aligned in this process.
func (w *Window) align(parts []part, alignment int) {
	var excess shm.Offset
	for i := range parts {
		if i == 0 {
			excess = shm.Offset(uintptr(w.rank.Job.Segment.Pointer(parts[0].place.Offset)) % uintptr(alignment))
		}
		parts[i].place.Offset -= excess
	}
}

func (w *Window) view(at shm.Offset, ranks int) {
	segment := w.rank.Job.Segment
	w.at, w.table, w.parts = at, shm.At[table](segment, at), shm.Slice[part](segment, at+shm.Offset(tableSize(0)), ranks)
}

// build makes the table. Its result is the table's offset, or the complement of a rank that has no memory.
func (w *Window) build(g comm.Gathered) {
	total, hasSlack := 0, false
	for rank := range g.Size() {
		o := comm.Contribution[offer](g, rank)
		if w.flavor == FlavorShared {
			if o.apart = o.apart || total == 0; o.apart {
				total += -total & (min(o.alignment, pageSize) - 1)
			}
			if o.hasSlack() {
				total, hasSlack = total+o.alignment, true
			}
			o.place.Offset, o.failed = shm.Offset(total), o.size > w.rank.Job.Capacity()-total
			total += o.size
		}
		if o.failed {
			*g.Result() = ^int64(rank)
			return
		}
	}
	var shared shm.Offset
	if total > 0 {
		var err error
		// One more byte keeps an empty last part's address inside the allocation.
		if shared, err = w.rank.Job.Segment.AllocData(max(total+1, pageSize)); err != nil {
			*g.Result() = ^0
			return
		}
	}
	w.view(w.rank.Alloc(tableSize(g.Size())), g.Size())
	w.table.shared, w.table.sharedSize, w.table.hasSlack = shared, max(total+1, pageSize), hasSlack
	for rank := range w.parts {
		o, p := comm.Contribution[offer](g, rank), &w.parts[rank]
		p.place, p.size, p.unit = o.place, o.size, o.unit
		p.place.Offset += shared
	}
	*g.Result() = int64(w.at)
}

// CheckFree says why Free would fail, for a face that must run attribute callbacks in between.
func (w *Window) CheckFree() error {
	return cmp.Or(w.requireNoAccess("freed"), w.requireNoExposure("freed"))
}

// Free is collective. No epoch may be open.
func (w *Window) Free() error {
	if err := w.CheckFree(); err != nil {
		return err
	}
	w.closeFence()
	w.turn(noAccess)
	w.deliver()
	// Only locks need the barrier, and pointers into the memory.
	w.synchronize("free window", 0, w.neverLocked && w.hints.flags[hintNoLocks] && !w.mapped)
	w.copies.free()
	if w.mapped {
		w.rank.On.Unmapped.Announce(w.comm.Context())
	}
	if w.base != nil {
		w.rank.On.Withdrawn.Announce(job.Region{Base: w.base, Size: w.own().size, Separate: w.copies.Number()})
	}
	if w.table.shared != 0 {
		w.rank.On.Deallocated.Announce(w.sharedPart(w.own().place, w.own().size))
	}
	w.freeRegions()
	w.releaseMemory()
	if segment := w.rank.Job.Segment; w.table.released.Add(1) == int64(len(w.parts)) {
		w.announceDestroyed()
		if w.table.shared != 0 {
			segment.Free(w.table.shared, w.table.sharedSize)
		}
		segment.Free(w.at, tableSize(len(w.parts)))
	}
	w.comm.Free()
	return nil
}

func (w *Window) releaseMemory() {
	w.rank.Withdraw(w.pin)
	w.block.Free(w.rank)
}

func (w *Window) own() *part { return &w.parts[w.comm.Rank()] }

// Comm is the window's own communicator, for its rank, size and group.
func (w *Window) Comm() *comm.Comm { return w.comm }

// Flavor says how the window was made.
func (w *Window) Flavor() Flavor { return w.flavor }

// Local gives the caller's own part.
func (w *Window) Local() (base unsafe.Pointer, size, unit int) {
	return w.base, w.own().size, w.own().unit
}

// SetName names the window, in findings too.
func (w *Window) SetName(name string) {
	w.Name = name
	w.comm.Name = w.String()
	w.announce()
}

// String names the window in a finding.
func (w *Window) String() string {
	if w.Name == "" {
		return "a window"
	}
	return fmt.Sprintf("window %q", w.Name)
}

// SharedQuery gives a rank's part, for loads and stores. Its size is 0 where those cannot reach it.
// For comm.ProcNull it gives the first part that is not empty.
func (w *Window) SharedQuery(rank int) (base unsafe.Pointer, size, unit int, err error) {
	if rank == comm.ProcNull {
		for rank := range w.parts {
			if base, size, unit, _ = w.SharedQuery(rank); size > 0 {
				return base, size, unit, nil
			}
		}
		return nil, 0, w.parts[0].unit, nil
	}
	if err := w.checkRank(rank); err != nil {
		return nil, 0, 0, err
	}
	if base = w.reach(rank); base == nil {
		return nil, 0, w.parts[rank].unit, nil
	}
	if rank != w.comm.Rank() && !w.mapped {
		w.holdLock(allRanks)
		w.mapParts()
	}
	return base, w.parts[rank].size, w.parts[rank].unit, nil
}

// reach gives a rank's part, or nil if it is empty or cannot be loaded from here.
func (w *Window) reach(rank int) (base unsafe.Pointer) {
	p, j := &w.parts[rank], w.rank.Job
	if p.size > 0 && (rank == w.comm.Rank() || p.place.Offset != 0 && !w.Separate() && j.Node(p.place.Owner) == j.Node(w.rank.ID)) {
		base, _ = w.rank.Reach(p.place)
	}
	return base
}

func (w *Window) checkRank(rank int) error {
	if rank < 0 || rank >= len(w.parts) {
		return fault.New(fault.Rank, "the target is %d, but the ranks of %s are 0 to %d", rank, w, len(w.parts)-1)
	}
	return nil
}
