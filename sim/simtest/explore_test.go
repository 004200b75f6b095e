package simtest_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
	"github.com/simrun-hpc/simrun/window"
)

// contest logs who wins a wildcard and a counter.
func contest(t *simtest.T, world *sim.Comm) {
	win := window.Allocate[int](world, 1)
	win.LockAll()
	t.Log("ticket", win.FetchAndOp(1, 0, 0, sim.Sum))
	win.UnlockAll()
	if world.Rank() > 0 {
		sim.Send(world, []int{0}, 0, 0)
		return
	}
	for range world.Size() - 1 {
		t.Log("from", sim.Recv(world, []int{0}, sim.AnySource, 0).Source)
	}
}

func TestASeedRepeatsInBothModes(t *testing.T) {
	outputs := map[string]bool{}
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			first, recorded := "", &recorder{TB: t}
			for _, mode := range []string{"goroutines", "goroutines", "processes", "processes"} {
				recorded.log.Reset()
				simtest.ForgetNotices()
				simtest.Run(recorded, 3, contest, append(modes[mode], sim.Seed(seed))...)
				output := recorded.log.String()
				if strings.Contains(output, "may not repeat") {
					continue // the machine stalled a rank, and the run has owned up to it
				}
				if first == "" {
					first = output
				} else if output != first {
					t.Errorf("as %s:\n%s\nat first:\n%s", mode, output, first)
				}
			}
			outputs[first] = true
		})
	}
	if len(outputs) < 8 {
		t.Errorf("only %d different outputs", len(outputs))
	}
}

func TestExploringFindsWhatAPlainRunHides(t *testing.T) {
	headToHead := func(_ *simtest.T, world *sim.Comm) {
		sim.Send(world, []int{1}, 1-world.Rank(), 0) // <- here
		sim.Recv(world, []int{0}, 1-world.Rank(), 0)
	}
	for mode, options := range modes {
		t.Run(mode, func(t *testing.T) {
			simtest.Run(t, 2, headToHead, options...)
			err := simtest.Try(t, 2, headToHead, append(options, simtest.Explore(20))...)
			testkit.RequireReport(t, err, "Replay: SIMRUN_SEED=1 go test -run '^TestExploringFindsWhatAPlainRunHides$/^"+mode+"$'")
		})
	}
}

func TestAllowGoesOnPastAFinding(t *testing.T) {
	leaves := func(_ *simtest.T, world *sim.Comm) {
		sim.Irecv(world, []int{0}, 0, 0) // <- here
	}
	testkit.RequireReport(t, simtest.Try(t, 1, leaves, sim.Seed(1)), "simrun: misuse: a request was never completed")
	simtest.Run(t, 1, leaves, sim.Seed(1), sim.Allow("leftover"))
}

func TestAFailingScheduleReplays(t *testing.T) {
	if *demonstrate {
		simtest.Run(t, 2, func(t *simtest.T, world *sim.Comm) {
			win := window.Allocate[int](world, 1)
			win.LockAll()
			if world.Rank() == 1 {
				t.Log("one run")
				if win.FetchAndOp(1, 0, 0, sim.Sum) == 0 {
					t.Error("rank 1 came first")
				}
			} else {
				win.FetchAndOp(1, 0, 0, sim.Sum)
			}
			win.UnlockAll()
		})
		return
	}
	run := func(setting string) testkit.Result {
		cmd := exec.Command(os.Args[0], "-demonstrate", "-test.run", t.Name())
		cmd.Env = append(os.Environ(), setting)
		return testkit.Wait(t, cmd)
	}
	explored := run("SIMRUN_EXPLORE=20")
	replay := regexp.MustCompile(`(?s)came first\n +It happens when:\n +rank 1's \S+ at \S+ landed before rank 0.*simtest.Schedule.*\n +(Replay: (SIMRUN_SEED=\d+) )`).FindStringSubmatch(explored.Stdout)
	if explored.Status != 1 || replay == nil || strings.Count(explored.Stdout, "one run") != 1 {
		t.Fatal(explored)
	}
	if again := run(replay[2]); again.Status != 1 || !strings.Contains(again.Stdout, "came first") || !strings.Contains(again.Stdout, replay[1]) {
		t.Error(again)
	}
	if wrong := run("SIMRUN_SEED=twelve"); !strings.Contains(wrong.Stdout, `SIMRUN_SEED is "twelve"`) {
		t.Error(wrong)
	}
}

func TestNoticeComesOnceForAllJobs(t *testing.T) {
	simtest.ForgetNotices()
	recorded := &recorder{TB: t}
	for _, options := range [][]sim.Option{{simtest.Explore(3)}, nil, {simtest.Processes()}} {
		simtest.Run(recorded, 2, func(*simtest.T, *sim.Comm) {}, append(options, sim.Race())...)
	}
	if log := recorded.log.String(); strings.Count(log, "go test -race") != 1 {
		t.Errorf("want the notice once in:\n%s", log)
	}
}
