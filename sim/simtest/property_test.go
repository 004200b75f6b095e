package simtest_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

var programs = flag.Int("programs", 120, "how many random programs to explore")

func drawProgram(random *rand.Rand) (p program) {
	add := func(rank int, o op) { p[rank] = append(p[rank], o) }
	orAny := func(value, wildcard int) int { return []int{value, wildcard}[min(random.IntN(3), 1)] }
	mix := make([]verb, 2+random.IntN(3)) // few kinds, so that they meet
	for i := range mix {
		mix[i] = verb(random.IntN(int(verbs)))
	}
	for range 3 + random.IntN(4) {
		a, tag := random.IntN(modelRanks), random.IntN(3)/2
		b := (a + 1 + random.IntN(modelRanks-1)) % modelRanks
		switch v := mix[random.IntN(len(mix))]; v {
		case send, ssend, recv:
			add(a, op{verb: v % recv, peer: b, tag: tag})
			add(b, op{verb: recv, peer: orAny(a, sim.AnySource), tag: orAny(tag, sim.AnyTag)})
		case recvEither:
			c := modelRanks - a - b
			add(b, op{verb: send, peer: a, tag: tag})
			add(c, op{verb: send, peer: a})
			add(a, op{v, orAny(b, sim.AnySource), tag, orAny(c, sim.AnySource)})
		case probe: // by one rank, since two could each miss the other's message, which the model has no way to do
			add(1+a%2, op{verb: send, tag: tag})
			add(0, op{verb: v, peer: 1 + b%2, tag: tag})
			add(0, op{verb: recv, peer: orAny(1+a%2, sim.AnySource), tag: tag})
		case barrier, bcast:
			for rank := range modelRanks {
				add(rank, op{verb: v, peer: a})
			}
		case await:
			add(a, op{verb: fetchAdd, peer: b, tag: tag})
			add(b, op{verb: v, tag: tag})
		default:
			add(a, op{v, random.IntN(3) / 2, tag, random.IntN(3)})
		}
	}
	for rank := range modelRanks {
		add(rank, op{verb: quiet})
	}
	return p
}

// A player runs one rank's part on the engine. One that polls does so wherever it could wait.
type player struct {
	world   *sim.Comm
	pe      *pe.PE
	words   []int64
	guarded *window.Window[int]
	polls   bool
	began   bool
}

func (p *player) wait(q *sim.Request) sim.Status {
	for p.polls {
		if status, done := q.Test(); done {
			return status
		}
	}
	return q.Wait()
}

// waitAny polls only in the rank's first op. Later it may know the first request to be complete, and must then find it.
func (p *player) waitAny(requests []*sim.Request) int {
	for i := 0; p.polls && !p.began; i = (i + 1) % len(requests) {
		if _, done := requests[i].Test(); done {
			return i
		}
	}
	first, _ := sim.WaitAny(requests...)
	return first
}

func (p *player) play(o op) (seen []int) {
	switch o.verb {
	case send:
		sim.Send(p.world, []int{0}, o.peer, o.tag)
	case ssend:
		p.wait(sim.Issend(p.world, []int{0}, o.peer, o.tag))
	case recv:
		return []int{p.wait(sim.Irecv(p.world, []int{0}, o.peer, o.tag)).Source}
	case recvEither:
		both := []*sim.Request{sim.Irecv(p.world, []int{0}, o.peer, o.tag), sim.Irecv(p.world, []int{0}, o.other, sim.AnyTag)}
		return []int{p.waitAny(both), both[0].Wait().Source, both[1].Wait().Source}
	case probe:
		if _, found := sim.Iprobe[int](p.world, o.peer, o.tag); found {
			return []int{1}
		}
		return []int{0}
	case barrier:
		p.wait(p.world.Ibarrier())
	case bcast:
		sim.Bcast(p.world, []int{0}, o.peer)
	case fetchAdd:
		return []int{int(pe.FetchAdd(p.pe, &p.words[o.tag], 1, o.peer))}
	case store:
		pe.Store(p.pe, &p.words[o.tag], int64(o.other), o.peer)
	case quiet:
		p.pe.Quiet()
	case await:
		for done := !p.polls; !done; {
			done = pe.Test(p.pe, &p.words[o.tag], pe.GreaterOrEqual, 1)
		}
		if !p.polls {
			pe.Wait(p.pe, &p.words[o.tag], pe.GreaterOrEqual, 1)
		}
	default:
		seen = []int{0}
		p.guarded.Lock(0)
		p.guarded.Get(seen, 0, 0)
		p.guarded.Flush(0)
		p.guarded.Put([]int{p.world.Rank() + 1}, 0, 0)
		p.guarded.Unlock(0)
	}
	return seen
}

func TestASearchFindsTheOutcomesOfOneWithNoReduction(t *testing.T) {
	t.Setenv("SIMRUN_CACHE", t.TempDir())
	const checkingRuns = 5 // that follow the search, and must not make up for it
	var several, deadlocked int
	for seed := range uint64(*programs) {
		p := drawProgram(rand.New(rand.NewPCG(seed, 22)))
		want := modelOf(p)
		var outcomes []string
		var seen [modelRanks]string
		var words [modelRanks][2]int
		err := simtest.Try(&recorder{TB: t}, modelRanks, func(_ *simtest.T, world *sim.Comm) {
			me, rank := &player{world: world, pe: pe.Start(world), polls: seed%2 == 1 && !want.deadlocks}, world.Rank()
			me.words, me.guarded, seen[rank] = pe.Alloc[int64](me.pe, 2), window.Allocate[int](world, 1), ""
			for _, o := range p[rank] {
				seen[rank] += noted(me.play(o)...)
				me.began = true
			}
			world.Barrier()
			words[rank] = [2]int{int(me.words[0]), int(me.words[1])}
			if me.guarded.Free(); rank == 0 {
				outcomes = append(outcomes, fmt.Sprintf("%q %v", seen, words))
			}
		}, simtest.ExploreAll(), sim.Timeout(time.Minute))
		if failure, _ := errors.AsType[*sim.Error](err); want.deadlocks && failure != nil && failure.Kind == "deadlock" {
			deadlocked++
			continue
		} else if want.deadlocks || err != nil {
			t.Fatalf("program %d, %v: a deadlock is possible: %v, but the search gave %v", seed, p, want.deadlocks, err)
		}
		got := slices.Compact(slices.Sorted(slices.Values(outcomes[:len(outcomes)-checkingRuns])))
		if wanted := slices.Sorted(maps.Keys(want.outcomes)); !slices.Equal(got, wanted) {
			t.Fatalf("program %d, %v:\n got %q\nwant %q", seed, p, got, wanted)
		}
		if len(got) > 1 {
			several++
		}
	}
	if t.Logf("%d programs had several outcomes, and %d a deadlock", several, deadlocked); several < *programs/4 || deadlocked == 0 {
		t.Error("the programs are too tame")
	}
}
