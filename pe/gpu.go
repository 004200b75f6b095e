package pe

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/check/kernel"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// A GPU is a PE's device. It has 16 GiB of memory of its own, and its kernels can use the symmetric heap.
//
//	stream := p.GPU().NewStream()
//	stream.Launch(pe.Dim{X: blocks}, pe.Dim{X: 256}, func(t *pe.Thread) {
//		pe.PutValue(t, &inbox[t.Global()], 1, next)
//	})
//	stream.Synchronize()
//
// Work runs apart from the host, so its results are there only after a Synchronize. A rank ends once
// its streams have finished.
type GPU struct {
	pe *PE
	*rankGPU
}

// rankGPU is what the PEs of a rank share.
type rankGPU struct {
	device  *device.Device
	checker *kernel.Checker // nil unless the job looks for races
}

// deviceKey finds a rank's device, which all its PEs share.
type deviceKey struct{}

// GPU is the PE's device. It is local, and always gives the same one.
func (p *PE) GPU() *GPU {
	r := p.rank
	defer r.Call("pe.GPU").Leave()
	if !backend.Simulated {
		r.Fail(fault.Failed(fault.UnsupportedOperation, "the GPU is simulated, and a program that is built with -tags mpi has none"))
	}
	slot := r.Local(deviceKey{})
	if *slot == nil {
		d, err := device.New(r.Rank, r.GoInTurn)
		r.Check(err)
		*slot = &rankGPU{d, kernel.Listen(r.Rank, d, goProgram{})}
	}
	if p.gpu == nil {
		p.gpu = &GPU{p, (*slot).(*rankGPU)}
	}
	return p.gpu
}

// LimitResidentBlocks lets the device hold at most n blocks at once, as the flag -resident-blocks does.
// A grid whose blocks wait for each other and do not fit is then a deadlock. 0 lifts the limit.
func (g *GPU) LimitResidentBlocks(n int) {
	r := g.pe.rank
	defer r.Call("pe.GPU.LimitResidentBlocks").Leave()
	if n < 0 {
		r.Fail(fault.New(fault.Arg, "the limit is %d, but must not be negative", n))
	}
	g.device.ResidentBlocks = n
	r.Changed()
}

// Synchronize waits for all streams.
func (g *GPU) Synchronize() {
	defer g.pe.rank.Call("pe.GPU.Synchronize").Leave()
	g.device.Synchronize()
}

// A Stream does its copies and kernels in order, and beside those of other streams.
type Stream struct {
	pe     *PE
	stream *device.Stream
}

// NewStream makes a stream, which needs no freeing.
func (g *GPU) NewStream() *Stream { return &Stream{g.pe, g.device.NewStream(false)} }

// Synchronize waits for the stream's work so far.
func (s *Stream) Synchronize() {
	defer s.pe.rank.Call("pe.Stream.Synchronize").Leave()
	s.stream.Synchronize()
}

// currentCall names the call in progress, for a report that the device may make later.
func (p *PE) currentCall() device.Call {
	return device.Call{Name: p.rank.CallName(), PC: goface.UserPC()}
}

// An Event is a point in a stream's work.
type Event struct {
	rank  *goface.Rank
	event device.Event
}

// Record gives the event that follows the stream's work so far.
func (s *Stream) Record() *Event {
	defer s.pe.rank.Call("pe.Stream.Record").Leave()
	return &Event{s.pe.rank, s.stream.Record(s.pe.currentCall())}
}

// Await holds the stream's later work until an event of the same GPU is done. The caller does not wait.
func (s *Stream) Await(e *Event) {
	r := s.pe.rank
	defer r.Call("pe.Stream.Await").Leave()
	if e.rank != r {
		r.Fail(fault.New(fault.Arg, "the event is of another PE's GPU"))
	}
	s.stream.Await(s.pe.currentCall(), e.event)
}

// Done reports whether the work before the event is over.
func (e *Event) Done() bool {
	defer e.rank.Call("pe.Event.Done").Leave()
	return e.event.Query()
}

// Synchronize waits until the event is done.
func (e *Event) Synchronize() {
	defer e.rank.Call("pe.Event.Synchronize").Leave()
	e.event.Synchronize()
}

// Since waits for both events, and gives the time between them on this machine.
func (e *Event) Since(start *Event) time.Duration {
	defer e.rank.Call("pe.Event.Since").Leave()
	start.event.Synchronize()
	e.event.Synchronize()
	return e.event.Since(start.event)
}
