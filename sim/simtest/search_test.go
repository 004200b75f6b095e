package simtest_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

// gather takes a message from every other rank, and deadlocks if they come in the order that these digits give.
func gather(fatal int) func(*simtest.T, *sim.Comm) {
	return func(_ *simtest.T, world *sim.Comm) {
		if world.Rank() > 0 {
			sim.Send(world, []int{0}, 0, 0)
			return
		}
		order := 0
		for range world.Size() - 1 {
			order = 10*order + sim.Recv(world, []int{0}, sim.AnySource, 0).Source
		}
		if order == fatal {
			sim.Recv(world, []int{0}, 1, 1) // <- here
		}
	}
}

func requireProof(t *testing.T, count string, ranks int, body func(*simtest.T, *sim.Comm), options ...sim.Option) {
	t.Helper()
	recorded := &recorder{TB: t}
	simtest.Run(recorded, ranks, body, append(options, simtest.ExploreAll())...)
	if log := recorded.log.String(); !regexp.MustCompile("simrun: all " + count + " schedules pass").MatchString(log) {
		t.Errorf("want %s schedules in:\n%s", count, log)
	}
}

func TestAFailureIsSavedAndReplays(t *testing.T) {
	t.Setenv("SIMRUN_CACHE", t.TempDir())
	for mode, options := range modes {
		t.Run(mode+"/proof", func(t *testing.T) { requireProof(t, "2", 3, gather(0), options...) })
	}
	err := simtest.Try(t, 4, gather(312), simtest.ExploreAll())
	testkit.RequireReport(t, err, "took rank 3's message before rank 1's")
	saved := regexp.MustCompile(`SIMRUN_SCHEDULE='(.*?)'`).FindStringSubmatch(err.Error())
	if saved == nil {
		t.Fatal(err)
	}
	testkit.RequireReport(t, simtest.Try(t, 4, gather(312), simtest.Schedule(saved[1])), "simrun: deadlock")
	simtest.Run(t, 4, gather(123), simtest.Schedule(saved[1]))
}

func TestTheStoryLeavesOutWhatDoesNotMatter(t *testing.T) {
	t.Setenv("SIMRUN_CACHE", t.TempDir())
	for _, exploring := range []sim.Option{simtest.ExploreAll(), simtest.Explore(20)} {
		err := simtest.Try(t, 3, func(t *simtest.T, world *sim.Comm) {
			for _, fatal := range []int{0, 21, 0} {
				gather(fatal)(t, world)
				world.Barrier()
			}
		}, exploring)
		if err == nil || strings.Count(err.Error(), "'s wildcard") != 1 {
			t.Errorf("want one choice in %v", err)
		}
	}
}

func TestOnlyWhatCanDifferIsRun(t *testing.T) {
	requireProof(t, "720", 7, gather(0))
	requireProof(t, "1", 8, func(_ *simtest.T, world *sim.Comm) {
		win, size := window.Allocate[int](world, 2), world.Size()
		for range 5 {
			win.Fence()
			win.Put([]int{1}, (world.Rank()+1)%size, 0)
			win.Put([]int{1}, (world.Rank()+size-1)%size, 1)
		}
		win.Fence()
		win.Free()
	})
	requireProof(t, "14", 4, func(_ *simtest.T, world *sim.Comm) { // one more for each loop, and not twice as many
		for range 3 {
			q := sim.Irecv(world, []int{0}, (world.Rank()+3)%4, 0)
			sent := sim.Isend(world, []int{0}, (world.Rank()+1)%4, 0)
			for done := false; !done; {
				_, done = q.Test()
			}
			sent.Wait()
		}
	})
}

func TestALoopThatEndsByItselfIsNotTakenToWait(t *testing.T) {
	const reads = 20
	zeros := map[int]bool{}
	requireProof(t, `\d+`, 2, func(_ *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		flag, count := pe.New[int64](p), 0
		if p.Me() == 1 {
			pe.Store(p, flag, 1, 0)
		} else {
			for range reads {
				count += 1 - int(pe.Load(p, flag, 0))
			}
			zeros[count] = true
		}
		p.Barrier()
	})
	if len(zeros) != reads+1 {
		t.Errorf("the store came after %v reads, and not after each number of them", zeros)
	}
}

func TestWhatIsNoProofFailsTheTest(t *testing.T) {
	runs := 0
	for want, body := range map[string]func(*simtest.T, *sim.Comm){
		"starts a goroutine": func(_ *simtest.T, world *sim.Comm) { world.Go(func() {})() },
		"cancels a message": func(_ *simtest.T, world *sim.Comm) {
			q := sim.Issend(world, []int{0}, world.Rank(), 0)
			q.Cancel()
			q.Wait()
		},
		"different calls under the same choices": func(t *simtest.T, world *sim.Comm) {
			if world.Rank() == 0 {
				runs++
				sim.Sendrecv(world, []int{0}, 0, []int{0}, 0, runs)
			}
			gather(0)(t, world)
		},
	} {
		err := simtest.Try(&recorder{TB: t}, 3, body, simtest.ExploreAll())
		if err == nil || !strings.Contains(err.Error(), "the search is incomplete") || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestASymmetricLockHasOneScheduleForEachOrder(t *testing.T) {
	requireProof(t, "24", 4, func(t *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		lock, count := p.NewLock(), pe.New[int](p)
		lock.Lock()
		pe.PutValue(p, count, pe.GetValue(p, count, 0)+1, 0)
		lock.Unlock()
		if p.Barrier(); p.Me() == 0 && *count != 4 {
			t.Error(*count)
		}
	})
}

func TestPollingUnderALockEnds(t *testing.T) {
	requireProof(t, `\d\d?`, 3, func(_ *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		lock, flag := p.NewLock(), pe.New[int](p)
		for done := false; !done; lock.Unlock() {
			if lock.Lock(); p.Me() == 2 {
				pe.PutValue(p, flag, 1, 0)
			}
			done = p.Me() == 2 || pe.GetValue(p, flag, 0) == 1
		}
	}, sim.Timeout(time.Minute))
}

func TestAFlagMayOvertakeItsData(t *testing.T) {
	t.Setenv("SIMRUN_CACHE", t.TempDir())
	err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
		p := pe.Start(world)
		data, flag := pe.New[int64](p), pe.New[int64](p)
		if p.Me() == 1 {
			pe.PutValue(p, data, 1, 0)
			pe.Store(p, flag, 1, 0)
		} else if pe.Wait(p, flag, pe.Equal, 1); *data == 0 {
			world.Abort(3) // <- here
		}
	}, simtest.ExploreAll())
	testkit.RequireReport(t, err, "aborted the job")
}
