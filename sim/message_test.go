package sim_test

import (
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

func sequence(first, count int) []int {
	values := make([]int, count)
	for i := range values {
		values[i] = first + i
	}
	return values
}

func TestMessagesOfEverySize(t *testing.T) {
	inBothModes(t, 3, func(_ *simtest.T, world *sim.Comm) {
		rank := world.Rank()
		next, previous := (rank+1)%3, (rank+2)%3
		for _, count := range []int{0, 1, 8192, 8193, 200_000} {
			buffer := make([]int, count+1)
			status := sim.Sendrecv(world, sequence(rank, count), next, buffer, previous, 4)
			expect("status", status, sim.Status{Source: previous, Tag: 4, Count: count})
			expect("data", slices.Equal(buffer, append(sequence(previous, count), 0)), true)

			data := sequence(rank, count)
			sim.Sendrecv(world, data, next, data, previous, 5)
			expect("replaced data", slices.Equal(data, sequence(previous, count)), true)

			sent := sim.Isend(world, data, previous, 6)
			expect("probed count", sim.Probe[int](world, next, sim.AnyTag).Count, count)
			back, _ := sim.RecvNew[int](world, next, 6)
			expect("returned data", slices.Equal(back, sequence(rank, count)), true)
			sent.Wait()
		}
	})
}

func deepen(depth int) byte {
	var frame [1024]byte
	if depth > 0 {
		frame[depth] = deepen(depth - 1)
	}
	return frame[depth/2]
}

func TestBuffersSurviveAMovingStack(t *testing.T) {
	inBothModes(t, 2, func(_ *simtest.T, world *sim.Comm) {
		var buffer [4]int
		received := sim.Irecv(world, buffer[:], 1-world.Rank(), 0)
		deepen(500)
		runtime.GC()
		world.Barrier()
		sim.Ssend(world, []int{1, 2, 3, 4}, 1-world.Rank(), 0)
		received.Wait()
		expect("data", buffer, [4]int{1, 2, 3, 4})
	})
}

func TestRequests(t *testing.T) {
	inBothModes(t, 2, func(_ *simtest.T, world *sim.Comm) {
		if world.Rank() == 1 {
			sent := sim.Issend(world, []int8{9}, 0, 2)
			_, done := sent.Test()
			expect("a synchronous send is done before its receive", done, false)
			world.Barrier()
			sim.WaitAll(nil, sent)
			return
		}
		world.Barrier()
		for found := false; !found; {
			_, found = sim.Iprobe[int8](world, 1, 2)
		}
		never, soon := sim.Irecv(world, make([]int8, 1), 1, 1), sim.Irecv(world, make([]int8, 3), 1, 2)
		index, status := sim.WaitAny(nil, never, soon)
		expect("index", index, 2)
		expect("status", status, sim.Status{Source: 1, Tag: 2, Count: 1})
		expect("status again", soon.Wait(), status)
		never.Cancel()
		expect("cancelled", never.Wait().Cancelled, true)
		index, _ = sim.WaitAny(never, soon)
		expect("index of none", index, sim.Undefined)

		sim.Send(world, []int{1}, sim.NoRank, 0)
		_, status = sim.RecvNew[int](world, sim.NoRank, 0)
		expect("status of no rank", status, sim.Status{Source: sim.NoRank, Tag: sim.AnyTag})
	})
}

func TestGoroutinesOfOneRank(t *testing.T) {
	inBothModes(t, 2, func(_ *simtest.T, world *sim.Comm) {
		var sums [4]int
		var waits []func()
		for tag := range sums {
			own := world.Dup()
			waits = append(waits, world.Go(func() {
				got := []int{0}
				for i := range 50 {
					sim.Sendrecv(world, []int{i + tag}, 1-world.Rank(), got, 1-world.Rank(), tag)
					sums[tag] += sim.AllreduceValue(own, got[0], sim.Max)
				}
			}))
		}
		for _, wait := range waits {
			wait()
		}
		expect("sums", sums, [4]int{1225, 1275, 1325, 1375})
		world.Go(world.Barrier) // the rank's end waits for it
	})
}

// A step is a send to rank 0, or a receive that rank 0 posts.
type step struct {
	Send      bool
	Rank, Tag int
}

func (receive step) matches(send step) bool {
	return (receive.Rank == sim.AnySource || receive.Rank == send.Rank) && (receive.Tag == sim.AnyTag || receive.Tag == send.Tag)
}

var steps = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) step {
	if rapid.Bool().Draw(t, "send") {
		return step{true, rapid.IntRange(0, 2).Draw(t, "sender"), rapid.IntRange(0, 1).Draw(t, "tag")}
	}
	return step{false, rapid.IntRange(sim.AnySource, 2).Draw(t, "source"), rapid.SampledFrom([]int{sim.AnyTag, 0, 1}).Draw(t, "tag")}
}), 4, 40)

func TestMatchingFollowsTheModel(t *testing.T) {
	property(t, steps, func(world *sim.Comm, steps []step) {
		requests, got := make([]*sim.Request, len(steps)), make([]int, len(steps))
		for i, s := range steps {
			if s.Send && world.Rank() == s.Rank {
				requests[i] = sim.Isend(world, []int{i}, 0, s.Tag)
			} else if !s.Send && world.Rank() == 0 {
				requests[i] = sim.Irecv(world, got[i:i+1], s.Rank, s.Tag)
			}
			world.Barrier()
		}
		if world.Rank() == 0 {
			replay(world, steps, func(i int) int { requests[i].Wait(); return got[i] }, requests)
		}
		sim.WaitAll(requests...)
		world.Barrier()
	})
}

// replay checks what each receive got against two queues, and then empties those.
func replay(world *sim.Comm, steps []step, received func(step int) int, requests []*sim.Request) {
	var posted, unexpected []int
	for i, s := range steps {
		if s.Send {
			if at := slices.IndexFunc(posted, func(r int) bool { return steps[r].matches(s) }); at < 0 {
				unexpected = append(unexpected, i)
			} else {
				expect("message of the oldest receive", received(posted[at]), i)
				posted = slices.Delete(posted, at, at+1)
			}
		} else if slices.ContainsFunc(unexpected, func(m int) bool { return s.matches(steps[m]) }) {
			sender := steps[received(i)].Rank // a wildcard may choose the sender, but not its message
			at := slices.IndexFunc(unexpected, func(m int) bool { return s.matches(steps[m]) && steps[m].Rank == sender })
			expect("oldest message of the sender", received(i), unexpected[at])
			unexpected = slices.Delete(unexpected, at, at+1)
		} else {
			posted = append(posted, i)
		}
	}
	for _, r := range posted {
		requests[r].Cancel()
		expect("an unmatched receive is cancelled", requests[r].Wait().Cancelled, true)
	}
	for _, m := range unexpected {
		data, _ := sim.RecvNew[int](world, steps[m].Rank, sim.AnyTag)
		expect("left-over message", data, []int{m})
	}
}
