package launch

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"golang.org/x/sys/unix"
)

// crashVariable names the crash log to the signal handler in internal/face/core/c.
const crashVariable = "SIMRUN_CRASH_LOG"

const maxCrashLog = 16 << 20

// A crashLog is a file without a name, to which a dying rank appends its stack. Each line is a frame,
// innermost first: the value of job.Variable, a space, and a place for source.Resolve. The
// frames may follow one line that has "at ADDRESS" for its place, which is memory that could not be used.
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

func (c *crashLog) read(id job.ID) (ending Ending) {
	mark := strings.TrimPrefix(job.Environment(id, segmentFD), job.Variable+"=") + " "
	for lines := bufio.NewScanner(io.NewSectionReader(c.file, 0, maxCrashLog)); lines.Scan(); {
		if place, ours := strings.CutPrefix(lines.Text(), mark); ours {
			if _, err := fmt.Sscanf(place, "at %v", &ending.BadAddress); err != nil {
				ending.Places = append(ending.Places, place)
			}
		}
	}
	return ending
}
