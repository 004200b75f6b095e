package mpi

import (
	"os"
	"slices"
	"syscall"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An exposure is memory of the user's that a window lets other ranks reach. It must outlive that.
type exposure struct {
	start address
	size  int
	site  job.Site
}

// An exposedStart is the first byte of an exposure.
type exposedStart struct {
	window *window
	start  address
}

func (st *State) expose(w *window, start address, size int) {
	if size == 0 {
		return
	}
	e := exposure{start: start, size: size, site: st.rank.Site()}
	if w.exposures == nil {
		w.exposures = map[address]exposure{}
	}
	if _, listed := w.exposures[start]; !listed {
		st.exposed.Insert(uintptr(start), uintptr(start)+1, exposedStart{w, start})
	}
	w.exposures[start] = e
	if w.freed == start {
		w.freed = 0
	}
}

// announceWindow is for memory that is about to be exposed.
func (st *State) announceWindow(base unsafe.Pointer, size int) unsafe.Pointer {
	st.announceBytes("a window", address(uintptr(base)), size)
	return base
}

const exposureCheck = "window-memory"

// exposureProblem words what has become of the memory.
func (st *State) exposureProblem(e exposure, w *window, what string) func() error {
	return func() error {
		r := st.rank
		problem := fault.New(fault.Buffer, "the memory of %s %s", w, what).With(r.Job.Side(r.ID, e.site, ""))
		if w.freed == e.start && w.freedAt != r.Site() {
			problem = problem.With(r.Job.Side(r.ID, w.freedAt, ""))
		}
		return problem.Advise("Memory must stay allocated until its window is freed, or it is detached.")
	}
}

// checkNotFreed is for a call that lets other ranks at the window's memory.
func (st *State) checkNotFreed(w *window) {
	if e, exposed := w.exposures[w.freed]; exposed {
		st.rank.Survivable(exposureCheck, st.exposureProblem(e, w, "was freed, but the window is still used"))
	}
}

// end is for the call that detaches the memory, or frees its window.
func (e exposure) end(c *call, w *window) {
	c.exposed.DeleteFunc(uintptr(e.start), func(other *exposedStart) bool { return other.window == w })
	delete(w.exposures, e.start)
	page := uintptr(e.start) &^ uintptr(os.Getpagesize()-1)
	if _, _, errno := syscall.RawSyscall(syscall.SYS_MSYNC, page, uintptr(e.start)-page+uintptr(e.size), syscall.MS_ASYNC); errno == syscall.ENOMEM && w.freed != e.start {
		c.rank.Warn(exposureCheck, c.exposureProblem(e, w, "was freed or unmapped"))
	}
}

// checkNotExposed is for memory that is freed. Many programs do that just before they free
// the window, and come to no harm.
func (st *State) checkNotExposed(block job.Free) {
	var inside []exposedStart
	for e := range st.exposed.Overlapping(uintptr(block.Start), uintptr(block.End)) {
		inside = append(inside, *e)
	}
	judged := map[*window]bool{}
	for _, first := range slices.Backward(inside) {
		w := first.window
		if judged[w] {
			continue
		}
		judged[w], w.freed, w.freedAt = true, first.start, block.Site
		st.rank.ResetPermits() // so that the next fence is checked
		if e := w.exposures[w.freed]; w.CheckFree() != nil {
			st.rank.Survivable(exposureCheck, st.exposureProblem(e, w, "is freed while an epoch is open"))
		} else {
			st.rank.Warn(exposureCheck, st.exposureProblem(e, w, "is freed before the window"))
		}
	}
}
