package simtest_test

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/sim"
)

// The model is a second meaning of small programs, which shares no code with the engine. It is searched
// with no reduction: from every state, every move of every rank, message and transfer.

const modelRanks = 3

type verb int

const (
	send verb = iota
	ssend
	recv
	recvEither // two receives, a wait for any, and a wait for both
	probe
	barrier
	bcast
	fetchAdd
	store
	quiet
	await // for a word of the rank's own to reach 1
	lockedSwap
	verbs
)

type op struct {
	verb             verb
	peer, tag, other int // a word is its owner and a tag
}

type program [modelRanks][]op

type letter struct{ from, to, tag int }

type receipt struct{ source, tag, got int }

type landing struct{ from, owner, word, value int }

type state struct {
	pc, phase [modelRanks]int
	seen      [modelRanks]string
	posted    [modelRanks][]receipt
	unmatched [modelRanks]bool // its latest send
	entered   [modelRanks]int  // collectives
	mail      []letter
	landings  []landing
	words     [modelRanks][2]int
	guarded   int
}

func (s state) clone() *state {
	for rank := range s.posted {
		s.posted[rank] = slices.Clone(s.posted[rank])
	}
	s.mail, s.landings = slices.Clone(s.mail), slices.Clone(s.landings)
	return &s
}

func (r receipt) takes(l letter) bool {
	return r.got < 0 && (r.source == sim.AnySource || r.source == l.from) && (r.tag == sim.AnyTag || r.tag == l.tag)
}

// candidates are the first letters of each sender that a receive could take, unless an earlier receive could.
func (s *state) candidates(rank int, r receipt, earlier []receipt) (indices []int) {
	for from := range modelRanks {
		i := slices.IndexFunc(s.mail, func(l letter) bool { return l.from == from && l.to == rank && r.takes(l) })
		if i >= 0 && !slices.ContainsFunc(earlier, func(e receipt) bool { return e.takes(s.mail[i]) }) {
			indices = append(indices, i)
		}
	}
	return indices
}

type model struct {
	program
	visited   map[string]bool
	outcomes  map[string]bool
	deadlocks bool
}

func modelOf(p program) *model {
	m := &model{program: p, visited: map[string]bool{}, outcomes: map[string]bool{}}
	m.visit(new(state))
	return m
}

func (m *model) visit(s *state) {
	slices.SortStableFunc(s.mail, func(a, b letter) int { return a.from - b.from })
	key := fmt.Sprint(*s)
	if m.visited[key] {
		return
	}
	m.visited[key] = true
	stuck, ended := true, true
	// A library need not make an optional move.
	move := func(optional bool, change func(*state)) {
		next := s.clone()
		change(next)
		stuck = stuck && optional
		m.visit(next)
	}
	for i, l := range s.landings {
		move(false, func(n *state) { n.words[l.owner][l.word], n.landings = l.value, slices.Delete(n.landings, i, i+1) })
	}
	for rank, ops := range m.program {
		for at, r := range s.posted[rank] {
			for _, i := range s.candidates(rank, r, s.posted[rank][:at]) {
				from := s.mail[i].from
				move(false, func(n *state) {
					n.posted[rank][at].got, n.mail = from, slices.Delete(n.mail, i, i+1)
					n.unmatched[from] = n.unmatched[from] && slices.ContainsFunc(n.mail[i:], func(l letter) bool { return l.from == from })
				})
			}
		}
		if s.pc[rank] < len(ops) {
			ended = false
			s.moves(rank, ops[s.pc[rank]], move)
		}
	}
	if stuck && ended {
		m.outcomes[fmt.Sprintf("%q %v", s.seen, s.words)] = true
	}
	m.deadlocks = m.deadlocks || stuck && !ended
}

func (s *state) moves(rank int, o op, move func(bool, func(*state))) {
	begin := func(change func(*state)) { move(false, func(n *state) { n.phase[rank]++; change(n) }) }
	end := func(optional bool, change func(*state), seen ...int) {
		move(optional, func(n *state) {
			n.pc[rank], n.phase[rank], n.posted[rank], n.unmatched[rank] = n.pc[rank]+1, 0, nil, false
			n.seen[rank] += noted(seen...)
			change(n)
		})
	}
	nothing, first, posted := func(*state) {}, s.phase[rank] == 0, s.posted[rank]
	switch v := o.verb; {
	case (v == send || v == ssend) && first:
		begin(func(n *state) { n.mail, n.unmatched[rank] = append(n.mail, letter{rank, o.peer, o.tag}), true })
	case v == send || v == ssend && !s.unmatched[rank]:
		end(s.unmatched[rank], nothing)
	case v == recv && first:
		begin(func(n *state) { n.posted[rank] = []receipt{{o.peer, o.tag, -1}} })
	case v == recv && posted[0].got >= 0:
		end(false, nothing, posted[0].got)
	case v == recvEither && first:
		begin(func(n *state) { n.posted[rank] = []receipt{{o.peer, o.tag, -1}, {o.other, sim.AnyTag, -1}} })
	case v == recvEither && s.phase[rank] == 1:
		for i, r := range posted {
			if r.got >= 0 {
				begin(func(n *state) { n.seen[rank] += noted(i) })
			}
		}
	case v == recvEither && posted[0].got >= 0 && posted[1].got >= 0:
		end(false, nothing, posted[0].got, posted[1].got)
	case v == probe:
		if len(s.candidates(rank, receipt{o.peer, o.tag, -1}, nil)) > 0 {
			end(false, nothing, 1)
		} else {
			end(false, nothing, 0)
		}
	case (v == barrier || v == bcast) && first:
		begin(func(n *state) { n.entered[rank]++ })
	case (v == barrier || v == bcast) && slices.Min(s.entered[:]) >= s.entered[rank]:
		end(false, nothing)
	case v == bcast && s.entered[o.peer] >= s.entered[rank]:
		end(true, nothing)
	case v == fetchAdd:
		end(false, func(n *state) { n.words[o.peer][o.tag]++ }, s.words[o.peer][o.tag])
	case v == store:
		end(false, func(n *state) { n.landings = append(n.landings, landing{rank, o.peer, o.tag, o.other}) })
	case v == quiet && !slices.ContainsFunc(s.landings, func(l landing) bool { return l.from == rank }), v == await && s.words[rank][o.tag] >= 1:
		end(false, nothing)
	case v == lockedSwap:
		end(false, func(n *state) { n.guarded = rank + 1 }, s.guarded)
	}
}

func noted(values ...int) (text string) {
	for _, value := range values {
		text += fmt.Sprint(value, " ")
	}
	return text
}
