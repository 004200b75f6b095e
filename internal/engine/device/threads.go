package device

import (
	"fmt"
	"iter"
	"runtime"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
)

// Go is the program of a kernel that is a Go function. A block's threads run as a plain loop in a
// coroutine. One that has to wait keeps that coroutine, and the loop goes on in another.
type Go struct {
	Body func(*Thread)

	kernel   *Kernel
	carriers []*carrier
	idle     []*carrier
}

// A Thread is one thread of a Go kernel. It runs outside the rank's calls, unless a method says otherwise.
type Thread struct {
	Kernel *Kernel
	Block  *Block
	Number int

	block       *goBlock
	pause       func(struct{}) bool
	sharedCalls int
}

type threadState int

const (
	threadsOver threadState = iota
	atBarrier
	waiting
	polling
)

// A carrier is a coroutine, and the thread that it is at.
type carrier struct {
	Thread
	resume func() (struct{}, bool)
	stop   func()
}

// goBlock is the state of a Block.
type goBlock struct {
	started     int
	order       []int // in which the threads start, if that is drawn
	barrier     []stopped
	away        []*carrier // waiting or polling
	shared      []any
	sharedBytes int

	// How the thread that ran last stopped.
	state     threadState
	call      Call
	condition job.Condition
}

type stopped struct {
	*carrier
	call Call
}

// Begin is part of Program.
func (g *Go) Begin(k *Kernel) { g.kernel = k }

// End is part of Program. Threads that are left end as if by runtime.Goexit.
func (g *Go) End() {
	g.kernel.device.rank.Outside(func() {
		for _, c := range g.carriers {
			defer c.stop() // deferred, since a coroutine passes its Goexit on
		}
	})
}

func (g *Go) newCarrier() *carrier {
	if last := len(g.idle) - 1; last >= 0 {
		c := g.idle[last]
		g.idle = g.idle[:last]
		return c
	}
	c := new(carrier)
	c.resume, c.stop = iter.Pull(func(pause func(struct{}) bool) {
		defer c.reportPanic()
		c.Kernel, c.pause = g.kernel, pause
		for more := true; more; more = pause(struct{}{}) {
			for b, count := c.block, g.kernel.Block.Count(); b.started < count; {
				if c.Number, c.sharedCalls = b.started, 0; b.order != nil {
					c.Number = b.order[b.started]
				}
				b.started++
				g.Body(&c.Thread)
			}
			c.block.state = threadsOver
		}
	})
	g.carriers = append(g.carriers, c)
	return c
}

func (t *Thread) reportPanic() {
	value := recover()
	if value == nil {
		return
	}
	r := t.Kernel.device.rank
	f := t.Kernel.Fault(t.Place(Call{Name: "in kernel " + t.Kernel.Name}), fmt.Sprintf("panicked: %v", value))
	f.Kind, f.Check, f.Sides[0] = finding.Error, "panic", f.Sides[0].At(source.Frames(r.Face.Locate(0)))
	r.Job.EndWith(f)
	runtime.Goexit()
}

// Run is part of Program.
func (g *Go) Run(b *Block) (ended bool) {
	if b.State == nil {
		b.State = &goBlock{order: g.kernel.Draw(g.kernel.Block.Count())}
	}
	state := b.State.(*goBlock)
	var diverged *finding.Finding
	r := g.kernel.device.rank
	r.Outside(func() {
		ready := state.away
		state.away = nil
		for {
			g.round(b, state, ready)
			if len(state.away) > 0 || len(state.barrier) == 0 || r.Job.Failure() != nil {
				return
			}
			if diverged = g.divergence(b, state.barrier); diverged != nil {
				return
			}
			ready = ready[:0]
			for _, s := range state.barrier {
				ready = append(ready, s.carrier)
			}
			state.barrier = state.barrier[:0]
		}
	})
	if failure := r.Job.Failure(); failure != nil {
		r.Quit(*failure)
	}
	if diverged != nil {
		r.Fail(diverged)
	}
	return len(state.away) == 0
}

// round runs each thread that is ready, or has not started, until it stops.
func (g *Go) round(b *Block, state *goBlock, ready []*carrier) {
	for _, c := range ready {
		g.run(c)
	}
	for state.started < g.kernel.Block.Count() {
		c := g.newCarrier()
		c.Block, c.block = b, state
		g.run(c)
	}
}

func (g *Go) run(c *carrier) {
	c.resume()
	switch b := c.block; b.state {
	case threadsOver:
		g.idle = append(g.idle, c)
	case atBarrier:
		b.barrier = append(b.barrier, stopped{c, b.call})
	case waiting:
		b.away = append(b.away, c)
		c.Block.Wait(c.Number, b.call, b.condition)
	case polling:
		b.away = append(b.away, c)
		c.Block.Spin(c.Number, b.call.PC, 0)
	}
}

func (g *Go) divergence(b *Block, barrier []stopped) *finding.Finding {
	first, arrived := barrier[0], 0
	for _, s := range barrier {
		if s.call == first.call {
			arrived++
		}
	}
	if arrived == g.kernel.Block.Count() {
		return nil
	}
	calls := make([]Call, g.kernel.Block.Count())
	for _, s := range barrier {
		calls[s.Number] = s.call
	}
	other := 0
	for calls[other] == first.call {
		other++
	}
	return g.kernel.Divergence(arrived, first.Place(first.call), Place{b, other, calls[other]})
}

// Place is this thread, in a call.
func (t *Thread) Place(call Call) Place { return Place{t.Block, t.Number, call} }

func (t *Thread) stop(state threadState, call Call, c job.Condition) {
	t.block.state, t.block.call, t.block.condition = state, call, c
	if !t.pause(struct{}{}) {
		runtime.Goexit()
	}
}

// Barrier returns once every thread of the block has come to this same call.
func (t *Thread) Barrier(call Call) { t.stop(atBarrier, call, nil) }

// Park lets other threads run until c, which is asked inside the rank's calls, may be done. It may return early.
func (t *Thread) Park(call Call, c job.Condition) { t.stop(waiting, call, c) }

// Yield lets other threads and blocks run.
func (t *Thread) Yield(call Call) { t.stop(polling, call, nil) }

// Shared gives every thread's nth call the same value, which the first to call creates.
func (t *Thread) Shared(bytes int, create func(n int) any) (any, error) {
	b := t.block
	if t.sharedCalls++; t.sharedCalls > len(b.shared) {
		if b.sharedBytes += bytes; bytes < 0 || b.sharedBytes > MaxSharedBytes {
			return nil, fmt.Errorf("a block has %d bytes of shared memory, not %d", MaxSharedBytes, b.sharedBytes)
		}
		b.shared = append(b.shared, create(t.sharedCalls))
	}
	return b.shared[t.sharedCalls-1], nil
}
