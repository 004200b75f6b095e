package search

// A script is what is left of a plan's Order.
type script struct {
	order  []ID
	next   int
	places map[ID]int // in the order, of each choice that has yet to be made
}

func newScript(order []ID) (s script) {
	if s.order = order; len(order) > 0 {
		s.places = make(map[ID]int, len(order))
	}
	for place, id := range order {
		s.places[id.choice()] = place
	}
	return s
}

// place is where a step is in the order. It is negative for another option of a choice that is there.
func (s *script) place(id ID) (place int, listed bool) {
	if place, listed = s.places[id.choice()]; listed && s.order[place] != id {
		place = -1
	}
	return place, listed
}

func (s *script) follow(id ID, trace *Trace) {
	if trace.Followed < len(s.order) && trace.Followed == s.next && s.order[s.next] == id {
		trace.Followed++
	}
	for delete(s.places, id.choice()); s.next < len(s.order); s.next++ {
		if _, open := s.places[s.order[s.next].choice()]; open {
			break
		}
	}
}

// scripted gives the step that the order asks for, or one that may lead to it, or nil once the order is of no more use.
func (d *Director) scripted() *event {
	for d.next < len(d.order) {
		unlisted := func(e *event) bool { _, listed := d.place(e.ID); return !listed }
		e := d.best(func(e *event) bool { return e.ID == d.order[d.next] && !e.asleep })
		if e == nil {
			e = d.best(func(e *event) bool { return unlisted(e) && d.isNews(e) })
		}
		if e == nil {
			e = d.best(func(e *event) bool { return unlisted(e) && d.isDeparture(e) })
		}
		if e == nil {
			e = d.earliestListed()
		}
		if e == nil || !d.hold(e) {
			return e
		}
	}
	return nil
}

func (d *Director) earliestListed() (earliest *event) {
	first := len(d.order)
	for _, e := range d.offers {
		if place, listed := d.place(e.ID); listed && place >= 0 && place < first && !e.asleep && !d.closed(e) && !d.lockedOut(e) {
			earliest, first = e, place
		}
	}
	return earliest
}
