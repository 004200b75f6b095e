package sim

import (
	"fmt"
	"time"

	"github.com/simrun-hpc/simrun/internal/goface"
)

// Run calls body once for each rank, and returns when every rank has. If the job fails, the error is an *[Error].
//
// On its own, a program is a job of one rank unless options say otherwise. Under the simrun command,
// the flags take the place of every option but [Allow] and [NoDynamics], and Run does not return from a
// job that fails: simrun prints the report and exits with its status. When ranks are processes, each of
// them also runs the code before and after Run.
//
// With the build tag mpi, the job is all processes of a real MPI's launcher, and a failure ends them all.
// Of the options, only [Timeout] and [NoDynamics] then have an effect.
func Run(body func(world *Comm), options ...Option) error {
	settings := goface.Settings{Start: goface.AsProgram}
	settings.Config.Size = 1
	for _, option := range options {
		option(&settings)
	}
	failure := settings.Run(func(world *goface.Comm) { body((*Comm)(world)) })
	switch {
	case failure == nil:
		return nil
	case failure.Finding == nil:
		return &Error{"error", failure.Status, fmt.Sprintf("simrun: error: the job ended with status %d", failure.Status)}
	default:
		return &Error{string(failure.Finding.Kind), failure.Status, failure.Finding.Error()}
	}
}

// An Error says why a job failed.
type Error struct {
	Kind   string // "misuse", "deadlock", "race", "timeout", or "error" for anything else
	Status int    // the exit status that simrun gives such a job
	report string
}

// Error returns the whole report, which may have several lines.
func (e *Error) Error() string { return e.report }

// An Option changes how a job runs.
type Option func(*goface.Settings)

// Ranks sets the number of ranks.
func Ranks(n int) Option { return func(s *goface.Settings) { s.Config.Size = n } }

// Nodes pretends that the ranks are spread over n nodes, in blocks. See [Comm.SplitShared].
func Nodes(n int) Option { return func(s *goface.Settings) { s.Config.Nodes = n } }

// Timeout ends a job that is still running after limit, and reports where each rank was.
func Timeout(limit time.Duration) Option { return func(s *goface.Settings) { s.Timeout = limit } }

// Seed runs one repeatable schedule that is legal but hostile: ranks take turns in an order drawn from
// the seed, sends may wait for their receives, and puts may land as late as MPI allows.
// Misuse that is only a warning in a plain run ends the job.
func Seed(seed uint64) Option {
	return func(s *goface.Settings) { s.Config.Seeded, s.Config.Seed = true, seed }
}

// Race looks for data races between one-sided operations. Loads and stores are for Go's own -race, in a run without this.
// Misuse that is only a warning in a plain run ends the job.
func Race() Option { return func(s *goface.Settings) { s.Config.Race = true } }

// SeparateMemory gives windows MPI's separate memory model. Other ranks then reach a public copy of a rank's part,
// which meets the rank's own only when that synchronizes the window.
func SeparateMemory() Option { return func(s *goface.Settings) { s.Config.Separate = true } }

// Allow lets the job go on past findings. Each text is "KIND" or "KIND:PATTERN", as for "simrun -allow".
func Allow(kinds ...string) Option {
	return func(s *goface.Settings) { s.Config.Allow = append(s.Config.Allow, kinds...) }
}

// NoDynamics makes [Comm.Spawn], [Comm.Accept] and [Comm.Connect] fail as they do on a system that lacks
// them. Their error gives the reason, and matches errors.ErrUnsupported.
func NoDynamics(reason string) Option {
	if reason == "" {
		reason = "no reason was given"
	}
	return func(s *goface.Settings) { s.Config.NoDynamics = reason }
}
