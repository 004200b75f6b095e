package window

import "unsafe"

// Attach adds memory to the caller's part of a dynamic window. It returns the offset of the first
// element, for the caller to tell to other ranks; element i is at that offset plus i.
func (w *Window[T]) Attach(memory []T) (offset int) {
	defer w.rank.Call("Window.Attach").Leave()
	base, size := unsafe.Pointer(unsafe.SliceData(memory)), w.element.Size()
	w.rank.Check(w.engine().Attach(base, len(memory)*size))
	return offsetOf(int(uintptr(base)), size)
}

// Detach undoes the Attach of the same slice.
func (w *Window[T]) Detach(memory []T) {
	defer w.rank.Call("Window.Detach").Leave()
	w.rank.Check(w.engine().Detach(unsafe.Pointer(unsafe.SliceData(memory))))
}

// The engine knows attached memory by its address, which need not be a multiple of the element's size.
// So that offsets can still count elements, each remainder has a band of offsets to itself.
const addressSpace = 1 << 56

func offsetOf(address, size int) int { return address%size*(addressSpace/size) + address/size }

func addressOf(offset, size int) int {
	band := addressSpace / size
	return offset%band*size + offset/band
}
