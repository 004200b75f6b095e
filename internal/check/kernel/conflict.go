package kernel

import (
	"slices"
)

// An access is being compared with the earlier ones.
type access struct {
	site         *site
	block        *block // nil on the host
	stamp        stamp
	marks        Marks
	offset, size uintptr // in the site's region
	isSet        bool    // a write to its bytes is known
}

// A party is one side of a conflict.
type party struct {
	site   *site
	block  *block
	thread int
}

// A conflict is two accesses that nothing orders.
type conflict struct {
	first, second party
	region        *region
	offset, size  uintptr
	scope         Scope // that holds both
	signalled     bool  // the first thread has raised a flag since, and the second has read one
}

// habits tell the idioms that race by design from mistakes. They are learnt as a site is used.
type habits struct {
	peeks     bool // a plain load that its thread follows with an atomic
	polls     bool // a volatile load that its thread repeats
	publishes bool // a volatile store that follows a fence
	// Different threads use it for different words; neighbouring lanes do.
	scattered, perLane bool
	lastThread         uint16
	lastBlock          *block
	lastAddress        uintptr
}

type poll struct {
	address uintptr
	site    *site
}

// collide judges an access that does not follow an earlier one, when either writes. It reports whether the access
// only stores again what the other has, as many threads do that raise one flag.
func (c *Checker) collide(now *access, old stamp) (repeats bool) {
	then := &c.contexts[old.context()]
	first, second := then.site, now.site
	switch {
	case first.host == byHost && second.host == byHost: // the host's own threads are not the device's business
		return false
	case then.block == nil && now.block != nil && isFlagFor(first, second, now.block.launch):
		now.block.launch.learnt = append(now.block.launch.learnt, then.moment)
		return false
	case then.block != nil && now.block == nil && isFlagFor(second, first, then.block.launch):
		return false
	case second.region.hostAtomics && (isPeekAt(first, second) || isPeekAt(second, first)):
		return false
	case then.block != nil && now.block != nil && first.act == Store && second.act == Store && now.marks&Silent != 0:
		return true
	case first.act.isStrong() && second.act.isStrong() && (first.act.isAtomic() || second.act.isAtomic()):
		if min(first.scope, second.scope) >= c.scopeBetween(old, now) {
			return false
		}
	}
	pair := [2]*site{first, second}
	if c.reported[pair] {
		return false
	}
	k := conflict{
		first: party{first, then.block, old.thread()}, second: party{second, now.block, now.stamp.thread()},
		region: second.region, offset: now.offset, size: now.size,
	}
	if then.block != nil {
		k.scope = c.scopeBetween(old, now)
		k.signalled = then.block.hasSignalled(old.thread(), c.timeOf(old))
		if k.inOneLaunch() {
			k.signalled = (k.signalled || now.block.launch.IsGo) && now.block.heardSince(k.second.thread, c.timeOf(old))
		} else {
			k.signalled = k.signalled && c.knows(now, then.block.launch.begin)
		}
	}
	if !k.isDoubtful() {
		c.report(&k)
	} else if l := now.block.launch; k.mayMatter() && !slices.ContainsFunc(l.doubts, k.hasSameSites) {
		l.doubts = append(l.doubts, k)
	}
	return false
}

// isFlagFor reports whether the host or a copy writes what a kernel is waiting for. The host's stores are shown
// too late to tell which came before the flag.
func isFlagFor(host, thread *site, l *Launch) bool {
	return host.act == Store && (thread.act == VolatileLoad || thread.act == AtomicLoad && l.polls || host.host == byHost && l.polls)
}

// isPeekAt reports whether the host may be looking ahead for its own swap of a word that it shares with a kernel.
func isPeekAt(host, thread *site) bool {
	return host.host == byHost && host.act == Load && thread.act == AtomicWrite && thread.scope == System
}

func (k *conflict) hasSameSites(other conflict) bool {
	return k.first.site == other.first.site && k.second.site == other.second.site
}

