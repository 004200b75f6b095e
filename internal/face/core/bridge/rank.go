package bridge

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

const statusCannotStart = 2

// A Rank is a native rank: what its faces share, and the faces. Every call from C is made on one.
type Rank struct {
	// Launch says how the rank was started. Any thread may ask at any time, and asking joins no job.
	Launch func() job.Launch
	// Endpoint is the rank's one end of all communicators. Call it between Enter and Leave.
	Endpoint func() *comm.Endpoint
	// Device is set by a face that has one, in a job that looks for races.
	Device Device

	faces   [apiCount]Face
	joining sync.Once
	rank    *job.Rank
	joined  atomic.Bool
	users   int // APIs between their init and their finalize
	feed    *raceFeed
}

// NewRank takes a rank that shares its process with others, or nil for the one that is the whole process.
func NewRank(r *job.Rank) *Rank {
	n := &Rank{rank: r}
	n.joined.Store(r != nil)
	n.faces[core] = coreFace{n}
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
		if n.rank == nil {
			n.rank = joinAsProcess()
		}
		n.rank.Locate = locate
		n.joined.Store(true)
	})
	return n.rank
}

// joinAsProcess makes a job of one rank if simrun did not start the process.
func joinAsProcess() *job.Rank {
	r, err := job.JoinInherited()
	if r == nil && err == nil {
		r, err = runAlone()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "simrun: error:", err)
		os.Exit(statusCannotStart)
	}
	if r.Exit == nil {
		r.Exit = exit
	}
	r.OtherThreads, r.Signals = new(threadCounter).besidesFirst, Signals
	return r
}

// Begin notes that an API is initialised, so that the rank may not exit until it calls End.
func (n *Rank) Begin() {
	n.users++
	n.Join().SetState(job.Joined)
}

// End undoes Begin.
func (n *Rank) End() {
	if n.users--; n.users == 0 {
		n.Join().SetState(job.Finalized)
	}
}

// exit leaves a job that has ended. It runs none of the program's exit handlers, which may call the library.
func exit(status int) {
	CallHelper(flush, 0)
	os.Exit(status)
}
