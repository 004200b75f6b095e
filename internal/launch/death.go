package launch

import (
	"fmt"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A memoryWatch tells whether the system has killed a process for going past the job's memory limit.
type memoryWatch struct{ limit, earlierKills int }

func watchMemory() memoryWatch {
	w := memoryWatch{limit: cgroup.Own().Memory}
	if w.limit != cgroup.Unlimited {
		w.earlierKills = cgroup.MemoryKills()
	}
	return w
}

// died words the end of a process that did not exit with status 0.
func (w memoryWatch) died(who string, status syscall.WaitStatus) *job.Failure {
	f := failure(status.ExitStatus(), "%s exited with status %d", who, status.ExitStatus())
	if status.Signaled() {
		f = failure(signalStatus(status.Signal()), "%s was killed by %s", who, signalName(status.Signal()))
	}
	switch {
	case w.limit != cgroup.Unlimited && cgroup.MemoryKills() > w.earlierKills: // whatever status a wrapper has made of it
		advise(f, fmt.Sprintf("The system killed a process for lack of memory. The limit for all ranks together is %d MiB (%s).", w.limit>>20, groupLimit))
	case status.Signal() == syscall.SIGKILL:
		advise(f, "If nobody sent that signal, the system may have run out of memory.")
	}
	return f
}

// groupLimit says where such a limit comes from.
const groupLimit = "set by the cgroup of this container or batch job"
