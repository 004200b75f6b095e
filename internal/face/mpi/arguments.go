package mpi

import (
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// An address is a pointer from C. It may be a small constant such as MPI_IN_PLACE, which Go does not
// allow in a pointer.
type address uintptr

// Nothing is mapped below the one, nor from the other on.
const firstPage, lastAddress = 4096, 1 << addressBits //c:mpi

func (a address) usable() bool { return a >= firstPage && a < lastAddress }

// pointer refuses an address that cannot lead to memory.
func (a address) pointer(name string) unsafe.Pointer {
	if !a.usable() {
		panic(badPointer{a, name})
	}
	return shm.Address(uintptr(a))
}

// A badPointer is a refusal that is worded only once it is caught, so that the check can be inlined.
type badPointer struct {
	address address
	name    string
}

func (b badPointer) refused() error {
	if b.address == 0 {
		return fault.New(fault.Arg, "argument %s is a null pointer", b.name)
	}
	return fault.New(fault.Arg, "argument %s is %#x, which is not a valid pointer", b.name, uintptr(b.address))
}

// negative is to a length or a count as badPointer is to a pointer.
type negative struct {
	class fault.Class
	name  string
	value int
}

func (n negative) refused() error {
	return fault.New(n.class, "%s is %d, and must not be negative", n.name, n.value)
}

// addressOf is for Go's memory that C may read while its owner lives. Go's heap does not move.
func addressOf[T any](p *T) address { return address(uintptr(unsafe.Pointer(p))) }

func at[T any](word uint64, name string) *T { return (*T)(address(word).pointer(name)) }

// array is the user's own array, which may be null if it is empty.
func array[T any](a address, name string, length int) []T {
	if isEmpty(name, length) {
		return nil
	}
	if length > math.MaxInt>>8 { // which leaves room for the largest element
		refuse(fault.Count, "%s cannot have %d elements", name, length)
	}
	return unsafe.Slice((*T)(a.pointer(name)), length)
}

// beginCopy is the start of a copy of an array. It grows as that is read, so that a wild length faults before it
// takes all memory.
func beginCopy[T any](length int) []T { return make([]T, 0, min(length, 1<<16)) }

func isEmpty(name string, length int) bool {
	if length < 0 {
		panic(negative{fault.Arg, "the length of " + name, length})
	}
	return length == 0
}

func checkCount(count int, name string) int {
	if count < 0 {
		panic(negative{fault.Count, name, count})
	}
	return count
}

func checkLength(length int, name string) int {
	if length < 0 {
		panic(negative{fault.Arg, name, length})
	}
	return length
}

func readString(a address, name string) string { return bridge.String(a.pointer(name)) }

// readStrings copies a list that a null pointer ends. A null list is empty.
func readStrings(list address, name string) []string {
	var all []string
	for ; list != 0; list += address(unsafe.Sizeof(list)) {
		next := *at[address](uint64(list), name)
		if next == 0 {
			break
		}
		all = append(all, readString(next, name))
	}
	return all
}

// chars is the user's room for a string.
type chars struct {
	address address
	name    string
}

// write stores as much of text as fits in capacity bytes with its terminator, and returns that length.
func (c chars) write(text string, capacity int) int {
	if isEmpty(c.name, capacity) {
		return 0
	}
	room := unsafe.Slice((*byte)(c.address.pointer(c.name)), min(capacity, len(text)+1))
	length := copy(room[:len(room)-1], text)
	room[length] = 0
	return length
}

// ints is one of the user's integers, or an array of them, in either width.
type ints struct {
	address address
	name    string
	wide    bool
}

func (n ints) required() ints {
	n.address.pointer(n.name)
	return n
}

func (n ints) get() int {
	if n.wide {
		return *(*int)(n.address.pointer(n.name))
	}
	return int(*(*int32)(n.address.pointer(n.name)))
}

// set stores a value, or MPI_UNDEFINED if it does not fit.
func (n ints) set(value int) {
	if n.wide {
		*(*int)(n.address.pointer(n.name)) = value
		return
	}
	if value > math.MaxInt32 || value < math.MinInt32 {
		value = abi.MPI_UNDEFINED
	}
	*(*int32)(n.address.pointer(n.name)) = int32(value)
}

func (n ints) setFlag(flag bool) {
	var value int32
	if flag {
		value = 1
	}
	*(*int32)(n.address.pointer(n.name)) = value // no flag is wide
}

func (n ints) width() int {
	if n.wide {
		return 8
	}
	return 4
}

// element is number i of the array.
func (n ints) element(i int) ints {
	n.required()
	n.address += address(i * n.width())
	return n
}

func (n ints) read(length int) []int {
	var values []int
	if !isEmpty(n.name, length) {
		values = beginCopy[int](length)
	}
	for i := range length {
		values = append(values, n.element(i).get())
	}
	return values
}

func (n ints) readFlags(length int) []bool {
	values := n.read(length)
	flags := make([]bool, length)
	for i, value := range values {
		flags[i] = value != 0
	}
	return flags
}

func (n ints) write(values []int) {
	for i, value := range values {
		n.element(i).set(value)
	}
}

// writeFirst stores as many values as there is room for.
func (n ints) writeFirst(room int, values []int) { n.write(values[:min(room, len(values))]) }

// A userBuffer is a buffer's three arguments, not yet checked.
type userBuffer struct {
	address  address
	count    int
	datatype handle
}

func (b userBuffer) inPlace() bool { return b.address == abi.MPI_IN_PLACE }

func (st *State) checkedBuffer(b userBuffer) datatype.Buffer {
	return st.buffer(b.address, b.count, b.datatype)
}

func (st *State) buffer(base address, count int, t handle) datatype.Buffer {
	if code := t - abi.MPI_DATATYPE_NULL; code <= math.MaxUint8 && uint(count) <= math.MaxInt32 && base.usable() {
		if basic := datatype.ByCode(datatype.Code(code)); basic != nil && basic.IsFlat() {
			return datatype.Buffer{Base: shm.Address(uintptr(base)), Count: count, Type: basic}
		}
	}
	return st.anyBuffer(base, count, t)
}

func (st *State) anyBuffer(base address, count int, t handle) datatype.Buffer {
	if checkCount(count, "the count") == 0 {
		if t == abi.MPI_DATATYPE_NULL { // as MPICH allows
			t = abi.MPI_BYTE
		}
		unused := st.datatypes.get(t)
		st.checkCommitted(unused, fault.MPICH)
		return bufferOf(base, 0, unused.Type)
	}
	return bufferOf(base, count, st.committed(t))
}

// bufferOf checks that count items of t can be at base.
func bufferOf(base address, count int, t *datatype.Type) datatype.Buffer {
	b := datatype.Buffer{Count: count, Type: t}
	switch {
	case !t.Fits(count):
		refuseTooMany(count, t)
	case base.usable():
		b.Base = shm.Address(uintptr(base))
	case b.Size() == 0:
	case base == abi.MPI_IN_PLACE:
		refuse(fault.Buffer, "MPI_IN_PLACE is not allowed for this buffer")
	case base != abi.MPI_BOTTOM:
		refuse(fault.Buffer, "the buffer is at %#x, which is not a valid pointer", uintptr(base))
	default:
		if lowest, _ := b.Span(); !address(lowest).usable() {
			refuse(fault.Buffer, "the buffer is a null pointer, but its count is %d", count)
		}
	}
	return b
}

func refuseTooMany(count int, t *datatype.Type) {
	refuse(fault.Count, "%d items of %s are more than memory can hold", count, t.Name())
}

// committed returns a datatype that is fit for communication.
func (st *State) committed(h handle) *datatype.Type {
	t := st.datatypes.get(h)
	if !t.committed {
		var survivor fault.Library
		if r := t.recipe; r.combiner == abi.MPI_COMBINER_RESIZED && r.types[0].committed {
			survivor = fault.OpenMPI
		}
		st.checkCommitted(t, survivor)
	}
	return t.Type
}

// checkCommitted takes the library, if any, that can do without a commit in this call.
func (st *State) checkCommitted(t *dtype, survivor fault.Library) {
	if !t.committed {
		st.forgive(fault.New(fault.Type, "the datatype is not committed").
			Advise("Call MPI_Type_commit before communicating with it.").SurvivedBy(survivor, "argument"))
	}
}
