package rma

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

const noTarget = -101

func (w *Window) announce() {
	if w.rank.On.Window.Heard() {
		w.rank.On.Window(job.Window{Number: w.comm.Context(), Name: w.Name, Hints: w.Hints().All()})
	}
}

func (w *Window) announceExposed(base unsafe.Pointer, size int, place job.Place) {
	if w.rank.On.Exposed.Heard() {
		w.rank.On.Exposed(w.region(base, size, place))
	}
}

func (w *Window) region(base unsafe.Pointer, size int, place job.Place) job.Region {
	return job.Region{Base: base, Size: size, Place: place, Separate: w.copies.Number(), Name: func(int) (string, int) { return w.String(), 0 }}
}

// mapParts lets the program load and store every part that it can reach.
func (w *Window) mapParts() {
	if w.mapped = true; !w.rank.On.Mapped.Heard() {
		return
	}
	for rank := range w.parts {
		if base := w.reach(rank); base != nil {
			region := w.region(base, w.parts[rank].size, w.parts[rank].place)
			w.rank.On.Mapped(job.Mapping{Region: region, Object: w.comm.Context(), Cached: w.flavor == FlavorShared})
		}
	}
}

func (w *Window) announceEpoch(name string, target int, opens bool) {
	switch {
	case !w.rank.On.Epoch.Heard():
		return
	case target == allRanks:
		name += " on all ranks"
	case target != noTarget:
		name += " on " + w.comm.PeerName(target)
	}
	w.rank.On.Epoch(job.Epoch{Window: w.comm.Context(), Name: name, Opens: opens})
}

// closeFence ends the epoch that the last fence has opened, if it has.
func (w *Window) closeFence() {
	if w.access == mayFence || w.access == inFence {
		w.announceEpoch("fence", noTarget, false)
	}
}

// A lock orders its holder after every earlier one that it would have conflicted with. The lock on all
// ranks keeps, as written, what any exclusive lock has released.

func (w *Window) announceLocked(target int, exclusive bool) {
	if !w.rank.On.Acquired.Heard() {
		return
	}
	w.rank.On.Acquired(&w.lockOf(target).written)
	if exclusive {
		w.rank.On.Acquired(&w.lockOf(target).read)
		w.rank.On.Acquired(&w.lockOf(allRanks).read)
	}
}

func (w *Window) announceUnlocked(target int, exclusive bool) {
	if exclusive {
		w.rank.On.Released(&w.lockOf(target).written)
		w.rank.On.Released(&w.lockOf(allRanks).written)
	} else {
		w.rank.On.Released(&w.lockOf(target).read)
	}
}

func (w *Window) announceDestroyed() {
	destroyed := w.rank.On.Destroyed
	if !destroyed.Heard() {
		return
	}
	for rank := range w.parts {
		p := &w.parts[rank]
		destroyed(&p.lock.written)
		destroyed(&p.lock.read)
		destroyed(&p.opened)
	}
	destroyed(&w.lockOf(allRanks).written)
	destroyed(&w.lockOf(allRanks).read)
}
