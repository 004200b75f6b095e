package launch

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A spawn is a world that the supervisor wants started.
type spawn struct {
	ranks []rank
	done  chan error
}

var errEnded = errors.New("the job has ended")

// Start makes a run a spawn.Launcher. It runs in the supervisor's goroutine.
func (r *run) Start(w job.World, asked []job.Command) error {
	resolve := r.Resolve
	if resolve == nil {
		resolve = r.lookUp
	}
	commands := make([]Command, len(asked))
	for i, command := range asked {
		var err error
		if commands[i], err = resolve(command); err != nil {
			return err
		}
	}
	request := spawn{r.plan(w, commands, false), make(chan error, 1)}
	select {
	case r.spawns <- request:
		return <-request.done
	case <-r.finished:
		return errEnded
	}
}

// lookUp finds a spawned program, which gets the environment of the first command.
func (r *run) lookUp(asked job.Command) (Command, error) {
	path, err := exec.LookPath(InFolder(asked.Dir, asked.Program))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	return Command{
		Path: path, Args: append([]string{asked.Program}, asked.Args...), Dir: asked.Dir, Count: asked.Count,
		Env: slices.Concat(r.Commands[0].Env, asked.Env),
	}, err
}

// startWorld starts all the ranks of a spawn or none.
func (r *run) startWorld(request spawn) (started []int, err error) {
	if r.failure != nil {
		return nil, errEnded
	}
	for _, rank := range request.ranks {
		pid, err := r.start(rank)
		if err != nil {
			for _, pid := range started {
				delete(r.ranks, pid)
				r.family.discard(pid)
			}
			return nil, err
		}
		started = append(started, pid)
	}
	return started, nil
}
