package pe

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// A Comparison relates a symmetric element, on the left, to a value.
type Comparison int

// The comparisons.
const (
	Equal          = Comparison(symmetric.Equal)
	NotEqual       = Comparison(symmetric.NotEqual)
	Greater        = Comparison(symmetric.Greater)
	GreaterOrEqual = Comparison(symmetric.GreaterOrEqual)
	Less           = Comparison(symmetric.Less)
	LessOrEqual    = Comparison(symmetric.LessOrEqual)
)

// Wait waits until one of the PE's own symmetric elements passes a comparison, and returns what it then holds.
func Wait[T Word](on Issuer, element *T, is Comparison, value T) T {
	on.enter("pe.Wait")
	defer on.leave()
	w := watch(single(on, element), symmetric.All, is, value)
	on.wait(w)
	return fromBits[T](w.Seen)
}

// WaitAll waits until all elements have passed.
func WaitAll[T Word](on Issuer, elements []T, is Comparison, value T) {
	await(on, "pe.WaitAll", elements, symmetric.All, is, value)
}

// WaitAny waits until an element passes, and returns its index, or -1 if there are no elements.
// A series of calls returns every element that passes.
func WaitAny[T Word](on Issuer, elements []T, is Comparison, value T) int {
	return await(on, "pe.WaitAny", elements, symmetric.Any, is, value).Index
}

// WaitSome waits until an element passes, and returns the indices of all that do.
func WaitSome[T Word](on Issuer, elements []T, is Comparison, value T) []int {
	w := await(on, "pe.WaitSome", elements, symmetric.Some, is, value)
	return w.Indices[:w.Passed]
}

// Test reports whether one of the PE's own symmetric elements passes a comparison.
func Test[T Word](on Issuer, element *T, is Comparison, value T) bool {
	c := on.enter("pe.Test")
	defer on.leave()
	done, err := c.Team.PE().Test(watch(single(on, element), symmetric.All, is, value))
	on.check(err)
	return done
}

// TestAll reports whether all elements pass.
func TestAll[T Word](on Issuer, elements []T, is Comparison, value T) bool {
	_, done := test(on, "pe.TestAll", elements, symmetric.All, is, value)
	return done
}

// TestAny returns the index of an element that passes, or -1.
func TestAny[T Word](on Issuer, elements []T, is Comparison, value T) int {
	w, _ := test(on, "pe.TestAny", elements, symmetric.Any, is, value)
	return w.Index
}

// TestSome returns the indices of the elements that pass.
func TestSome[T Word](on Issuer, elements []T, is Comparison, value T) []int {
	w, _ := test(on, "pe.TestSome", elements, symmetric.Some, is, value)
	return w.Indices[:w.Passed]
}

func watch[T Word](elements datatype.Buffer, quorum symmetric.Quorum, is Comparison, value T) *symmetric.Watch {
	w := &symmetric.Watch{Elements: elements, Quorum: quorum, Comparison: symmetric.Comparison(is), Value: toBits(value)}
	if quorum == symmetric.Some {
		w.Indices = make([]int, elements.Count)
	}
	return w
}

func await[T Word](on Issuer, name string, elements []T, quorum symmetric.Quorum, is Comparison, value T) *symmetric.Watch {
	on.enter(name)
	defer on.leave()
	w := watch(whole(on, elements), quorum, is, value)
	on.wait(w)
	return w
}

func test[T Word](on Issuer, name string, elements []T, quorum symmetric.Quorum, is Comparison, value T) (*symmetric.Watch, bool) {
	c := on.enter(name)
	defer on.leave()
	w := watch(whole(on, elements), quorum, is, value)
	done, err := c.Team.PE().Test(w)
	on.check(err)
	return w, done
}
