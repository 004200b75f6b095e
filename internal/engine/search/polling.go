package search

import (
	"cmp"
	"hash/fnv"
	"slices"
)

// A rank that repeats a poll this often, with nothing changed, is taken to wait: the rounds then count as never run.
// If it leaves the loop by itself after all, the search starts again with more patience. Each loop gets one longer try to do that.
const (
	firstPatience    = 16
	doubtingPatience = 256
	lastPatience     = firstPatience << 9
)

type polling struct {
	stretch             []*event       // the latest steps, if they are one rank's and have changed nothing
	rounds              map[uint64]int // by signature, in the stretch
	stirred             []*event       // the sleepers that the stretch has woken
	doubting, convinced bool           // about the plan's Doubt
	forced              *event         // the latest poll that was repeated only because nothing else could happen
}

// A loop is one round of the polls of a rank that waits.
type loop struct {
	steps map[uint64]*event // by signature
	locks bool
	began int // the node
}

// OnlyPolls reports whether nothing is left but loops that poll.
func (d *Director) OnlyPolls() bool { return d.forced != nil || d.last != nil && d.last.Kind == Pause }

func (d *Director) endStretch() {
	d.stretch, d.stirred = d.stretch[:0], d.stirred[:0]
	clear(d.rounds)
	d.Trace.Outlasted, d.doubting = d.Trace.Outlasted || d.doubting, false
}

// repeats notes a step that is being taken, and reports whether it is one more round of a rank that waits.
func (d *Director) repeats(e *event) bool {
	if l := d.rank(e.Rank).loop; l != nil && l.steps[e.signature] != nil {
		e.node, d.forced = l.began, e
		return true
	}
	if e.Kind == Pause {
		return true
	}
	if d.noteOutlasting(); len(d.stretch) > 0 && d.stretch[0].Rank != e.Rank || e.Kind == Match {
		d.endStretch()
	}
	if d.rounds == nil {
		d.rounds = map[uint64]int{}
	}
	e.overlooks = e.Option == Nothing && slices.ContainsFunc(d.offers, func(other *event) bool { return other.choice() == e.choice() && !other.Optional })
	d.stretch = append(d.stretch, e)
	d.rounds[e.signature]++
	return false
}

func (d *Director) noteOutlasting() {
	if d.forced != nil {
		if d.Trace.Outlasted = true; d.Plan.Patience >= lastPatience {
			d.noteGap(givesUp, &d.forced.Step)
		}
		d.forced = nil
	}
}

// recognizeLoop looks for an offer that the running rank has repeated for too long.
func (d *Director) recognizeLoop() {
	patience := cmp.Or(d.Plan.Patience, firstPatience)
	if len(d.stretch) < patience || d.next < len(d.order) && d.order[d.next].Rank == d.stretch[0].Rank {
		return
	}
	for _, e := range d.offers {
		if e.Rank != d.stretch[0].Rank || d.rounds[e.signature] < patience {
			continue
		}
		if round := d.roundBefore(e); d.recurs(len(round), patience) && !d.locksSince(e.Rank, round[0].node) {
			if !d.doubts(e, round) {
				d.forget(d.stretch[len(d.stretch)-patience*len(round):], len(round))
			}
			return
		}
	}
}

// doubts notes a loop that is about to be taken for a wait, and reports whether it must go on all the same.
func (d *Director) doubts(e *event, round []*event) bool {
	var name uint64
	for _, poll := range round { // in any order, since a round may begin anywhere
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(d.cast.Stack(poll.Site)))
		name += hash.Sum64()
	}
	if !slices.Contains(d.Trace.Loops, name) {
		d.Trace.Loops = append(d.Trace.Loops, name)
	}
	if name == d.Plan.Doubt && !d.convinced {
		d.convinced = d.rounds[e.signature] >= doubtingPatience
		d.doubting = !d.convinced
	}
	return d.doubting && name == d.Plan.Doubt
}

