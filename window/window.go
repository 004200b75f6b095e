// Package window gives ranks one-sided access to each other's memory, as MPI's windows do.
//
//	win := window.Allocate[int](world, 1)
//	win.Fence()
//	win.Put([]int{world.Rank()}, (world.Rank()+1)%world.Size(), 0)
//	win.Fence()
//	fmt.Println(win.Local()[0])
//
// Each rank has a part of the window, a slice of any length. An operation names a target rank and an
// offset in that rank's part, counted in elements. It must lie within an epoch, of one of three kinds:
//
//   - between two calls of Fence, which all ranks make;
//   - between Start and Complete, while the target is between Post and Wait;
//   - between Lock and Unlock, or their variants, in which the target takes no part.
//
// An operation is complete only when its epoch ends, or after a flush. Until then, leave its slices alone.
// An operation outside an epoch or beyond the target's part is misuse, which ends the job.
package window

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
	"github.com/simrun-hpc/simrun/sim"
)

// A Window is one rank's handle on a window with elements of type T.
type Window[T any] struct {
	handle
	shortcuts[T]
	local []T
	spare *operands[T]
	_     job.Padding
}

// handle is the part of a Window that does not depend on its elements.
type handle struct {
	rank       *goface.Rank
	window     *backend.Window // nil once freed
	flavor     Flavor
	element    *datatype.Type
	attributes attr.Set
	polls      uint
}

func (h *handle) engine() *backend.Window {
	if h.window == nil {
		h.failFreed()
	}
	return h.window
}

func (h *handle) failFreed() { h.rank.Fail(fault.New(fault.Win, "the window was freed")) }

// A Flavor says how a window was made.
type Flavor int

// The flavors, each named after its constructor.
const (
	FlavorCreate   = Flavor(rma.FlavorCreate)
	FlavorAllocate = Flavor(rma.FlavorAllocate)
	FlavorShared   = Flavor(rma.FlavorShared)
	FlavorDynamic  = Flavor(rma.FlavorDynamic)
)

// An Option changes how a window is made.
type Option func(*settings)

type settings struct {
	name  string
	hints *info.Info
}

// Named gives the window the name that reports will call it by.
func Named(name string) Option { return func(s *settings) { s.name = name } }

// WithHints gives the window its first hints. See [Window.SetHints].
func WithHints(hints *info.Info) Option { return func(s *settings) { s.hints = hints } }

// Create makes a window whose part in this rank is memory. Like every constructor, it is collective.
func Create[T any](c *sim.Comm, memory []T, options ...Option) *Window[T] {
	defer rankOf(c).Call("window.Create").Leave()
	w, err := open[T](c, len(memory), options, func(c *backend.Comm, size, unit int, hints *info.Info) (*backend.Window, error) {
		return backend.Create(c, unsafe.Pointer(unsafe.SliceData(memory)), size, unit, hints)
	})
	rankOf(c).Check(err)
	return w
}

// Allocate makes a window whose part in this rank is count new, zeroed elements. Among processes it is
// much faster to access than one from [Create]. If there is not enough memory, it ends the job.
func Allocate[T any](c *sim.Comm, count int, options ...Option) *Window[T] {
	defer rankOf(c).Call("window.Allocate").Leave()
	w, err := open[T](c, count, options, backend.Allocate)
	rankOf(c).Check(err)
	return w
}

// TryAllocate is an [Allocate] that returns an error, in every rank, if there is not enough memory.
func TryAllocate[T any](c *sim.Comm, count int, options ...Option) (*Window[T], error) {
	defer rankOf(c).Call("window.TryAllocate").Leave()
	w, err := open[T](c, count, options, backend.Allocate)
	return w, rankOf(c).Refusal(err)
}

