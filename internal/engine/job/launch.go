package job

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"

	"github.com/simrun-hpc/simrun/shm"
)

// The environment variables through which a process finds its job.
const (
	Variable         = "SIMRUN_JOB"      // see Environment
	LifelineVariable = "SIMRUN_LIFELINE" // "FD:INODE" of a pipe that closes when the launcher ends
)

// Keys say how a program was asked to start, under the names that MPI reserves, such as maxprocs and soft.
type Keys map[string]string

// A Launch is how a rank was started.
type Launch struct {
	Config Config
	Keys   Keys
}

// Launch says how a rank was started. It needs no Enter.
func (j *Job) Launch(id ID) Launch {
	l, r := Launch{Config: j.Config}, j.record(id)
	if commands := j.Spawned(id); commands != nil {
		l.Keys = commands[r.command].Keys
	} else if int(r.command) < len(j.Config.Keys) {
		l.Keys = j.Config.Keys[r.command]
	}
	return l
}

// Spawned gives the commands of the spawn that started a rank, or nil in the first world.
func (j *Job) Spawned(id ID) (commands []Command) {
	if w := j.WorldOf(id); w.record.number > 0 {
		_ = json.Unmarshal(w.record.commands.In(j.Segment), &commands) // AddWorld wrote them
	}
	return commands
}

// Environment is the entry that makes a process the given rank, if it has the segment's file as fd.
func Environment(id ID, fd int) string { return fmt.Sprintf("%s=%d:%d", Variable, fd, id) }

// inheritance reads Variable. The ID is 0 if that is not set.
func inheritance() (fd int, id ID, err error) {
	if text := os.Getenv(Variable); text != "" {
		if _, err := fmt.Sscanf(text, "%d:%d", &fd, &id); err != nil {
			return 0, 0, fmt.Errorf("%s is %q, which simrun did not set", Variable, text)
		}
	}
	if id != 0 {
		fd = regain(fd)
	}
	return fd, id, nil
}

// openJob takes over a descriptor of another process's segment.
func openJob(fd int) (*Job, error) {
	segment, err := shm.Open(os.NewFile(uintptr(fd), "shared memory"), layout)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	var config Config
	err = json.Unmarshal(shm.At[header](segment, segment.Root()).config.In(segment), &config)
	return newJob(segment, config), err
}

// JoinInherited makes this process the rank that its environment names. It returns nil if it names none.
func JoinInherited() (*Rank, error) {
	fd, id, err := inheritance()
	if id == 0 {
		return nil, err
	}
	j, err := openJob(fd)
	if err != nil {
		return nil, err
	}
	tieToLauncher()
	if !j.record(id).state.CompareAndSwap(int64(Starting), int64(Joined)) {
		return nil, fmt.Errorf("another process has already been %s of this job", j.Name(id))
	}
	r := j.Join(id)
	if r.pace.Crowded() {
		r.pace.SkipYields() // the first wait is for ranks that are still starting
	}
	j.Segment.Unmappable = r.MustFit
	return r, nil
}

// InheritedLaunch says how this process was started, without making it a rank. It is empty if it can be none.
func InheritedLaunch() Launch {
	fd, id, _ := inheritance() // joining reports the error
	if id == 0 {
		return Launch{}
	}
	own, err := syscall.Dup(fd)
	if err != nil {
		return Launch{}
	}
	j, err := openJob(own)
	if err != nil {
		return Launch{}
	}
	defer j.Close()
	return j.Launch(id)
}

// Room is how many more ranks the job can start.
func (j *Job) Room() int {
	limit, _ := j.Config.limit()
	return limit - int(j.header.Ranks.Load())
}

// Intact tells the launcher whether the words that never change still hold what Create wrote. It
// follows no list, so it ends whatever a rank has written over the segment.
func (j *Job) Intact() bool {
	first := j.First()
	if j.header.launcher != int64(os.Getpid()) || first.Size() != j.Config.Size {
		return false
	}
	for rank := range j.Config.Size {
		if r := j.record(first.ID(rank)); r.world != j.header.first || int(r.rank) != rank {
			return false
		}
	}
	return true
}
