package bridge

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/check"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
)

const statusCannotStart = 2 //c:core

// A Rank is a native rank: what its faces share, and the faces. Every call from C is made on one.
type Rank struct {
	// Launch says how the rank was started. Any thread may ask at any time, and asking joins no job.
	Launch func() job.Launch
	// Endpoint is the rank's one end of all communicators. Call it between Enter and Leave.
	Endpoint func() *comm.Endpoint

	faces   [apiCount]Face
	joining sync.Once
	rank    *job.Rank
	joined  atomic.Bool
	users   int // APIs between their init and their finalize
	feed    *raceFeed
	guest   *guest // nil unless it is a goroutine
}

// NewRank takes a rank that shares its process with others, or nil for the one that is the whole process.
func NewRank(r *job.Rank) *Rank {
	n := &Rank{rank: r}
	n.joined.Store(r != nil)
	n.faces[Core] = coreFace{n}
	n.Endpoint = sync.OnceValue(func() *comm.Endpoint { return comm.NewEndpoint(n.Join()) })
	n.Launch = sync.OnceValue(func() job.Launch {
		if n.joined.Load() {
			return n.rank.Job.Launch(n.rank.ID)
		}
		return job.InheritedLaunch()
	})
	return n
}

// Join gives the engine's rank. A process joins its job only at the first call that needs one.
func (n *Rank) Join() *job.Rank {
	n.joining.Do(func() {
		switch {
		case n.guest != nil:
			n.rank = n.guest.join()
			n.rank.Face = &program{stacks{of: n}}
		case n.rank == nil:
			n.rank = n.joinAsProcess()
		default:
			n.rank.Face = &program{stacks{of: n}}
		}
		check.Listen(n.rank, n.instrument, &programMemory{rank: n.rank, stacks: stacks{of: n}})
		n.joined.Store(true)
	})
	return n.rank
}

// joinAsProcess makes a job of one rank if simrun did not start the process.
func (n *Rank) joinAsProcess() *job.Rank {
	p := &process{program: program{stacks{of: n}}, Signals: Signals}
	r, err := job.JoinInherited()
	if r == nil && err == nil {
		r, err = p.runAlone()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "simrun: error:", err)
		os.Exit(statusCannotStart)
	}
	r.Face, r.Process, r.Prover = p, p, Prover
	return r
}

// acted is for output, which shows that a rank does more than poll.
func (n *Rank) acted() {
	if n.joined.Load() {
		n.rank.Acted()
	}
}

// Begin notes that an API is initialised, so that the rank may not exit until it calls End.
func (n *Rank) Begin() {
	n.users++
	n.Join().SetState(job.Joined)
}

// End undoes Begin.
func (n *Rank) End() {
	n.Join().ResetPermits()
	if n.users--; n.users == 0 {
		n.Join().SetState(job.Finalized)
	}
}

// program is the job.Face of a rank that shares its process.
type program struct{ stacks stacks }

func (*program) Exit(int) { runtime.Goexit() }

// A process is the job.Face and the job.Process of a rank that has one to itself.
type process struct {
	program
	wait.Signals
	threadCounter
	reporting sync.Once
}

// Exit runs none of the program's exit handlers, which may call the library.
func (p *process) Exit(status int) {
	p.reporting.Do(reportAlone)
	CallHelper(flush, 0)
	os.Exit(status)
}
