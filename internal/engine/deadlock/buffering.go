package deadlock

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// howToBuffer gives the flags that would let the waiting calls return, if a library is free to buffer any of them.
func howToBuffer(j *job.Job) (advice []string) {
	const maxLines = 3
	seen := map[job.Site]bool{0: true}
	for id, r := range j.Ranks() {
		for sleeper := range r.Sleepers.All(j.Segment) {
			if site := job.Site(sleeper.Unbuffered); sleeper.Asleep() && !seen[site] && len(advice) < maxLines {
				seen[site] = true
				line := "To pass this, where code relies on buffering: " + finding.HowToPass(job.Buffering, j.Side(id, site, "").Stack)
				if !slices.Contains(advice, line) {
					advice = append(advice, line)
				}
			}
		}
	}
	return advice
}
