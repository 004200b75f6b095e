package gpu

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// members finds the PEs of a collective. For an active set, that is a collective of its own.
type members func() (*symmetric.Team, error)

func (c *call) team(h handle) members {
	t := c.findTeam(h)
	chosen := t.host
	if c.thread != nil || c.inStream {
		chosen = t.kernels
	}
	return func() (*symmetric.Team, error) { return chosen, nil }
}

// activeSet tells the collectives of kernels apart by their pSync, which the host's ignore in rocSHMEM.
func (c *call) activeSet(start, logStride, size int, sync unsafe.Pointer) members {
	p, inKernel := c.pe(), c.thread != nil
	return func() (*symmetric.Team, error) {
		return p.Team(symmetric.ActiveSet{Start: start, LogStride: logStride, Size: size, Sync: sync}, inKernel)
	}
}

// together runs a collective. In a kernel that happens apart from the thread, which is parked meanwhile.
func (c *call) together(find members, run func(*symmetric.Team) error) uint64 {
	c.symmetricHeap.Advance()
	caller := *c
	whole := func() {
		t, err := find()
		caller.check(err)
		caller.check(run(t))
	}
	t := c.thread
	if t == nil {
		whole()
		return 0
	}
	state := stateOf(t.block)
	if state.collectives == nil {
		state.collectives = map[int]job.Condition{}
	}
	if state.collectives[t.number] == nil {
		c.publish()
		state.collectives[t.number] = t.runner.kernel.Delegate(c.Call, whole)
	}
	if over := state.collectives[t.number]; !over.Done() {
		c.park(over)
		return 0
	}
	delete(state.collectives, t.number)
	c.learn()
	return c.effect(nil)
}

func (c *call) barrier(ctx *symmetric.Context) uint64 { return c.barrierOf(ctx, c.team(worldTeam)) }

func (c *call) barrierOf(ctx *symmetric.Context, among members) uint64 {
	c.check(ctx.Quiet())
	return c.together(among, (*symmetric.Team).Barrier)
}

func (c *call) sync(among members) uint64 { return c.together(among, (*symmetric.Team).Sync) }

// broadcast leaves the root's own destination alone in rocSHMEM, and not in NVSHMEM.
func (c *call) broadcast(among members, dest datatype.Buffer, source unsafe.Pointer, root int) uint64 {
	toRoot := c.isNVSHMEM()
	return c.together(among, func(t *symmetric.Team) error { return t.Broadcast(dest, like(dest, source), root, toRoot) })
}

func (c *call) allToAll(among members, dest datatype.Buffer, source unsafe.Pointer) uint64 {
	return c.together(among, func(t *symmetric.Team) error { return t.AllToAll(dest, like(dest, source)) })
}

func (c *call) collect(among members, dest unsafe.Pointer, source datatype.Buffer) uint64 {
	return c.together(among, func(t *symmetric.Team) error {
		_, err := t.Collect(buffer(dest, math.MaxInt, source.Type), source, true)
		return err
	})
}

func (c *call) reduce(among members, dest datatype.Buffer, source unsafe.Pointer, op *reduce.Op) uint64 {
	return c.together(among, func(t *symmetric.Team) error { return t.Reduce(dest, like(dest, source), op) })
}

func (c *call) reduceScatter(among members, dest datatype.Buffer, source unsafe.Pointer, op *reduce.Op) uint64 {
	return c.together(among, func(t *symmetric.Team) error { return t.ReduceScatter(dest, like(dest, source), op) })
}

// shares are the parts of an array that go to each PE, or come from each.
type shares struct {
	base            unsafe.Pointer
	counts, offsets *int
}

func (s shares) list(pes int, t *datatype.Type) []datatype.Buffer {
	list := make([]datatype.Buffer, pes)
	for pe := range list {
		list[pe] = buffer(unsafe.Add(s.base, unsafe.Slice(s.offsets, pes)[pe]*t.Size()), unsafe.Slice(s.counts, pes)[pe], t)
	}
	return list
}

func (c *call) allToAllUneven(team handle, t *datatype.Type, dest, source shares) uint64 {
	pes := c.findTeam(team).host.Size()
	to, from := dest.list(pes, t), source.list(pes, t) // now, since a parked thread's stack is moved away
	return c.together(c.team(team), func(t *symmetric.Team) error { return t.AllToAllUneven(to, from) })
}
