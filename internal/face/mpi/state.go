package mpi

import (
	"sync"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// A State is all that MPI keeps for one rank. Until MPI has been started, idleLock guards it, and from then on the
// rank's lock does. Any thread may read the atomic fields at any time.
type State struct {
	native     *bridge.Rank
	rank       *job.Rank // nil until a call needs the job
	endpoint   *comm.Endpoint
	joined     atomic.Bool // MPI has been started
	idleLock   sync.Mutex
	spareCalls []*call
	usualCall  call // of a rank that is unobserved, unless it is within another
	predefined sync.Once

	initialized, finalized atomic.Bool
	openings               atomic.Int32 // the world model, and each session
	threadLevel            atomic.Int32
	mainThread             atomic.Int64
	anyThread              bool     // the world model or some session has had MPI_THREAD_MULTIPLE
	checksThreads          bool     // the job is strict, and the thread level restricts calls
	turn                   job.Turn // at making any call
	lastCaller             int
	waitedAt               map[address]*waits // by the place of a request's handle
	lineage                lineage
	builtForOpenMPI        bool
	providedToLibrary      int32

	tables
	completedSends []handle // for each slot of requests, the latest send that was completed there
	spareRequests  []*request
	fortranKinds   map[kindRequest]*dtype // the same request gives the same handle, which is never freed
	exposed        ordered.Tree[exposedStart]
	allocations    map[address]allocation // what MPI_Alloc_mem has handed out
	processBuffer  comm.SendBuffer
	parent         *communicator
	environment    environment
	worldKinds     func() string // of memory

	fatalHandler     errhandler
	fileErrors       errorOwner // stands for MPI_FILE_NULL, whose handler new files start with
	choseFileHandler bool
	userCodes        map[int]*userCode
	firstVacancy     int      // no code below it is free
	lastDetails      sync.Map // by class, what the latest error that was returned had to say
	said             sync.Map // by sayOnce

	offered, cache *answerCache // the same, but cache is nil while C may answer nothing
	// usedRuns marks the runs of attributes that were ever filled, so that the rest need never be in memory.
	usedRuns [len(answerCache{}.attributes) / attributeRun]bool

	tools      tools
	quietLeaks atomic.Int32 // turns reportLeaks off
	totals     totals
	tallyAsked bool        // guarded as tools is
	tallyDue   atomic.Bool // the rank's own thread has yet to call beginTally
}

// NewState leaves its work to the first call, so that a rank which makes none does not pay for it.
func NewState(native *bridge.Rank) *State {
	st := &State{native: native}
	st.usualCall.State = st
	return st
}

func (st *State) predefine() {
	st.tables = newTables(st)
	st.fortranKinds, st.allocations, st.userCodes = map[kindRequest]*dtype{}, map[address]allocation{}, map[int]*userCode{}
	st.environment = environment{tagLimit: comm.MaxTag, io: abi.MPI_ANY_SOURCE, host: abi.MPI_PROC_NULL, clocksAgree: 1}
	st.worldKinds = sync.OnceValue(func() string { return hint.GrantKinds(st.native.Launch().Keys[hint.MemoryKinds]) })
	st.firstVacancy = abi.MPI_ERR_LASTCODE + 1
	st.defineErrhandlers()
	st.defineInfos()
	st.defineGroups()
}
