package job

import (
	"encoding/json"
	"errors"

	"github.com/simrun-hpc/simrun/shm"
)

// PrepareSpawn makes a world that Spawn will start, so that its IDs can be used first.
func (r *Rank) PrepareSpawn(commands []Command) (World, error) {
	j := r.Job
	at, err := j.newWorld(commands)
	if err != nil {
		return World{}, err
	}
	w := j.world(at)
	w.record.commands, err = j.storeJSON(commands)
	return w, err
}

// Spawn has the supervisor start a prepared world, whose ranks will find parent in World.Parent.
func (r *Rank) Spawn(w World, parent shm.Offset) error {
	j := r.Job
	w.record.parent, w.record.spawner = parent, r.ID
	at := j.record(w.ID(0)).world
	for last := j.First(); ; last = j.world(shm.Offset(last.record.next.Load())) {
		w.record.number = last.record.number + 1
		if last.record.next.CompareAndSwap(0, int64(at)) {
			break
		}
	}
	j.header.schedule.arrived.Add(-1) // a seeded run pauses until the answer is in
	j.ring(&j.header.supervisor)
	r.WaitFor(func() bool { return w.record.state.Load() != worldRequested }, func() Reason { return Reason{} })
	if w.record.state.Load() == worldRefused {
		return errors.New(string(j.load(w.record.refusal)))
	}
	return nil
}

// startRequested starts every world that a rank has asked for.
func (j *Job) startRequested(start func(World, []Command) error) {
	for w := range j.worlds() {
		if w.record.state.Load() != worldRequested {
			continue
		}
		var commands []Command
		err := json.Unmarshal(j.load(w.record.commands), &commands)
		if start == nil {
			err = errors.New("only a program that simrun started can spawn")
		} else if err == nil {
			err = start(w, commands)
		}
		state := int64(worldStarted)
		if err != nil {
			state = worldRefused
			w.record.refusal, _ = j.store([]byte(err.Error())) // the refusal stands without its text
			for rank := range w.Size() {
				j.Gone(w.ID(rank))
			}
		}
		w.record.state.Store(state)
		j.Wake(w.record.spawner)
		j.header.schedule.arrived.Add(1)
	}
}
