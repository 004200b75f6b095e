package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

const goroutineMode, processMode = "goroutine", "process"

func init() {
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		flags.Func("mode", "run the ranks in this `MODE`: goroutine (the default for Go, and above 4096 ranks) or process", func(mode string) error {
			if v.mode = mode; mode != goroutineMode && mode != processMode {
				return errors.New("the modes are goroutine and process")
			}
			return nil
		})
	})
}

// needsProcesses names what the command line asks for that one process cannot do, or is empty.
func (v *invocation) needsProcesses() string {
	switch {
	case len(v.parts) > 1:
		return "the job has several programs"
	case v.spec.TellsRanksApart():
		return "a flag tells their output apart"
	case v.debugger != nil:
		return "-gdb takes one of them"
	}
	return ""
}

// checkSize refuses a job that is too large before anything is built.
func (v *invocation) checkSize() error {
	v.config.Processes = v.mode == processMode || v.needsProcesses() != ""
	if !v.config.Processes && v.config.Size > job.MaxNativeGoroutines && !toolchain.IsGo(v.parts[0].program()) {
		return fmt.Errorf("%d ranks are too many: the limit is %d goroutines, unless the program is in Go", v.config.Size, job.MaxNativeGoroutines)
	}
	return v.config.Validate()
}

// chooseMode makes the ranks of a program that is not in Go goroutines if that is wanted and safe, and else processes.
func (v *invocation) chooseMode(program *toolchain.Program) (err error) {
	tooMany := v.config.Size > job.MaxProcesses
	if v.mode != goroutineMode && !tooMany {
		v.config.Processes = true
		return nil
	}
	whyNot := v.needsProcesses()
	if whyNot == "" {
		whyNot, err = v.kit.Host(program)
	}
	switch {
	case whyNot == "":
		if !v.config.Seeded && !v.explores { // where ranks take turns, one is fastest
			program.Env = append(program.Env, fmt.Sprint("GOMAXPROCS=", cgroup.Own().UsableCores()))
		}
		if v.explores {
			v.spec.Idle = new(launch.Idle)
		}
		return err
	case tooMany:
		return fmt.Errorf("%d ranks are too many: the limit is %d processes, and they cannot be goroutines, since %s", v.config.Size, job.MaxProcesses, whyNot)
	}
	sayWhyProcesses(whyNot)
	v.mode, v.config.Processes = processMode, true
	return nil
}

func sayWhyProcesses(why string) {
	fmt.Fprintln(os.Stderr, "simrun: the ranks run as processes, since", why)
}
