package launch

import (
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxLastRounds is enough to empty the pipes of the largest job.
const maxLastRounds = 1024

// A relay reads all the ranks' pipes on one thread.
type relay struct {
	stdout, stderr *sink
	prompts        bool // somebody may be waiting to see an unfinished line
	poller, wakeup int
	broken         chan error
	done           chan struct{}

	mutex     sync.Mutex
	streams   map[int32]*stream // by descriptor
	finishing bool              // no stream will be added
	abandoned bool              // nor will any be written to
}

func newRelay(stdout, stderr io.Writer) (*relay, error) {
	r := &relay{
		stdout: &sink{to: cmp.Or(stdout, io.Discard)}, stderr: &sink{to: cmp.Or(stderr, io.Discard)},
		streams: map[int32]*stream{}, broken: make(chan error, 1), done: make(chan struct{}),
	}
	if file, ok := stdout.(*os.File); ok {
		r.prompts = IsTerminal(file)
		if other, ok := stderr.(*os.File); ok && sameFile(file, other) {
			r.stderr = r.stdout
		}
	}
	var err error
	if r.poller, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return nil, err
	}
	if r.wakeup, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK); err == nil {
		err = r.watch(r.wakeup)
	}
	if err != nil {
		r.closeAll()
		return nil, err
	}
	go r.run()
	return r, nil
}

func (r *relay) watch(fd int) error {
	return unix.EpollCtl(r.poller, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)})
}

// add makes a pipe, and returns the end for a rank to write to.
func (r *relay) add(s *stream) (int, error) {
	var pipe [2]int
	if err := syscall.Pipe2(pipe[:], syscall.O_CLOEXEC); err != nil {
		return 0, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err := r.watch(pipe[0]); err != nil {
		_, _ = syscall.Close(pipe[0]), syscall.Close(pipe[1])
		return 0, err
	}
	r.streams[int32(pipe[0])] = s
	return pipe[1], nil
}

// finish has the relay stop once every pipe has been closed.
func (r *relay) finish() { r.raise(&r.finishing) }

// abandon has the relay stop once it has read what the pipes hold.
func (r *relay) abandon() { r.raise(&r.abandoned) }

func (r *relay) raise(flag *bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	*flag = true
	if r.streams != nil {
		_, _ = syscall.Write(r.wakeup, binary.NativeEndian.AppendUint64(nil, 1))
	}
}

func (r *relay) run() {
	defer close(r.done)
	defer r.closeAll()
	events, buffer := make([]unix.EpollEvent, 128), make([]byte, 64<<10)
	for lastRounds := 0; ; {
		r.mutex.Lock()
		open, finishing, abandoned := len(r.streams), r.finishing, r.abandoned
		r.mutex.Unlock()
		if open == 0 && (finishing || abandoned) {
			return
		}
		timeout := -1
		if abandoned {
			timeout = 0
		} else if r.stdout.held+r.stderr.held > 0 && (r.prompts || open <= filesPerRank) {
			timeout = int(promptDelay.Milliseconds())
		}
		n, _ := unix.EpollWait(r.poller, events, timeout) // -1 when interrupted
		for _, event := range events[:max(n, 0)] {
			r.read(event.Fd, buffer)
		}
		if abandoned {
			// A process that has escaped the job may write for ever.
			lastRounds++
			if lastRounds > maxLastRounds {
				n = 0
			}
		}
		if n == 0 {
			for _, s := range r.all() {
				s.release(nil)
			}
		}
		if err := cmp.Or(r.stdout.err, r.stderr.err); err != nil && len(r.broken) == 0 {
			r.broken <- err
		}
		if n == 0 && abandoned {
			return
		}
	}
}

func (r *relay) all() []*stream {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Collect(maps.Values(r.streams))
}

func (r *relay) read(fd int32, buffer []byte) {
	n, err := syscall.Read(int(fd), buffer)
	if int(fd) == r.wakeup || err == syscall.EINTR {
		return
	}
	r.mutex.Lock()
	s := r.streams[fd]
	if n <= 0 {
		// Closing is not enough while a child that is being started holds a copy.
		_ = unix.EpollCtl(r.poller, unix.EPOLL_CTL_DEL, int(fd), nil)
		_ = syscall.Close(int(fd))
		delete(r.streams, fd)
	}
	r.mutex.Unlock()
	if n > 0 {
		_, _ = s.copied.Write(buffer[:n])
		s.add(buffer[:n])
	} else {
		s.release(nil)
	}
}

func (r *relay) closeAll() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for fd := range r.streams {
		_ = syscall.Close(int(fd))
	}
	r.streams = nil
	_, _ = syscall.Close(r.wakeup), syscall.Close(r.poller)
}
