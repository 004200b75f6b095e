package launch

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"golang.org/x/sys/unix"
)

// A Parent starts the worlds that are spawned in a job whose first rank nobody launched. It runs in that rank's
// process, so it catches no signal and waits for no process but its own. Its ranks share the process's
// group and output, and are killed when the process ends.
type Parent struct {
	Job *job.Job

	opening sync.Once
	run     *run
	broken  error
	exits   chan exit
	living  sync.WaitGroup
}

type exit struct {
	pid    int
	status syscall.WaitStatus
}

// Start makes a Parent a spawn.Launcher.
func (p *Parent) Start(w job.World, commands []job.Command) error {
	if p.opening.Do(func() { p.broken = p.open() }); p.broken != nil {
		return explainLimit(p.broken)
	}
	return p.run.Start(w, commands)
}

// Wait returns when every rank that was started has ended.
func (p *Parent) Wait() { p.living.Wait() }

func (p *Parent) open() (err error) {
	r := &run{Spec: Spec{Commands: []Command{{}}}, job: p.Job, ranks: map[int]rank{}, spawns: make(chan spawn)}
	if r.null, err = os.Open(os.DevNull); err != nil {
		return err
	}
	if r.family, err = newFamily(false); err != nil {
		return err
	}
	if r.crashes, err = newCrashLog(); err != nil {
		return err
	}
	p.run, p.exits = r, make(chan exit)
	go p.serve()
	return nil
}

func (p *Parent) serve() {
	runtime.LockOSThread() // the ranks are tied to the thread that starts them
	for r := p.run; ; {
		select {
		case request := <-r.spawns:
			request.done <- p.startWorld(request)
		case e := <-p.exits:
			if r.exited(e.pid, e.status, 0); r.failure != nil {
				p.Job.End(*r.failure)
				continue // not Done, since the supervisor is to end the process, with the job's status
			}
			if r.lateStatus != nil {
				fmt.Fprintln(os.Stderr, r.lateStatus.Finding.Error())
				r.lateStatus = nil
			}
			p.living.Done()
		}
	}
}

func (p *Parent) startWorld(request spawn) error {
	// The threads of Go block the program's signals, and a new process would inherit that.
	var none, blocked unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &none, &blocked)
	started, err := p.run.startWorld(request)
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &blocked, nil)
	p.living.Add(len(started))
	for _, pid := range started {
		go p.await(pid)
	}
	return err
}

// await gives status 0 to a process that the program has waited for itself.
func (p *Parent) await(pid int) {
	e := exit{pid: pid}
	for {
		if _, err := syscall.Wait4(pid, &e.status, 0, nil); err != syscall.EINTR {
			break
		}
	}
	p.exits <- e
}
