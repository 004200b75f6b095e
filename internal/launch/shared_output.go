package launch

import (
	"cmp"
	"os"
	"sync"
	"syscall"
	"time"
)

// promptDelay is how long a silence makes an unfinished line a prompt, to be shown.
const promptDelay = 100 * time.Millisecond

// A sharedOutput keeps the lines of guests whole on this process's standard output and error.
type sharedOutput struct {
	mutex   sync.Mutex
	sinks   [2]*sink
	prompts bool
	closed  bool
}

// A descriptor is written without package os, which dies of a closed pipe.
type descriptor int

func (fd descriptor) Write(data []byte) (written int, err error) {
	for written < len(data) && (err == nil || err == syscall.EINTR) {
		var n int
		n, err = syscall.Write(int(fd), data[written:])
		written += max(n, 0)
	}
	return written, err
}

func newSharedOutput(ranks int) *sharedOutput {
	o := &sharedOutput{sinks: [2]*sink{{to: descriptor(1)}, {to: descriptor(2)}}, prompts: ranks == 1 || IsTerminal(os.Stdout)}
	if sameFile(os.Stdout, os.Stderr) {
		o.sinks[1] = o.sinks[0]
	}
	return o
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Write takes what the rank has written to its standard output (0) or error (1).
func (s *Seat) Write(number int, data []byte) {
	s.writing(func() {
		written := &s.streams[number]
		written.sink = s.output.sinks[number]
		began := len(written.held) == 0
		if written.add(data); began && len(written.held) > 0 && s.output.prompts {
			time.AfterFunc(promptDelay, s.flush)
		}
	})
}

func (s *Seat) flush() {
	s.writing(func() {
		s.streams[0].release(nil)
		s.streams[1].release(nil)
	})
}

func (s *Seat) writing(write func()) {
	o := s.output
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.closed {
		return
	}
	write()
	if err := cmp.Or(o.sinks[0].err, o.sinks[1].err); err != nil {
		s.Job.End(*outputFailure(err))
	}
}

// close drops what ranks may still write.
func (o *sharedOutput) close(reportFollows bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.closed = true; reportFollows {
		o.sinks[1].endLine()
	}
}
