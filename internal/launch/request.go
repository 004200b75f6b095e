package launch

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

const (
	requestVariable = "SIMRUN_GOROUTINES"
	answerFD        = 3
)

// A Request is what simrun asks of a program whose ranks are goroutines.
type Request struct {
	Config  job.Config
	Timeout time.Duration
	Repeats bool `json:",omitempty"` // further requests may come, as keep.go says

	// Each answer is a *job.Failure. The first is nil, and says that the request was read. A second
	// nil says that the job has passed, and that the process waits for another.
	answers         *json.Encoder
	line, direction *os.File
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
	if r.isDirected() {
		syscall.CloseOnExec(directionFD)
		if err := r.takePlan(os.NewFile(directionFD, "simrun")); err != nil {
			return nil, err
		}
	}
	r.line = os.NewFile(answerFD, "simrun")
	r.answers = json.NewEncoder(r.line)
	return r, r.answers.Encode(nil)
})

func (r *Request) isDirected() bool { return r.Config.Directed || r.Config.Noted }

// Exit hands a job's failure to simrun, which prints it, and exits with its status.
func (r *Request) Exit(f *job.Failure) {
	_ = r.answers.Encode(f) // it fails only if simrun is gone
	os.Exit(f.Status)
}
