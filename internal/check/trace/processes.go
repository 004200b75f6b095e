package trace

import (
	"bytes"
	"io"
	"sync"
	"time"
)

// What is kept of a process's standard error.
const (
	tailBytes = 4 << 10
	tailLines = 20
)

// An Ending is what had become of a rank when the run was over.
type Ending uint8

// The endings.
const (
	Stopped Ending = iota // by the end of the job
	Ended
	Failed // it crashed, or exited with an error, and not because the job had ended
)

// A Process is what the launcher has seen of one.
type Process struct {
	Ending Ending
	Stderr string // its last lines

	at  int64
	cpu time.Duration
}

// processes is a launch.Witness.
type processes struct {
	mutex sync.Mutex
	exits map[string]Process
	tails map[string][]byte
}

type tail struct {
	*processes
	who string
}

// Stderr takes a copy of a process's standard error.
func (p *processes) Stderr(who string) io.Writer { return tail{p, who} }

func (t tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	kept := append(t.tails[t.who], data[max(0, len(data)-tailBytes):]...)
	t.tails[t.who] = kept[max(0, len(kept)-tailBytes):]
	return len(data), nil
}

// Exited notes the end of a process.
func (p *processes) Exited(who string, succeeded, jobHadEnded bool, cpu time.Duration) {
	exit := Process{at: now(), cpu: cpu}
	if succeeded {
		exit.Ending = Ended
	} else if !jobHadEnded {
		exit.Ending = Failed
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.exits[who] = exit
}

func (p *processes) read() map[string]Process {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	all := map[string]Process{}
	for who, process := range p.exits {
		lines := bytes.Split(bytes.TrimRight(p.tails[who], "\r\n"), []byte("\n"))
		process.Stderr = string(bytes.Join(lines[max(0, len(lines)-tailLines):], []byte("\n")))
		all[who] = process
	}
	return all
}
