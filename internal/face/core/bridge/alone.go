package bridge

import (
	"fmt"
	"os"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/supervisor"
	"github.com/simrun-hpc/simrun/internal/launch"
)

// parent has a job only in a process that simrun did not start.
var parent launch.Parent

// runAlone does the launcher's work too.
func (p *process) runAlone() (*job.Rank, error) {
	j, err := job.Create(job.Config{Size: 1, Processes: true, Program: os.Args[0], Args: os.Args[1:]})
	if err != nil {
		return nil, err
	}
	r := j.Join(j.First().ID(0))
	parent.Job = j
	go func() { p.Exit((&supervisor.Supervisor{Job: j, Launcher: &parent}).Run().Status) }()
	return r, nil
}

// reportAlone prints the failure that no launcher will.
func reportAlone() {
	if j := parent.Job; j != nil && j.Failure().Finding != nil {
		fmt.Fprintln(os.Stderr, j.Failure().Finding.Error())
	}
}

// outwaitSpawned runs as such a process exits. If it has not finalized, the ranks that it spawned die with it.
func (n *Rank) outwaitSpawned() {
	if j := parent.Job; j != nil && j.State(n.rank.ID) == job.Finalized {
		j.Gone(n.rank.ID)
		parent.Wait()
	}
}
