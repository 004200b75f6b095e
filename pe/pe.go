// Package pe makes ranks into processing elements (PEs) with a symmetric heap, as OpenSHMEM does.
//
//	p := pe.Start(world)
//	inbox := pe.Alloc[int](p, 1)
//	pe.Put(p, inbox, []int{p.Me()}, (p.Me()+1)%p.Size())
//	p.Barrier()
//	fmt.Println(inbox[0])
//
// Every PE has its own copy of each symmetric slice, and uses it like any other slice. To name another
// PE's copy, pass your own, or a part of it or a pointer into it, together with that PE's number.
//
// A put or an atomic update may arrive at any time and in any order, until [PE.Fence] orders it, or
// [PE.Quiet] or [PE.Barrier] completes it. Memory that is not symmetric, or was freed, and a PE that
// does not exist are misuse, which ends the job.
package pe

import (
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
)

// A PE is one rank's handle on the symmetric heap. It issues operations on the default context.
type PE struct {
	issuer
	engine        *backend.PE
	world, shared *Team
	gpu           *GPU
}

// An Option changes how PEs start.
type Option func(*settings)

type settings struct{ heapSize *int }

// HeapSize limits what each PE may allocate, in bytes. Without it the limit is that of the environment
// variable SHMEM_SYMMETRIC_SIZE, or else all the memory that the job can have.
func HeapSize(bytes int) Option { return func(s *settings) { s.heapSize = &bytes } }

// Start is collective, and makes the ranks of c the PEs, with the same numbers. They remain ranks, and
// may go on using communicators and windows. The heap lasts until the job ends.
func Start(c *sim.Comm, options ...Option) *PE {
	r := (*goface.Comm)(c).Rank()
	defer r.Call("pe.Start").Leave()
	var s settings
	for _, option := range options {
		option(&s)
	}
	if s.heapSize == nil {
		limit, err := symmetric.HeapLimit(r.Job, "SHMEM_SYMMETRIC_SIZE", "SMA_SYMMETRIC_SIZE")
		r.Check(err)
		s.heapSize = &limit
	}
	engine, err := backend.StartPE((*goface.Comm)(c).Engine(), *s.heapSize)
	r.Check(err)
	r.AtEnd(func() { r.Check(engine.Finalize()) })
	p := &PE{issuer: issuer{r, engine.Default}, engine: engine}
	p.world, p.shared = p.newTeam(engine.World), p.newTeam(engine.Shared)
	return p
}

// Me is the PE's number.
func (p *PE) Me() int { return p.world.me }

// Size is the number of PEs.
func (p *PE) Size() int { return p.world.size }

// World is the team of all PEs.
func (p *PE) World() *Team { return p.world }

// Shared is the team of the PEs on this one's pretend node.
func (p *PE) Shared() *Team { return p.shared }

// Barrier completes the operations of the default context, and waits for all PEs.
func (p *PE) Barrier() {
	defer p.rank.Call("pe.Barrier").Leave()
	p.check(p.engine.World.Barrier())
}

// Fence makes the operations of the default context reach each PE before later ones do. It completes nothing.
func (p *PE) Fence() { p.fence() }

// Quiet completes the operations of the default context.
func (p *PE) Quiet() { p.quiet() }
