package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

// A plan is one run of a job whose programs are built.
type plan struct {
	config job.Config
	spec   launch.Spec
	// recorded takes the run's recording. It is nil unless a file is asked for.
	recorded *recorded
}

// A runner carries out a plan, and returns the job's failure or nil.
type runner func(plan) *job.Failure

func runJob(args []string) error { return runJobIn("", args) }

// runJobIn takes a mode that overrides the command line's, or none.
func runJobIn(mode string, args []string) error {
	v, flags, err := parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return printHelp(flags)
	case err != nil:
		return err
	case v.version:
		return printVersion()
	}
	v.mode = cmp.Or(mode, v.mode)
	if err := v.prepare(); err != nil {
		v.describeRefusal(err)
		return err
	}
	run := v.describe(v.schedule(v.record(start)))
	failure := run(plan{config: v.config, spec: v.spec})
	if failure == nil {
		return nil
	}
	if launch.LacksRoom(failure) && v.config.Size <= job.MaxProcesses {
		sayWhyProcesses(failure.Finding.Headline)
		return runJobIn(processMode, args)
	}
	if failure.Finding != nil {
		fmt.Fprintln(os.Stderr, failure.Finding.Error())
	}
	return exitStatus(failure.Status)
}

func start(p plan) *job.Failure {
	if !p.config.Processes {
		return launch.Goroutines(p.config, p.spec)
	}
	j, err := job.Create(p.config)
	if err != nil {
		return launch.CannotStart(err)
	}
	if !p.spec.Foreground {
		j.Stderr = p.spec.Stderr // what is said of a run is held back with its output
	}
	failure := launch.Processes(j, p.spec)
	j.Close()
	return failure
}

// prepare checks the job against the limits, builds its programs, and fills in the configuration.
func (v *invocation) prepare() error {
	for _, p := range v.parts {
		if err := v.addToJob(p); err != nil {
			return err
		}
	}
	first := v.parts[0]
	v.config.Program, v.config.Args = first.command[0], first.command[1:]
	if err := v.checkSize(); err != nil {
		return err
	}

	var err error
	if v.kit, err = toolchain.Open(os.Stderr); err != nil {
		return err
	}
	v.kit.Race, v.kit.Checked = v.config.Race, v.config.Race || v.config.Seeded || v.explores
	if err := v.checkDebugger(); err != nil {
		return err
	}
	for _, p := range v.parts {
		program, err := v.program(p)
		if err == nil && !program.Go {
			err = v.chooseMode(program)
		}
		if err != nil {
			return err
		}
		v.spec.Commands = append(v.spec.Commands, v.command(p, program))
	}
	v.spec.Stdin, v.spec.Stdout, v.spec.Stderr, v.spec.Foreground = os.Stdin, os.Stdout, os.Stderr, true
	if v.noInput {
		v.spec.Stdin = nil
	}
	if v.mergesOutput {
		v.spec.Stderr = os.Stdout
	}
	var building sync.Mutex
	v.spec.Resolve = func(asked job.Command) (launch.Command, error) {
		building.Lock()
		defer building.Unlock()
		p := &part{command: append([]string{asked.Program}, asked.Args...), count: asked.Count, dir: cmp.Or(asked.Dir, first.dir), env: asked.Env}
		program, err := v.program(p)
		if err != nil {
			return launch.Command{}, err
		}
		return v.command(p, program), nil
	}
	v.attachDebugger()
	return v.config.Validate()
}

// program builds or finds a part's.
func (v *invocation) program(p *part) (*toolchain.Program, error) {
	words, env := slices.Clone(p.command), slices.Concat(v.env, p.env)
	words[0] = p.program()
	if p.dir != "" {
		dir, err := filepath.Abs(p.dir)
		if err != nil {
			return nil, err
		}
		env = append(env, "PWD="+dir)
	}
	return v.kit.Prepare(words, env)
}

func (v *invocation) command(p *part, program *toolchain.Program) launch.Command {
	if v.spec.Log != nil {
		v.spec.Log("%s is %s, with %q", p.command[0], program.Path, program.Env)
	}
	return launch.Command{Path: program.Path, Args: program.Args, Env: program.Env, Dir: p.dir, Count: p.count}
}
