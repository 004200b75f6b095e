package job

import (
	"encoding/json"
	"syscall"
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
	if w := j.world(j.record(id).world); w.record.number > 0 {
		_ = json.Unmarshal(j.load(w.record.commands), &commands) // the supervisor could read them
	}
	return commands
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
	return limit - int(j.header.ranks.Load())
}
