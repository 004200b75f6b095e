package gpu

import (
	"hash/crc32"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// Programs commit two races with a new allocation that hardware wins for them. A plain run does too, for a bounded time
// after the allocation, and warns if that has changed the outcome.
//
// They clear it and let other PEs write to it with no barrier in between, which works where all PEs have a core and a
// store is far quicker than a put. So an operation on another PE waits until that PE has made its next call. Clearing
// new memory changes none of its bytes, so the first such operation is tried at once, to see whether it is overwritten.
//
// They copy out what the kernels of other PEs put there as soon as their own kernel has ended, which works where
// the GPUs run side by side. So such a copy waits until all PEs have ended as many kernels.

const (
	headStartLimit = 250 * time.Millisecond
	headStartCheck = "head-start"
)

// progress is symmetric.
type progress struct {
	movedOn shm.Word // the allocations after which the PE has made another call
	kernels shm.Word // those that have ended since the last allocation
	trial   shm.Word // its phase, plus trialPhases times the allocations
	watched [2]watchedBytes
	lost    uint // a bit for each of those that the PE has changed
}

const (
	trialOpen = iota
	trialBegun
	trialWatched
	trialLost
	trialOver
	trialPhases
)

type watchedBytes struct {
	at   shm.Offset
	size int
	sum  uint32
}

// everything is what a first try has to do.
const everything = ^uint(0)

type headStart struct {
	*progress
	segment *shm.Segment

	allocations int64
	allocator   int              // the thread that has yet to make its next call, or 0
	waitUntil   time.Time        // zero when there is nobody to wait for
	uncleared   []unsafe.Pointer // the latest allocations, between which there was no other call
}

func (h *headStart) phase(of int64) int64 { return h.allocations*trialPhases + of }

func (h *headStart) sum(w watchedBytes) uint32 {
	return crc32.ChecksumIEEE(shm.Slice[byte](h.segment, w.at, w.size))
}

func (h *headStart) beforeAllocation() {
	if h.allocator == 0 {
		h.uncleared = nil
	}
	h.Advance()
	h.kernels.Store(0)
	h.trial.Store(h.phase(trialPhases + trialOpen))
}

func (h *headStart) afterAllocation(base unsafe.Pointer, cleared bool) {
	h.allocations++
	if h.allocator, h.waitUntil = syscall.Gettid(), time.Now().Add(headStartLimit); !cleared {
		h.uncleared = append(h.uncleared, base)
	}
}

// Advance notes that this PE has moved on from its last allocation. It first lets an operation that it has overwritten be done again.
func (h *headStart) Advance() {
	if h.allocator == 0 || h.allocator != syscall.Gettid() {
		return
	}
	h.allocator = 0
	for limit := time.Now().Add(headStartLimit); h.trial.Load() != h.phase(trialOver) && time.Now().Before(limit); shm.Yield() {
		if h.trial.CompareAndSwap(h.phase(trialOpen), h.phase(trialOver)) {
			break
		}
		if h.trial.Load() == h.phase(trialWatched) {
			h.judge()
		}
	}
	h.movedOn.Store(h.allocations)
}

func (h *headStart) judge() {
	verdict := int64(trialOver)
	h.lost = 0
	for i, w := range h.watched {
		if w.size > 0 && h.sum(w) != w.sum {
			h.lost, verdict = h.lost|1<<i, trialLost
		}
	}
	h.trial.CompareAndSwap(h.phase(trialWatched), h.phase(verdict))
}

// A target is bytes at a symmetric address.
type target struct {
	address unsafe.Pointer
	bytes   int
}

// reach runs an operation on one or two targets of a PE. If it is run again, it is told which have been overwritten.
func (c *call) reach(ctx *symmetric.Context, pe int, operation func(lost uint) error, targets ...target) {
	h := &c.symmetricHeap
	if h.pads {
		c.checkPadding(targets[0].address, targets[0].bytes)
	}
	if h.waitUntil.IsZero() || !c.giveHeadStart(ctx.Team.Translate(pe, c.self.World), operation, targets) {
		c.check(operation(everything))
	}
}

func (c *call) giveHeadStart(pe int, operation func(lost uint) error, targets []target) (done bool) {
	h := &c.symmetricHeap.headStart
	h.Advance()
	theirs := (*progress)(c.self.Reach(unsafe.Pointer(h.progress), pe))
	if time.Now().After(h.waitUntil) {
		h.waitUntil = time.Time{}
	}
	if theirs == nil || pe == c.self.Me() || h.waitUntil.IsZero() {
		return false
	}
	if done = c.isUncleared(targets) && theirs.trial.CompareAndSwap(h.phase(trialOpen), h.phase(trialBegun)); done {
		c.check(operation(everything))
		theirs.watched = [2]watchedBytes{}
		for i, t := range targets {
			w := &theirs.watched[i]
			w.at, _ = h.segment.Find(c.self.Reach(t.address, pe), t.bytes)
			w.size = t.bytes
			w.sum = h.sum(*w)
		}
		theirs.trial.Store(h.phase(trialWatched))
	}
	isLost := func() bool { return done && theirs.trial.Load() == h.phase(trialLost) }
	for theirs.movedOn.Load() < h.allocations && !isLost() && time.Now().Before(h.waitUntil) {
		c.rank.Poll(func() bool { return false })
	}
	if done && !theirs.trial.CompareAndSwap(h.phase(trialWatched), h.phase(trialOver)) && isLost() {
		c.check(operation(theirs.lost))
		theirs.trial.CompareAndSwap(h.phase(trialLost), h.phase(trialOver))
		c.warnOfHeadStart(targets[0].address, "PE %d was still setting up memory that this call uses, so simrun has held the call back", pe)
	}
	return done
}

func (c *call) isUncleared(targets []target) bool {
	return !slices.ContainsFunc(targets, func(t target) bool {
		a, found := c.gpu.Find(t.address)
		return !found || t.bytes == 0 || !slices.Contains(c.symmetricHeap.uncleared, a.Base)
	})
}

func (st *State) warnOfHeadStart(address unsafe.Pointer, format string, pe int) {
	st.rank.Warn(headStartCheck, func() error {
		a, _ := st.gpu.Find(address)
		return fault.New(fault.Other, format, pe).With(st.rank.Job.Side(st.rank.ID, a.Site, "allocated it")).
			Advise("That has changed the result, and hardware promises no such order. Put a barrier of all PEs in between. -race names both sides.")
	})
}

// outwaitKernels comes before a copy.
func (st *State) outwaitKernels(source rows) {
	h := &st.symmetricHeap
	if a, known := st.gpu.Find(source.base); !known || a.Kind != device.Symmetric || st.self == nil || h.waitUntil.IsZero() {
		return
	}
	for pe := range st.self.Size() {
		theirs := (*progress)(st.self.Reach(unsafe.Pointer(h.progress), pe))
		isBehind := func() bool {
			return theirs != nil && theirs.kernels.Load() < h.kernels.Load() && time.Now().Before(h.waitUntil)
		}
		if !isBehind() {
			continue
		}
		before := source.sum()
		for isBehind() {
			st.rank.Poll(func() bool { return false })
		}
		if source.sum() != before {
			st.warnOfHeadStart(source.base, "kernels were still putting into the memory that this call copies, so simrun has held it back until that of PE %d had ended", pe)
		}
	}
}

func (r rows) sum() (sum uint32) {
	for i := 0; i < r.height && r.width > 0; i++ {
		sum = crc32.Update(sum, crc32.IEEETable, r.row(i))
	}
	return sum
}
