// Package spawn carries a rank's request for a new world to the supervisor, whose Launcher starts it.
package spawn

import (
	"errors"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/stored"
	"github.com/simrun-hpc/simrun/shm"
)

// A Launcher starts the ranks of a world, which run the commands in order.
type Launcher interface {
	Start(job.World, []job.Command) error
}

type request struct {
	spawner, child job.ID
	state          shm.Word
	refusal        stored.Bytes
}

const (
	requested = iota
	started
	refused
)

func requests(j *job.Job) *stored.List[request] {
	return (*stored.List[request])(j.Root(job.RootSpawns))
}

// Start has the supervisor start a world from job.AddWorld, whose ranks will find parent in World.Parent.
func Start(r *job.Rank, w job.World, parent shm.Offset) error {
	j := r.Job
	w.SetParent(parent)
	j.Schedule.Suspend() // a seeded run pauses until the answer is in
	q, err := requests(j).Push(j.Segment, request{spawner: r.ID, child: w.ID(0)})
	r.MustFit(err)
	j.Waits.Wake(j.Supervisor())
	r.WaitFor(func() bool { return q.state.Load() != requested }, func() job.Reason { return job.Reason{} })
	if q.state.Load() == refused {
		return errors.New(string(q.refusal.In(j.Segment)))
	}
	return nil
}

// Serve starts every world that a rank has asked for.
func Serve(j *job.Job, launcher Launcher) {
	for _, q := range requests(j).InOrder(j.Segment) {
		if q.state.Load() != requested {
			continue
		}
		w, state := j.WorldOf(q.child), int64(started)
		if err := launcher.Start(w, j.Spawned(q.child)); err != nil {
			state = refused
			q.refusal, _ = stored.Copy(j.Segment, []byte(err.Error())) // the refusal stands without its text
			for rank := range w.Size() {
				j.Gone(w.ID(rank))
			}
		}
		q.state.Store(state)
		j.Wake(q.spawner)
		j.Schedule.Resume()
	}
}
