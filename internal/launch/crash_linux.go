package launch

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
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

// explain adds a rank's backtrace to its failure, if it left one.
func (c *crashLog) explain(f *job.Failure, rank rank) *job.Failure {
	places, badAddress := c.read(rank.id)
	if side, found := hotCall(places); found && badAddress != 0 {
		side.Who = rank.name
		return &job.Failure{Status: finding.Misuse.Status(), Finding: fault.BadPointer(badAddress).Finding(side)}
	}
	frames := source.Frames(strings.Join(places, source.Separator))
	if len(frames) > 0 && frames[0].Function == "f_end" { // of the Fortran face, which stores the error code
		advise(f, "The call could not store its error code. Its last argument, ierror, may be missing: use the mpi module to have the compiler check.")
	}
	for depth, frame := range frames {
		// Frame 0 is the fault, not a call. Folding its caller into it would hide the recursion.
		if recursion := depth > 1 && frame == frames[depth-1]; !recursion {
			f.Finding.Sides = append(f.Finding.Sides, finding.Side{Who: fmt.Sprint("#", depth), What: cmp.Or(frame.Function, "?"), Where: frame.Where})
		}
	}
	return f
}

func (c *crashLog) read(id job.ID) (places []string, badAddress uintptr) {
	mark := strings.TrimPrefix(job.Environment(id, segmentFD), job.Variable+"=") + " "
	for lines := bufio.NewScanner(io.NewSectionReader(c.file, 0, maxCrashLog)); lines.Scan(); {
		if place, ours := strings.CutPrefix(lines.Text(), mark); ours {
			if _, err := fmt.Sscanf(place, "at %v", &badAddress); err != nil {
				places = append(places, place)
			}
		}
	}
	return places, badAddress
}

// hotCall gives the user's call, if a stack ends in a face's own code, or in a copy that it asked of libc.
func hotCall(places []string) (side finding.Side, found bool) {
	in := func(library string) bool {
		return len(places) > 0 && strings.Contains(filepath.Base(places[0]), library)
	}
	if in("libc.so") {
		places = places[1:]
	}
	if !in("libmpi_abi.so") && !in("libsimrun_shmem.so") {
		return side, false
	}
	faces, call := filepath.Dir(places[0]), regexp.MustCompile(`^(?:rest_of_|P|p)?((?:MPI|shmem)_\w+)`)
	for i, place := range places {
		if filepath.Dir(place) != faces {
			side = side.At(source.Frames(strings.Join(places[i:], source.Separator)))
			break
		}
		if name := call.FindStringSubmatch(source.Frames(place)[0].Function); name != nil && side.What == "" {
			side.What = name[1]
		}
	}
	return side, side.What != ""
}
