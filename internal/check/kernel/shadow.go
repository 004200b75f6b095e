package kernel

import (
	"math/bits"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A stamp is an access: the number of its context, whether it is a strong write, and its thread. Zero is none.
type stamp uint32

const (
	threadBits         = 10
	strongWrite  stamp = 1 << threadBits
	contextShift       = threadBits + 1
	longAgo      stamp = 1 // a write that all follow
	mostContexts       = 1 << 18
)

func (s stamp) thread() int  { return int(s % strongWrite) }
func (s stamp) context() int { return int(s >> contextShift) }

// A context is what the accesses of a site share between two synchronizations of their block.
type context struct {
	site   *site
	block  *block     // nil on the host,
	moment job.Moment // which has this instead
}

// A tick is the number of a context among all that there have been, so that it also tells the time.
type tick int64

// A history has the contexts. When it is full, all that has happened is taken to be long ago.
type history struct {
	contexts []context
	first    tick
	// While the first lasts a site keeps its context, and while the second does, all that it has resolved.
	period, epoch uint64
	owner         *block // of all contexts
	ownSince      tick
}

func (h *history) now() tick           { return h.first + tick(len(h.contexts)) }
func (h *history) timeOf(s stamp) tick { return h.first + tick(s.context()) }

// advance gives a time that follows all accesses so far, and none to come.
func (h *history) advance() tick {
	h.period++
	h.epoch++
	return h.now()
}

func (h *history) turnTo(b *block) {
	if b != h.owner {
		h.owner, h.ownSince = b, h.advance()
	}
}

func (h *history) forgetHistory() {
	h.first = h.advance()
	clear(h.contexts)
	h.contexts = append(h.contexts[:0], context{})
}

func (h *history) newStamp(c context) stamp {
	if len(h.contexts) == mostContexts {
		h.forgetHistory()
	}
	h.turnTo(c.block)
	h.contexts = append(h.contexts, c)
	s := stamp(len(h.contexts)-1) << contextShift
	if c.site.act.isStrong() && c.site.act.writes() {
		s |= strongWrite
	}
	return s
}

const (
	pageShift = 12
	pageSize  = 1 << pageShift
)

// A shadow has the stamps of a region, in pages that are made when they are first touched.
type shadow struct {
	size  uintptr
	pages []*page
}

func newShadow(size uintptr) *shadow { return &shadow{size, make([]*page, (size+pageSize-1)/pageSize)} }

// A page keeps, for each byte, the last plain store and two later accesses: the oldest that may still matter, and the latest.
type page struct {
	since          tick // the history's first
	store          plane
	oldest, latest plane
	length         uintptr
	// These spare most accesses a plane or two.
	lastStore stamp    // none here is later
	used      stamp    // has the bits of all that the other two planes have held
	finest    uint8    // of the planes' shifts
	hasCopies bool     // a store has put the pattern here
	whole     [3]stamp // the planes' cells while they have one each
}

// A plane has a cell for as many bytes as have always been accessed together.
type plane struct {
	cells []stamp
	shift uint8
}

func (p *plane) cell(offset uintptr) *stamp { return &p.cells[offset>>(p.shift&63)] }
func (p *plane) at(offset uintptr) stamp    { return *p.cell(offset) }

func (p *page) reset(since tick, store stamp) {
	p.since, p.finest, p.whole, p.lastStore, p.used = since, pageShift, [3]stamp{store}, store, 0
	p.store, p.oldest, p.latest = plane{p.whole[0:1], pageShift}, plane{p.whole[1:2], pageShift}, plane{p.whole[2:3], pageShift}
}

// set stamps the 1<<shift bytes at an offset.
func (p *page) set(in *plane, offset uintptr, shift uint8, s stamp) {
	if in.shift > shift {
		p.divide(in, shift)
	}
	if in.cells[offset>>(shift&63)] = s; in == &p.store {
		p.lastStore = max(p.lastStore, s)
	} else {
		p.used |= s
	}
}

func (p *page) divide(in *plane, shift uint8) {
	cells := make([]stamp, (p.length-1)>>shift+1)
	for i := 0; i < len(cells) && (len(in.cells) > 1 || in.cells[0] != 0); i++ {
		cells[i] = in.cells[i>>((in.shift-shift)&63)]
	}
	*in, p.finest = plane{cells, shift}, min(p.finest, shift)
}

func (h *history) pageOf(in *shadow, number uintptr) *page {
	p := in.pages[number]
	if p == nil {
		p = &page{length: min(pageSize, in.size-number*pageSize)}
		in.pages[number] = p
		p.reset(h.first, 0)
	} else {
		p.reset(h.first, longAgo)
	}
	return p
}

// wipe readies the shadow of a shared variable for another block.
func (in *shadow) wipe(since tick) {
	for _, p := range in.pages {
		if p != nil {
			p.since, p.hasCopies, p.lastStore, p.used = since, false, 0, 0
			clear(p.store.cells)
			clear(p.oldest.cells)
			clear(p.latest.cells)
		}
	}
}

// enter compares an access with the earlier ones to its bytes, and stamps them.
func (c *Checker) enter(now *access, in *shadow, offset, size uintptr) {
	for end := offset + size; offset < end; {
		p := in.pages[offset>>pageShift]
		if p == nil || p.since != c.first {
			p = c.pageOf(in, offset>>pageShift)
		}
		start := offset % pageSize
		stop := min(start+end-offset, pageSize)
		bounds := start | stop | pageSize
		if stop == p.length {
			bounds = start | pageSize
		}
		shift := min(uint8(bits.TrailingZeros64(uint64(bounds))), p.finest)
		for at := start; at < stop; at += 1 << (shift & 63) {
			now.offset, now.size = offset-start+at, min(1<<(shift&63), stop-at)
			c.enterCell(now, p, at, shift)
		}
		if now.site.act == Store && stop-start == pageSize {
			p.reset(c.first, now.stamp)
		}
		offset += stop - start
	}
}

func (c *Checker) enterCell(now *access, p *page, at uintptr, shift uint8) {
	store, oldest := p.store.at(at), p.oldest.at(at)
	// A forgotten store may have been one of many of the same value.
	if store != 0 && !c.follows(now, store) && c.collide(now, store) || store == longAgo && now.marks&Silent != 0 {
		p.set(&p.store, at, shift, now.stamp)
		return
	}
	act := now.site.act
	if oldest == 0 {
		if now.isSet = now.isSet || store != 0; act == Store {
			p.set(&p.store, at, shift, now.stamp)
		} else {
			p.set(&p.oldest, at, shift, now.stamp)
		}
		return
	}
	latest := p.latest.at(at)
	now.isSet = now.isSet || store != 0 || (oldest|latest)&strongWrite != 0
	if c.supersedes(now, oldest) && act != Store {
		c.supersedes(now, latest)
		p.set(&p.oldest, at, shift, now.stamp)
		return
	}
	if replaces := c.supersedes(now, latest); act == Store {
		p.set(&p.store, at, shift, now.stamp)
		if p.set(&p.oldest, at, shift, 0); latest != 0 {
			p.set(&p.latest, at, shift, 0)
		}
	} else if (replaces || now.stamp&strongWrite >= latest&strongWrite) && !c.standsFor(oldest, now) {
		p.set(&p.latest, at, shift, now.stamp)
	}
}

// supersedes compares an access with an earlier one that is no plain store. It reports whether all that races with that races with it too.
func (c *Checker) supersedes(now *access, old stamp) bool {
	if old == 0 {
		return true
	}
	if !c.follows(now, old) {
		if now.site.act.writes() || old&strongWrite != 0 {
			c.collide(now, old)
		}
		return false
	}
	return now.stamp&strongWrite >= old&strongWrite
}

// standsFor reports whether a load of global memory can go without a stamp, since another of its launch has one. That saves
// a stencil a quarter of its memory. It misses a store that follows only the first load, which takes a fence or a barrier.
func (c *Checker) standsFor(old stamp, now *access) bool {
	first := c.contexts[old.context()].block
	return now.site.act == Load && first != nil && now.block != nil && first.launch == now.block.launch &&
		!now.site.region.isShared() && (first != now.block || now.block.barrier == 0)
}
