package search

import (
	"fmt"

	"github.com/simrun-hpc/simrun/internal/finding"
)

func (d *Director) rankName(rank int32) string { return d.cast.RankName(int(rank - d.firstRank)) }

func (d *Director) at(s *Step) string {
	if _, place := d.cast.Call(s.Site); place != "" {
		return " at " + finding.ShortPath(place)
	}
	return ""
}

func (d *Director) call(e *event) string {
	name, _ := d.cast.Call(e.Site)
	if e.Kind == Match {
		name = "wildcard"
	}
	return fmt.Sprintf("%s's %s%s", d.rankName(e.Rank), name, d.at(&e.Step))
}

// ordinal words an index so that it reads the same in a language that counts from 1.
func ordinal(index int32) string {
	n, suffix := index+1, "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}

// retell prefers something else that a test or probe could have found, to its finding nothing.
func (d *Director) retell(e, rival *event) {
	if d.Plan.Tell && (e.Kind == Test || e.Kind == Probe) && e.Option != Nothing && rival.Option != Nothing && !rival.Optional {
		d.Trace.Nodes[e.node].Story = d.tell(e, rival)
		d.changed(e.node)
	}
}

// tell words the choice of a step over its rival, which is nil if the step could just have been left out.
func (d *Director) tell(e, rival *event) string {
	sender := func(e *event) string { return d.cast.RankName(int(e.Option)) }
	switch {
	case rival == nil && e.Kind == Leave:
		return d.call(e) + " returned without waiting for another rank, as it may"
	case rival == nil:
		return fmt.Sprintf("%s found its %s request complete without waiting for another rank, as it may", d.call(e), ordinal(e.Option))
	case e.Kind == Match:
		return fmt.Sprintf("%s took %s's message before %s's", d.call(e), sender(e), sender(rival))
	case e.Kind == Probe && e.Option == Nothing:
		return fmt.Sprintf("%s came before %s's message", d.call(e), sender(rival))
	case e.Kind == Probe && rival.Option == Nothing:
		return fmt.Sprintf("%s already found %s's message", d.call(e), sender(e))
	case e.Kind == Probe:
		return fmt.Sprintf("%s found %s's message before %s's", d.call(e), sender(e), sender(rival))
	case e.Kind == Test && e.Option == Nothing:
		return d.call(e) + " came before its request was complete"
	case e.Kind == Test && rival.Option == Nothing:
		return d.call(e) + " found its request already complete"
	case e.Kind == Test:
		return fmt.Sprintf("%s gave its %s request before its %s", d.call(e), ordinal(e.Option), ordinal(rival.Option))
	}
	if e.Kind == Land && rival.Kind == Land && e.Rank == rival.Rank && e.Number > rival.Number {
		name, _ := d.cast.Call(rival.Site)
		return fmt.Sprintf("%s landed before its earlier %s%s", d.call(e), name, d.at(&rival.Step))
	}
	verb := map[Kind]string{Land: "landed", Link: "came", Read: "looked", Lock: "got the lock", Seek: "used the file"}[e.Kind]
	return fmt.Sprintf("%s %s before %s", d.call(e), verb, d.call(rival))
}
