package sched_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/sched"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
	"github.com/simrun-hpc/simrun/internal/launch"
)

const ranks = 4

func TestMain(m *testing.M) {
	if r, err := job.JoinInherited(); err != nil {
		panic(err)
	} else if r != nil {
		program(r, os.Stdout)
		return
	}
	os.Exit(m.Run())
}

// program prints the order in which the ranks run and rank 0's wildcards match. With a last argument
// of "deadlock" it ends in one.
func program(r *job.Rank, out io.Writer) {
	args, me := r.Job.Config.Args, r.Job.WorldRank(r.ID)
	call := func(name string, f func() error) {
		r.Enter(name, 0)
		defer r.Leave()
		if err := f(); err != nil {
			r.Fail(err)
		}
	}
	var world *comm.Comm
	call("init", func() error { world = comm.NewEndpoint(r).World(); return nil })
	receive := func() error {
		status, err := world.Recv(datatype.Bytes(make([]byte, 1)), comm.AnySource, 0)
		_, _ = fmt.Fprintln(out, me, "got", status.Source)
		return err
	}
	rounds, _ := strconv.Atoi(args[0])
	for range rounds {
		if me != 0 {
			call("send", func() error { return world.Send(datatype.Bytes([]byte{1}), 0, 0, comm.Standard) })
			_, _ = fmt.Fprintln(out, me, "sent")
			continue
		}
		for range ranks - 1 {
			call("receive", receive)
		}
	}
	if me == 0 && slices.Contains(args, "deadlock") {
		call("receive", receive)
	}
	r.SetState(job.Finalized)
}

type outcome struct {
	output, failure, warnings string
	log                       []sched.Decision
}

type launcher func(j *job.Job, out io.Writer) *job.Failure

func asProcesses(j *job.Job, out io.Writer) *job.Failure {
	self, _ := os.Executable()
	command := launch.Command{Path: self, Args: []string{self}, Count: ranks, Env: []string{"GORACE=atexit_sleep_ms=0"}}
	return launch.Processes(j, launch.Spec{Commands: []launch.Command{command}, Stdout: out, Stderr: os.Stderr, Timeout: time.Minute})
}

func asGoroutines(j *job.Job, out io.Writer) *job.Failure {
	watch := supervisor.Supervisor{Job: j, Timeout: time.Minute}
	var running sync.WaitGroup
	for rank := range ranks {
		running.Go(func() {
			defer j.Gone(j.First().ID(rank))
			program(j.Join(j.First().ID(rank)), out)
		})
	}
	stopped := make(chan struct{})
	go func() {
		running.Wait()
		watch.Stop()
		close(stopped)
	}()
	failure := watch.Run()
	<-stopped
	return j.Verdict(failure)
}

// A lockedText takes the output of ranks that a busy machine has made run side by side.
type lockedText struct {
	sync.Mutex
	text []byte
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

// inBothModes gives a test the means to run the program and log it. A run that says that it may not repeat is run again.
func inBothModes(t *testing.T, test func(t *testing.T, run func(job.Config) outcome)) {
	for mode, start := range map[string]launcher{"goroutine": asGoroutines, "process": asProcesses} {
		t.Run(mode, func(t *testing.T) {
			if mode == "process" && runtime.GOOS != "linux" {
				t.Skip("process ranks need Linux")
			}
			once := func(config job.Config) (o outcome) {
				config.Size, config.Processes, config.Seeded, config.Log = ranks, mode == "process", true, true
				j, err := job.Create(config)
				if err != nil {
					t.Fatal(err)
				}
				defer j.Close()
				var output, warnings lockedText
				j.Stderr = &warnings
				if failure := start(j, &output); failure != nil {
					o.failure = fmt.Sprint(failure.Status, " ", failure.Finding)
				}
				o.output, o.warnings, o.log = string(output.text), string(warnings.text), j.Schedule.Log()
				return o
			}
			test(t, func(config job.Config) outcome {
				for range 5 {
					if o := once(config); !strings.Contains(o.warnings, "may not repeat") {
						return o
					}
				}
				t.Fatal("the machine stalled a rank in every run")
				return outcome{}
			})
		})
	}
}

func TestLoggedRunReplaysWithoutItsSeed(t *testing.T) {
	inBothModes(t, func(t *testing.T, run func(job.Config) outcome) {
		const seeds = 10
		outputs := map[string]bool{}
		for seed := range uint64(seeds) {
			logged := run(job.Config{Seed: seed, Args: []string{"3"}})
			replayed := run(job.Config{Seed: seed + 1, Args: []string{"3"}, Replay: logged.log})
			if logged.failure != "" || replayed.failure != "" || replayed.output != logged.output {
				t.Errorf("seed %d gave\n%s%s\nand its replay\n%s%s", seed, logged.output, logged.failure, replayed.output, replayed.failure)
			}
			// Ranks draw their first priorities as they join, in any order.
			if !slices.Equal(logged.log[ranks:], replayed.log[ranks:]) {
				t.Errorf("seed %d logged\n%v\nand its replay\n%v", seed, logged.log, replayed.log)
			}
			outputs[logged.output] = true
		}
		if len(outputs) < seeds/2 {
			t.Errorf("%d seeds gave only %d schedules", seeds, len(outputs))
		}
	})
}

func TestLoggedFailureReplays(t *testing.T) {
	inBothModes(t, func(t *testing.T, run func(job.Config) outcome) {
		args := []string{"2", "deadlock"}
		logged := run(job.Config{Seed: 7, Args: args})
		replayed := run(job.Config{Args: args, Replay: logged.log})
		if !strings.HasPrefix(logged.failure, "66 simrun: deadlock:") || replayed.failure != logged.failure || replayed.output != logged.output || replayed.warnings != "" {
			t.Errorf("%+v\nwas replayed as\n%+v", logged, replayed)
		}
	})
}

func TestReplayThatDivergesSaysSo(t *testing.T) {
	inBothModes(t, func(t *testing.T, run func(job.Config) outcome) {
		log := run(job.Config{Seed: 3, Args: []string{"2"}}).log
		impossible := slices.Clone(log)
		impossible[slices.IndexFunc(log, func(d sched.Decision) bool { return d.Choice == sched.ChooseUnbuffered })].Answer = 2
		for name, c := range map[string]struct {
			rounds, want string
			log          []sched.Decision
		}{
			"more calls":        {"3", "at step", log},
			"fewer calls":       {"1", "", log},
			"a short log":       {"2", "at step", log[:len(log)-1]},
			"a long log":        {"2", "the job ended with 1 decision left", append(slices.Clone(log), log[len(log)-1])},
			"impossible answer": {"2", "at step", impossible},
		} {
			got := run(job.Config{Args: []string{c.rounds}, Replay: c.log})
			if !strings.HasPrefix(got.failure, "1 simrun: error: the replay has diverged: "+c.want) {
				t.Errorf("%s: the failure is %q", name, got.failure)
			}
		}
	})
}
