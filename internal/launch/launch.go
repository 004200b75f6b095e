// Package launch starts the processes of a job, relays their output, and decides how the job ended.
// Nothing that it starts outlives it.
package launch

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// StatusCannotStart is the exit status for a wrong command line, or a program that cannot be built or started.
const StatusCannotStart = 2

// The descriptors that a rank inherits beyond the standard three.
const (
	segmentFD = 3 + iota
	lifelineFD
	crashFD
	// FirstFile is the descriptor of Spec.Files[0].
	FirstFile
)

const (
	// exitGrace lets ranks that see the job end leave by themselves, flushing their files.
	exitGrace = 250 * time.Millisecond
	// signalGrace lets a program's own handler for SIGINT or SIGTERM run.
	signalGrace = 1500 * time.Millisecond
	// timeoutGrace is how long past its timeout a job may take to report where its ranks are.
	timeoutGrace = 2 * time.Second
)

// A Command is one program, and the number of ranks that run it.
type Command struct {
	Path  string
	Args  []string // with the program's name first
	Env   []string // added to this process's environment
	Dir   string
	Count int
	// Terminal gives the ranks all three of this process's standard files, as a debugger needs.
	Terminal bool
	// SameProgram marks a command that continues the last one's program, in MPI_APPNUM's count.
	SameProgram bool
}

// A Spec says how to run a job's processes.
type Spec struct {
	Commands       []Command // their counts add up to the job's size
	Stdin          *os.File  // for rank 0; nil for none
	Stdout, Stderr io.Writer // take whole lines, from one goroutine; nil discards
	Files          []*os.File
	Timeout        time.Duration

	// Label, if set, gives the text that starts each line of a rank's "stdout" or "stderr".
	Label func(rank int, stream string) string
	// Redirect may name files, as patterns for ForRank, that take the ranks' stdout and stderr as they write them.
	Redirect [2]string
	// CopyTo, if set, names a file that takes a copy of a rank's "stdout" or "stderr". With OnlyCopies, that is not shown.
	CopyTo     func(world, rank, size int, stream string) string
	OnlyCopies bool
	// Brief shows the output of rank 0 and, once the job has ended, of the ranks that failed or that its finding names.
	Brief bool
	// Resolve, if set, readies a program that a rank spawns. By default it is looked for on the path.
	Resolve func(job.Command) (Command, error)
	// Idle, if set, lets the process of native goroutine ranks serve one job after another.
	Idle *Idle
	// Cancel, when closed, ends the job at once, without a finding.
	Cancel <-chan struct{}
	// Foreground is for the simrun command: it takes this process's signals, and adopts every
	// process that the ranks leave behind.
	Foreground bool
	// Witness, if set, is told more of each process than the job's failure says.
	Witness Witness
	// Log, if set, is told of each step.
	Log func(format string, args ...any)
}

// WritesFiles reports whether the ranks' output goes to files.
func (s *Spec) WritesFiles() bool { return s.Redirect != [2]string{} || s.CopyTo != nil }

// TellsRanksApart reports whether it matters which rank has written a line.
func (s *Spec) TellsRanksApart() bool { return s.Label != nil || s.Brief || s.WritesFiles() }

// A Witness follows the processes of a job, by the names that findings give them.
type Witness interface {
	// Stderr takes a copy of a process's standard error, unless that goes straight to a file or a terminal.
	Stderr(who string) io.Writer
	Exited(who string, succeeded, jobHadEnded bool, cpu time.Duration)
}

// ForRank fills in a pattern of MPICH's launcher: %r is the rank, and %h the host.
func ForRank(pattern string, rank int) string {
	host, _ := os.Hostname()
	return strings.NewReplacer("%r", strconv.Itoa(rank), "%h", host, "%p", "0", "%g", "0", "%%", "%").Replace(pattern)
}

func (s *Spec) log(format string, args ...any) {
	if s.Log != nil {
		s.Log(format, args...)
	}
}

func failure(status int, format string, args ...any) *job.Failure {
	return &job.Failure{Status: status, Finding: &finding.Finding{Kind: finding.Error, Headline: fmt.Sprintf(format, args...)}}
}

// CannotStart is the failure of a job that never began.
func CannotStart(err error) *job.Failure { return failure(StatusCannotStart, "%v", err) }

func advise(f *job.Failure, advice ...string) *job.Failure {
	f.Finding.Advice = append(f.Finding.Advice, advice...)
	return f
}

func timedOut(timeout time.Duration) *job.Failure {
	f := failure(finding.Timeout.Status(), "the job was still running after %s", timeout)
	f.Finding.Kind, f.Finding.Check = finding.Timeout, string(finding.Timeout)
	return f
}

// after is a channel that fires once, or never for a limit of zero.
func after(limit, grace time.Duration) <-chan time.Time {
	if limit <= 0 {
		return nil
	}
	return time.After(limit + grace)
}

const ranAlone = "The program did not initialize MPI or SHMEM through simrun, so each copy of it ran alone."

// neverJoined warns of a program that may have taken itself for a whole job, once for each rank.
func neverJoined(stderr io.Writer, advice string) {
	warning := finding.Finding{Kind: finding.Warning, Headline: "no rank ever joined the job", Advice: []string{advice}}
	if stderr != nil {
		_, _ = fmt.Fprintln(stderr, warning.Error())
	}
}
