package transfer

import (
	"bytes"
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/shm"
)

// A target is the remote side of an operation, as this process can get at it.
type target struct {
	datatype.Buffer // its Base is unset unless direct or hidden
	direct          bool
}

// apply moves the data.
func (q *Queue) apply(op *Op) (err error) {
	t := target{Buffer: datatype.Buffer{Count: op.Count, Type: op.Type}}
	if base, reached := q.rank.Reach(op.Place); reached && q.Copies == nil {
		t.Base, t.direct = unsafe.Add(base, op.Displacement), !op.hidden
	}
	if op.Place.Offset == 0 {
		if op.Patient && !t.direct && q.Copies == nil && !op.fetches() && !q.rank.Watched() && q.mail(op, t) {
			return nil
		}
		if q.rank.Job.Mail(op.Place.Owner).End.Load() != 0 {
			if err := q.courier.deliverInCall(q.rank, op.Place.Owner); err != nil {
				return err
			}
		}
	}
	if op.attached != nil {
		q.rank.On.Landing.Announce(op.attached)
		defer q.rank.On.Landed.Announce(op.attached)
	}
	switch {
	case op.Kind == Put && t.direct:
		datatype.Copy(t.Buffer, op.Origin)
	case op.Kind == Get && t.direct:
		datatype.Copy(op.Result, t.Buffer)
	case op.Kind == Put:
		err = q.write(op, t, q.packed(op.Origin))
	case op.Kind == Get:
		err = q.getPrivate(op, t)
	case op.Lock == nil:
		q.updateWord(op, t)
	default:
		err = q.updateLocked(op, t)
	}
	if op.Kind != Get {
		q.rank.Job.Touched(op.Place.Owner)
	} else if op.Blocking { // it may have read a flag
		OrderMemory()
	}
	q.scratch = q.scratch[:0]
	if cap(q.scratch) > maxScratch {
		q.scratch = nil
	}
	return err
}

// maxScratch is the most temporary space that a queue keeps between operations.
const maxScratch = 1 << 20

// temporary is space that lasts until the end of the operation.
func (q *Queue) temporary(size int) []byte {
	used := len(q.scratch)
	if cap(q.scratch)-used < size {
		q.scratch, used = make([]byte, 0, 2*used+size), 0
	}
	q.scratch = q.scratch[:used+size]
	return q.scratch[used:]
}

func (q *Queue) packed(b datatype.Buffer) []byte {
	data, contiguous := b.Contiguous()
	if !contiguous {
		data = q.temporary(b.Size())
		b.Pack(data)
	}
	return data
}

func (q *Queue) getPrivate(op *Op, t target) error {
	if data, contiguous := op.Result.Contiguous(); contiguous {
		return q.read(op, t, data[:t.Size()])
	}
	data := q.temporary(t.Size())
	err := q.read(op, t, data)
	op.Result.Unpack(data)
	return err
}

func (q *Queue) read(op *Op, t target, dst []byte) error {
	if t.direct {
		t.Pack(dst)
		return nil
	}
	if op.hidden {
		copyHidden(unsafe.Pointer(unsafe.SliceData(dst)), t.Base, len(dst))
		return nil
	}
	if q.Copies != nil {
		return q.Copies.Move(op.Place.Owner, dst, q.spansOf(op, t, len(dst)), false)
	}
	spans := q.spansOf(op, t, len(dst))
	if lo, hi := t.Span(); len(spans) > 1 && hi-lo <= min(len(spans)*largestGap, maxScratch/2) && len(dst) == t.Size() {
		whole := q.temporary(hi - lo)
		if q.rank.ReadPrivate(op.Place.Owner, whole, []shm.Span{{Address: op.Place.Address + uintptr(op.Displacement+lo), Size: hi - lo}}) == nil {
			for offset, length := range t.Runs() {
				dst = dst[copy(dst, whole[offset-lo:][:length]):]
			}
			return nil
		}
	}
	return q.rank.ReadPrivate(op.Place.Owner, dst, spans)
}

