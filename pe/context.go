package pe

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// An Issuer is what an operation is issued on, namely a [*PE], a [*Context] or a kernel's [*Thread].
type Issuer interface {
	// enter begins a call, which leave ends. The others are used in between.
	enter(name string) *backend.Context
	leave()
	// check ends the job if err is not nil.
	check(err error)
	wait(w *symmetric.Watch)
}

// An issuer is a context that is used from the host.
type issuer struct {
	rank    *goface.Rank
	context *backend.Context
}

func (i *issuer) enter(name string) *backend.Context {
	i.rank.QuickCall(name)
	return i.context
}

func (i *issuer) leave() { i.rank.Leave() }

func (i *issuer) check(err error) { i.rank.Check(err) }

func (i *issuer) wait(w *symmetric.Watch) { i.check(i.context.Team.PE().Wait(w)) }

func (i *issuer) fence() {
	defer i.rank.QuickCall("pe.Fence").Leave()
	i.check(i.context.Fence())
}

func (i *issuer) quiet() {
	defer i.rank.QuickCall("pe.Quiet").Leave()
	i.check(i.context.Quiet())
}

// A Context is a stream of operations that is ordered and completed apart from all others, barriers
// included. Its operations number PEs as its team does.
type Context struct{ issuer }

// Fence makes the context's operations reach each PE before its later ones do. It completes nothing.
func (c *Context) Fence() { c.fence() }

// Quiet completes the context's operations.
func (c *Context) Quiet() { c.quiet() }

// Destroy completes the context's operations, and ends it.
func (c *Context) Destroy() {
	defer c.rank.Call("pe.Context.Destroy").Leave()
	c.check(c.context.Destroy())
}

func typeOf[T any](on Issuer) *datatype.Type {
	t, err := datatype.For[T]()
	if err != nil {
		on.check(err)
	}
	return t
}

// first describes the first count elements of a slice, which must have that many.
func first[T any](on Issuer, data []T, count int, role string) datatype.Buffer {
	if count < 0 || count > len(data) {
		on.check(fault.New(fault.Count, "the %s has %d elements, but the operation needs %d", role, len(data), count))
	}
	return datatype.Slice(data[:count], typeOf[T](on))
}

func whole[T any](on Issuer, data []T) datatype.Buffer { return datatype.Slice(data, typeOf[T](on)) }
