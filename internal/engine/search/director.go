package search

import (
	"fmt"
	"slices"
)

// These bound the memory of one run.
const (
	maxSteps  = 1 << 18
	maxTokens = 1 << 22
)

// A Plan says how a run departs from the first schedule.
type Plan struct {
	// Hold puts each step to sleep when its turn comes, until one that conflicts with it has been taken.
	Hold []ID `json:",omitempty"`
	// Order has steps to take in this order, as far as the program allows.
	Order []ID `json:",omitempty"`
	// Patience is how often a rank repeats a poll before it is taken to wait. Zero is the default.
	Patience int `json:",omitempty"`
	// Doubt names a loop that is left to go round for longer, to see whether it ends by itself.
	Doubt uint64 `json:",omitempty"`
	// Tell asks for the nodes' stories, which take debug information.
	Tell bool `json:",omitempty"`
}

// A Node is a step that a run took.
type Node struct {
	ID    ID
	Calls uint64 // a hash of all the calls before it
	// Contested says that a run without this step here could end otherwise. Involved is true of its rivals too.
	Contested, Involved bool
	Story               string `json:",omitempty"`
}

// A Trace is what a run did.
type Trace struct {
	Nodes []Node `json:",omitempty"`
	Calls uint64
	// Redundant says that the run came to a point from which all had been tried, and Useful how many nodes went before it.
	Redundant bool
	Useful    int
	// Outlasted says that a rank which was taken to wait went on by itself.
	Outlasted bool
	Loops     []uint64 `json:",omitempty"` // in which a rank was taken to wait
	Gap       string   // why the run's steps are not the whole truth
	Followed  int      // how much of the plan's Order was taken before the run parted from it
}

// A Cast words the ranks and sites of a job.
type Cast interface {
	RankName(rank int) string
	Call(site int64) (name, place string)
	// Stack is the same text for a site in every run.
	Stack(site int64) string
}

// A Director makes the choices of one run, which may be several jobs in a row.
type Director struct {
	Plan  Plan
	Trace Trace
	// Changed, if set, is told of each new or changed node, and of -1 at the end of a job. It is for
	// a run that may die before its Trace is read.
	Changed func(node int)

	cast      Cast
	firstRank int32 // of the current job
	ranks     []*rank
	moments   []clock // by token
	history
	spans         []Span
	offers, locks []*event // those that wait, oldest first; those that are held
	last, held    *event   // the latest step to be taken, and to be put to sleep
	departures    []*event // the optional steps that were taken, until one of them may have mattered
	holds         map[ID]int
	script
	polling
}

type rank struct {
	chain int
	now   clock
	loop  *loop // if it is taken to wait
}

// NewDirector is for a run that has yet to begin.
func NewDirector(plan Plan) *Director {
	d := &Director{Plan: plan, script: newScript(plan.Order)}
	if len(plan.Hold) > 0 {
		d.holds = make(map[ID]int, len(plan.Hold))
	}
	for _, id := range plan.Hold {
		d.holds[id]++
	}
	return d
}

// Begin comes before each job.
func (d *Director) Begin(cast Cast) {
	d.cast, d.firstRank = cast, d.firstRank+int32(len(d.ranks))
	d.departures, d.held = nil, nil
	d.ranks, d.moments, d.history, d.offers, d.locks, d.last, d.polling = nil, make([]clock, 0, 64), history{}, nil, nil, nil, polling{}
}

// End comes after each job, with the hash of its calls.
func (d *Director) End(calls uint64) {
	d.Trace.Calls = Mix(d.Trace.Calls, calls)
	d.endStretch()
	d.changed(-1)
}

func (d *Director) rank(number int32) *rank {
	for int(number-d.firstRank) >= len(d.ranks) {
		d.ranks = append(d.ranks, &rank{chain: d.newChain()})
	}
	return d.ranks[number-d.firstRank]
}

func (d *Director) moment(t Token) clock {
	if int(t) < len(d.moments) {
		return d.moments[t]
	}
	return nil
}

func (d *Director) setMoment(t Token, c clock) {
	for int(t) >= len(d.moments) {
		d.moments = append(d.moments, nil)
	}
	d.moments[t] = c
}

// Overflow is the limit that the run has passed, or nil.
func (d *Director) Overflow() error {
	if len(d.Trace.Nodes) > maxSteps {
		return fmt.Errorf("a schedule has more than %d steps, which is the limit", maxSteps)
	} else if len(d.moments) > maxTokens {
		return fmt.Errorf("a schedule has more than %d messages and transfers, which is the limit", maxTokens)
	}
	return nil
}

// Read takes the next entry of the log.
func (d *Director) Read(entry *Entry) {
	entry.Rank += d.firstRank
	r := d.rank(entry.Rank)
	switch entry.Op {
	case Marked:
		r.now = r.now.advanced(r.chain)
		d.setMoment(entry.Token, r.now)
	case Merged:
		d.setMoment(entry.Token, d.moment(entry.After).join(d.moment(entry.Evidence)))
	case Followed:
		r.now = r.now.join(d.moment(entry.Token))
	case Progressed:
		d.progressed(entry.Rank)
	case Touches:
		d.spans = append(d.spans, entry.Span)
	case Offered:
		d.offer(d.newEvent(entry))
	case Missed:
		d.missed(d.newEvent(entry))
	case Required:
		if i := indexOf(d.offers, entry.Token); i >= 0 {
			d.offers[i].Optional, d.offers[i].Evidence = false, entry.Evidence
		}
	case Retracted:
		if i := indexOf(d.offers, entry.Token); i >= 0 {
			d.offers = slices.Delete(d.offers, i, i+1)
		}
	case Altered:
		d.altered(d.last)
	case Unlocked:
		d.unlocked(entry.Token, r.now)
	case Took:
		if len(d.Trace.Nodes) <= maxSteps {
			d.addNode(Node{ID: entry.ID})
		}
	case Escaped:
		d.noteGap(Gap(entry.Subject), &entry.Step)
	}
}

