// Package cgroup reads what Linux's control groups allow this process, which in a container or a batch job is
// less than the machine has. Where there are none, there are no limits.
package cgroup

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// Unlimited stands for a limit that is not set.
const Unlimited = math.MaxInt

// Limits are the tightest among a process's groups and their ancestors.
type Limits struct {
	Cores  int // the quota of processor time, in whole cores, and at least 1
	Memory int // in bytes, with the swap that may be used
	Tasks  int // processes and threads
}

var (
	own       = sync.OnceValue(func() groups { return groupsIn(os.DirFS("/")) })
	ownLimits = sync.OnceValue(func() Limits { return own().limits() })
)

// Own gives this process's limits, as they were when it first asked.
func Own() Limits { return ownLimits() }

// UsableCores is how many cores this process can keep busy under the limits.
func (l Limits) UsableCores() int { return min(runtime.NumCPU(), l.Cores) }

// MemoryKills counts the processes of this one's group that the system has killed for lack of memory.
func MemoryKills() int { return own().memoryKills() }

// Versions 1 and 2 name their files differently, so each file is simply looked for.
func (g groups) limits() Limits {
	l := Limits{Cores: Unlimited, Tasks: g.least("pids", "pids.max")}
	for _, folder := range g.folders["cpu"] {
		words := append(g.words(folder, "cpu.max"), g.words(folder, "cpu.cfs_quota_us")...)
		if quota := number(words, 0); quota != Unlimited {
			period := number(append(words, g.words(folder, "cpu.cfs_period_us")...), 1)
			l.Cores = min(l.Cores, max(quota/max(period, 1), 1))
		}
	}
	if l.Memory = g.least("memory", "memory.max", "memory.limit_in_bytes"); l.Memory != Unlimited {
		machineSwap, _ := after(g.words("proc", "meminfo"), "SwapTotal:")
		swap := min(machineSwap<<10, g.least("memory", "memory.swap.max"))
		l.Memory = min(l.Memory+swap, g.least("memory", "memory.memsw.limit_in_bytes"))
	}
	return l
}

func (g groups) memoryKills() int {
	for _, folder := range g.folders["memory"] {
		if kills, found := after(append(g.words(folder, "memory.events"), g.words(folder, "memory.oom_control")...), "oom_kill"); found {
			return kills
		}
	}
	return 0
}

func (g groups) least(controller string, files ...string) int {
	least := Unlimited
	for _, folder := range g.folders[controller] {
		for _, file := range files {
			least = min(least, number(g.words(folder, file), 0))
		}
	}
	return least
}

// words is empty for a file that cannot be read.
func (g groups) words(folder, file string) []string {
	text, _ := fs.ReadFile(g.root, path.Join(folder, file))
	return strings.Fields(string(text))
}

// number knows the ways to write no limit: "max", -1, and the last multiple of the page size.
func number(words []string, index int) int {
	if index < len(words) {
		if n, err := strconv.Atoi(words[index]); err == nil && n >= 0 && n < Unlimited/2 {
			return n
		}
	}
	return Unlimited
}

// after gives the number that follows a key.
func after(words []string, key string) (n int, found bool) {
	for i := 1; i < len(words); i++ {
		if words[i-1] == key {
			n, err := strconv.Atoi(words[i])
			return n, err == nil
		}
	}
	return 0, false
}
