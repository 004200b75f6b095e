package rma_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

// A step is a call that both of two ranks make. Its target is the caller if Peer is 0, and else the other rank.
type step struct {
	Call string
	Peer int
}

// epochs is the standard's rules for one rank's calls, where every group holds both ranks.
type epochs struct {
	fenced, used     bool // after a fence that may open an epoch, and after an operation in that epoch
	locked           [2]bool
	lockedAll        bool
	started, posting bool
	served           bool // the epoch that was posted has had its access
}

func (e epochs) passive() bool   { return e.lockedAll || e.locked[0] || e.locked[1] }
func (e epochs) accessing() bool { return e.used || e.started || e.passive() }

// untestable holds for a call that would wait for ever, or whose fault depends on the other rank.
func (e epochs) untestable(s step) bool {
	switch s.Call {
	case "put":
		return e.posting && e.fenced
	case "start":
		return !e.accessing() && (!e.posting || e.served)
	case "wait":
		return e.posting && !e.served
	case "lock", "lock all":
		return e.posting
	case "post":
		return e.used || e.passive()
	}
	return false
}

// after gives the state that follows a call, which counts only if the call is legal.
func (e epochs) after(s step) (next epochs, legal bool) {
	next = e
	switch s.Call {
	case "fence", "last fence":
		next.fenced, next.used, legal = s.Call == "fence", false, !e.started && !e.passive() && !e.posting
	case "put":
		next.used, legal = e.fenced, e.fenced || e.started || e.lockedAll || e.locked[s.Peer]
	case "flush":
		legal = e.lockedAll || e.locked[s.Peer]
	case "lock":
		next.fenced, next.locked[s.Peer], legal = false, true, !e.used && !e.started && !e.lockedAll && !e.locked[s.Peer]
	case "unlock":
		next.locked[s.Peer], legal = false, e.locked[s.Peer]
	case "lock all":
		next.fenced, next.lockedAll, legal = false, true, !e.accessing()
	case "unlock all":
		next.lockedAll, legal = false, e.lockedAll
	case "post":
		next.posting, next.served, legal = true, false, !e.posting
	case "start":
		next.fenced, next.started, legal = false, true, !e.accessing()
	case "complete":
		next.started, next.served, legal = false, true, e.started
	case "wait":
		next.posting, legal = false, e.posting
	}
	return next, legal
}

// A script's closing steps end whatever is open, and are refused where nothing is.
var (
	calls   = []string{"put", "put", "put", "fence", "last fence", "flush", "lock", "unlock", "lock all", "unlock all", "post", "start", "complete", "wait"}
	closing = []step{{"unlock", 0}, {"unlock", 1}, {"unlock all", 0}, {"last fence", 0}, {"start", 0}, {"complete", 0}, {"wait", 0}}
	steps   = rapid.Custom(func(t *rapid.T) step {
		return step{rapid.SampledFrom(calls).Draw(t, "call"), rapid.IntRange(0, 1).Draw(t, "peer")}
	})
)

// do makes a step's call. A put writes 1 to the cell that has the step's number.
func do(w *rma.Window, world *comm.Comm, number int, s step) error {
	target := world.Rank() ^ s.Peer
	return map[string]func() error{
		"fence":      func() error { return w.Fence(0) },
		"last fence": func() error { return w.Fence(rma.NoSucceed) },
		"put": func() error {
			return w.Put(et.Words([]int64{1}), rma.Target{Rank: target, Displacement: number, Count: 1, Type: datatype.Int64})
		},
		"flush":      func() error { return w.Flush(target, false) },
		"lock":       func() error { return w.Lock(target, false, 0) },
		"unlock":     func() error { return w.Unlock(target) },
		"lock all":   func() error { return w.LockAll(0) },
		"unlock all": w.UnlockAll,
		"post":       func() error { return w.Post(world.Group(), 0) },
		"start":      func() error { return w.Start(world.Group(), 0) },
		"complete":   w.Complete,
		"wait":       w.Wait,
	}[s.Call]()
}

// The run is seeded, since a plain one forgives some of what the standard forbids.
func TestEpochsFollowTheStandard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := slices.Concat(rapid.SliceOfN(steps, 10, 60).Draw(t, "script"), closing)
		et.Run(t, 2, rapid.Uint64Min(1).Draw(t, "seed"), func(_ *goface.Rank, world *comm.Comm) {
			cells, want := make([]int64, len(script)), make([]int64, len(script))
			w := et.Must(rma.Create(world, unsafe.Pointer(&cells[0]), 8*len(cells), 8, nil))
			var state epochs
			for number, s := range script {
				if state.untestable(s) {
					continue
				}
				what, err := fmt.Sprintf("step %d, %v in %+v", number, s, state), do(w, world, number, s)
				next, legal := state.after(s)
				if et.Equal(fmt.Sprintf("%s is taken (error: %v)", what, err), err == nil, legal); !legal {
					et.Equal(what, fault.Of(err).Class, fault.RMASync)
				} else if state = next; s.Call == "put" {
					want[number] = 1
				}
				if et.Barrier(world); !state.accessing() && (!state.posting || !state.served) { // only the wait ends those puts
					et.Equal("the cells after "+what, cells, want)
				}
				et.Barrier(world)
			}
			et.Check(w.Free())
		})
	})
}

func TestExclusiveLockExcludesEveryOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const ranks = 3
		kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"exclusive", "shared", "all"}), 4*ranks, 4*ranks).Draw(t, "locks")
		var writers, readers atomic.Int64
		et.Run(t, ranks, et.Seed(t), func(r *goface.Rank, world *comm.Comm) {
			w := et.Must(rma.Allocate(world, 8, 8, nil))
			for _, kind := range kinds[4*world.Rank():][:4] {
				holders, unlock := &readers, func() error { return w.Unlock(0) }
				if kind == "exclusive" {
					holders = &writers
				}
				if kind == "all" {
					unlock = w.UnlockAll
					et.Check(w.LockAll(0))
				} else {
					et.Check(w.Lock(0, kind == "exclusive", 0))
				}
				holders.Add(1)
				r.GiveWay()
				if kind == "exclusive" {
					et.Equal("readers and writers", readers.Load()+writers.Load(), 1)
				} else {
					et.Equal("writers", writers.Load(), 0)
				}
				holders.Add(-1)
				et.Check(unlock())
			}
			et.Check(w.Free())
		})
	})
}