// The kernel copies this many bytes in the time that it takes to begin on another span. So gaps are read too, if they are mapped.
const largestGap = 4096

func (q *Queue) write(op *Op, t target, src []byte) error {
	if t.direct {
		t.Unpack(src)
		return nil
	}
	if op.hidden {
		copyHidden(t.Base, unsafe.Pointer(unsafe.SliceData(src)), len(src))
		return nil
	}
	if q.Copies != nil {
		return q.Copies.Move(op.Place.Owner, src, q.spansOf(op, t, len(src)), true)
	}
	return q.rank.WritePrivate(op.Place.Owner, src, q.spansOf(op, t, len(src)))
}

func (q *Queue) spansOf(op *Op, t target, size int) []shm.Span {
	start := op.Place.Address + uintptr(op.Displacement)
	if q.spans = q.spans[:0]; t.Type.IsFlat() && size > 0 {
		q.spans = append(q.spans, shm.Span{Address: start, Size: size})
		return q.spans
	}
	for offset, length := range t.RunsAt(0, size) {
		q.spans = append(q.spans, shm.Span{Address: start + uintptr(offset), Size: length})
	}
	return q.spans
}

func (q *Queue) updateLocked(op *Op, t target) error {
	operand := q.packed(op.Origin)
	if op.fetches() && datatype.Overlap(op.Result, op.Origin) {
		operand = append(q.temporary(len(operand))[:0], operand...) // real libraries survive this
	}
	op.Lock.Lock()
	defer op.Lock.Unlock()
	if t.direct {
		if value, contiguous := t.Contiguous(); contiguous {
			q.change(op, value, operand)
			return nil
		}
	}
	value := q.temporary(t.Size())
	if err := q.read(op, t, value); err != nil {
		return err
	}
	if changed := q.change(op, value, operand); changed > 0 {
		return q.write(op, t, value[:changed])
	}
	return nil
}

// change hands the packed value to the result, then alters it. It returns how many bytes it altered.
func (q *Queue) change(op *Op, value, operand []byte) int {
	if q.rank.UnderInquiry() || q.rank.Directed() {
		defer q.tellIfChanged(bytes.Clone(value), value)
	}
	swap := op.Kind == CompareSwap && bytes.Equal(value, q.packed(op.Compare))
	op.Result.Unpack(value)
	switch {
	case swap:
		return copy(value, operand)
	case op.Kind == CompareSwap || op.Reduce == reduce.NoOp:
		return 0
	default:
		op.Reduce.Fold(operand, value[:len(operand)], op.Type.Element())
		return len(operand)
	}
}

// updateWord uses the processor's atomics, and so agrees with a face that uses them directly.
func (q *Queue) updateWord(op *Op, t target) {
	size, word := t.Size(), t.Base
	operand := q.packed(op.Origin)
	inner := *op
	inner.Result = datatype.Buffer{}
	old, value := q.temporary(size), q.temporary(size)
	shm.Release(word)
	for {
		if size == 4 {
			binary.NativeEndian.PutUint32(old, atomic.LoadUint32((*uint32)(word)))
		} else {
			binary.NativeEndian.PutUint64(old, atomic.LoadUint64((*uint64)(word)))
		}
		copy(value, old)
		if q.change(&inner, value, operand) == 0 || swapWord(word, old, value) {
			break
		}
	}
	shm.Acquire(word)
	op.Result.Unpack(old)
}

func swapWord(word unsafe.Pointer, old, value []byte) bool {
	order := binary.NativeEndian
	if len(old) == 4 {
		return atomic.CompareAndSwapUint32((*uint32)(word), order.Uint32(old), order.Uint32(value))
	}
	return atomic.CompareAndSwapUint64((*uint64)(word), order.Uint64(old), order.Uint64(value))
}
