package bench

import (
	"fmt"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// BenchmarkCheckedKernels gives what -race costs a kernel of a million threads, in time and in the process's memory, and
// how many times longer that takes than one of a tenth of them.
func BenchmarkCheckedKernels(b *testing.B) {
	for _, kernel := range []string{"saxpy", "stencil", "reduce", "multiply", "histogram"} {
		b.Run(kernel, func(b *testing.B) {
			measure := func(threads string, flags ...string) (nanoseconds, kibibytes float64) {
				result := testkit.MustRun(b, append(flags, "gpu/checked.hip", kernel, threads)...)
				if _, err := fmt.Sscan(result.Stdout, &nanoseconds, &kibibytes); err != nil {
					b.Fatal(result)
				}
				return nanoseconds, kibibytes
			}
			measure("256") // a run that builds would count the compiler's memory
			measure("256", "-race")
			for b.Loop() {
				plainTime, plainMemory := measure("1000000")
				time, memory := measure("1000000", "-race")
				smallTime, _ := measure("100000", "-race")
				b.ReportMetric(time, "ns/thread")
				b.ReportMetric(time/plainTime, "time-ratio")
				b.ReportMetric(memory/plainMemory, "memory-ratio")
				b.ReportMetric(10*time/smallTime, "growth")
			}
		})
	}
}
