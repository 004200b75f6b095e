package launch

import (
	"cmp"
	"encoding/json"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Starting a process costs many times what a small job does. So the host of native ranks stays after a job
// that has passed, and takes the next from simrun: a byte that carries its files, and then the Request.

// Idle holds the hosts that wait for another job of the same command. Such jobs write to files. A nil Idle holds none.
type Idle struct {
	mutex sync.Mutex
	hosts []*holder
}

func (i *Idle) keep(h *holder) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.hosts = append(i.hosts, h)
}

func (i *Idle) take() (h *holder) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if n := len(i.hosts); n > 0 {
		h, i.hosts = i.hosts[n-1], i.hosts[:n-1]
	}
	return h
}

// Close ends the hosts.
func (i *Idle) Close() {
	for i != nil && len(i.hosts) > 0 {
		i.take().close()
	}
}

// reuse gives a host that has taken the request, or nil.
func (i *Idle) reuse(request Request, spec Spec, direction *os.File) *holder {
	if !request.Repeats {
		return nil
	}
	h := i.take()
	if h == nil {
		return nil
	}
	var fds []int
	for _, file := range []*os.File{spec.Stdout.(*os.File), spec.Stderr.(*os.File), spec.Stdin, direction} {
		if file != nil {
			fds = append(fds, int(file.Fd()))
		}
	}
	if h.send(request, fds) != nil {
		h.close()
		return nil
	}
	return h
}

func (h *holder) send(request Request, fds []int) error {
	text, _ := json.Marshal(request) // as the first was
	line, err := h.line.SyscallConn()
	if err != nil {
		return err
	}
	if _ = line.Control(func(fd uintptr) { err = unix.Sendmsg(int(fd), []byte{0}, unix.UnixRights(fds...), nil, 0) }); err == nil {
		_, err = h.line.Write(text)
	}
	return err
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	_ = unix.SetNonblock(fds[0], true) // for its deadline
	return os.NewFile(uintptr(fds[0]), "host"), os.NewFile(uintptr(fds[1]), "simrun"), nil
}

// next says that the job has passed, and waits for another. It reports whether one has come.
func (r *Request) next() bool {
	const mostFiles = 4
	if _ = r.direction.Close(); r.answers.Encode(nil) != nil {
		return false
	}
	rights := make([]byte, unix.CmsgSpace(4*mostFiles))
	_, size, _, _, err := unix.Recvmsg(answerFD, []byte{0}, rights, 0)
	messages, _ := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return false
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	*r = Request{answers: r.answers, line: r.line}
	err = json.NewDecoder(r.line).Decode(r)
	if last := len(fds) - 1; r.isDirected() {
		fds, err = fds[:last], cmp.Or(err, r.takePlan(os.NewFile(uintptr(fds[last]), "simrun")))
	}
	for i, fd := range fds {
		err = cmp.Or(err, unix.Dup2(fd, [...]int{unix.Stdout, unix.Stderr, unix.Stdin}[i]), unix.Close(fd))
	}
	if err != nil {
		r.Exit(CannotStart(err))
	}
	return r.answers.Encode(nil) == nil
}

// A wear is what a host has used. Jobs need not free their memory or close their files, so it only grows.
type wear struct {
	when          time.Time
	files, memory int
}

func wearNow() wear {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	files, _ := os.ReadDir("/proc/self/fd")
	return wear{time.Now(), len(files), int(usage.Maxrss) << 10}
}

func (w wear) isFarPast(first wear) bool {
	const life, growth = time.Second, 64 << 20
	return w.when.Sub(first.when) > life || w.files > first.files || w.memory > first.memory+growth
}
