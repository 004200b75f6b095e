package symmetric

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/engine/transfer"
)

// In a directed run a PE's look at its own memory is a step, since it may come before or after what lands there.

func (p *PE) readStep(b datatype.Buffer) (step search.Step, spans []search.Span) {
	step = p.Rank.NewStep(search.Read)
	if o := p.objectAt(uintptr(b.Base)); o != nil {
		step.Object, spans = transfer.Footprint(p.place(o, p.Me()), int(offsetIn(o, b.Base)), b)
	}
	return step, spans
}

func (p *PE) awaitRead(b datatype.Buffer) {
	if p.Rank.Directed() && b.Count > 0 {
		step, spans := p.readStep(b)
		p.Rank.TakeStep(step, spans, nil)
	}
}

func wordAt(address unsafe.Pointer, t *datatype.Type) datatype.Buffer {
	return datatype.Buffer{Base: address, Count: 1, Type: t}
}

// waitInSteps returns once a condition on the buffer is done. holds is its Done without any effect.
func (p *PE) waitInSteps(b datatype.Buffer, c job.Condition, holds func() bool) {
	r := p.Rank
	for done := false; !done; done = c.Done() {
		step, spans := p.readStep(b)
		if !holds() {
			r.Miss(step, spans)
			r.WaitOnMemory(job.Until{Holds: holds, Reason: func() job.Reason { c.Done(); return c.Describe() }})
			step.Awaited = b.Count == 1 // writes to different elements could have come in another order
		}
		r.TakeStep(step, spans, nil)
	}
}

func (w *Watch) holds() bool {
	trial := *w
	trial.peeks = true
	return trial.Done()
}
