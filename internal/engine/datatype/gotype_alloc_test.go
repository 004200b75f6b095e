package datatype

import "testing"

func TestLookingUpAGoTypeAllocatesNothing(t *testing.T) {
	count := testing.AllocsPerRun(10, func() {
		_, _ = For[int]()
		_, _ = For[struct{ X, Y float64 }]()
	})
	if count != 0 {
		t.Errorf("%v allocations", count)
	}
}