// roundBefore gives the steps since the rank last took one like this, that one included.
func (d *Director) roundBefore(e *event) []*event {
	at := len(d.stretch) - 1
	for d.stretch[at].signature != e.signature {
		at--
	}
	return d.stretch[at:]
}

// recurs reports whether the stretch ends with so many equal rounds.
func (d *Director) recurs(period, times int) bool {
	first := len(d.stretch) - period*times
	return first >= 0 && slices.EqualFunc(d.stretch[first:len(d.stretch)-period], d.stretch[first+period:], func(a, b *event) bool { return a.signature == b.signature })
}

// locksSince reports whether a rank holds a lock that it has taken at that node or later. It cannot rest there.
func (d *Director) locksSince(rank int32, node int) bool {
	return slices.ContainsFunc(d.locks, func(lock *event) bool { return lock.Rank == rank && lock.node >= node })
}

// forget takes the run back to where it was before the rounds of a loop, whose rank now waits.
func (d *Director) forget(rounds []*event, period int) {
	l, overlooked := &loop{steps: map[uint64]*event{}, began: rounds[0].node}, false
	for _, e := range rounds {
		l.steps[e.signature], e.vain, overlooked = e, true, overlooked || e.overlooks
		l.locks = l.locks || e.Kind == Lock
		d.Trace.Nodes[e.node].Contested, d.Trace.Nodes[e.node].Involved = false, true
		d.changed(e.node)
	}
	for _, e := range d.stirred {
		if last := len(e.wokenBy) - 1; last >= 0 && e.wokenBy[last].vain && !d.Trace.Redundant {
			e.asleep, e.wokenBy = !slices.ContainsFunc(d.stretch, func(taken *event) bool { return !taken.vain && taken.conflicts(e) }), e.wokenBy[:last]
		}
	}
	if d.endStretch(); !overlooked {
		d.rank(rounds[0].Rank).loop = l
		d.restElsewhere(rounds[:period])
	} else if len(d.Plan.Hold) > 0 { // the run that found it at once has gone on from here
		// But the loop has kept the others from running, and any of its polls might have found something else first.
		for _, e := range rounds[:period] {
			d.Trace.Nodes[e.node].Contested = !e.overlooks || e.Several
			d.changed(e.node)
		}
		d.giveUp()
	}
}

// restElsewhere has other runs stop a loop at each later poll of its round, since the rank could be just past a
// word when that is written. A test or probe needs no such run, as it may find nothing afterwards too.
func (d *Director) restElsewhere(round []*event) {
	pastMemory := false
	for _, e := range round {
		if pastMemory && !d.Plan.Tell {
			d.Trace.Nodes[e.node].Contested = true
			d.changed(e.node)
		}
		pastMemory = pastMemory || e.Kind != Test && e.Kind != Probe
	}
}

// waits reports an offer that would only begin another vain round.
func (d *Director) waits(e *event) bool {
	l := d.rank(e.Rank).loop
	return l != nil && l.steps[e.signature] != nil && !slices.ContainsFunc(d.locks, func(lock *event) bool { return lock.Rank == e.Rank && lock.vain })
}

func (d *Director) progressed(rank int32) {
	d.noteOutlasting()
	d.wake(rank)
}

func (d *Director) wake(rank int32) {
	if d.rank(rank).loop = nil; len(d.stretch) > 0 && d.stretch[0].Rank == rank {
		d.endStretch()
	}
}

func (d *Director) altered(e *event) {
	if d.wakeReaders(e); e.Kind == Link { // a lock that is taken and freed again is as it was
		return
	}
	d.progressed(e.Rank)
	for _, lock := range d.locks {
		lock.Stores = lock.Stores || lock.Rank == e.Rank
	}
}

// wakeReaders ends the waits of the other ranks whose loops could see what a step has done.
func (d *Director) wakeReaders(e *event) {
	for number, r := range d.ranks {
		if r.loop == nil || int32(number) == e.Rank-d.firstRank || e.Kind == Link && r.loop.locks {
			continue
		}
		for _, poll := range r.loop.steps {
			if poll.conflicts(e) {
				r.loop = nil
			}
		}
	}
}
