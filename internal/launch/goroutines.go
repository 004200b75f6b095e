package launch

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

const wholeProgram = "the program"

// Goroutines runs the spec's one command as one process that holds all the ranks. It returns the job's failure, or nil.
func Goroutines(config job.Config, spec Spec) *job.Failure {
	var signals chan os.Signal
	if spec.Foreground {
		signals = catch()
		defer signal.Stop(signals)
	}
	memory := watchMemory()
	var direction *os.File
	if config.Director != nil {
		var err error
		if direction, err = writePlan(config.Director); err != nil {
			return CannotStart(err)
		}
		defer func() { _ = direction.Close() }()
	}
	request := Request{Config: config, Timeout: spec.Timeout, Repeats: spec.Idle != nil && len(spec.Files) == 0}
	h := spec.Idle.reuse(request, spec, direction)
	if h == nil {
		var err error
		if h, err = startHolder(request, spec, direction); err != nil {
			return failure(StatusCannotStart, "cannot start %s: %v", spec.Commands[0].Args[0], err)
		}
	}
	spec.log("started %d goroutine ranks in process %d", config.Size, h.cmd.Process.Pid)

	var answered answer
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if answered = h.readAnswers(); !answered.stays {
			<-h.exited
		}
	}()
	stopped := watchProgram(h.cmd.Process, spec, signals, ended)
	if answered.stays && stopped == nil {
		spec.Idle.keep(h)
	} else {
		h.close()
	}
	succeeded := answered.stays || h.cmd.ProcessState.Success()
	if spec.Witness != nil {
		spec.Witness.Exited(wholeProgram, succeeded, stopped != nil || answered.failure != nil, 0)
	}

	traced := direction != nil && readTrace(direction, &config.Director.Trace)
	switch {
	case stopped != nil:
		return stopped
	case answered.failure != nil:
		return answered.failure
	case !succeeded:
		return memory.died(wholeProgram, h.cmd.ProcessState.Sys().(syscall.WaitStatus))
	case config.Directed && !traced:
		return undirected()
	case !answered.joined:
		neverJoined(spec.Stderr, "The program ran once, and did not call sim.Run.")
	}
	return nil
}

// A holder is a process whose ranks are goroutines.
type holder struct {
	cmd     *exec.Cmd
	line    *os.File // for answers, and for requests after the first
	answers *json.Decoder
	exited  chan struct{}
}

func startHolder(request Request, spec Spec, direction *os.File) (*holder, error) {
	text, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	connect := os.Pipe
	if request.Repeats {
		connect = socketPair
	}
	line, theirs, err := connect()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	command, files := spec.Commands[0], make([]*os.File, FirstFile-answerFD)
	files[0], files[directionFD-answerFD] = theirs, direction
	cmd := &exec.Cmd{
		Path: command.Path, Args: command.Args, Dir: command.Dir,
		Env:    append(environment(command.Env, job.Variable), requestVariable+"="+string(text)),
		Stdout: spec.Stdout, Stderr: spec.Stderr, ExtraFiles: append(files, spec.Files...),
		SysProcAttr: tiedToLauncher(), WaitDelay: exitGrace,
	}
	if spec.Witness != nil && spec.Stderr != nil {
		cmd.Stderr = io.MultiWriter(spec.Witness.Stderr(wholeProgram), spec.Stderr)
	}
	if spec.Stdin != nil {
		cmd.Stdin = spec.Stdin
	}
	h, started := &holder{cmd: cmd, line: line, answers: json.NewDecoder(line), exited: make(chan struct{})}, make(chan error)
	go h.attend(started)
	if err := <-started; err != nil {
		_ = line.Close()
		return nil, err
	}
	return h, nil
}

func (h *holder) attend(started chan<- error) {
	runtime.LockOSThread() // the process is tied to the thread that starts it
	defer runtime.UnlockOSThread()
	defer close(h.exited)
	err := h.cmd.Start()
	if started <- err; err == nil {
		_ = h.cmd.Wait()                                      // the status is in ProcessState
		_ = h.line.SetReadDeadline(time.Now().Add(exitGrace)) // a child of the program may hold the other end
	}
}

func (h *holder) close() {
	_ = h.cmd.Process.Kill() // it has ended, as a rule
	<-h.exited
	_ = h.line.Close()
}

// An answer is all that a holder has said of one job.
type answer struct {
	joined, stays bool
	failure       *job.Failure
}

func (h *holder) readAnswers() (a answer) {
	for !a.stays && h.answers.Decode(&a.failure) == nil {
		a.joined, a.stays = true, a.joined && a.failure == nil
	}
	return a
}

// watchProgram returns once the program has ended. If it had to be stopped, the result says why.
func watchProgram(program *os.Process, spec Spec, signals <-chan os.Signal, ended <-chan struct{}) (stopped *job.Failure) {
	overdue, cancel := after(spec.Timeout, timeoutGrace), spec.Cancel
	var kill <-chan time.Time
	for {
		select {
		case <-ended:
			return stopped
		case caught := <-signals:
			_ = program.Signal(caught) // it may have just ended, as in the cases below
			if s := caught.(syscall.Signal); stopped == nil && slices.Contains(endingSignals, s) {
				stopped, kill = failure(signalStatus(s), "the job was stopped by %s", signalName(s)), time.After(signalGrace)
			}
		case <-overdue:
			stopped = advise(timedOut(spec.Timeout), "The program was too busy to say where its ranks were or, if it is in Go, was outside sim.Run.")
			_ = program.Kill()
		case <-cancel:
			stopped, cancel = &job.Failure{Status: signalStatus(syscall.SIGKILL)}, nil
			_ = program.Kill()
		case <-kill:
			_ = program.Kill()
		}
	}
}
