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

func (w *window) expose(start address, size int) {
	if size == 0 {
		return
	}
	e := exposure{start: start, size: size, site: rank.Site()}
	if checkVariable(start, size); checksVariables() {
		if f, _ := frameOf(start); f.top != 0 {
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

// problem words what has become of the memory.
func (e exposure) problem(w *window, what string) func() error {
	return func() error {
		return fault.New(fault.Buffer, "the memory of %s %s", w, what).With(rank.Job.Side(rank.ID, e.site, "")).
			Advise("Memory must stay allocated until its window is freed, or it is detached.")
	}
}

// checkNotFreed is for a call that lets other ranks at the window's memory.
func (w *window) checkNotFreed() {
	if e, exposed := w.exposures[w.freed]; exposed {
		rank.Survivable(exposureCheck, e.problem(w, "was freed, but the window is still used"))
	}
}

// checkAlive is for the call that ends an exposure.
func (e exposure) checkAlive(c *call, w *window) {
	// Further below the stack pointer than this, memory may belong to another stack of the same thread.
	const nearby = 64 << 10
	page := uintptr(e.start) &^ uintptr(os.Getpagesize()-1)
	if _, _, errno := syscall.RawSyscall(syscall.SYS_MSYNC, page, uintptr(e.start)-page+uintptr(e.size), syscall.MS_ASYNC); errno == syscall.ENOMEM {
		rank.Warn(exposureCheck, e.problem(w, "was freed or unmapped"))
	} else if e.thread != 0 && e.thread == syscall.Gettid() && e.start < c.stack && c.stack < e.start+address(e.size)+nearby {
		rank.Survivable(exposureCheck, e.problem(w, "is a variable of a function that has returned"))
	}
}

// checkNotExposed is for memory that is about to be freed. Many programs do that just before they free
// the window, and come to no harm.
func checkNotExposed(start address, size int) {
	for w := range windows.all {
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
		cache.forgetFence(w)
		if e := w.exposures[w.freed]; w.CheckFree() != nil {
			rank.Survivable(exposureCheck, e.problem(w, "is freed while an epoch is open"))
		} else {
			rank.Warn(exposureCheck, e.problem(w, "is freed before the window"))
		}
	}
}
