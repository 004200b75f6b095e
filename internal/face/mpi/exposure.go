package mpi

import (
	"os"
	"slices"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An exposure is memory of the user's that a window lets other ranks reach. It must outlive that.
type exposure struct {
	start  address
	size   int
	site   job.Site
	thread int // whose stack holds it, if that is known
}

func (st *State) expose(w *window, start address, size int) {
	if size == 0 {
		return
	}
	e := exposure{start: start, size: size, site: st.rank.Site()}
	if st.checkVariable(start, size); st.checksVariables() {
		if f, _ := st.frameOf(start); f.top != 0 {
			e.thread = syscall.Gettid()
		}
	}
	if w.exposures == nil {
		w.exposures = map[address]exposure{}
	}
	w.exposures[start] = e
	if w.freed == start {
		w.freed = 0
	}
}

const exposureCheck = "window-memory"

// exposureProblem words what has become of the memory.
func (st *State) exposureProblem(e exposure, w *window, what string) func() error {
	return func() error {
		return fault.New(fault.Buffer, "the memory of %s %s", w, what).With(st.rank.Job.Side(st.rank.ID, e.site, "")).
			Advise("Memory must stay allocated until its window is freed, or it is detached.")
	}
}

// checkNotFreed is for a call that lets other ranks at the window's memory.
func (st *State) checkNotFreed(w *window) {
	if e, exposed := w.exposures[w.freed]; exposed {
		st.rank.Survivable(exposureCheck, st.exposureProblem(e, w, "was freed, but the window is still used"))
	}
}

// checkAlive is for the call that ends an exposure.
func (e exposure) checkAlive(c *call, w *window) {
	// Further below the stack pointer than this, memory may belong to another stack of the same thread.
	const nearby = 64 << 10
	page := uintptr(e.start) &^ uintptr(os.Getpagesize()-1)
	if _, _, errno := syscall.RawSyscall(syscall.SYS_MSYNC, page, uintptr(e.start)-page+uintptr(e.size), syscall.MS_ASYNC); errno == syscall.ENOMEM {
		c.rank.Warn(exposureCheck, c.exposureProblem(e, w, "was freed or unmapped"))
	} else if e.thread != 0 && e.thread == syscall.Gettid() && e.start < c.stack && c.stack < e.start+address(e.size)+nearby {
		c.rank.Survivable(exposureCheck, c.exposureProblem(e, w, "is a variable of a function that has returned"))
	}
}

// checkNotExposed is for memory that is about to be freed. Many programs do that just before they free
// the window, and come to no harm.
func (st *State) checkNotExposed(start address, size int) {
	for w := range st.windows.all {
		var inside []address
		for exposed := range w.exposures {
			if exposed-start < address(size) {
				inside = append(inside, exposed)
			}
		}
		if inside == nil {
			continue
		}
		w.freed = slices.Min(inside)
		st.rank.ResetPermits() // so that the next fence is checked
		if e := w.exposures[w.freed]; w.CheckFree() != nil {
			st.rank.Survivable(exposureCheck, st.exposureProblem(e, w, "is freed while an epoch is open"))
		} else {
			st.rank.Warn(exposureCheck, st.exposureProblem(e, w, "is freed before the window"))
		}
	}
}
