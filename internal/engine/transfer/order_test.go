package transfer_test

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

// A step is a call of rank 0's on one queue. An operation writes 1 to its target's cell that has the step's number.
type step struct {
	Call   string
	Target int
}

var (
	operations = []string{"put", "blocking put", "atomic", "unordered atomic", "fetch", "put with signal"}
	steps      = rapid.Custom(func(t *rapid.T) step {
		calls := append([]string{"fence", "complete", "complete locally"}, operations...)
		return step{rapid.SampledFrom(calls).Draw(t, "call"), rapid.IntRange(0, 1).Draw(t, "target")}
	})
)

func (s step) writes() bool  { return slices.Contains(operations, s.Call) }
func (s step) ordered() bool { return s.Call == "atomic" || s.Call == "fetch" }

// precedes reports whether one step's operation must land before a later one's.
func precedes(script []step, earlier, later int) bool {
	a, b := script[earlier], script[later]
	fenced := slices.ContainsFunc(script[earlier:later], func(s step) bool { return s.Call == "fence" })
	return a.writes() && b.writes() && a.Target == b.Target && (fenced && a.Call != "fetch" || a.ordered() && b.ordered())
}

// due reports whether a step's operation must have landed by the end of the script.
func due(script []step, number int) bool {
	s := script[number]
	return s.writes() && slices.ContainsFunc(script[number:], func(later step) bool {
		return later.Target == s.Target && (later.Call == "complete" || later.Call == "complete locally" && s.Call == "fetch")
	})
}

// An origin runs a script, and can see both targets' memory.
type origin struct {
	queue   *transfer.Queue
	places  [2]job.Place
	cells   [2][]int64 // the signals are in the second half
	buffers [2][][]int64
}

func (o *origin) issue(op transfer.Op, target, cell int) error {
	data := []int64{1}
	op.Place, op.Displacement, op.Count, op.Type, op.Origin = o.places[target], 8*cell, 1, datatype.Int64, et.Words(data)
	err := o.queue.Issue(&op)
	if op.Blocking {
		data[0] = -1
	} else {
		o.buffers[target] = append(o.buffers[target], data)
	}
	return err
}

// reuse spoils the buffers that the program has got back.
func (o *origin) reuse(target int) {
	for _, data := range o.buffers[target] {
		data[0] = -1
	}
}

func (o *origin) do(number int, s step) (err error) {
	add := transfer.Op{Kind: transfer.Update, Reduce: reduce.Sum, Unordered: !s.ordered()}
	switch s.Call {
	case "fence":
		o.queue.Fence()
	case "complete":
		defer o.reuse(s.Target)
		return o.queue.Complete(o.places[s.Target].Owner)
	case "complete locally":
		defer o.reuse(s.Target)
		return o.queue.CompleteLocal(o.places[s.Target].Owner)
	case "put", "blocking put":
		return o.issue(transfer.Op{Kind: transfer.Put, Blocking: s.Call != "put"}, s.Target, number)
	case "put with signal":
		et.Check(o.queue.Lead(func() error { return o.issue(transfer.Op{Kind: transfer.Put}, s.Target, number) }))
		return o.issue(add, s.Target, len(o.cells[0])/2+number)
	case "fetch":
		add.Result = et.Words([]int64{0})
		fallthrough
	default:
		return o.issue(add, s.Target, number)
	}
	return nil
}

// run calls look after each step and after all is complete, with which steps' operations and signals have landed.
func run(t interface{ Fatal(...any) }, seed uint64, script []step, look func(done []step, landed, signalled func(int) bool)) {
	var o origin
	script = append(slices.Clip(script), step{"complete", 0}, step{"complete", 1})
	holds := func(offset int) func(int) bool {
		return func(number int) bool {
			value := peek(&o.cells[script[number].Target][offset+number])
			et.Equal(fmt.Sprint("cell ", number, " is 0 or 1, and not ", value), value == 0 || value == 1, true)
			return value == 1
		}
	}
	et.Run(t, 2, seed, func(r *goface.Rank, world *comm.Comm) {
		cells := make([]int64, 2*len(script))
		place, pin := r.Expose(unsafe.Pointer(&cells[0]), 8*len(cells))
		defer r.Withdraw(pin)
		o.cells[world.Rank()], o.places[world.Rank()] = cells, place
		if et.Barrier(world); world.Rank() == 0 {
			o.queue = transfer.NewQueue(r.Rank, func() string { return "the cells" })
			for number, s := range script {
				et.Check(o.do(number, s))
				look(script[:number+1], holds(0), holds(len(script)))
			}
			et.Equal("pending", o.queue.Pending(), false)
		}
		et.Barrier(world)
	})
}

func TestOperationsLandInAnOrderThatWasPromised(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seed := et.Seed(t)
		run(t, seed, rapid.SliceOfN(steps, 5, 30).Draw(t, "script"), func(done []step, landed, signalled func(int) bool) {
			for number, s := range done {
				if due(done, number) || signalled(number) || seed == et.Plain && s.writes() {
					et.Equal(fmt.Sprint("step ", number, " has landed after step ", len(done)-1), landed(number), true)
				}
				for earlier := range number {
					if landed(number) && precedes(done, earlier, number) {
						et.Equal(fmt.Sprint("step ", earlier, " has landed before step ", number), landed(earlier), true)
					}
				}
			}
		})
	})
}

// A seeded run would find no bugs if it kept an order that nobody has promised.
func TestSomeSeedBreaksEachOrderThatWasNotPromised(t *testing.T) {
	for _, script := range [][]step{
		{{"put", 1}, {"put", 1}},
		{{"put", 1}, {"atomic", 1}},
		{{"atomic", 1}, {"unordered atomic", 1}},
		{{"put", 1}, {"complete locally", 1}, {"put", 1}},
		{{"put", 1}, {"fence", 0}, {"put", 0}},
		{{"put", 1}, {"complete", 0}, {"put", 1}},
		{{"put", 1}, {"put with signal", 1}},
	} {
		overtaken := false
		for seed := uint64(1); seed <= 64 && !overtaken; seed++ {
			run(t, seed, script, func(_ []step, landed, _ func(int) bool) { overtaken = overtaken || landed(len(script)-1) && !landed(0) })
		}
		if !overtaken {
			t.Errorf("the last of %v never overtakes the first", script)
		}
	}
}

// peek looks at a cell while transfers to it are open, which Go's race detector would report.
//
//go:norace
//go:noinline
func peek(cell *int64) int64 { return *cell }
