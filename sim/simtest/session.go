package simtest

import (
	"sync"
	"testing"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/warn"
)

// An event is something that a rank tells the test.
type event struct {
	Log     string        `json:",omitempty"` // whole lines
	Fail    bool          `json:",omitempty"`
	Stop    bool          `json:",omitempty"` // the rank is ending the job, having failed
	Skip    bool          `json:",omitempty"`
	Elapsed time.Duration `json:",omitempty"` // by a benchmark's loop
}

// notices are shown once, however many tests there are.
var notices warn.Notices

// A session is one job of a test, and takes its ranks' events.
type session struct {
	parent     testing.TB
	iterations int    // of a benchmark's loop
	tempDir    string // of ranks that are processes
	inRank     bool   // this process is one rank, and the test is in another

	mutex    sync.Mutex
	closed   bool   // a rank that outlives a failed job must not reach a test that has ended
	holding  bool   // logs go to held, since they may be of a schedule that nobody will want to see
	repeated []byte // notices that an earlier job has shown
	outcome
}

// An outcome is what the ranks of one run have told.
type outcome struct {
	held                     []byte
	failed, stopped, skipped bool
	elapsed                  time.Duration
}

func (s *session) swap(next outcome) (previous outcome) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	previous, s.outcome = s.outcome, next
	return previous
}

func (s *session) report(e event) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.closed:
	case s.inRank:
		sendToTest(e)
	default:
		if s.holding {
			s.held = append(s.held, e.Log...)
		} else if e.Log != "" {
			s.show([]byte(e.Log))
		}
		if e.Fail {
			if s.failed = true; !s.holding {
				s.parent.Fail()
			}
		}
		s.stopped, s.skipped, s.elapsed = s.stopped || e.Stop, s.skipped || e.Skip, max(s.elapsed, e.Elapsed)
	}
}

func (s *session) show(lines []byte) {
	fresh, repeated := notices.Sift(lines)
	s.repeated = append(s.repeated, repeated...)
	_, _ = s.parent.Output().Write(fresh)
}

// Write logs the engine's warnings.
func (s *session) Write(text []byte) (int, error) {
	s.report(event{Log: string(text)})
	return len(text), nil
}

// close shuts the ranks out, and shows what they logged.
func (s *session) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	if len(s.held) > 0 {
		s.show(s.held)
	}
	if s.failed {
		s.parent.Fail()
	}
}
