package ccl

import (
	"encoding/binary"
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

// An Element is a type of data, by NCCL's number.
type Element uint32

var elements = [...]struct {
	name   string
	engine *datatype.Type
	divide func(data []byte, by int)
}{
	{"ncclInt8", datatype.Int8, divideIntegers[int8]},
	{"ncclUint8", datatype.Uint8, divideIntegers[uint8]},
	{"ncclInt32", datatype.Int32, divideIntegers[int32]},
	{"ncclUint32", datatype.Uint32, divideIntegers[uint32]},
	{"ncclInt64", datatype.Int64, divideIntegers[int64]},
	{"ncclUint64", datatype.Uint64, divideIntegers[uint64]},
	half: {"ncclFloat16", datatype.FReal2, divideNarrow(softfloat.Half)},
	{"ncclFloat32", datatype.Float32, divideFloats[float32]},
	{"ncclFloat64", datatype.Float64, divideFloats[float64]},
	brain: {"ncclBfloat16", datatype.Uint16, divideNarrow(softfloat.Brain)},
}

const half, brain Element = 6, 9

// Size is 0 for a number that is no type.
func (e Element) Size() int {
	if int(e) >= len(elements) {
		return 0
	}
	return elements[e].engine.Size()
}

func (e Element) isFloat() bool { return e >= half }

// An Operator is a reduction, by NCCL's number.
type Operator uint32

var operators = [...]struct {
	name   string
	engine *reduce.Op
}{{"ncclSum", reduce.Sum}, {"ncclProd", reduce.Prod}, {"ncclMax", reduce.Max}, {"ncclMin", reduce.Min}, average: {"ncclAvg", reduce.Sum}}

// The operators that others know by name.
const (
	Sum     Operator = 0
	product Operator = 1
	average Operator = 4
)

func (o Operator) fold(in, inout []byte, e Element) {
	op := operators[o].engine
	if e == brain {
		op = op.OnBrainFloats()
	}
	op.Fold(in, inout, elements[e].engine)
}

func divideIntegers[T int8 | uint8 | int32 | uint32 | int64 | uint64](data []byte, by int) {
	values := datatype.View[T](data)
	for i, x := range values {
		if x < 0 {
			values[i] = T(int64(x) / int64(by))
		} else {
			values[i] = T(uint64(x) / uint64(by))
		}
	}
}

func divideFloats[T float32 | float64](data []byte, by int) {
	values := datatype.View[T](data)
	for i := range values {
		values[i] *= 1 / T(by)
	}
}

func divideNarrow(f softfloat.Format) func([]byte, int) {
	return func(data []byte, by int) {
		factor := softfloat.Single.Load(binary.LittleEndian.AppendUint32(nil, math.Float32bits(1/float32(by))))
		for i := 0; i < len(data); i += 2 {
			f.Store(data[i:i+2], f.Mul(f.Load(data[i:]), factor))
		}
	}
}
