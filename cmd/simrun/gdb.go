package main

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"

	"github.com/simrun-hpc/simrun/internal/launch"
	"github.com/simrun-hpc/simrun/internal/toolchain"
)

var gdb = toolchain.NewTool(toolchain.Tool{
	What: "a debugger", Names: []string{"gdb"}, Variable: "SIMRUN_GDB", Install: "gdb (on Debian and Ubuntu: apt install gdb)",
})

// A debugger runs one rank, and has the terminal.
type debugger struct {
	rank int
	path string
}

func init() {
	flagGroups = append(flagGroups, func(flags *flag.FlagSet, v *invocation) {
		flags.Func("gdb", "run this `RANK` under gdb, which gets the terminal", func(text string) error {
			rank, err := strconv.Atoi(text)
			if err != nil || rank < 0 {
				return errors.New("it is not the number of a rank")
			}
			v.debugger = &debugger{rank: rank}
			return nil
		})
	})
}

func (v *invocation) checkDebugger() (err error) {
	if v.debugger == nil {
		return nil
	}
	if v.debugger.rank >= v.config.Size {
		return fmt.Errorf("-gdb %d: the job's ranks are 0 to %d", v.debugger.rank, v.config.Size-1)
	}
	v.kit.Debug = true
	v.debugger.path, err = gdb.Find()
	return err
}

// attachDebugger splits the command that holds the debugger's rank in three.
func (v *invocation) attachDebugger() {
	if v.debugger == nil {
		return
	}
	index, rank := 0, v.debugger.rank
	for ; rank >= v.spec.Commands[index].Count; index++ {
		rank -= v.spec.Commands[index].Count
	}
	whole := v.spec.Commands[index]
	before, after := whole, whole
	before.Count = rank
	after.Count, after.SameProgram = whole.Count-rank-1, true
	debugged := launch.Command{
		Path: v.debugger.path, Env: whole.Env, Dir: whole.Dir, Count: 1, Terminal: true, SameProgram: true,
		Args: slices.Concat([]string{"gdb", "-quiet", "-ex", "set print thread-events off", "--args", whole.Path}, whole.Args[1:]),
	}
	v.spec.Commands = slices.Replace(v.spec.Commands, index, index+1, before, debugged, after)
	v.spec.Stdin = nil
}
