package race

import (
	"os"
	"regexp"
	"sync"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Now is that of job.Clocks.
func (c *Checker) Now() job.Moment { return c.actor().now().moment() }

// Known is that of job.Clocks.
func (c *Checker) Known() job.Knowledge { return job.Knowledge(c.actor().clock) }

// SeesThreads is that of job.Clocks.
func (c *Checker) SeesThreads() bool { return !hasUnknownRuntime() }

// These runtimes order the program's threads in ways that the hooks do not see.
var hasUnknownRuntime = sync.OnceValue(func() bool {
	maps, _ := os.ReadFile("/proc/self/maps")
	return regexp.MustCompile(`/lib(omp|iomp5|nvomp|tbb|hpx|abt|qthread|starpu|parsec|nanos6|cilkrts|opencilk|kokkoscore|amdhip64|jvm|python3)[._-]`).Match(maps)
})
