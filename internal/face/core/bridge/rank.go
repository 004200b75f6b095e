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

var (
	joining sync.Once
	rank    *job.Rank
	joined  atomic.Bool
	users   int // APIs between their init and their finalize
)

// Rank is this process's rank. The first call joins the job, or makes a job of one rank if simrun did
// not start the process.
func Rank() *job.Rank {
	joining.Do(func() {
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
		r.Locate, r.OtherThreads, r.Signals = locate, new(threadCounter).besidesFirst, Signals
		rank = r
		joined.Store(true)
	})
	return rank
}

// Launch says how this process was started. Any thread may ask at any time, and asking joins no job.
var Launch = sync.OnceValue(func() job.Launch {
	if joined.Load() {
		return rank.Job.Launch(rank.ID)
	}
	return job.InheritedLaunch()
})

// Endpoint is the rank's one end of all communicators. Call it between Enter and Leave.
var Endpoint = sync.OnceValue(func() *comm.Endpoint { return comm.NewEndpoint(Rank()) })

// Begin notes that an API is initialised, so that the process may not exit until it calls End.
func Begin() {
	users++
	Rank().SetState(job.Joined)
}

// End undoes Begin.
func End() {
	if users--; users == 0 {
		Rank().SetState(job.Finalized)
	}
}

// exit leaves a job that has ended. It runs none of the program's exit handlers, which may call the library.
func exit(status int) {
	CallHelper(flush, 0)
	os.Exit(status)
}
