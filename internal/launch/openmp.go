package launch

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// waitVariables are the ways in which a user chooses how idle OpenMP threads wait.
var waitVariables = []string{"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME", "KMP_LIBRARY"}

// withWaitPolicy has idle OpenMP threads sleep if the ranks' threads outnumber the cores. An OpenMP runtime counts
// only those of its own process, and would spin on cores that other ranks need.
func withWaitPolicy(env []string, ranks, cores int) []string {
	threads := runtime.NumCPU()
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		if slices.Contains(waitVariables, name) {
			return env
		}
		outermost, _, _ := strings.Cut(value, ",")
		if n, err := strconv.ParseInt(strings.TrimSpace(outermost), 10, 32); name == "OMP_NUM_THREADS" && err == nil && n > 0 {
			threads = int(n)
		}
	}
	if ranks*threads <= cores {
		return env
	}
	return append(env, "OMP_WAIT_POLICY=passive")
}
