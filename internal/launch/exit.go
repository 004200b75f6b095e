package launch

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

// An Ending is how a rank has ended.
type Ending struct {
	Status     syscall.WaitStatus
	Places     []string // its stack if it has crashed, innermost first, for source.Frames
	BadAddress uintptr  // memory that it could not use, or 0
}

// judgeExit words the end of a rank that has failed or has not finalized. A late one lets the other ranks go on.
func judgeExit(j *job.Job, id job.ID, ending Ending, memory memoryWatch) (f *job.Failure, late bool) {
	who, state := j.Name(id), j.State(id)
	if ending.Status == 0 {
		return unfinalized(who), false
	}
	if f = ending.explain(memory.died(who, ending.Status), who); ending.Status.Signaled() {
		return f, false
	}
	if state == job.Joined {
		f.Finding.Headline += ", without finalizing"
	}
	j.AddReturned(f.Finding, id)
	return f, state == job.Finalized
}

func unfinalized(who string) *job.Failure {
	f := failure(finding.Misuse.Status(), "%s exited without finalizing", who)
	f.Finding.Kind, f.Finding.Check = finding.Misuse, "finalize"
	return advise(f, "Every rank must call MPI_Finalize or shmem_finalize before it exits. To stop the whole job, call MPI_Abort.")
}

func outputFailure(err error) *job.Failure {
	if errors.Is(err, syscall.EPIPE) {
		return failure(signalStatus(syscall.SIGPIPE), "the job was stopped because its output was closed")
	}
	return failure(1, "cannot write the job's output: %v", err)
}

// explain adds a rank's backtrace to its failure, if it left one.
func (e Ending) explain(f *job.Failure, who string) *job.Failure {
	if side, found := hotCall(e.Places); found && e.BadAddress != 0 {
		side.Who = who
		return &job.Failure{Status: finding.Misuse.Status(), Finding: fault.BadPointer(e.BadAddress).Finding(side)}
	}
	frames := source.Frames(strings.Join(e.Places, source.Separator))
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
	folder := func(place string) string { return strings.TrimSuffix(filepath.Dir(place), "/hosted") }
	faces, call := folder(places[0]), regexp.MustCompile(`^(?:rest_of_|P|p)?((?:MPI|shmem)_\w+)`)
	for i, place := range places {
		if folder(place) != faces {
			side = side.At(source.Frames(strings.Join(places[i:], source.Separator)))
			break
		}
		if name := call.FindStringSubmatch(source.Frames(place)[0].Function); name != nil && side.What == "" {
			side.What = name[1]
		}
	}
	return side, side.What != ""
}

// running says where a few ranks are that run their own code when the time is up.
type running []finding.Side

func (shown *running) add(who string, places []string) {
	const maxShown, maxInstalled = 4, 2 // a stack that is all installed is not folded, and says less
	if len(places) == 0 || len(*shown) == maxShown {
		return
	}
	side := finding.Side{Who: who, What: "is running here"}.At(source.Frames(strings.Join(places, source.Separator)))
	own := slices.ContainsFunc(side.Stack, func(f finding.Frame) bool { return !f.System })
	joinsJava := slices.ContainsFunc(side.Stack, func(f finding.Frame) bool { return f.Library() == "libjli.so" }) // a JVM's first thread does no more
	if (own || !joinsJava && len(*shown) < maxInstalled) && !slices.ContainsFunc(*shown, side.SamePlace) {
		*shown = append(*shown, side)
	}
}
