package job_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A rank that failed second and found no failure would exit as if all were well.
func TestFailureIsOnRecordOnceAnyEndReturns(t *testing.T) {
	slowToRecord := &finding.Finding{Kind: finding.Error, Headline: strings.Repeat("<", 1<<20)}
	for range 10 {
		j, err := job.Create(job.Config{Size: 1})
		if err != nil {
			t.Fatal(err)
		}
		var ranks sync.WaitGroup
		for range 4 {
			ranks.Go(func() {
				if j.EndWith(slowToRecord); j.Failure() == nil {
					t.Error("the job has no failure")
				}
			})
		}
		ranks.Wait()
		j.Close()
	}
}
