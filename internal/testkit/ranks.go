package testkit

import (
	"sync"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
)

// RunRanks runs a job whose ranks are goroutines of the test's own process, with no face around them. The test
// fails if the job does.
func RunRanks(t testing.TB, size int, body func(r *job.Rank, number int)) {
	t.Helper()
	j, err := job.Create(job.Config{Size: size})
	if err != nil {
		t.Fatal(err)
	}
	var ranks sync.WaitGroup
	for number := range size {
		ranks.Go(func() {
			id := j.First().ID(number)
			defer j.Gone(id)
			body(j.Join(id), number)
		})
	}
	watch := supervisor.Supervisor{Job: j}
	var stopping sync.WaitGroup
	stopping.Go(func() {
		ranks.Wait()
		watch.Stop()
	})
	if failure := j.Verdict(watch.Run()); failure != nil {
		t.Fatalf("the job ended with status %d: %v", failure.Status, failure.Finding)
	}
	stopping.Wait() // Stop uses the segment after Run has seen it
	j.Close()
}
