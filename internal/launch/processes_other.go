//go:build !linux

package launch

import (
	"runtime"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// Processes needs Linux.
func Processes(*job.Job, Spec) *job.Failure {
	return failure(StatusCannotStart, "ranks that are processes need Linux, and this is %s", runtime.GOOS)
}

func tiedToLauncher() *syscall.SysProcAttr { return nil }
