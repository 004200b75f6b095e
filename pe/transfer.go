package pe

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface/backend"
)

// Put copies source to the start of the symmetric dest on a PE. Source may be changed once it returns.
func Put[T any](on Issuer, dest, source []T, pe int) {
	put(on, "pe.Put", dest, source, pe, symmetric.Blocking)
}

// PutNB is a [Put] whose source must be left alone until the next Quiet.
func PutNB[T any](on Issuer, dest, source []T, pe int) {
	put(on, "pe.PutNB", dest, source, pe, symmetric.Nonblocking)
}

func put[T any](on Issuer, name string, dest, source []T, pe int, mode symmetric.Mode) {
	c := on.enter(name)
	defer on.leave()
	on.check(c.Put(first(on, dest, len(source), "destination"), whole(on, source), pe, mode))
}

// Get fills dest from the start of the symmetric source on a PE.
func Get[T any](on Issuer, dest, source []T, pe int) {
	get(on, "pe.Get", dest, source, pe, symmetric.Blocking)
}

// GetNB is a [Get] whose dest is filled only by the next Quiet.
func GetNB[T any](on Issuer, dest, source []T, pe int) {
	get(on, "pe.GetNB", dest, source, pe, symmetric.Nonblocking)
}

func get[T any](on Issuer, name string, dest, source []T, pe int, mode symmetric.Mode) {
	c := on.enter(name)
	defer on.leave()
	on.check(c.Get(whole(on, dest), first(on, source, len(dest), "source"), pe, mode))
}

// PutValue is a [Put] of one element.
func PutValue[T any](on Issuer, dest *T, value T, pe int) {
	c := on.enter("pe.PutValue")
	defer on.leave()
	if unsafe.Sizeof(value) <= wordSize {
		on.check(c.PutValue(unsafe.Pointer(dest), typeOf[T](on), toBits(value), pe))
		return
	}
	on.check(c.Put(single(on, dest), single(on, new(value)), pe, symmetric.Blocking))
}

// GetValue is a [Get] of one element.
func GetValue[T any](on Issuer, source *T, pe int) T {
	c := on.enter("pe.GetValue")
	defer on.leave()
	if unsafe.Sizeof(*source) <= wordSize {
		bits, err := c.GetValue(unsafe.Pointer(source), typeOf[T](on), pe)
		on.check(err)
		return fromBits[T](bits)
	}
	value := new(T)
	on.check(c.Get(single(on, value), single(on, source), pe, symmetric.Blocking))
	return *value
}

// PutStrided is a [Put] of count elements, which lie a stride of elements apart on each side.
func PutStrided[T any](on Issuer, dest, source []T, destStride, sourceStride, count, pe int) {
	c := on.enter("pe.PutStrided")
	defer on.leave()
	to, from := strided(on, c, dest, destStride, count, "destination"), strided(on, c, source, sourceStride, count, "source")
	on.check(c.Put(to, from, pe, symmetric.Blocking))
}

// GetStrided is a [Get] of count elements, which lie a stride of elements apart on each side.
func GetStrided[T any](on Issuer, dest, source []T, destStride, sourceStride, count, pe int) {
	c := on.enter("pe.GetStrided")
	defer on.leave()
	to, from := strided(on, c, dest, destStride, count, "destination"), strided(on, c, source, sourceStride, count, "source")
	on.check(c.Get(to, from, pe, symmetric.Blocking))
}

func strided[T any](on Issuer, c *backend.Context, data []T, stride, count int, role string) datatype.Buffer {
	if stride < 1 || count < 0 || count > 0 && (len(data) == 0 || count-1 > (len(data)-1)/stride) {
		on.check(fault.New(fault.Count, "the %s has %d elements, which do not hold %d with a stride of %d", role, len(data), count, stride))
	}
	b, err := c.Team.PE().Strided(unsafe.Pointer(unsafe.SliceData(data)), stride, count, typeOf[T](on))
	on.check(err)
	return b
}

// A Signal is a change to a symmetric word that tells a PE that a put has arrived.
type Signal struct {
	Word  *uint64
	Value uint64
	Add   bool // add the value, rather than store it
}

// PutSignal is a [Put] after whose arrival the signal is given, atomically, on the same PE.
// The signal says nothing of any other operation.
func PutSignal[T any](on Issuer, dest, source []T, signal Signal, pe int) {
	putSignal(on, "pe.PutSignal", dest, source, signal, pe, symmetric.Blocking)
}

// PutSignalNB is a [PutSignal] whose source must be left alone until the next Quiet.
func PutSignalNB[T any](on Issuer, dest, source []T, signal Signal, pe int) {
	putSignal(on, "pe.PutSignalNB", dest, source, signal, pe, symmetric.Nonblocking)
}

func putSignal[T any](on Issuer, name string, dest, source []T, signal Signal, pe int, mode symmetric.Mode) {
	c := on.enter(name)
	defer on.leave()
	s := symmetric.Signal{Address: unsafe.Pointer(signal.Word), Value: signal.Value, Add: signal.Add}
	on.check(c.PutSignal(first(on, dest, len(source), "destination"), whole(on, source), s, pe, mode))
}

func single[T any](on Issuer, element *T) datatype.Buffer {
	return datatype.Buffer{Base: unsafe.Pointer(element), Count: 1, Type: typeOf[T](on)}
}

// wordSize is the most that toBits and fromBits take.
const wordSize = 8

func toBits[T any](value T) (bits uint64) {
	*(*T)(unsafe.Pointer(&bits)) = value
	return bits
}

func fromBits[T any](bits uint64) T { return *(*T)(unsafe.Pointer(&bits)) }
