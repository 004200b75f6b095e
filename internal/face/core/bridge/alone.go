package bridge

import (
	"fmt"
	"os"
	"sync"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// parent has a job only in a process that simrun did not start.
var parent launch.Parent

// runAlone does the launcher's work too.
func runAlone() (*job.Rank, error) {
	j, err := job.Create(job.Config{Size: 1, Processes: true, Program: os.Args[0], Args: os.Args[1:]})
	if err != nil {
		return nil, err
	}
	r := j.Join(j.First().ID(0))
	var reporting sync.Once
	r.Exit = func(status int) {
		reporting.Do(func() {
			if f := j.Failure().Finding; f != nil {
				fmt.Fprintln(os.Stderr, f.Error())
			}
		})
		exit(status)
	}
	parent.Job = j
	go func() { r.Exit(j.Supervise(job.Supervision{Start: parent.Start}).Status) }()
	return r, nil
}

// outwaitSpawned runs as such a process exits. If it has not finalized, the ranks that it spawned die with it.
func (n *Rank) outwaitSpawned() {
	if j := parent.Job; j != nil && j.State(n.rank.ID) == job.Finalized {
		j.Gone(n.rank.ID)
		parent.Wait()
	}
}
