package launch

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

const (
	requestVariable = "SIMRUN_GOROUTINES"
	answerFD        = 3
	wholeProgram    = "the program"
)

// A Request is what simrun asks of a Go program whose ranks are goroutines.
type Request struct {
	Config  job.Config
	Timeout time.Duration

	answers *json.Encoder // one *job.Failure each; the first is nil, and says that the request was read
}

// Requested returns what simrun has asked of this process, or nil if it has asked nothing.
func Requested() (*Request, error) { return requested() }

var requested = sync.OnceValues(func() (*Request, error) {
	text := os.Getenv(requestVariable)
	if text == "" {
		return nil, nil
	}
	r := new(Request)
	if err := json.Unmarshal([]byte(text), r); err != nil {
		return nil, fmt.Errorf("%s is %q, which this build of simrun did not set", requestVariable, text)
	}
	// The request is for this process, not for those it starts.
	syscall.CloseOnExec(answerFD)
	if err := os.Unsetenv(requestVariable); err != nil {
		return nil, err
	}
	if r.Config.Directed || r.Config.Noted {
		if err := r.takePlan(); err != nil {
			return nil, err
		}
	}
	r.answers = json.NewEncoder(os.NewFile(answerFD, "simrun"))
	return r, r.answers.Encode(nil)
})

// Exit hands a job's failure to simrun, which prints it, and exits with its status.
func (r *Request) Exit(f *job.Failure) {
	_ = r.answers.Encode(f) // it fails only if simrun is gone
	os.Exit(f.Status)
}

// Goroutines runs the spec's one command, a Go program, as one process that holds all the ranks. It
// returns the job's failure, or nil.
func Goroutines(config job.Config, spec Spec) *job.Failure {
	runtime.LockOSThread() // the process is tied to the thread that starts it
	defer runtime.UnlockOSThread()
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
	cmd, answers, err := startProgram(config, spec, direction)
	if err != nil {
		return failure(StatusCannotStart, "cannot start %s: %v", spec.Commands[0].Args[0], err)
	}
	defer func() { _ = answers.Close() }()
	spec.log("started %d goroutine ranks in process %d", config.Size, cmd.Process.Pid)

	var joined bool
	var reported *job.Failure
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var reading sync.WaitGroup
		reading.Go(func() { joined, reported = readAnswers(answers) })
		_ = cmd.Wait()                                         // the status is in ProcessState
		_ = answers.SetReadDeadline(time.Now().Add(exitGrace)) // a child of the program may hold the pipe
		reading.Wait()
	}()
	stopped := watchProgram(cmd.Process, spec, signals, ended)
	if spec.Witness != nil {
		spec.Witness.Exited(wholeProgram, cmd.ProcessState.Success(), stopped != nil || reported != nil, 0)
	}

	traced := direction != nil && readTrace(direction, &config.Director.Trace)
	switch {
	case stopped != nil:
		return stopped
	case reported != nil:
		return reported
	case !cmd.ProcessState.Success():
		return memory.died(wholeProgram, cmd.ProcessState.Sys().(syscall.WaitStatus))
	case config.Directed && !traced:
		return undirected()
	case !joined:
		neverJoined(spec.Stderr, "The program ran once, and did not call sim.Run.")
	}
	return nil
}

func startProgram(config job.Config, spec Spec, direction *os.File) (*exec.Cmd, *os.File, error) {
	request, err := json.Marshal(Request{Config: config, Timeout: spec.Timeout})
	if err != nil {
		return nil, nil, err
	}
	answers, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = theirs.Close() }()
	command, files := spec.Commands[0], make([]*os.File, FirstFile-answerFD)
	files[0], files[directionFD-answerFD] = theirs, direction
	cmd := &exec.Cmd{
		Path: command.Path, Args: command.Args, Dir: command.Dir,
		Env:    append(environment(command.Env, job.Variable), requestVariable+"="+string(request)),
		Stdout: spec.Stdout, Stderr: spec.Stderr, ExtraFiles: append(files, spec.Files...),
		SysProcAttr: tiedToLauncher(), WaitDelay: exitGrace,
	}
	if spec.Witness != nil && spec.Stderr != nil {
		cmd.Stderr = io.MultiWriter(spec.Witness.Stderr(wholeProgram), spec.Stderr)
	}
	if spec.Stdin != nil {
		cmd.Stdin = spec.Stdin
	}
	if err := cmd.Start(); err != nil {
		_ = answers.Close()
		return nil, nil, err
	}
	return cmd, answers, nil
}

func readAnswers(answers io.Reader) (joined bool, reported *job.Failure) {
	for decoder := json.NewDecoder(answers); decoder.Decode(&reported) == nil; {
		joined = true
	}
	return joined, reported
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
			stopped = advise(timedOut(spec.Timeout), "The program was outside sim.Run, or could not say where its ranks were.")
			_ = program.Kill()
		case <-cancel:
			stopped, cancel = &job.Failure{Status: signalStatus(syscall.SIGKILL)}, nil
			_ = program.Kill()
		case <-kill:
			_ = program.Kill()
		}
	}
}
