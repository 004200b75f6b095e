package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/launch"
)

// ignoredFlags are other launchers' flags for placement and transport, which mean nothing on one
// machine, with the number of values that each takes.
var ignoredFlags = map[string]int{
	"oversubscribe": 0, "nooversubscribe": 0, "allow-run-as-root": 0, "use-hwthread-cpus": 0, "pernode": 0, "noprefix": 0,
	"report-bindings": 0, "display-map": 0, "display-allocation": 0, "quiet": 0, "q": 0, "verbose": 0, "print-all-exitcodes": 0,
	"get-stack-traces": 0, "report-state-on-timeout": 0, "do-not-resolve": 0, "enable-x": 0, "disable-x": 0,
	"bind-to-core": 0, "bind-to-socket": 0, "bind-to-none": 0, "bynode": 0, "byslot": 0, "bycore": 0, "bysocket": 0,
	"genvall": 0, "envall": 0, "genvnone": 0, "envnone": 0, "genvlist": 1, "envlist": 1,
	"enable-auto-cleanup": 0, "disable-auto-cleanup": 0, "enable-hostname-propagation": 0, "disable-hostname-propagation": 0,
	"bind-to": 1, "binding": 1, "map-by": 1, "rank-by": 1, "cpu-set": 1, "cpu-list": 1, "cpus-per-proc": 1, "cpus-per-rank": 1,
	"membind": 1, "topolib": 1, "rankfile": 1, "rf": 1, "order-nodes": 1, "display": 1, "tune": 1, "tmpdir": 1,
	"launcher": 1, "launcher-exec": 1, "bootstrap": 1, "bootstrap-exec": 1, "rmk": 1, "demux": 1, "iface": 1, "localhost": 1, "prefix": 1,
	"mca": 2, "gmca": 2, "prtemca": 2, "pmixmca": 2, "omca": 2,
}

// settingFlags take a variable as NAME VALUE or as NAME=VALUE.
var settingFlags = []string{"env", "genv"}

func init() { flagGroups = append(flagGroups, launcherFlags) }

// rewriteLauncherArguments turns the forms of mpiexec that package flag cannot read into ones that
// it can. It stops at the program.
func rewriteLauncherArguments(flags *flag.FlagSet, args []string) ([]string, error) {
	var rewritten []string
	for len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--" && args[0] != "-" {
		name, _, joined := strings.Cut(strings.TrimPrefix(args[0][1:], "-"), "=")
		values, ignored := ignoredFlags[name]
		setting := slices.Contains(settingFlags, name) && !joined && len(args) > 1 && !strings.Contains(args[1], "=")
		switch {
		case joined:
			values = max(values-1, 0)
		case setting:
			values = 2
		case !ignored && takesValue(flags.Lookup(name)):
			values = 1
		}
		switch {
		case len(args) <= values:
			return nil, fmt.Errorf("flag needs an argument: -%s", name)
		case setting:
			rewritten = append(rewritten, args[0], args[1]+"="+args[2])
		case !ignored:
			rewritten = append(rewritten, args[:1+values]...)
		}
		args = args[1+values:]
	}
	return append(rewritten, args...), nil
}

func takesValue(f *flag.Flag) bool {
	if f == nil {
		return false
	}
	boolean, ok := f.Value.(interface{ IsBoolFlag() bool })
	return !ok || !boolean.IsBoolFlag()
}

func launcherFlags(flags *flag.FlagSet, v *invocation) {
	define := func(usage string, set func(string) error, names ...string) {
		for _, name := range names {
			flags.Func(name, usage, set)
			usage = ""
		}
	}
	define("set `NAME=VALUE` in every rank's environment (also -genv NAME VALUE)", func(setting string) error {
		return addSetting(&v.env, setting)
	}, "x", "genv")
	define("set `NAME VALUE` in the environment of this program's ranks", func(setting string) error {
		return addSetting(&v.part().env, setting)
	}, "env")
	define("start this program's ranks in `FOLDER`", func(dir string) error {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return errors.New("there is no such folder")
		}
		v.part().dir = dir
		return nil
	}, "wdir", "wd")
	define("", func(text string) (err error) {
		v.perNode, err = positive(text, "rank")
		return err
	}, "ppn", "perhost", "N", "npernode", "npersocket")
	define("", func(list string) error { return checkHosts(strings.Split(list, ",")) }, "host", "hosts", "hostlist", "H", "machine", "machines", "machinelist")
	define("", checkHostFile, "hostfile", "machinefile", "default-hostfile", "f")
	define("", func(reader string) error {
		if v.noInput = reader == "none"; !v.noInput && reader != "0" {
			return errors.New("standard input goes to rank 0 or to none")
		}
		return nil
	}, "stdin")
	flags.BoolVar(&v.mergesOutput, "merge-stderr-to-stdout", false, "")
	for stream, name := range []string{"outfile", "errfile"} {
		define("", func(pattern string) error {
			v.spec.Redirect[stream] = pattern
			return nil
		}, name, name+"-pattern")
	}
	define("", func(pattern string) error {
		v.spec.Label = func(rank int, _ string) string { return launch.ForRank(pattern, rank) }
		return nil
	}, "prepend-pattern")

	label := func(name, usage string, format func(rank int, stream string) string) {
		flags.BoolFunc(name, usage, func(value string) error {
			if v.spec.Label = format; value == "false" {
				v.spec.Label = nil
			}
			return nil
		})
	}
	asMPICH := func(rank int, _ string) string { return fmt.Sprintf("[%d] ", rank) }
	label("l", "start each line of output with its rank (also --tag-output)", asMPICH)
	label("prepend-rank", "", asMPICH)
	label("tag-output", "", func(rank int, stream string) string { return fmt.Sprintf("[1,%d]<%s>: ", rank, stream) })
}

// addSetting accepts a bare name too, which ranks inherit anyway.
func addSetting(env *[]string, setting string) error {
	name, _, hasValue := strings.Cut(setting, "=")
	if name == "" {
		return errors.New("the variable has no name")
	}
	if hasValue {
		*env = append(*env, setting)
	}
	return nil
}

// checkHosts takes entries such as "localhost:4". It goes by name, and looks nothing up.
func checkHosts(hosts []string) error {
	own, _ := os.Hostname()
	short, _, _ := strings.Cut(own, ".")
	for _, entry := range hosts {
		host, _, _ := strings.Cut(strings.ToLower(entry), ":")
		local := []string{"localhost", "localhost.localdomain", "127.0.0.1", strings.ToLower(own), strings.ToLower(short)}
		if entry != "::1" && !slices.Contains(local, host) {
			return fmt.Errorf("%s is a remote host, and simrun runs every rank on this machine; -nodes N pretends that there are several", entry)
		}
	}
	return nil
}

func checkHostFile(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var hosts []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			hosts = append(hosts, fields[0])
		}
	}
	return checkHosts(hosts)
}