// readerAndWriter gives the two in that order, if only one writes.
func (k *conflict) readerAndWriter() (reader, writer party) {
	if k.first.site.act.writes() {
		return k.second, k.first
	}
	return k.first, k.second
}

// isDoubtful reports whether it is a race only if its sites turn out to have no habit that explains it.
func (k *conflict) isDoubtful() bool {
	reader, writer := k.readerAndWriter()
	return reader.block != nil && writer.block != nil &&
		(reader.site.act == Load && writer.site.act == AtomicWrite || reader.site.act.isVolatile() && writer.site.act.isVolatile())
}

// mayMatter is false for volatile accesses that can only be flags, or that race by design. The others are the data of
// a block's lanes, or data that an atomic hands over.
func (k *conflict) mayMatter() bool {
	reader, writer := k.readerAndWriter()
	if reader.site.act == Load {
		return !reader.site.peeks
	}
	return !reader.site.act.writes() && !reader.site.polls && !writer.site.publishes &&
		(k.region.isShared() || writer == k.first && k.signalled && isHandedOver(writer.block, reader.block))
}

func isHandedOver(from, to *block) bool {
	return to != nil && to.flags != nil && from != to && from.signalledBy != 0 && from.signalledBy == to.heardBy
}

func (l *Launch) settleDoubts() {
	for i := range l.doubts {
		k := &l.doubts[i]
		reader, writer := k.readerAndWriter()
		switch r, w := &reader.site.habits, &writer.site.habits; {
		case r.peeks || r.polls || w.publishes:
		case reader.site.act == Load, k.region.isShared() && r.perLane && w.perLane, !k.region.isShared() && w.scattered:
			l.report(k)
		}
	}
	l.doubts = nil
}

// strong takes what a strong access does besides.
func (l *Launch) strong(b *block, s *site, a *Action, before []Action) {
	number := int(a.Thread)
	t, _ := b.partsOf(number)
	if s.act.isVolatile() {
		s.noteUse(b, a)
	} else if a.Marks&compares != 0 {
		l.notePeek(a, before)
	}
	if !s.act.writes() {
		l.notePoll(t, s, a)
	} else {
		s.publishes = s.publishes || s.act == VolatileStore && t.fenced[Wave] > t.published[Wave] && !s.perLane
		t.polled = [2]poll{}
		l.signal(b, number, s.scope)
		if s.act == AtomicWrite && !s.region.isShared() {
			b.signalledBy = a.Address
		}
		l.announce(b, s, a)
	}
	if s.act == VolatileLoad {
		l.hear(b, number)
		l.overhear(b, a)
	}
}

func (s *site) noteUse(b *block, a *Action) {
	if s.lastBlock != nil && s.lastAddress != a.Address && (s.lastBlock != b || s.lastThread != a.Thread) {
		s.scattered = true
		s.perLane = s.perLane || s.lastBlock == b && s.lastThread+1 == a.Thread
	}
	s.lastBlock, s.lastThread, s.lastAddress = b, a.Thread, a.Address
}

func (l *Launch) notePeek(a *Action, before []Action) {
	const reach = 16
	for i := len(before) - 1; i >= max(len(before)-reach, 0) && before[i].Thread == a.Thread; i-- {
		if load := &before[i]; load.Act == Load && load.Address-a.Address < uintptr(a.Size) {
			l.siteOf(load).peeks = true
		}
	}
}

// notePoll looks back two loads, for a loop that waits on either of two flags.
func (l *Launch) notePoll(t *thread, s *site, a *Action) {
	for _, earlier := range t.polled {
		if earlier.address == a.Address {
			s.polls, earlier.site.polls = true, true
			l.polls = l.polls || s.region.isOpenToHost() || s.act == AtomicLoad && !s.region.isShared()
		}
	}
	l.polls = l.polls || s.act == VolatileLoad && s.region.isOpenToHost()
	t.polled = [2]poll{{a.Address, s}, t.polled[0]}
}
