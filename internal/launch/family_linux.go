package launch

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"golang.org/x/sys/unix"
)

// A family is the processes of a job, and all that they start. They share a process group.
//
// The lifeline is a pipe that only the launcher could write to. However the launcher ends, the pipe
// closes, and the kernel then sends SIGKILL to the group. That needs no process to keep watch.
type family struct {
	children map[int]bool
	group    int // 0 while there is none
	adopts   bool
	lifeline [2]int
	setting  string
	changed  chan os.Signal
}

func newFamily(adopts bool) (*family, error) {
	f := &family{children: map[int]bool{}, adopts: adopts, changed: make(chan os.Signal, 1)}
	if err := syscall.Pipe2(f.lifeline[:], syscall.O_CLOEXEC); err != nil {
		return nil, err
	}
	f.setting = descriptorSetting(job.LifelineVariable, lifelineFD, f.lifeline[0])
	// Where a sandbox refuses these, direct children are still tied to the launcher.
	_, _ = unix.FcntlInt(uintptr(f.lifeline[0]), unix.F_SETSIG, int(syscall.SIGKILL))
	_, _ = unix.FcntlInt(uintptr(f.lifeline[0]), unix.F_SETFL, unix.O_ASYNC)
	if adopts {
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	return f, nil
}

// descriptorSetting names an inherited descriptor as "FD:INODE", so that a rank can tell whether
// something in between has reused the number.
func descriptorSetting(variable string, theirs, ours int) string {
	var info syscall.Stat_t
	_ = syscall.Fstat(ours, &info)
	return fmt.Sprintf("%s=%d:%d", variable, theirs, info.Ino)
}

func (f *family) close() {
	signal.Stop(f.changed)
	_ = syscall.Close(f.lifeline[1])
	_ = syscall.Close(f.lifeline[0])
}

func tiedToLauncher() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// start starts a child in the group, or in the launcher's own if it is to use the terminal.
func (f *family) start(command *Command, env []string, files []uintptr, foreground bool) (int, error) {
	system := tiedToLauncher()
	system.Setpgid, system.Pgid = !foreground, f.group
	pid, err := syscall.ForkExec(command.Path, command.Args, &syscall.ProcAttr{Dir: command.Dir, Env: env, Files: files, Sys: system})
	if errors.Is(err, syscall.EPERM) && f.group != 0 && !f.groupExists() {
		return f.start(command, env, files, foreground)
	}
	if err != nil {
		return 0, err
	}
	f.children[pid] = true
	if f.group == 0 && !foreground {
		f.group = pid
		_, _ = unix.FcntlInt(uintptr(f.lifeline[0]), unix.F_SETOWN, -pid)
	}
	return pid, nil
}

// groupExists forgets a group that has emptied, for its number may be given out again.
func (f *family) groupExists() bool {
	if f.group != 0 && syscall.Kill(-f.group, 0) == syscall.ESRCH {
		f.group = 0
	}
	return f.group != 0
}

// reap reports the children that have ended. It touches no child of another part of this process.
func (f *family) reap(exited func(pid int, status syscall.WaitStatus, cpu time.Duration)) {
	collect := func(which int) bool {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, _ := syscall.Wait4(which, &status, syscall.WNOHANG, &usage)
		if pid > 0 {
			delete(f.children, pid)
			exited(pid, status, time.Duration(usage.Utime.Nano()+usage.Stime.Nano()))
		}
		return pid > 0
	}
	if f.adopts {
		for collect(-1) {
		}
	} else {
		for pid := range f.children {
			collect(pid)
		}
	}
	f.groupExists()
}

// signal reaches each process once.
func (f *family) signal(s syscall.Signal) {
	if f.group != 0 {
		_ = syscall.Kill(-f.group, s)
	}
	for pid := range f.children {
		if group, _ := syscall.Getpgid(pid); group != f.group {
			_ = syscall.Kill(pid, s)
		}
	}
}

// discard kills a child, and waits for it.
func (f *family) discard(pid int) {
	_ = syscall.Kill(pid, syscall.SIGKILL)
	for {
		if _, err := syscall.Wait4(pid, nil, 0, nil); err != syscall.EINTR {
			break
		}
	}
	delete(f.children, pid)
}

// lingers tells whether anything that the ranks started is still running.
func (f *family) lingers() bool {
	if !f.adopts {
		return f.groupExists()
	}
	for {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return err == nil
		}
	}
}

// killAll ends whatever lingers, and tells whether there was any.
func (f *family) killAll() bool {
	if !f.lingers() {
		return false
	}
	f.signal(syscall.SIGKILL)
	for f.adopts { // each death hands this process the children of the dead
		orphans := ownChildren()
		if len(orphans) == 0 {
			break
		}
		for _, pid := range orphans {
			f.discard(pid)
		}
	}
	return true
}

func ownChildren() []int {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	var pids []int
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(word); err == nil && isChild(pid) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// isChild checks a number from /proc, which may belong to another PID namespace.
func isChild(pid int) bool {
	return unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil
}
