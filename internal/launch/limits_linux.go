package launch

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/cgroup"
	"golang.org/x/sys/unix"
)

// What a job takes of the user's limits.
const (
	filesPerRank   = 2
	spareFiles     = 20
	threadsPerRank = 7
	spareThreads   = 8
	memoryPerRank  = 1 << 20    // the least, before its program has done anything
	addressSpace   = 1500 << 20 // the Go runtime reserves most of it, and uses little
)

// checkLimits refuses a job that cannot fit. A rank that finds no room for a thread or a heap dies in the Go
// runtime, with no chance to say why.
func checkLimits(ranks int) error {
	var limit unix.Rlimit
	if need := uint64(filesPerRank*ranks + spareFiles); unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur < need {
		return fmt.Errorf("that takes %d open files, and the limit is %d (ulimit -n)", need, limit.Cur)
	}
	if need := uint64(threadsPerRank*ranks + spareThreads); os.Getuid() != 0 && unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur < need {
		return fmt.Errorf("that takes %d processes and threads, and the limit is %d (ulimit -u)", need, limit.Cur)
	}
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur < addressSpace {
		return fmt.Errorf("each takes %d KiB of address space, and the limit is %d (ulimit -v)", addressSpace>>10, limit.Cur>>10)
	}
	group := cgroup.Own()
	if need := threadsPerRank*ranks + spareThreads; group.Tasks < need {
		return fmt.Errorf("that takes %d processes and threads, and the limit is %d (%s)", need, group.Tasks, groupLimit)
	}
	if need := memoryPerRank * ranks; group.Memory < need {
		return fmt.Errorf("that takes over %d MiB of memory, and the limit is %d MiB (%s)", need>>20, group.Memory>>20, groupLimit)
	}
	return nil
}

// explainLimit names the limit behind an error.
func explainLimit(err error) error {
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		return fmt.Errorf("%w (see ulimit -n)", err)
	case errors.Is(err, syscall.EAGAIN):
		return errors.New("too many processes (see ulimit -u)")
	case errors.Is(err, syscall.ENOMEM):
		return fmt.Errorf("%w (see ulimit -v)", err)
	}
	return err
}
