package job

import (
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/shm"
)

// A rank that makes this many calls in a row that take no step and send nothing is taken to poll plain memory.
const (
	idleGiveWays = 1 << 12
	idleCalls    = 1 << 20
)

// steps is a rank's part in a run that has a search.Director.
type steps struct {
	*Rank
	ordinal        int32
	numbers        [search.Kinds]int32
	offers         map[search.Token]func()
	watches        []*watch
	hash           uint64
	idle, givenWay int
	escaped        uint64 // a bit for each gap that has been logged
	thread         int
}

// Directed reports whether the rank must offer as a step whatever another order could change.
func (r *Rank) Directed() bool { return r.directed }

// NotesSteps reports whether the rank is Directed, or is to say which steps its seed Took.
func (r *Rank) NotesSteps() bool { return r.steps != nil }

func (r *Rank) joinSteps() {
	r.steps = &steps{Rank: r, ordinal: int32(r.Job.Ordinal(r.ID))}
	if r.directed = r.Job.Config.Directed; r.directed {
		r.AddAdvancer(r.steps)
	}
}

func (s *steps) log(entry search.Entry) {
	entry.Rank = s.ordinal
	s.MustFit(s.Job.Schedule.Append(&entry))
}

func (s *steps) newToken() search.Token { return search.Token(s.Job.Schedule.Tokens.Add(1)) }

func (s *steps) mix(values ...uint64) {
	before := s.hash
	s.hash = search.Mix(s.hash+uint64(s.ordinal), values...)
	s.Job.Schedule.Hashes.Add(int64(s.hash - before))
}

// called follows the start of each call of a directed rank.
func (s *steps) called() {
	var name uint64
	for i := range len(s.call.name) {
		name = name*131 + uint64(s.call.name[i])
	}
	if s.mix(name); s.multiple {
		if s.thread != 0 && s.thread != threadID() {
			scheduledJob{s.Job}.MayNotRepeat(shm.Offset(s.ID), "makes calls from several threads")
		}
		s.thread = threadID()
	}
	if s.idle++; s.idle >= idleCalls {
		s.pause(search.PollsMemory)
	}
}

func (s *steps) giveWay() {
	if s.givenWay++; s.givenWay >= idleGiveWays || s.givenWay >= 16 && s.escaped&(1<<search.PollsMemory) != 0 {
		s.pause(search.PollsMemory)
	}
}

func (s *steps) pause(gap search.Gap) {
	s.Escape(gap)
	s.TakeStep(s.NewStep(search.Pause), nil, nil)
}

// Advance takes the step that the director has picked, if it is this rank's.
func (s *steps) Advance() {
	if t := search.Token(s.record.picked.Swap(0)); s.offers[t] != nil {
		take := s.offers[t]
		delete(s.offers, t)
		s.idle, s.givenWay = 0, 0
		take()
	}
	s.Recheck()
}

// Mark gives the moment that a directed rank is at, and 0 for any other.
func (r *Rank) Mark() search.Token {
	if !r.directed {
		return 0
	}
	t := r.steps.newToken()
	r.steps.log(search.Entry{Op: search.Marked, Token: t})
	return t
}

// Merge gives a moment that follows two others.
func (r *Rank) Merge(a, b search.Token) search.Token {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	t := r.steps.newToken()
	r.steps.log(search.Entry{Op: search.Merged, Token: t, Step: search.Step{After: a, Evidence: b}})
	return t
}

// Follow says that no library could have let the rank get here before that moment. Leaving it out only costs schedules.
func (r *Rank) Follow(t search.Token) {
	if t != 0 {
		r.Tell(search.Followed, t)
	}
}

// Tell logs something that has become of a step.
func (r *Rank) Tell(op search.Op, step search.Token) { r.steps.log(search.Entry{Op: op, Token: step}) }

// Progress says that a directed rank has done more than poll. The details must be the same whenever the schedule is.
func (r *Rank) Progress(details ...uint64) {
	r.steps.mix(details...)
	r.steps.idle, r.steps.givenWay = 0, 0
	r.Tell(search.Progressed, 0)
}

