package pe

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	"github.com/simrun-hpc/simrun/sim"
)

// Word is the types that atomic operations and waits take. An operation is atomic only with respect to
// the other atomic operations and the waits on its target.
type Word interface {
	~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Load reads a symmetric element on a PE, atomically.
func Load[T Word](on Issuer, source *T, pe int) T {
	return fetch(on, "pe.Load", source, reduce.NoOp, 0, 0, pe)
}

// Store sets a symmetric element on a PE, atomically.
func Store[T Word](on Issuer, target *T, value T, pe int) {
	update(on, "pe.Store", target, reduce.Replace, value, pe)
}

// Swap is a [Store] that returns the old value.
func Swap[T Word](on Issuer, target *T, value T, pe int) T {
	return fetch(on, "pe.Swap", target, reduce.Replace, value, 0, pe)
}

// CompareSwap stores value if the target has the very bits of expected. It returns the old value.
func CompareSwap[T Word](on Issuer, target *T, expected, value T, pe int) T {
	return fetch(on, "pe.CompareSwap", target, nil, value, expected, pe)
}

// Add adds to a symmetric element on a PE, atomically.
func Add[T Word](on Issuer, target *T, delta T, pe int) {
	update(on, "pe.Add", target, reduce.Sum, delta, pe)
}

// FetchAdd is an [Add] that returns the old value.
func FetchAdd[T Word](on Issuer, target *T, delta T, pe int) T {
	return fetch(on, "pe.FetchAdd", target, reduce.Sum, delta, 0, pe)
}

// Update combines value into a symmetric element on a PE, atomically. The operation must be a predefined one.
func Update[T Word](on Issuer, target *T, op sim.Op, value T, pe int) {
	c := on.enter("pe.Update")
	defer on.leave()
	on.check(c.Update(describeAtomic(on, target, predefined[T](on, op), value, pe)))
}

// FetchUpdate is an [Update] that returns the old value.
func FetchUpdate[T Word](on Issuer, target *T, op sim.Op, value T, pe int) T {
	c := on.enter("pe.FetchUpdate")
	defer on.leave()
	old, err := c.Fetch(describeAtomic(on, target, predefined[T](on, op), value, pe))
	on.check(err)
	return fromBits[T](old)
}

// FetchUpdateNB is an [Update] whose old value is in *old after the next Quiet.
func FetchUpdateNB[T Word](on Issuer, old, target *T, op sim.Op, value T, pe int) {
	c := on.enter("pe.FetchUpdateNB")
	defer on.leave()
	on.check(c.FetchInto(unsafe.Pointer(old), describeAtomic(on, target, predefined[T](on, op), value, pe)))
}

func update[T Word](on Issuer, name string, target *T, op *reduce.Op, value T, pe int) {
	c := on.enter(name)
	defer on.leave()
	on.check(c.Update(describeAtomic(on, target, op, value, pe)))
}

func fetch[T Word](on Issuer, name string, target *T, op *reduce.Op, value, expected T, pe int) T {
	c := on.enter(name)
	defer on.leave()
	a := describeAtomic(on, target, op, value, pe)
	a.Compare = toBits(expected)
	old, err := c.Fetch(a)
	on.check(err)
	return fromBits[T](old)
}

func describeAtomic[T Word](on Issuer, target *T, op *reduce.Op, value T, pe int) symmetric.Atomic {
	return symmetric.Atomic{Target: unsafe.Pointer(target), Type: typeOf[T](on), PE: pe, Op: op, Value: toBits(value)}
}

func predefined[T Word](on Issuer, op sim.Op) *reduce.Op {
	engine := goface.Op(op).Predefined()
	if engine == nil {
		on.check(fault.New(fault.Op, "an atomic operation must be a predefined one"))
	}
	on.check(engine.Check(typeOf[T](on)))
	return engine
}
