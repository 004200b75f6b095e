package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/job"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

const (
	flagsVariable   = "SIMRUN_FLAGS"
	timeoutVariable = "MPIEXEC_TIMEOUT"
	helpHint        = "\n  simrun -help lists the flags"
)

// An invocation is a command line that runs a job.
type invocation struct {
	config job.Config
	spec   launch.Spec // all but the commands
	kit    *toolchain.Kit
	parts  []*part
	env    []string // for every part

	processes bool // -mode process, or something that only processes can do
	perNode   int
	version   bool
	debugger  *debugger

	// These go round the run. One may change the plan, or run it many times.
	describe, schedule, record func(next runner) runner
}

// A part is one of the programs that colons separate.
type part struct {
	flags   []string // as they were written
	command []string
	count   int // 0 if not given
	dir     string
	env     []string
}

// flagGroups is added to by init functions, so that a feature keeps its flags in a file of its own.
// A flag with no usage text is left out of the help.
var flagGroups []func(*flag.FlagSet, *invocation)

func init() { flagGroups = append(flagGroups, jobFlags) }

// part is the one whose flags are being read.
func (v *invocation) part() *part { return v.parts[len(v.parts)-1] }

func jobFlags(flags *flag.FlagSet, v *invocation) {
	ranks := func(text string) (err error) {
		v.part().count, err = positive(text, "rank")
		return err
	}
	flags.Func("pes", "run `N` ranks (also -n and -np); 1 by default", ranks)
	for _, alias := range []string{"n", "np", "c"} {
		flags.Func(alias, "", ranks)
	}
	flags.Func("mode", "run a Go program's ranks in this `MODE`: goroutine (the default) or process", func(mode string) error {
		if mode != "goroutine" && mode != "process" {
			return errors.New("the modes are goroutine and process")
		}
		v.processes = mode == "process"
		return nil
	})
	flags.Func("nodes", "pretend that the ranks are spread over `N` nodes", func(text string) (err error) {
		v.config.Nodes, err = positive(text, "node")
		return err
	})
	flags.Func("timeout", "stop the job after `D` (30s, 5m, or plain seconds), and say where each rank was", func(text string) (err error) {
		v.spec.Timeout, err = duration(text)
		return err
	})
	flags.Func("no-dynamics", "refuse spawn, connect, accept and join, giving this `REASON`", func(reason string) error {
		if v.config.NoDynamics = reason; reason == "" {
			return errors.New("give the reason that a refused call should print")
		}
		return nil
	})
	flags.BoolVar(&v.version, "version", false, "")
	flags.BoolVar(&v.version, "V", false, "")
}

// positive reads a count of things.
func positive(text, noun string) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("that is far past the limit on %ss", noun)
	case err != nil:
		return 0, errors.New("it is not a whole number")
	case n < 1:
		return 0, fmt.Errorf("there must be at least 1 %s", noun)
	}
	return int(n), nil
}

func duration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if err != nil || d < 0 || d > math.MaxInt64/2 {
		return 0, errors.New("it is not a length of time, such as 30s, 5m or 30")
	}
	return d, nil
}

// parse reads the environment's flags and then the command line, which therefore wins.
func parse(args []string) (*invocation, *flag.FlagSet, error) {
	v := &invocation{parts: []*part{{}}, config: job.Config{Settings: map[string]string{}}}
	flags := flag.NewFlagSet("simrun", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, define := range flagGroups {
		define(flags, v)
	}
	if err := parseEnvironment(flags); err != nil {
		return nil, flags, err
	}
	for {
		if err := parseFlags(flags, args); err != nil {
			return nil, flags, err
		}
		v.part().flags = args[:len(args)-flags.NArg()]
		command, rest, more := cut(flags.Args(), ":")
		if v.part().command = command; len(command) == 0 && !v.version {
			return nil, flags, errors.New("no program to run\n  usage: simrun [flags] PROGRAM [ARGS...]" + helpHint)
		}
		if !more {
			return v, flags, nil
		}
		args, v.parts = rest, append(v.parts, &part{})
	}
}

func parseFlags(flags *flag.FlagSet, args []string) error {
	args, err := rewriteLauncherArguments(flags, args)
	if err == nil {
		err = flags.Parse(args)
	}
	if err != nil {
		return fmt.Errorf("%w%s", err, helpHint)
	}
	return nil
}

func parseEnvironment(flags *flag.FlagSet) error {
	// MPICH takes a negative number for no limit.
	if limit := os.Getenv(timeoutVariable); limit != "" && !strings.HasPrefix(limit, "-") {
		if err := flags.Set("timeout", limit); err != nil {
			return fmt.Errorf("%s is %q: %w", timeoutVariable, limit, err)
		}
	}
	words, err := toolchain.ShellWords(os.Getenv(flagsVariable))
	if err == nil {
		err = parseFlags(flags, words)
	}
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", flagsVariable, err)
	}
	return nil
}

func cut(words []string, separator string) (before, after []string, found bool) {
	if i := slices.Index(words, separator); i >= 0 {
		return words[:i:i], words[i+1:], true
	}
	return words, nil, false
}
