package simtest

import (
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/sim"
)

// A B is one rank's view of a benchmark.
type B struct {
	*T
	world *sim.Comm
	left  int
	began time.Time
	_     job.Padding
}

// Benchmark is [Run] for a benchmark. Every rank must have one loop of the form "for b.Loop()". The
// benchmark's ns/op is the time of that loop in the slowest rank, so it leaves out the job's start and end.
func Benchmark(b *testing.B, ranks int, body func(b *B, world *sim.Comm), options ...sim.Option) {
	b.Helper()
	elapsed := calibrate(b, func(iterations int) time.Duration {
		b.Helper()
		s := &session{parent: b, iterations: iterations}
		s.require(s.run(ranks, func(t *T, world *sim.Comm) { body(&B{T: t, world: world}, world) }, options))
		return s.elapsed
	})
	if elapsed > 0 {
		b.ReportMetric(float64(elapsed)/float64(b.N), "ns/op")
	}
}

// Loop returns true as many times as the benchmark needs, which is the same in every rank. The first
// call is a barrier on the world.
func (b *B) Loop() bool {
	if b.left == 0 {
		return b.beginOrEnd()
	}
	b.left--
	return true
}

func (b *B) beginOrEnd() bool {
	if !b.began.IsZero() {
		b.report(event{Elapsed: time.Since(b.began)})
		return false
	}
	b.world.Barrier()
	b.left, b.began = b.session.iterations-1, time.Now()
	return true
}
