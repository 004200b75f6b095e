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

// awaitTurn lets a directed PE join a lock's queue only once no other that has waited for it is there, since
// the order of the holders is all that matters. What it gives is called when the lock is held.
func (l lock) awaitTurn() (held func()) {
	p := l.pe
	step := p.Rank.NewStep(search.Lock)
	if !p.Rank.Directed() {
		return func() { p.Rank.Took(step.ID, 0) }
	}
	if o := p.objectAt(uintptr(l.tail)); l.ownLink() == 0 { // or else the call is misuse
		_, spans := transfer.Footprint(p.place(o, 0), int(offsetIn(o, l.tail)), wordAt(l.tail, datatype.Uint32))
		step.Object.Owner, step.Writes = 0, true
		if p.turnsAt == nil {
			p.turnsAt = map[unsafe.Pointer]search.Token{}
		}
		p.turnsAt[l.tail] = p.Rank.TakeStep(step, spans, l.behindHolder)
	}
	return func() {}
}

func (l lock) behindHolder() job.Reason {
	p := l.pe
	if last := int(*(*uint32)(p.Reach(l.tail, 0))) - 1; last >= 0 && last < p.Size() {
		return l.behind(last)
	}
	return job.Reason{}
}

func (l lock) endTurn() {
	if turn := l.pe.turnsAt[l.tail]; turn != 0 {
		delete(l.pe.turnsAt, l.tail)
		l.pe.Rank.Tell(search.Unlocked, turn)
	}
}
