package reduce

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

// foldPairs keeps the pair with the better value, and of equal values the lower index.
func foldPairs(code uint32, in, inout []byte, t *datatype.Type) {
	value, index := t.Members()
	compareValues, compareIndices := comparison(value), comparison(index)
	for i, size := 0, t.Size(); i < len(in); i += size {
		x, y := in[i:i+size], inout[i:i+size]
		less, equal, greater := compareValues(x, y)
		better := code == minLoc && less || code == maxLoc && greater
		if equal {
			better, _, _ = compareIndices(x[value.Size():], y[value.Size():])
		}
		if better {
			copy(y, x)
		}
	}
}

func comparison(t *datatype.Type) func(x, y []byte) (less, equal, greater bool) {
	switch kind, size := t.Kind(), t.Size(); {
	case kind == datatype.Extended:
		return compareLongDoubles
	case kind == datatype.Float && size == 4:
		return compare[float32]
	case kind == datatype.Float:
		return compare[float64]
	case size == 2:
		return compare[int16]
	case size == 4:
		return compare[int32]
	}
	return compare[int64]
}

func compare[T realNumber](p, q []byte) (less, equal, greater bool) {
	x, y := datatype.View[T](p)[0], datatype.View[T](q)[0]
	return x < y, x == y, x > y
}

func compareLongDoubles(p, q []byte) (less, equal, greater bool) {
	x, y := softfloat.LongDouble().Load(p), softfloat.LongDouble().Load(q)
	return x.Less(y), x.Equal(y), y.Less(x)
}
