package datatype

import "unsafe"

type direction bool

const (
	packing   direction = true
	unpacking direction = false
)

// move copies between packed and the layout placed at base+origin, from the packed position skip on.
// It stops at the end of either, and returns what is left of packed. The origin is kept apart from base
// because their sum may lie outside the object, where no Go pointer may point.
func (l *layout) move(base unsafe.Pointer, origin, skip int, packed []byte, way direction) []byte {
	i := 0
	if skip > 0 {
		i, skip = skip/l.length, skip%l.length
	}
	for i < l.count && len(packed) > 0 {
		at := origin + l.offset + i*l.stride
		switch {
		case l.parts != nil:
			for p := l.partAt(skip); p < len(l.parts) && len(packed) > 0; p, skip = p+1, 0 {
				if skip == 0 {
					moved, size := moveShortParts(l.parts[p:], base, at, packed, way)
					if p, packed = p+moved, packed[size:]; p == len(l.parts) {
						break
					}
				}
				packed = l.parts[p].move(base, at, max(skip-l.parts[p].start, 0), packed, way)
			}
			i++
		case skip > 0 || l.count == 1 || len(packed) < l.length:
			run := unsafe.Slice((*byte)(unsafe.Add(base, at+skip)), l.length-skip)
			if way == packing {
				packed = packed[copy(packed, run):]
			} else {
				packed = packed[copy(run, packed):]
			}
			i++
		default:
			n := min(l.count-i, len(packed)/l.length)
			spread, tight := unsafe.Add(base, at), unsafe.Pointer(unsafe.SliceData(packed))
			if way == packing {
				copyBlocks(tight, l.length, spread, l.stride, n, l.length)
			} else {
				copyBlocks(spread, l.stride, tight, l.length, n, l.length)
			}
			packed = packed[n*l.length:]
			i += n
		}
		skip = 0
	}
	return packed
}

// moveShortParts is for an irregular type, whose many parts are mostly a short run or two. It stops at any other,
// and at one that does not fit. It makes no call, and so keeps all in registers.
func moveShortParts(parts []layout, base unsafe.Pointer, origin int, packed []byte, way direction) (moved, size int) {
	const fewRuns, shortRun = 4, 32
	for ; moved < len(parts); moved++ {
		part := &parts[moved]
		length := part.length
		if part.parts != nil || part.count > fewRuns || length > shortRun || part.count*length > len(packed)-size {
			break
		}
		for left, at := part.count, origin+part.offset; left > 0; left, at, size = left-1, at+part.stride, size+length {
			to, from := unsafe.Add(base, at), unsafe.Add(unsafe.Pointer(unsafe.SliceData(packed)), size)
			if way == packing {
				to, from = from, to
			}
			switch {
			case length > 16:
				copyEnds[vectorRegister](to, from, length)
			case length >= 8:
				copyEnds[uint64](to, from, length)
			case length >= 4:
				copyEnds[uint32](to, from, length)
			case length >= 2:
				copyEnds[uint16](to, from, length)
			default:
				*(*byte)(to) = *(*byte)(from)
			}
		}
	}
	return moved, size
}

// Go copies this with one vector instruction each way.
type vectorRegister = [16]byte

// copyEnds copies a run that is from one to two Ts long.
func copyEnds[T any](to, from unsafe.Pointer, length int) {
	first := *(*T)(from)
	last := length - int(unsafe.Sizeof(first))
	*(*T)(to) = first
	*(*T)(unsafe.Add(to, last)) = *(*T)(unsafe.Add(from, last))
}

// copyBlocks copies n blocks of length bytes. Short ones avoid a call to memmove.
func copyBlocks(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, n, length int) {
	switch length {
	case 1:
		copyElements[uint8](dst, dstStride, src, srcStride, n)
	case 2:
		copyElements[uint16](dst, dstStride, src, srcStride, n)
	case 4:
		copyElements[uint32](dst, dstStride, src, srcStride, n)
	case 8:
		copyElements[uint64](dst, dstStride, src, srcStride, n)
	case 12:
		copyElements[[3]uint32](dst, dstStride, src, srcStride, n)
	case 16:
		copyElements[[2]uint64](dst, dstStride, src, srcStride, n)
	case 24:
		copyElements[[3]uint64](dst, dstStride, src, srcStride, n)
	case 32:
		copyElements[[4]uint64](dst, dstStride, src, srcStride, n)
	case 64:
		copyElements[[8]uint64](dst, dstStride, src, srcStride, n)
	default:
		for i := range n {
			copy(unsafe.Slice((*byte)(unsafe.Add(dst, i*dstStride)), length),
				unsafe.Slice((*byte)(unsafe.Add(src, i*srcStride)), length))
		}
	}
}

func copyElements[T any](dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, n int) {
	to, from := 0, 0
	for ; n >= 4; n, to, from = n-4, to+4*dstStride, from+4*srcStride {
		d, s := unsafe.Add(dst, to), unsafe.Add(src, from)
		*(*T)(d) = *(*T)(s)
		*(*T)(unsafe.Add(d, dstStride)) = *(*T)(unsafe.Add(s, srcStride))
		d, s = unsafe.Add(d, 2*dstStride), unsafe.Add(s, 2*srcStride)
		*(*T)(d) = *(*T)(s)
		*(*T)(unsafe.Add(d, dstStride)) = *(*T)(unsafe.Add(s, srcStride))
	}
	for ; n > 0; n, to, from = n-1, to+dstStride, from+srcStride {
		*(*T)(unsafe.Add(dst, to)) = *(*T)(unsafe.Add(src, from))
	}
}

// Copy moves the data of src into dst, which may hold more.
func Copy(dst, src Buffer) {
	if data, ok := src.Contiguous(); ok {
		dst.Unpack(data)
	} else if room, ok := dst.Contiguous(); ok {
		src.Pack(room)
	} else {
		copyScattered(dst, src)
	}
}

func copyScattered(dst, src Buffer) {
	to, from := dst.layout(), src.layout()
	if to.parts == nil && from.parts == nil && to.length == from.length {
		copyBlocks(unsafe.Add(dst.Base, to.offset), to.stride, unsafe.Add(src.Base, from.offset), from.stride,
			min(to.count, from.count), to.length)
		return
	}
	var stage [4096]byte
	for done, size := 0, min(dst.Size(), src.Size()); done < size; done += len(stage) {
		chunk := stage[:min(len(stage), size-done)]
		from.move(src.Base, 0, done, chunk, packing)
		to.move(dst.Base, 0, done, chunk, unpacking)
	}
}
