package launch

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/job"
	"github.com/simrun-hpc/simrun/internal/source"
	"golang.org/x/sys/unix"
)

// crashVariable names the crash log to the signal handler in native/c/core.
const crashVariable = "SIMRUN_CRASH_LOG"

const maxCrashLog = 16 << 20

// A crashLog is a file without a name, to which a dying rank appends its stack. Each line is a frame,
// innermost first: the value of job.Variable, a space, and a place for source.Resolve.
type crashLog struct {
	file    *os.File
	setting string
}

func newCrashLog() (*crashLog, error) {
	fd, err := unix.MemfdCreate("simrun-crashes", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_APPEND)
	return &crashLog{os.NewFile(uintptr(fd), "crash log"), descriptorSetting(crashVariable, crashFD, fd)}, nil
}

func (c *crashLog) close() { _ = c.file.Close() }

// explain adds a rank's backtrace to its failure, if it left one.
func (c *crashLog) explain(f *job.Failure, id job.ID) *job.Failure {
	mark := strings.TrimPrefix(job.Environment(id, segmentFD), job.Variable+"=") + " "
	var frames []source.Frame
	for lines := bufio.NewScanner(io.NewSectionReader(c.file, 0, maxCrashLog)); lines.Scan(); {
		if place, ours := strings.CutPrefix(lines.Text(), mark); ours {
			frames = append(frames, source.Frames(place)...)
		}
	}
	for depth, frame := range frames {
		// Frame 0 is the fault, not a call. Folding its caller into it would hide the recursion.
		if recursion := depth > 1 && frame == frames[depth-1]; !recursion {
			f.Finding.Sides = append(f.Finding.Sides, finding.Side{Who: fmt.Sprint("#", depth), What: cmp.Or(frame.Function, "?"), Where: frame.Where})
		}
		if frame.Function == "main" {
			break
		}
	}
	return f
}
