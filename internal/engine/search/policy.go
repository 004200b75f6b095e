package search

import "slices"

// choose gives the next step, or nil.
func (d *Director) choose() *event {
	d.recognizeLoop()
	if e := d.scripted(); e != nil {
		return e
	}
	for {
		e := d.best(d.isNews)
		if e == nil && d.best(d.isHeldBack) != nil {
			if e = d.best(d.isDeparture); e == nil {
				d.giveUp()
				continue
			}
		}
		if e == nil {
			return d.oldestPoll()
		}
		if !d.hold(e) {
			return e
		}
	}
}

func (d *Director) isNews(e *event) bool {
	return !e.asleep && !e.Optional && e.Kind != Pause && !d.waits(e)
}
func (d *Director) isHeldBack(e *event) bool  { return e.asleep && !e.Optional }
func (d *Director) isDeparture(e *event) bool { return !e.asleep && e.Optional }

// oldestPoll lets the ranks that wait go round in turn, in case one gives up.
func (d *Director) oldestPoll() *event {
	for _, e := range d.offers {
		if !e.Optional && !d.closed(e) && !d.lockedOut(e) {
			return e
		}
	}
	return nil
}

// hold puts a step to sleep if the plan says so.
func (d *Director) hold(e *event) bool {
	if d.holds[e.ID] == 0 {
		return false
	}
	d.holds[e.ID]--
	e.asleep, d.held = true, e
	return true
}

// giveUp lets a run that can show nothing new go on to its end.
func (d *Director) giveUp() {
	d.Trace.Redundant, d.holds = true, nil
	for _, e := range d.offers {
		e.asleep = false
	}
}

// best gives the most urgent of the offers that are wanted and possible, and of those the oldest.
// But a rank's transfers land in reverse, which shows a missing fence even to a plain load.
func (d *Director) best(wanted func(*event) bool) (best *event) {
	highest := -1
	for _, e := range d.offers {
		overtakes := best != nil && best.Kind == Land && e.Kind == Land && best.Rank == e.Rank
		if urgency := d.urgency(e); (urgency > highest || urgency == highest && overtakes) && wanted(e) && !d.closed(e) && !d.lockedOut(e) {
			best, highest = e, urgency
		}
	}
	return best
}

// urgency lets the rival of a held step, and the reader of what has just landed, go at once.
// It keeps a rank going while it changes nothing, to see whether it is in a loop. Tests fail as late as they can.
func (d *Director) urgency(e *event) int {
	polls := len(d.stretch) > 0 && d.stretch[0].Rank == e.Rank
	rivals := d.held != nil && d.held.asleep && d.held.conflicts(e)
	switch {
	case rivals && e.Option != Nothing:
		return 8
	case rivals:
		return 7
	case !e.Writes && d.last != nil && d.last.Kind == Land && d.last.Rank != e.Rank && d.last.conflicts(e):
		return 6
	case e.Option != Nothing && polls:
		return 4
	case e.Option != Nothing:
		return 2
	case polls && d.rounds[e.signature] > 0:
		return 5
	case polls:
		return 3
	default:
		return 1
	}
}

func (d *Director) lockedOut(e *event) bool {
	return e.Kind == Lock && slices.ContainsFunc(d.locks, e.conflicts)
}

// closed reports an option that would overlook something which its rank knows to have happened.
func (d *Director) closed(e *event) bool {
	certain := func(other *event) bool {
		return other.choice() == e.choice() && uint32(other.Option) < uint32(e.Option) && !other.Optional &&
			d.rank(e.Rank).now.covers(d.moment(other.Evidence))
	}
	return e.Yields && (slices.ContainsFunc(d.offers, certain) || d.last != nil && certain(d.last))
}
