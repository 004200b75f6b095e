//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"math"
	"sync"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// The library's handles, by the engine's codes.
var (
	basicTypes [256]C.uintptr_t
	basicOps   [256]C.MPI_Op
)

func init() {
	for t, handle := range map[*datatype.Type]C.MPI_Datatype{
		datatype.Byte: C.MPI_BYTE, datatype.Bool: C.MPI_C_BOOL,
		datatype.Int8: C.MPI_INT8_T, datatype.Int16: C.MPI_INT16_T, datatype.Int32: C.MPI_INT32_T, datatype.Int64: C.MPI_INT64_T,
		datatype.Uint8: C.MPI_UINT8_T, datatype.Uint16: C.MPI_UINT16_T, datatype.Uint32: C.MPI_UINT32_T, datatype.Uint64: C.MPI_UINT64_T,
		datatype.Float32: C.MPI_FLOAT, datatype.Float64: C.MPI_DOUBLE,
		datatype.Complex64: C.MPI_C_FLOAT_COMPLEX, datatype.Complex128: C.MPI_C_DOUBLE_COMPLEX,
	} {
		basicTypes[t.Code()] = C.number_of(handle)
	}
	for op, handle := range map[*reduce.Op]C.MPI_Op{
		reduce.Sum: C.MPI_SUM, reduce.Prod: C.MPI_PROD, reduce.Min: C.MPI_MIN, reduce.Max: C.MPI_MAX,
		reduce.Land: C.MPI_LAND, reduce.Lor: C.MPI_LOR, reduce.Lxor: C.MPI_LXOR,
		reduce.Band: C.MPI_BAND, reduce.Bor: C.MPI_BOR, reduce.Bxor: C.MPI_BXOR,
		reduce.Replace: C.MPI_REPLACE, reduce.NoOp: C.MPI_NO_OP,
	} {
		basicOps[op.Code()] = handle
	}
}

// basicOf is what the library is told that a type consists of. Mixed fields, and their padding, are bytes.
func basicOf(t *datatype.Type) *datatype.Type {
	if t == nil || t.Element() == nil {
		return datatype.Byte
	}
	return t.Element()
}

// types are the datatypes that a rank has made.
type types struct {
	shaped map[shape]C.uintptr_t
	idle   map[int][]*combiner // by the size of an element
}

// A shape is a run of basic elements, and the distance to the next.
type shape struct {
	basic         *datatype.Type
	count, extent int
}

func (t *types) free() {
	for _, number := range t.shaped {
		freeType(number)
	}
	combiners.Lock()
	defer combiners.Unlock()
	for _, idle := range t.idle {
		for _, c := range idle {
			delete(combiners.byType, c.number)
			freeType(c.number)
		}
	}
}

func freeType(number C.uintptr_t) {
	handle := C.type_of(number)
	C.MPI_Type_free(&handle)
}

// buffer gives data as its basic elements, unless they lie apart or are more than an int can count.
func (ep *Endpoint) buffer(b datatype.Buffer) C.struct_buffer {
	base := (*C.char)(b.Base)
	if b.Type == nil { // a side that the call does not have
		return C.struct_buffer{_type: basicTypes[datatype.Byte.Code()]}
	}
	if b.Type.Predefined() && b.Count <= math.MaxInt32 {
		return C.struct_buffer{base, C.int(b.Count), basicTypes[b.Type.Code()]}
	}
	basic := basicOf(b.Type)
	switch count := b.Size() / basic.Size(); {
	case !b.Dense():
		return C.struct_buffer{base, ep.count(b.Count), ep.typeOf(shape{basic, b.Type.Size() / basic.Size(), b.Type.Extent()})}
	case count > math.MaxInt32:
		return C.struct_buffer{base, 1, ep.typeOf(shape{basic, count, b.Size()})}
	default:
		return C.struct_buffer{base, C.int(count), basicTypes[basic.Code()]}
	}
}

// count is for a call that can take no datatype in place of a large count.
func (ep *Endpoint) count(n int) C.int {
	if n > math.MaxInt32 {
		ep.Rank.Fail(fault.Failed(fault.Count, "%d elements are more than this call of the library can count", n))
	}
	return C.int(n)
}

func (ep *Endpoint) typeOf(s shape) C.uintptr_t {
	if _, made := ep.shaped[s]; !made {
		if ep.shaped == nil {
			ep.shaped = map[shape]C.uintptr_t{}
		}
		ep.shaped[s] = ep.makeType(s)
	}
	return ep.shaped[s]
}

func (ep *Endpoint) makeType(s shape) C.uintptr_t {
	const chunk = 1 << 30
	var chunks, run, made C.MPI_Datatype
	ep.must(ep.call(func() C.int {
		basic, rest := C.type_of(basicTypes[s.basic.Code()]), s.count%chunk
		C.MPI_Type_contiguous(chunk, basic, &chunks)
		defer C.MPI_Type_free(&chunks)
		counts, parts := []C.int{C.int(s.count / chunk), C.int(rest)}, []C.MPI_Datatype{chunks, basic}
		starts := []C.MPI_Aint{0, C.MPI_Aint((s.count - rest) * s.basic.Size())}
		C.MPI_Type_create_struct(2, &counts[0], &starts[0], &parts[0], &run)
		defer C.MPI_Type_free(&run)
		C.MPI_Type_create_resized(run, 0, C.MPI_Aint(s.extent), &made)
		return C.MPI_Type_commit(&made)
	}))
	return C.number_of(made)
}

// A combiner lends a datatype to one reduction with a user's function. That is all by which the callback can find the function.
type combiner struct {
	number  C.uintptr_t
	op      *reduce.Op
	element *datatype.Type
}

var combiners = struct {
	sync.RWMutex
	byType map[C.uintptr_t]*combiner
}{byType: map[C.uintptr_t]*combiner{}}

func (ep *Endpoint) borrowCombiner(op *reduce.Op, element *datatype.Type) (c *combiner) {
	size := element.Size()
	if idle := ep.idle[size]; len(idle) > 0 {
		c, ep.idle[size] = idle[len(idle)-1], idle[:len(idle)-1]
	} else {
		c = &combiner{number: ep.makeType(shape{datatype.Byte, size, size})}
	}
	combiners.Lock()
	defer combiners.Unlock()
	combiners.byType[c.number], c.op, c.element = c, op, element
	return c
}

func (ep *Endpoint) returnCombiner(c *combiner) {
	if c == nil {
		return
	}
	if ep.idle == nil {
		ep.idle = map[int][]*combiner{}
	}
	ep.idle[c.element.Size()] = append(ep.idle[c.element.Size()], c)
}

//export combineInGo
func combineInGo(in, inout unsafe.Pointer, count *C.int, handle *C.MPI_Datatype) {
	combiners.RLock()
	c := *combiners.byType[C.number_of(*handle)]
	combiners.RUnlock()
	size := int(*count) * c.element.Size()
	c.op.Fold(unsafe.Slice((*byte)(in), size), unsafe.Slice((*byte)(inout), size), c.element)
}