// AllocateShared is an [Allocate] for ranks of one node, whose parts follow each other in memory. See [Window.Shared].
func AllocateShared[T any](c *sim.Comm, count int, options ...Option) *Window[T] {
	defer rankOf(c).Call("window.AllocateShared").Leave()
	w, err := open[T](c, count, options, backend.AllocateShared)
	rankOf(c).Check(err)
	return w
}

// CreateDynamic makes a window with no memory, to which each rank can [Window.Attach] some at any time.
func CreateDynamic[T any](c *sim.Comm, options ...Option) *Window[T] {
	defer rankOf(c).Call("window.CreateDynamic").Leave()
	w, err := open[T](c, 0, options, func(c *backend.Comm, _, _ int, hints *info.Info) (*backend.Window, error) {
		return backend.CreateDynamic(c, hints)
	})
	rankOf(c).Check(err)
	return w
}

func rankOf(c *sim.Comm) *goface.Rank { return (*goface.Comm)(c).Rank() }

type constructor func(c *backend.Comm, size, unit int, hints *info.Info) (*backend.Window, error)

func open[T any](c *sim.Comm, count int, options []Option, construct constructor) (*Window[T], error) {
	var s settings
	for _, option := range options {
		option(&s)
	}
	r := rankOf(c)
	element := goface.TypeOf[T](r)
	unit := element.Size()
	switch {
	case unit == 0:
		return nil, fault.New(fault.Type, "the elements of a window cannot be of size 0")
	case count < 0:
		return nil, fault.New(fault.Size, "a window cannot have %d elements", count)
	}
	made, err := construct((*goface.Comm)(c).Engine(), min(count, math.MaxInt/unit)*unit, unit, s.hints)
	if err != nil {
		return nil, err
	}
	if s.name != "" {
		made.SetName(s.name)
	}
	base, _, _ := made.Local()
	w := &Window[T]{
		handle: handle{rank: r, window: made, flavor: Flavor(made.Flavor()), element: element},
		local:  unsafe.Slice((*T)(base), count),
	}
	made.Holder = &w.permits
	return w, nil
}

// Free deletes the window's attributes, the last set first, and gives up its memory. It is collective,
// and no epoch may be open. If it is deferred, it does nothing during a panic. The end of the job frees
// every window, without calling the attributes' callbacks.
func (w *Window[T]) Free() {
	if goface.Panicking() {
		return
	}
	defer w.rank.Call("Window.Free").Leave()
	w.rank.Check(w.engine().CheckFree())
	w.rank.Check(w.attributes.Clear(w.rank))
	w.rank.Check(w.engine().Free())
	w.window, w.local = nil, nil
}

// Local returns the caller's own part. Allocated memory is gone after Free and after the job, so copy what you keep.
func (w *Window[T]) Local() []T { return w.local }

// Shared returns a rank's part, to read and write directly. It is empty unless the part is the
// caller's own, or was allocated by the window on the caller's node.
func (w *Window[T]) Shared(rank int) []T {
	defer w.rank.QuickCall("Window.Shared").Leave()
	base, size, _, err := w.engine().SharedQuery(rank)
	w.rank.Check(err)
	return unsafe.Slice((*T)(base), size/w.element.Size())
}

// Flavor says how the window was made.
func (w *Window[T]) Flavor() Flavor { return w.flavor }

// Separate reports whether the window has MPI's separate memory model, and not the unified one. See [sim.SeparateMemory].
func (w *Window[T]) Separate() bool {
	defer w.rank.QuickCall("Window.Separate").Leave()
	return w.engine().Separate()
}

// Hints returns a copy of the hints in effect, defaults included.
func (w *Window[T]) Hints() *info.Info {
	defer w.rank.QuickCall("Window.Hints").Leave()
	return w.engine().Hints()
}

// SetHints changes the hints that it names, and drops unknown keys and invalid values. It is collective.
func (w *Window[T]) SetHints(hints *info.Info) {
	defer w.rank.Call("Window.SetHints").Leave()
	w.engine().SetHints(hints)
}
