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

func (st *State) expose(w *window, start address, size int) {
	if size == 0 {
		return
	}
	e := exposure{start: start, size: size, site: st.rank.Site()}
	if w.exposures == nil {
		w.exposures = map[address]exposure{}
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

// checkAlive is for the call that ends an exposure.
func (e exposure) checkAlive(c *call, w *window) {
	page := uintptr(e.start) &^ uintptr(os.Getpagesize()-1)
	if _, _, errno := syscall.RawSyscall(syscall.SYS_MSYNC, page, uintptr(e.start)-page+uintptr(e.size), syscall.MS_ASYNC); errno == syscall.ENOMEM && w.freed != e.start {
		c.rank.Warn(exposureCheck, c.exposureProblem(e, w, "was freed or unmapped"))
	}
}

// checkNotExposed is for memory that is freed. Many programs do that just before they free
// the window, and come to no harm.
func (st *State) checkNotExposed(block job.Free) {
	for w := range st.windows.all {
		var inside []address
		for exposed := range w.exposures {
			if block.Start <= uint64(exposed) && uint64(exposed) < block.End {
				inside = append(inside, exposed)
			}
		}
		if inside == nil {
			continue
		}
		w.freed, w.freedAt = slices.Min(inside), block.Site
		st.rank.ResetPermits() // so that the next fence is checked
		if e := w.exposures[w.freed]; w.CheckFree() != nil {
			st.rank.Survivable(exposureCheck, st.exposureProblem(e, w, "is freed while an epoch is open"))
		} else {
			st.rank.Warn(exposureCheck, st.exposureProblem(e, w, "is freed before the window"))
		}
	}
}
