//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// ownLimit only keeps a hang of simrun's from lasting for ever.
	ownLimit = 2 * time.Minute
	// slowRounds is how often a workload runs if its runs add up to more than the limit.
	slowRounds = 3
)

// A session is one run of this command.
type session struct {
	*options
	rows   []row
	work   string // holds the built programs, and is where they run
	python string // that has petsc4py
	own    *system
	peers  []*system
	series []*series // in the order of a round
}

// A series is one system's runs of one workload.
type series struct {
	system   *system
	workload workload
	samples  map[string][]float64 // by figure
	spent    time.Duration
	stopped  bool
	failure  error
}

func (o *options) newSession(rows []row, work string) (s *session, err error) {
	simrun := filepath.Join(work, "simrun")
	if o.simrun != "" {
		if simrun, err = exec.LookPath(o.simrun); err != nil {
			return nil, err
		}
	}
	if simrun, err = filepath.Abs(simrun); err != nil {
		return nil, err
	}
	s = &session{options: o, rows: rows, work: work, own: ownSystem(simrun)}
	if s.peers, err = o.findPeers(rows); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.ours.kind == petsc }) {
		prefix, err := fromConda("petsc4py", "3.24.5", "mpich")
		if s.python = filepath.Join(prefix, "bin", "python"); err != nil {
			return nil, fmt.Errorf("petsc4py: %w", err)
		}
	}
	for _, r := range rows {
		s.plan(s.own, r.over)
		s.plan(s.own, r.ours)
		for _, peer := range s.peers {
			if peer.runs(r) {
				s.plan(peer, r.peers)
			}
		}
		s.plan(s.own, r.bare)
	}
	return s, nil
}

func (s *session) plan(on *system, f figure) {
	if f.given() && s.find(on, f) == nil {
		s.series = append(s.series, &series{system: on, workload: f.workload, samples: map[string][]float64{}})
	}
}

func (s *session) find(on *system, f figure) *series {
	for _, e := range s.series {
		if f.given() && e.system == on && e.workload == f.workload {
			return e
		}
	}
	return nil
}

func (e *series) String() string {
	w := e.workload
	words := []string{e.system.title + ":", w.flags, strings.ReplaceAll(w.sources, "workloads/", ""), w.args}
	if w.ranks > 0 {
		words = append(words, fmt.Sprintf("with %d ranks", w.ranks))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (s *session) executable(e *series) string {
	name := e.system.name + "-" + strings.NewReplacer("workloads/", "", "/", "-", " ", "-", ".", "_").Replace(e.workload.sources)
	if e.workload.instrumented() {
		name += "-race"
	}
	return filepath.Join(s.work, name)
}

func (s *session) build(ctx context.Context) error {
	log.Print("building")
	folder, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", "github.com/simrun-hpc/simrun/bench").Output()
	if err != nil {
		return fmt.Errorf("run this from a checkout of simrun: go list: %w", err)
	}
	var commands [][]string
	if s.simrun == "" {
		commands = append(commands, []string{"go", "build", "-o", filepath.Join(s.work, "simrun"), "../cmd/simrun"})
	}
	// One untimed run builds the engine and brings it into memory.
	commands = append(commands, []string{s.own.version[0], "workloads/launch.c"})
	for _, e := range s.series {
		command := e.system.compile(e.workload, s.executable(e))
		if e.workload.kind == petsc {
			command = []string{"cp", e.workload.sources, s.executable(e)}
			commands = append(commands, []string{s.own.version[0], s.python, e.workload.sources}) // builds the stand-ins
		}
		if !slices.ContainsFunc(commands, func(other []string) bool { return slices.Equal(other, command) }) {
			commands = append(commands, command)
		}
	}
	for _, command := range commands {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir, cmd.Env = strings.TrimSpace(string(folder)), append(os.Environ(), s.own.env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
		}
	}
	if s.out != "" {
		err = os.MkdirAll(s.out, 0o755)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(s.work, platformFile), []byte(platform), 0o644))
}

// measure interleaves the systems, so that a change in the machine's speed falls on all of them.
func (s *session) measure(ctx context.Context) error {
	start := time.Now()
	for round := range s.rounds {
		log.Printf("round %d of %d, at %.0f s", round+1, s.rounds, time.Since(start).Seconds())
		for _, e := range s.series {
			hopeless := e.stopped || e.failure != nil && (e.system == s.own || len(e.samples) == 0)
			if !hopeless && (round < slowRounds || e.spent < s.limit) {
				s.sample(ctx, e)
			}
			if ctx.Err() != nil {
				return errors.New("interrupted")
			}
		}
	}
	return nil
}

// sample keeps what a peer printed before it failed or was stopped, but nothing from a failed run of simrun's.
func (s *session) sample(ctx context.Context, e *series) {
	limit := s.limit
	if e.system == s.own {
		limit = ownLimit
	}
	command := append(e.system.launch(e.workload, s.executable(e)), strings.Fields(e.workload.args)...)
	if e.workload.kind == petsc {
		command = slices.Insert(command, len(command)-1, s.python)
	}
	result := execute(ctx, command, append([]string{"OMP_NUM_THREADS=1"}, e.system.env...), s.work, limit)
	if e.spent += result.elapsed; e.workload.finds {
		result.requireFinding()
	}
	figures := readFigures(e.workload.kind, result.stdout)
	switch {
	case ctx.Err() != nil:
		return
	case result.err == nil:
		figures[wholeCommand], figures[peakResident] = float64(result.elapsed), result.peakResident
	case result.stopped:
		e.stopped = true
		log.Printf("  %v: stopped after %v", e, limit)
	case e.failure == nil:
		e.failure = result.err
		log.Printf("  %v: %v\n%.1500s%.1500s", e, result.err, result.stdout, result.stderr)
	}
	if result.err == nil || e.system != s.own {
		for name, value := range figures {
			e.samples[name] = append(e.samples[name], value)
		}
	}
}

func (s *session) ownFailures() error {
	var failures []error
	for _, r := range s.rows {
		if c := s.ours(r); len(c.samples) == 0 {
			failures = append(failures, fmt.Errorf("%s: %s", r.name, c.absent))
		}
	}
	return errors.Join(failures...)
}
