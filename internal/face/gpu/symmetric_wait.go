package gpu

import (
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/check/memory"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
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
		c.noteTest(w)
	}
	if done {
		return 1
	}
	return 0
}

// noteTest notes all the elements as read, since the thread may be spinning on any.
func (c *call) noteTest(w *watched) {
	size := w.Elements.Type.Size()
	if w.Elements.Count == 1 {
		c.read(c.self.Default, w.Elements.Base, c.self.Me(), size, w.Seen)
		return
	}
	for i := range w.Elements.Count {
		element := unsafe.Add(w.Elements.Base, i*size)
		c.read(c.self.Default, element, c.self.Me(), size, device.Peek(element, size))
	}
}

func (c *call) wait(w *watched, indices *int) uint64 {
	c.prepare(w)
	if c.thread == nil {
		c.rank.WaitOnMemory(w)
	} else if !w.Done() {
		c.park(w)
		return 0
	} else if c.beginsUnset() && w.Elements.Count == 1 && uint32(w.Seen) == memory.Pattern && w.Comparison != symmetric.Equal {
		c.checker.Waited(w.Elements.Base, c.rank.Site())
	}
	return w.which(indices)
}

func (w *watched) which(indices *int) uint64 {
	if w.Quorum == symmetric.Some {
		return uint64(copy(unsafe.Slice(indices, w.Passed), w.Indices))
	}
	return uint64(w.Index)
}

func (c *call) testWhich(w *watched, indices *int) uint64 {
	c.test(w)
	return w.which(indices)
}

func (c *call) awaitSignal(address unsafe.Pointer, comparison int, value uint64) uint64 {
	w := watch(buffer(address, 1, datatype.Uint64), symmetric.All, nil, comparison, value, nil)
	c.wait(w, nil)
	return w.Seen
}
