package sched

import (
	"math/rand/v2"
	"slices"
)

// A strategy is all that a seed decides before the run begins.
type strategy struct {
	// odds, in quarters, of answering 1 to each of the yes-or-no choices.
	odds [ChooseHold + 1]int
	// direction gives low ranks (-1) or high ranks (+1) the higher priority. 0 draws priorities.
	direction int
	// reshuffles draws a new priority at every call.
	reshuffles bool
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
	s := strategy{reshuffles: random.IntN(3) == 0}
	for choice := range s.odds {
		s.odds[choice] = random.IntN(5)
	}
	for range random.IntN(6) {
		s.demotions = append(s.demotions, random.Int64N(4<<random.IntN(longestRunBits)))
	}
	return s
}

// A decision is a question to a policy. Which rank runs follows from those about priorities.
type decision struct {
	who     uint64 // 1 plus the number of the rank's world, and then the rank, in 32 bits each
	step    int64  // the calls that all ranks had begun
	choice  Choice
	options int
}

// A policy gives one rank's answers.
type policy interface{ decide(decision) int }

// random is the policy that draws a rank's answers from the seed.
type random struct {
	strategy
	*rand.Rand
}

func (r *random) decide(d decision) int {
	yes := false
	switch d.choice {
	case ChooseSender, ChooseOrder:
		return r.IntN(d.options)
	case chooseFirstPriority, choosePriority:
		if r.direction == 0 && (r.reshuffles || d.choice == chooseFirstPriority) {
			return int(r.Int64() >> 1)
		} else if d.choice == chooseFirstPriority {
			return r.direction * int(d.who)
		}
	case chooseDemotion:
		yes = slices.Contains(r.demotions, d.step)
	default:
		yes = r.IntN(4) < r.odds[d.choice]
	}
	if yes {
		return 1
	}
	return 0
}
