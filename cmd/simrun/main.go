// Simrun runs an MPI, OpenSHMEM or rocSHMEM program, or a Go program, as many ranks on one machine.
//
// Usage:
//
//	simrun [flags] PROGRAM [ARGS...]
//	simrun SUBCOMMAND [ARGS...]
//
// Run simrun -help for the flags and subcommands.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/simrun-hpc/simrun/internal/dump"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// launcherNames are the names under which simrun stands in for another launcher.
var launcherNames = []string{"mpiexec", "mpirun", "oshrun"}

func main() {
	dump.Shorten("the launcher", "A limit may be too low (see ulimit -n, -u, -v and -d).", launch.StatusCannotStart)
	os.Exit(statusOf(dispatch(filepath.Base(os.Args[0]), os.Args[1:])))
}

func dispatch(name string, args []string) error {
	if driver := wrapperNamed(name); driver != nil {
		return drive(driver, args)
	}
	if len(args) > 0 && !slices.Contains(launcherNames, name) {
		for _, s := range allSubcommands() {
			if s.name == args[0] {
				return s.run(args[1:])
			}
		}
	}
	return runJob(args)
}

// An exitStatus ends the command when all has been said.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf reports an error. Any but an exitStatus means that nothing could be started.
func statusOf(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "simrun:", err)
	return launch.StatusCannotStart
}
