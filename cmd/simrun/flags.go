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

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

const (
	flagsVariable    = "SIMRUN_FLAGS"
	timeoutVariable  = "MPIEXEC_TIMEOUT"
	universeVariable = "MPIEXEC_UNIVERSE_SIZE"
	helpHint         = "\n  simrun -help lists the flags"
)

// An invocation is a command line that runs a job.
type invocation struct {
	config job.Config
	spec   launch.Spec // all but the commands
	kit    *toolchain.Kit
	parts  []*part
	env    []string // for every part
	keys   job.Keys // likewise

	written     []clause // the command line
	configFiles []string // named, and not yet read

	mode                  string // empty unless given
	perNode               int
	version, explores     bool
	noInput, mergesOutput bool
	debugger              *debugger

	// These go round the run. One may change the plan, or run it many times.
	describe, schedule, record func(next runner) runner
	// describeRefusal stands in for them when the programs cannot be built.
	describeRefusal func(error)
}

// A clause is what colons separate on the command line.
type clause struct{ flags, command []string }

// A part is one of the job's programs.
type part struct {
	command []string
	count   int // 0 if not given
	dir     string
	env     []string
	keys    job.Keys
}

// flagGroups is added to by init functions, so that a feature keeps its flags in a file of its own.
// A flag with no usage text is left out of the help.
var flagGroups []func(*flag.FlagSet, *invocation)

func init() { flagGroups = append(flagGroups, jobFlags) }

// part is the one whose flags are being read.
func (v *invocation) part() *part { return v.parts[len(v.parts)-1] }

// endPart gives the flags so far their program, and begins the next part.
func (v *invocation) endPart(command []string) {
	v.part().command = command
	v.parts = append(v.parts, &part{keys: job.Keys{}})
}

func jobFlags(flags *flag.FlagSet, v *invocation) {
	ranks := func(text string) (err error) {
		v.part().count, err = positive(text, "rank")
		return err
	}
	flags.Func("pes", "run `N` ranks (also -n and -np); 1 by default", ranks)
	for _, alias := range []string{"n", "np", "c"} {
		flags.Func(alias, "", ranks)
	}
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
	v := &invocation{parts: []*part{{keys: job.Keys{}}}, keys: job.Keys{}, config: job.Config{Settings: map[string]string{}}}
	flags := flag.NewFlagSet("simrun", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, define := range flagGroups {
		define(flags, v)
	}
	if err := parseEnvironment(flags); err != nil {
		return nil, flags, err
	}
	for more := true; more; {
		var err error
		if args, more, err = v.parseClause(flags, args); err != nil {
			return nil, flags, err
		}
	}
	v.parts = v.parts[:len(v.parts)-1] // the last has only been begun
	return v, flags, nil
}

func (v *invocation) parseClause(flags *flag.FlagSet, args []string) (rest []string, more bool, err error) {
	if err := parseFlags(flags, args); err != nil {
		return nil, false, err
	}
	command, rest, more := cut(flags.Args(), ":")
	v.written = append(v.written, clause{args[:len(args)-flags.NArg()], command})
	switch hasPrograms, err := v.readConfigFiles(flags); {
	case err != nil:
		return nil, false, err
	case hasPrograms && len(command) > 0:
		return nil, false, fmt.Errorf("the configuration file names programs, so a colon must come before %s", command[0])
	case len(command) > 0:
		v.endPart(command)
	case !hasPrograms && !v.version:
		return nil, false, errors.New("no program to run\n  usage: simrun [flags] PROGRAM [ARGS...]" + helpHint)
	}
	return rest, more, nil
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
	if size := os.Getenv(universeVariable); size != "" {
		if err := flags.Set("usize", size); err != nil {
			return fmt.Errorf("%s is %q: %w", universeVariable, size, err)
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
