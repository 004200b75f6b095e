package kernel

import (
	"math/bits"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Besides barriers, one thing orders two threads: the first fences and then signals, with a strong write, and the second
// later hears, with a strong read. Which flag either uses is not compared. A load needs no fence before the signal.

// A byScope has a time for each scope.
type byScope [System + 1]tick

func (times *byScope) raise(scope Scope, to tick) {
	for s := range scope + 1 {
		times[s] = max(times[s], to)
	}
}

func (times *byScope) join(scope Scope, other *byScope) {
	for s := range scope + 1 {
		times[s] = max(times[s], other[s])
	}
}

// A progress says up to when the accesses of a thread, or of all in a wave or a block, have been made known.
type progress struct {
	fenced, published byScope
	signalled, heard  tick
}

// A group is a wave or a block. What one of its threads has done counts for all once they have synchronized.
type group struct {
	progress
	met       tick
	anyFenced byScope
	anyHeard  tick
}

func (g *group) meet(now tick) {
	g.met, g.heard = now, g.anyHeard
	g.fenced.join(System, &g.anyFenced)
}

type thread struct {
	progress
	synced, shuffled tick // with other lanes
	polled           [2]poll
}

type block struct {
	launch  *Launch
	of      *device.Block // nil once it has ended
	index   device.Dim
	barrier tick

	*flags            // nil until a thread has done more than meet the whole block
	shadows []*shadow // of the launch's variables
	own     []*region // variables that it alone has
	unset   []unsetRead
	copier  int // 1 plus the last thread to have copied what it had read unset
}

type flags struct {
	all     group
	waves   []group
	threads []thread
	// Once the block has ended, these stand for the last two.
	publications []publication
	// The words of the latest atomics to write and to read.
	signalledBy, heardBy uintptr
}

type publication struct {
	first, count int
	published    byScope
}

func (b *block) partsOf(number int) (*thread, *group) {
	l := b.launch
	if b.flags == nil {
		b.flags = &flags{all: group{met: b.barrier}, threads: l.newThreads(l.kernel.Block.Count()), waves: make([]group, l.wavesOfBlock())}
	}
	return &b.threads[number], &b.waves[l.waveOf(number)]
}

func (l *Launch) waveOf(thread int) int { return thread >> bits.TrailingZeros(uint(l.WaveSize)) }

func (l *Launch) wavesOfBlock() int { return l.waveOf(l.kernel.Block.Count()-1) + 1 }

func (l *Launch) newThreads(count int) []thread {
	if spare := l.spareThreads; spare != nil {
		l.spareThreads = nil
		clear(spare)
		return spare
	}
	return make([]thread, count)
}

// retire keeps only what later blocks need.
func (b *block) retire() {
	const mostPublications = 40
	if b.of = nil; b.flags == nil {
		return
	}
	note := func(first, count int, p, covered *progress) {
		b.all.signalled = max(b.all.signalled, p.signalled)
		if p.published[Device] <= max(covered.published[Device], b.all.published[Device]) {
			return
		}
		if len(b.publications) == mostPublications {
			b.all.published.join(System, &p.published)
		} else {
			b.publications = append(b.publications, publication{first, count, p.published})
		}
	}
	l := b.launch
	for i := range b.waves {
		note(i*l.WaveSize, l.WaveSize, &b.waves[i].progress, &b.all.progress)
	}
	for i := range b.threads {
		note(i, 1, &b.threads[i].progress, &b.waves[l.waveOf(i)].progress)
	}
	l.spareThreads, b.threads, b.waves = b.threads, nil, nil
}

// synchronize takes an action that is no access.
func (l *Launch) synchronize(b *block, a *Action) {
	number := int(a.Thread)
	switch a.Act {
	case Hear:
		l.hear(b, number)
		b.heardBy = a.Address
		l.overhear(b, a)
	case Fence:
		l.fence(b, number, a.Marks.scope())
	case Barrier:
		if b.barrier = l.advance(); b.flags != nil {
			b.all.meet(b.barrier)
		}
		l.flush()
		l.strands.Meet(l.strandOf(b, 0), l.wavesOfBlock())
	case WaveSync, WaveMeet:
		l.meetLanes(b, a)
	case Allocate:
		l.insert(&region{Memory: Memory{Start: a.Address, Size: uintptr(a.Where)}, kind: fromKernel})
	case Free:
		if r := l.regionAt(a.Address); r != nil && r.kind == fromKernel {
			l.remove(r)
		}
	case KeepUnset:
		b.excuseUnset(number)
	}
}

func (l *Launch) meetLanes(b *block, a *Action) {
	_, wave := b.partsOf(int(a.Thread))
	now, synced := l.now(), tick(0)
	if wave.heard = wave.anyHeard; a.Act == WaveSync {
		synced = l.advance()
		wave.meet(now)
	}
	for lanes := a.Where; lanes != 0; lanes &= lanes - 1 {
		t := &b.threads[int(a.Thread)+bits.TrailingZeros64(lanes)]
		t.shuffled, t.synced = now, max(t.synced, synced)
	}
}

func (l *Launch) fence(b *block, number int, scope Scope) {
	t, wave := b.partsOf(number)
	now := l.advance()
	t.fenced.raise(scope, now)
	wave.anyFenced.raise(scope, now)
	b.all.anyFenced.raise(scope, now)
	if l.Lockstep { // the lanes come to it together
		t.synced, t.shuffled = now, now
		wave.meet(now)
	}
	wave.fenced.raise(scope, wave.met)
	b.all.fenced.raise(scope, b.barrier)
}

func (l *Launch) signal(b *block, number int, scope Scope) {
	if l.publish(b, number, scope); l.strands != nil {
		l.flush()
		l.strands.Signal(l.strandOf(b, number))
	}
}

func (l *Launch) publish(b *block, number int, scope Scope) {
	if scope == Device { // which hardware carries on to the host
		scope = System
	}
	t, wave := b.partsOf(number)
	t.signalled, wave.signalled, b.all.signalled = l.now(), wave.met, b.barrier
	if l.Lockstep {
		wave.signalled = t.signalled
	}
	if b.all.anyFenced[Wave] != 0 {
		t.published.join(scope, &t.fenced)
		wave.published.join(scope, &wave.fenced)
		b.all.published.join(scope, &b.all.fenced)
	}
}

func (l *Launch) hear(b *block, number int) {
	t, wave := b.partsOf(number)
	now := l.now()
	if t.heard, wave.anyHeard, b.all.anyHeard = now, now, now; l.Lockstep {
		wave.heard = now
	}
	if l.strands != nil {
		l.flush()
		l.strands.Hear(l.strandOf(b, number))
	}
}

func (b *block) heardSince(number int, then tick) bool {
	return b.flags != nil && max(b.threads[number].heard, b.waves[b.launch.waveOf(number)].heard, b.all.heard) > then
}

func (b *block) hasPublished(number int, then tick, scope Scope) bool {
	switch {
	case b.flags == nil:
		return false
	case b.all.published[scope] > then:
		return true
	case b.threads != nil:
		return max(b.threads[number].published[scope], b.waves[b.launch.waveOf(number)].published[scope]) > then
	}
	return slices.ContainsFunc(b.publications, func(p publication) bool { return uint(number-p.first) < uint(p.count) && p.published[scope] > then })
}

func (b *block) hasSignalled(number int, then tick) bool {
	return b.flags != nil && (b.all.signalled > then || b.threads != nil && max(b.threads[number].signalled, b.waves[b.launch.waveOf(number)].signalled) > then)
}

// follows reports whether an access is ordered after an earlier one. Most are settled by the first two tests.
func (c *Checker) follows(now *access, old stamp) bool {
	then := &c.contexts[old.context()]
	switch b := then.block; {
	case b == nil:
		return old == longAgo || c.followsHost(now, then)
	case b == now.block:
		if old.thread() == now.stamp.thread() || c.timeOf(old) < b.barrier {
			return true
		}
		return b.flags != nil && (c.followsLane(now, old) || c.followsSignal(now, old))
	case now.block != nil && b.launch == now.block.launch:
		return b.flags != nil && c.followsSignal(now, old)
	case now.block != nil && b.launch.knownTo == now.block.launch:
		return true
	default:
		return c.followsLaunch(now, old)
	}
}

func (c *Checker) followsLane(now *access, old stamp) bool {
	b, then := now.block, c.timeOf(old)
	if b.launch.waveOf(old.thread()) != b.launch.waveOf(now.stamp.thread()) {
		return false
	}
	first, second, act := &b.threads[old.thread()], &b.threads[now.stamp.thread()], c.contexts[old.context()].site.act
	return min(first.synced, second.synced) > then || !act.writes() && min(first.shuffled, second.shuffled) > then ||
		b.launch.Lockstep && act.isStrong() && now.site.act.isStrong()
}

// followsSignal is for two threads of one launch.
func (c *Checker) followsSignal(now *access, old stamp) bool {
	return now.block.heardSince(now.stamp.thread(), c.timeOf(old)) && c.isReleased(old, now)
}

// isReleased reports whether a thread has done its part in ordering an access before another.
func (c *Checker) isReleased(old stamp, now *access) bool {
	then := &c.contexts[old.context()]
	b, time, act := then.block, c.timeOf(old), then.site.act
	switch {
	case b.hasPublished(old.thread(), time, c.scopeBetween(old, now)):
		return true
	case act == Load:
		return b.hasSignalled(old.thread(), time)
	case act == Store || now.site.act.isStrong(): // two strong accesses have rules of their own
		return false
	}
	return act != VolatileStore || !then.site.scattered || !isHandedOver(b, now.block) // it is a signal itself
}

// scopeBetween is the narrowest that holds the threads of two accesses.
func (c *Checker) scopeBetween(old stamp, now *access) Scope {
	b := c.contexts[old.context()].block
	switch {
	case now.site.host == byHost || now.block != nil && now.block.launch.kernel.Stream.Ordinal != b.launch.kernel.Stream.Ordinal:
		return System
	case b != now.block:
		return Device
	case b.launch.waveOf(old.thread()) != b.launch.waveOf(now.stamp.thread()):
		return Block
	}
	return Wave
}

func (c *Checker) followsLaunch(now *access, old stamp) bool {
	l := c.contexts[old.context()].block.launch
	if l.over && c.knows(now, l.end) {
		if now.block != nil {
			l.knownTo = now.block.launch
		}
		return true
	}
	return c.knows(now, l.begin) && c.isReleased(old, now)
}

func (c *Checker) followsHost(now *access, then *context) bool {
	if now.block == nil {
		return c.knows(now, then.moment)
	}
	l := now.block.launch
	if l.lastKnown == then.moment {
		return true
	}
	if !c.knows(now, then.moment) && !slices.ContainsFunc(l.learnt, func(m job.Moment) bool { return m.Entry == then.moment.Entry && m.Tick >= then.moment.Tick }) {
		return false
	}
	l.lastKnown = then.moment
	return true
}

func (c *Checker) knows(now *access, m job.Moment) bool {
	if b := now.block; b != nil {
		b.launch.strands.Enter(b.launch.strandOf(b, now.stamp.thread()))
	}
	return !c.crossesStreams || c.races.Known().Has(m)
}
