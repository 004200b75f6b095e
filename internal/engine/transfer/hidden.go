package transfer

import "unsafe"

// copyHidden moves up to one word, in a way that Go's race detector does not see.
//
//go:norace
//go:noinline
func copyHidden(dst, src unsafe.Pointer, size int) {
	switch size {
	case 8:
		*(*uint64)(dst) = *(*uint64)(src)
	case 4:
		*(*uint32)(dst) = *(*uint32)(src)
	default:
		for i := range size {
			*(*byte)(unsafe.Add(dst, i)) = *(*byte)(unsafe.Add(src, i))
		}
	}
}
