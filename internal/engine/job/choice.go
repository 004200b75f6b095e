package job

import "math/rand/v2"

// A Choice is a point where the standards leave a library free. Answer 0 is what a plain run does.
type Choice int

// The choices.
const (
	ChooseUnbuffered Choice = iota // 1: a call that may wait for its partner does, as a standard send may
	ChooseEarlyExit                // 1: a collective returns before every rank has entered it
	ChooseHold                     // 1: a one-sided transfer does not land yet
	ChooseSender                   // which eligible message a wildcard matches
	ChooseOrder                    // which held transfer lands next, or which finished request is reported
)

// Choose picks one of n options.
func (r *Rank) Choose(choice Choice, n int) int {
	if r.player == nil {
		return 0
	}
	return r.player.choose(choice, n)
}

// A strategy is all that a seed decides before the run begins.
type strategy struct {
	// odds, in quarters, of answering 1 to each of the yes-or-no choices.
	odds [ChooseHold + 1]int
	// direction gives low ranks (-1) or high ranks (+1) the higher priority. 0 draws priorities.
	direction int
	// restless draws a new priority at every call.
	restless bool
	// demotions are the steps at which the running rank drops below all others, as in PCT.
	demotions []int64
}

// extremes are the strategies of the first seeds, from 1.
var extremes = [...]strategy{
	{odds: [...]int{ChooseUnbuffered: 4, ChooseHold: 4}, direction: -1},
	{odds: [...]int{ChooseUnbuffered: 4, ChooseEarlyExit: 4, ChooseHold: 4}, direction: +1},
	{odds: [...]int{ChooseEarlyExit: 4, ChooseHold: 4}, direction: -1},
	{direction: +1},
}

func strategyOf(seed uint64) strategy {
	if seed-1 < uint64(len(extremes)) {
		return extremes[seed-1]
	}
	const longestRunBits = 14 // a run's length is unknown, so demotions are spread over every scale
	random := rand.New(rand.NewPCG(seed, 0))
	s := strategy{restless: random.IntN(3) == 0}
	for choice := range s.odds {
		s.odds[choice] = random.IntN(5)
	}
	for range random.IntN(6) {
		s.demotions = append(s.demotions, random.Int64N(4<<random.IntN(longestRunBits)))
	}
	return s
}

func (p *player) choose(choice Choice, n int) int {
	if int(choice) >= len(p.odds) {
		return p.random.IntN(n)
	}
	if p.random.IntN(4) < p.odds[choice] {
		return 1
	}
	return 0
}

// Hesitate may let the other ranks of a seeded run go first. It goes with the taking of a lock, since
// a rank that never waits would be done with its locks before any other asked for one.
func (r *Rank) Hesitate() {
	if r.Choose(ChooseUnbuffered, 2) == 1 {
		r.giveWay(1)
	}
}
