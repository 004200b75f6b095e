package gpu

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A watched is a watch, with the caller's arrays still to be attached.
type watched struct {
	symmetric.Watch
	status unsafe.Pointer
}

func watch(variables datatype.Buffer, quorum symmetric.Quorum, status unsafe.Pointer, comparison int, value uint64, values unsafe.Pointer) *watched {
	return &watched{symmetric.Watch{
		Elements: variables, Quorum: quorum, Value: value, Values: values,
		Comparison: symmetric.Equal + symmetric.Comparison(comparison),
	}, status}
}

// prepare copies the caller's arrays, since a parked thread's stack is moved away.
func (c *call) prepare(w *watched) {
	if w.Comparison < symmetric.Equal || w.Comparison > symmetric.LessOrEqual {
		c.fail(fault.New(fault.Arg, "%d is not a comparison", w.Comparison-symmetric.Equal))
	}
	c.check(c.pe().Prepare(&w.Watch))
	count := w.Elements.Count
	if w.status != nil {
		skipped := slices.Clone(unsafe.Slice((*int32)(w.status), count))
		w.Skip = func(i int) bool { return skipped[i] != 0 }
	}
	if w.Values != nil {
		w.Values = unsafe.Pointer(unsafe.SliceData(slices.Clone(unsafe.Slice((*byte)(w.Values), w.Elements.Size()))))
	}
	if w.Quorum == symmetric.Some {
		w.Indices = make([]int, count)
	}
}

func (c *call) test(w *watched) uint64 {
	c.prepare(w)
	var done bool
	if c.thread == nil {
		done = c.rank.Poll(w.Done)
	} else {
		done = w.Done()
		c.read(c.self.Default, w.Elements.Base, c.self.Me(), w.Elements.Size(), w.Seen)
	}
	if done {
		return 1
	}
	return 0
}

func (c *call) wait(w *watched, indices *int) uint64 {
	c.prepare(w)
	if c.thread == nil {
		c.rank.WaitOnMemory(w)
	} else if !w.Done() {
		c.park(w)
		return 0
	}
	if w.Quorum == symmetric.Some {
		return c.number(copy(unsafe.Slice(indices, w.Passed), w.Indices))
	}
	return c.number(w.Index)
}