func indexOf(events []*event, t Token) int {
	return slices.IndexFunc(events, func(e *event) bool { return e.token == t })
}

func (d *Director) newEvent(entry *Entry) *event {
	e := &event{Step: entry.Step, token: entry.Token, spans: d.spans, past: d.moment(entry.After)}
	d.spans, e.signature = nil, Mix(e.Subject, uint64(e.Kind), uint64(e.Option), uint64(e.Site), uint64(e.Object.Owner))
	if e.Kind != Test && e.Kind != Probe { // whose spans only number their choices
		for _, span := range e.spans {
			e.signature = Mix(e.signature, uint64(span.Start), uint64(span.End))
		}
	}
	return e
}

func (d *Director) offer(e *event) {
	for _, taken := range d.rivals(e) {
		if e.Awaited {
			e.past = e.past.join(taken.past)
		} else {
			d.contest(taken, e)
		}
	}
	d.offers = append(d.offers, e)
}

func (d *Director) missed(e *event) {
	for _, taken := range d.rivals(e) {
		d.contest(taken, e)
	}
	if e.Writes { // something has come for which the rank has polled
		d.wake(e.Rank)
	}
}

func (d *Director) unlocked(t Token, now clock) {
	if i := indexOf(d.locks, t); i >= 0 {
		lock := d.locks[i]
		d.locks, lock.released = slices.Delete(d.locks, i, i+1), now
		if lock.Stores {
			d.wakeReaders(lock)
		}
	}
}

// contest notes that the rival could have gone before a step that was taken. The rival may be nil.
func (d *Director) contest(taken, rival *event) {
	if d.Trace.Redundant || taken.vain {
		return
	}
	if rival != nil {
		rival.involved = true
		d.noteInterleaving(taken, rival)
		d.noteInterleaving(rival, taken)
	}
	if node := &d.Trace.Nodes[taken.node]; !node.Contested {
		if node.Contested, node.Involved = true, true; d.Plan.Tell {
			node.Story = d.tell(taken, rival)
		}
		d.changed(taken.node)
	}
}

func (d *Director) noteInterleaving(e, rival *event) {
	if e.Piecemeal && (!e.Blind || !rival.Blind) {
		d.noteGap(interleaves, &e.Step)
	}
}

func (d *Director) changed(node int) {
	if d.Changed != nil {
		d.Changed(node)
	}
}

func (d *Director) addNode(node Node) int {
	d.Trace.Nodes = append(d.Trace.Nodes, node)
	if !d.Trace.Redundant {
		d.Trace.Useful++
	}
	d.changed(len(d.Trace.Nodes) - 1)
	return len(d.Trace.Nodes) - 1
}

// Pick takes a step once every rank waits, and gives its rank and token. A token of 0 means that there is none.
func (d *Director) Pick(calls uint64) (rank int, step Token) {
	e := d.choose()
	if e == nil {
		return 0, 0
	}
	i := slices.Index(d.offers, e)
	d.offers, d.last = slices.Delete(d.offers, i, i+1), e
	d.follow(e.ID, &d.Trace)
	for _, taken := range d.rivals(e) {
		e.past = e.past.join(taken.past).join(taken.released)
	}
	if e.Kind == Lock {
		d.locks = append(d.locks, e)
	}
	if e.vain = d.repeats(e); !e.vain {
		d.add(e)
		e.node = d.addNode(Node{ID: e.ID, Calls: calls, Involved: e.involved || e.Optional})
		d.confront(e)
	}
	d.setMoment(e.token, e.past)
	return int(e.Rank - d.firstRank), e.token
}

// confront sets a step that has just been taken against those that still wait.
func (d *Director) confront(e *event) {
	woke := false
	for _, other := range d.offers {
		if !other.conflicts(e) {
			continue
		}
		// The order in which a sleeper goes first has been tried, but not the one in which it follows only this step.
		for _, waker := range other.wokenBy {
			if !waker.precedes(e.past) {
				d.contest(waker, other)
			}
		}
		if other.asleep {
			other.asleep, other.wokenBy, woke = false, append(other.wokenBy, e), true
			d.stirred = append(d.stirred, other)
		} else if !d.closed(other) {
			d.contest(e, other)
			d.retell(e, other)
		}
	}
	if woke { // with fewer optional steps the same order might end in a deadlock
		for _, departure := range d.departures {
			d.contest(departure, nil)
		}
		d.departures = nil
	}
	if e.Optional && d.Plan.Tell {
		d.contest(e, nil)
	} else if e.Optional {
		d.departures = append(d.departures, e)
	}
}

func (d *Director) noteGap(gap Gap, at *Step) {
	if d.Trace.Gap == "" {
		d.Trace.Gap = d.rankName(at.Rank) + " " + gapWords[gap] + d.at(at)
	}
}