// Escape says that the rank does something whose order a search cannot vary.
func (r *Rank) Escape(gap search.Gap) {
	if s := r.steps; r.directed && s.escaped&(1<<gap) == 0 {
		s.escaped |= 1 << gap
		s.log(search.Entry{Op: search.Escaped, Step: search.Step{Site: int64(r.Site()), Subject: uint64(gap)}})
	}
}

// NewStep begins the rank's next choice of a kind, at this call and moment.
func (r *Rank) NewStep(kind search.Kind) search.Step {
	r.steps.numbers[kind]++
	step := search.Step{ID: search.ID{Kind: kind, Number: r.steps.numbers[kind]}}
	if r.directed {
		step.Site, step.After, step.Object = int64(r.Site()), r.Mark(), search.Object{Kind: kind, Owner: int64(r.ID)}
	}
	return step
}

// Took says which option of a choice a seed has led to.
func (r *Rank) Took(choice search.ID, option int) {
	choice.Option = int32(option)
	r.steps.log(search.Entry{Op: search.Took, Step: search.Step{ID: choice}})
}

func (s *steps) logStep(op search.Op, t search.Token, step search.Step, spans []search.Span) {
	for _, span := range spans {
		s.log(search.Entry{Op: search.Touches, Span: span})
	}
	s.log(search.Entry{Op: op, Token: t, Step: step})
}

// Offer has take called, during some wait of the rank, if the step is picked. take must not wait.
func (r *Rank) Offer(step search.Step, spans []search.Span, take func(search.Token)) search.Token {
	s := r.steps
	if s.offers == nil {
		s.offers = map[search.Token]func(){}
	}
	t := s.newToken()
	s.offers[t] = func() { take(t) }
	s.logStep(search.Offered, t, step, spans)
	return t
}

// Retract undoes Offer, unless the step has been taken.
func (r *Rank) Retract(t search.Token) {
	if t != 0 && r.steps.offers[t] != nil {
		delete(r.steps.offers, t)
		r.Tell(search.Retracted, t)
	}
}

// Miss notes a step that the rank cannot take now, but might have if those that conflict with it had come later.
func (r *Rank) Miss(step search.Step, spans []search.Span) {
	r.steps.logStep(search.Missed, 0, step, spans)
}

// TakeStep offers a step, and returns once it is picked. The caller then does it. describe may be nil.
func (r *Rank) TakeStep(step search.Step, spans []search.Span, describe func() Reason) (taken search.Token) {
	r.Offer(step, spans, func(t search.Token) { taken = t })
	r.WaitFor(func() bool { return taken != 0 }, orNoReason(describe))
	r.Follow(taken)
	return taken
}

func orNoReason(describe func() Reason) func() Reason {
	if describe == nil {
		return func() Reason { return Reason{} }
	}
	return describe
}

// An Excusable is a Condition that a library need not wait for, such as the receive of a short send.
type Excusable interface {
	Condition
	// Excuse gives what would end the wait, or a part of it, or nil.
	Excuse() func()
}

// WaitOrLeave is Wait for a call that may also return at once. Only a directed rank ever does.
func (r *Rank) WaitOrLeave(c Condition) { r.Wait(&excused{Condition: c}) }

type excused struct {
	Condition
	left bool
}

func (e *excused) Done() bool     { return e.left || e.Condition.Done() }
func (e *excused) Excuse() func() { return func() { e.left = true } }

// waitOrLeave waits, but offers not to.
func (s *steps) waitOrLeave(c Excusable) {
	for s.Rank.Advance(); !c.Done(); {
		var offer search.Token
		left := false
		if c.Excuse() != nil {
			step := s.NewStep(search.Leave)
			step.Optional = true
			offer = s.Offer(step, nil, func(search.Token) {
				if left = true; c.Excuse() != nil {
					c.Excuse()()
				}
			})
		}
		s.WaitFor(func() bool { return left || c.Done() || (offer != 0) == (c.Excuse() == nil) }, c.Describe)
		s.Retract(offer)
	}
}
