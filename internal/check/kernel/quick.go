package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Nearly every access is a plain one of a whole cell, whose stamps show by their numbers alone that it follows them.

// A horizon has the stamps at which that changes, for the running block.
type horizon struct {
	settled stamp // the block follows all before it
	launch  stamp
	own     stamp // all from here on are the block's
	barrier stamp
}

func (h *horizon) follows(old, now stamp) bool {
	return old < h.settled || old >= h.own && (old < h.barrier || (old^now)%strongWrite == 0)
}

func (l *Launch) horizonOf(b *block, inShared bool) horizon {
	at := func(t tick) stamp { return stamp(max(t-l.first, 1)) << contextShift }
	if inShared { // where no other block leaves stamps
		return horizon{settled: at(b.barrier), barrier: at(b.barrier)}
	}
	return horizon{at(l.settled), at(l.started), at(l.ownSince), at(b.barrier)}
}

// A shortcut is a site, for as long as the epoch lasts and it stays in its region.
type shortcut struct {
	where, form, epoch uint64
	start, bytes       uintptr // where whole accesses may begin
	misaligned         uintptr
	pages              []*page
	horizon
	stamp            stamp
	shift            uint8
	stores, inShared bool
}

func (c *Checker) shortcutOf(a *Action) *shortcut { return &c.shortcuts[uint8(a.Where>>2+a.Where>>48)] }

// formOf is an action's size, its act and whether it has met the pattern, for one comparison.
func formOf(a *Action) uint64 {
	const mask = 1<<32 - 1 | 0xff<<48 | uint64(unset)<<56
	return *(*uint64)(unsafe.Pointer(&a.Size)) & mask
}

func (l *Launch) addShortcut(b *block, s *site, a *Action) {
	if size := uintptr(a.Size); !s.act.isStrong() && !s.forwards && s.shadow != nil && size&(size-1) == 0 && size <= pageSize {
		inShared := s.region.isShared()
		*l.shortcutOf(a) = shortcut{
			a.Where, formOf(&Action{Size: a.Size, Act: a.Act}), l.epoch, s.start, s.size &^ (size - 1), size - 1, s.shadow.pages, l.horizonOf(b, inShared), s.stamp,
			uint8(bits.TrailingZeros32(a.Size)), a.Act == Store, inShared,
		}
	}
}

// enterQuickly does what enter would for such accesses, and gives the index of the first other action.
func (c *Checker) enterQuickly(actions []Action, from int) int {
	for i := uint(from); i < uint(len(actions)); i++ {
		a := &actions[i]
		s := c.shortcutOf(a)
		offset := a.Address - s.start
		if s.where != a.Where || s.epoch != c.epoch || s.form != formOf(a) || offset >= s.bytes || offset&s.misaligned != 0 {
			return int(i)
		}
		p, at, now := s.pages[offset>>pageShift], offset%pageSize, s.stamp|stamp(a.Thread)
		if p == nil || p.since != c.first || p.finest < s.shift ||
			p.lastStore >= s.settled && !s.follows(p.store.at(at), now) ||
			p.used&strongWrite != 0 && (p.oldest.at(at)|p.latest.at(at))&strongWrite != 0 {
			return int(i)
		}
		if s.stores {
			if p.store.shift != s.shift || p.used != 0 &&
				(!s.follows(p.oldest.at(at), now) || !s.follows(p.latest.at(at), now) || !p.oldest.erase(at, s.shift) || !p.latest.erase(at, s.shift)) {
				return int(i)
			}
			*p.store.cell(at), p.lastStore = now, max(p.lastStore, now)
			continue
		}
		if p.oldest.shift != s.shift {
			return int(i)
		}
		switch oldest := p.oldest.cell(at); {
		case s.follows(*oldest, now):
			*oldest, p.used = now, p.used|now
		case !s.inShared && *oldest >= s.launch && (*oldest < s.own || s.barrier <= s.launch): // as in standsFor
		case p.latest.shift == s.shift:
			*p.latest.cell(at) = now
		default:
			return int(i)
		}
	}
	return len(actions)
}

// erase empties the cell of some bytes, unless that is a larger one.
func (p *plane) erase(at uintptr, shift uint8) bool {
	cell := p.cell(at)
	if p.shift == shift {
		*cell = 0
	}
	return *cell == 0
}

// A piece of work is a launch, or accesses of the host.
type work struct {
	started tick
	launch  *Launch
	moment  job.Moment
}

// recentWork lists the pieces in the order in which they began.
type recentWork struct {
	pieces  []work
	earlier map[int]int64 // the latest moment of each actor, among those that have left the list
}

func (w *work) end() (m job.Moment, over bool) {
	if w.launch != nil {
		return w.launch.end, w.launch.over
	}
	return w.moment, true
}

func (r *recentWork) addWork(w work) {
	const most = 64
	if last := len(r.pieces) - 1; last >= 0 && w.launch == nil && r.pieces[last].moment == w.moment {
		return
	}
	if r.pieces = append(r.pieces, w); len(r.pieces) <= most {
		return
	}
	leaving := 0
	if r.pieces[0].launch != nil && !r.pieces[0].launch.over { // nothing is settled from there on anyway
		leaving = 1
	}
	if m, over := r.pieces[leaving].end(); over {
		r.earlier[m.Entry] = max(r.earlier[m.Entry], m.Tick)
		r.pieces[leaving] = r.pieces[0]
		r.pieces = r.pieces[1:]
	}
}

// settledFor gives the time before which all accesses are known to a thread.
func (r *recentWork) settledFor(known job.Knowledge, now tick) tick {
	for entry, latest := range r.earlier {
		if !known.Has(job.Moment{Entry: entry, Tick: latest}) {
			return 0
		}
	}
	for i := range r.pieces {
		if m, over := r.pieces[i].end(); !over || !known.Has(m) {
			return r.pieces[i].started
		}
	}
	return now
}
