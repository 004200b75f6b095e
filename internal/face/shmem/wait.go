package shmem

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// watch waits, or tests if the call is nonblocking.
func (c call) watch(quorum symmetric.Quorum) (w *symmetric.Watch, done bool, err error) {
	w = &symmetric.Watch{Elements: c.elements(c.ivars), Quorum: quorum, Comparison: symmetric.Comparison(c.cmp), Values: c.cmpValues}
	if err := c.self.Prepare(w); err != nil {
		return w, false, err
	}
	switch {
	case c.value != nil:
		w.Value = c.bits(c.value)
	case c.nelems > 0 && c.cmpValues == nil:
		return w, false, c.misuse("passes a null pointer for the values to compare with")
	}
	if c.status != nil {
		status := unsafe.Slice((*int32)(c.status), c.nelems)
		w.Skip = func(element int) bool { return status[element] != 0 }
	}
	if quorum == symmetric.Some && c.nelems > 0 {
		if c.indices == nil {
			return w, false, c.misuse("passes a null pointer for the indices")
		}
		w.Indices = unsafe.Slice((*int)(c.indices), c.nelems)
	}
	if c.nonblocking == 0 {
		return w, true, c.self.Wait(w)
	}
	done, err = c.self.Test(w)
	return w, done, err
}

func (c call) watchAll() (int, error) {
	_, done, err := c.watch(symmetric.All)
	return truth(done), err
}

// watchAny gives SIZE_MAX for none.
func (c call) watchAny() (int, error) {
	w, _, err := c.watch(symmetric.Any)
	return w.Index, err
}

func (c call) watchSome() (int, error) {
	w, _, err := c.watch(symmetric.Some)
	return w.Passed, err
}

func (c call) fetchSignal() (int, error) {
	value, err := c.self.Read(c.sigAddr, datatype.Uint64)
	return int(value), err
}

func (c call) awaitSignal() (int, error) {
	w := &symmetric.Watch{
		Elements:   datatype.Buffer{Base: c.sigAddr, Count: 1, Type: datatype.Uint64},
		Comparison: symmetric.Comparison(c.cmp), Value: uint64(c.signal),
	}
	err := c.self.Wait(w)
	return int(w.Seen), err
}

func (c call) setLock() (int, error) { return 0, c.self.Lock(c.lock) }

func (c call) clearLock() (int, error) { return 0, c.self.Unlock(c.lock) }

func (c call) testLock() (int, error) {
	taken, err := c.self.TryLock(c.lock)
	return truth(!taken), err
}
