package simtest_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/simrun-hpc/simrun/internal/testkit"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

var demonstrate = flag.Bool("demonstrate", false, "run the tests that are meant to fail")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var modes = map[string][]sim.Option{"goroutines": nil, "processes": {simtest.Processes()}}

// outcomes are jobs of two ranks, with what "go test -v" must then say of each.
var outcomes = []struct {
	name, verdict string
	log           string // a regular expression
	body          func(t *simtest.T, world *sim.Comm)
}{
	{"log", "PASS", `simtest_test.go:\d+: rank 1: héllo\n +again\n`, func(t *simtest.T, _ *sim.Comm) { t.Log("héllo\nagain") }},
	{"error", "FAIL", `simtest_test.go:\d+: rank 1: wrong 7\n(?s:.*)rank 1: went on, failed: true`, func(t *simtest.T, _ *sim.Comm) {
		complain(t)
		t.Logf("went on, failed: %v", t.Failed())
	}},
	{"fatal", "FAIL", `rank 1: stop\n(?s:.*)rank 1: cleaned up`, func(t *simtest.T, _ *sim.Comm) {
		t.Cleanup(func() { t.Log("cleaned up") })
		t.Fatal("stop")
	}},
	{"skip", "SKIP", `rank 1: not today`, func(t *simtest.T, _ *sim.Comm) { t.Skip("not today") }},
	{"panic", "FAIL", `rank 1 panicked: boom`, func(t *simtest.T, world *sim.Comm) {
		t.Cleanup(func() { sim.Send(world, []int{0}, 99, 0) }) // the panic must still be what is reported
		panic("boom")
	}},
	{"warning", "PASS", `simrun: warning: a request was never completed`, func(_ *simtest.T, world *sim.Comm) {
		sim.Irecv(world, []int{0}, 0, 0)
	}},
	{"cleanups", "PASS", `second context canceled\n.*first`, func(t *simtest.T, _ *sim.Comm) {
		context := t.Context()
		t.Cleanup(func() { t.Log("first") })
		t.Cleanup(func() { t.Log("second", context.Err()) })
	}},
}

func TestOutcomes(t *testing.T) {
	for mode, options := range modes {
		for _, o := range outcomes {
			t.Run(o.name+" in "+mode, func(t *testing.T) {
				t.Parallel()
				if *demonstrate {
					simtest.Run(t, 2, func(t *simtest.T, world *sim.Comm) {
						if own := world.Self(); world.Rank() == 1 {
							o.body(t, own)
						}
					}, options...)
					return
				}
				got := testkit.Wait(t, exec.Command(os.Args[0], "-demonstrate", "-test.v", "-test.run", t.Name()))
				if !strings.Contains(got.Stdout, "--- "+o.verdict+": "+t.Name()) || !regexp.MustCompile(o.log).MatchString(got.Stdout) || got.Stderr != "" {
					t.Errorf("want %s and %s, got %v", o.verdict, o.log, got)
				}
			})
		}
	}
}

func TestProcessesFindTheirOwnJob(t *testing.T) {
	for _, name := range []string{"a (b) [c]*", "x/y", "same", "same", "été"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.TempDir()
			for ranks := 1; ranks <= 2; ranks++ {
				simtest.Run(t, ranks, func(t *simtest.T, world *sim.Comm) {
					pids := make([]int, ranks)
					sim.Allgather(world, []int{os.Getpid()}, pids)
					if slices.Sort(pids); len(slices.Compact(pids)) != ranks {
						t.Errorf("the ranks are processes %v", pids)
					}
				}, simtest.Processes())
			}
		})
	}
}

func TestAJobThatRanksNeverReachFails(t *testing.T) {
	if os.Getenv("SIMRUN_RANK") != "" {
		return
	}
	err := simtest.Try(t, 1, func(*simtest.T, *sim.Comm) {}, simtest.Processes())
	if err == nil || !strings.Contains(err.Error(), "did not reach this job") {
		t.Errorf("got %v", err)
	}
}

func TestARankThatExitsFails(t *testing.T) {
	err := simtest.Try(t, 2, func(_ *simtest.T, world *sim.Comm) {
		if world.Rank() == 1 {
			os.Exit(5)
		}
	}, simtest.Processes())
	if err == nil || !strings.Contains(err.Error(), "rank 1 exited with status 5") {
		t.Errorf("got %v", err)
	}
}

func TestJobsLeaveNoFilesOrMappings(t *testing.T) {
	held := func() string {
		files, _ := os.ReadDir("/proc/self/fd")
		maps, err := os.ReadFile("/proc/self/maps")
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%d files and %d segments", len(files), strings.Count(string(maps), "memfd"))
	}
	jobs := func() {
		for _, mode := range []string{"goroutines", "processes"} {
			simtest.Run(t, 3, func(_ *simtest.T, world *sim.Comm) { world.Barrier() }, modes[mode]...)
			_ = simtest.Try(t, 3, func(_ *simtest.T, world *sim.Comm) { world.Abort(1) }, modes[mode]...)
		}
	}
	jobs() // the Go runtime opens some files for good
	before := held()
	jobs()
	if after := held(); after != before {
		t.Errorf("%s before, %s after", before, after)
	}
}

func BenchmarkLoop(b *testing.B) {
	for mode, options := range modes {
		b.Run(mode, func(b *testing.B) {
			simtest.Benchmark(b, 2, func(b *simtest.B, world *sim.Comm) {
				turns := 0
				for b.Loop() {
					turns += sim.AllreduceValue(world, 1, sim.Sum)
				}
				fmt.Println("turns:", turns)
			}, options...)
		})
	}
}

func TestBenchmarksLoopInEveryRank(t *testing.T) {
	got := testkit.Wait(t, exec.Command(os.Args[0], "-test.run=^$", "-test.bench=Loop", "-test.benchtime=21x"))
	if got.Status != 0 || strings.Count(got.Stdout, "turns: 42\n") != 4 || strings.Count(got.Stdout, "ns/op") != 2 {
		t.Error(got)
	}
}
