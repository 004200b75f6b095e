package mpiio

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"pgregory.net/rapid"
)

type memoryFile []byte

func (m *memoryFile) WriteAt(p []byte, at int64) (int, error) {
	*m = append(*m, make([]byte, max(int(at)+len(p)-len(*m), 0))...)
	return copy((*m)[at:], p), nil
}

func must(t *datatype.Type, err error) *datatype.Type {
	if err != nil {
		panic(err)
	}
	return t
}

func TestViewsMatchAListOfVisibleBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		between := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "n") }
		places := rapid.SliceOfNDistinct(rapid.IntRange(0, 7), 1, 8, rapid.ID).Draw(t, "places")
		slices.Sort(places)
		extent := 2 * between(8, 5000)
		tile := must(datatype.Resized(must(datatype.IndexedBlock(1, places, datatype.Int16)), 0, extent))
		v := View{between(0, 9), datatype.Int16, tile, Native}
		if err := v.check(true); err != nil {
			t.Fatal(err)
		}
		visible := func(i int) int { return v.Displacement + i/2/len(places)*extent + 2*places[i/2%len(places)] + i%2 }

		position, count, stride := between(0, 20), between(1, 30), between(1, 2)
		source, target := make([]int16, 2*count), make([]int16, 2*count)
		var want memoryFile
		for i := range count {
			source[i*stride] = int16(i + 1)
			_, _ = want.WriteAt([]byte{byte(i + 1), 0}, int64(visible(2*(position+i))))
		}
		scattered := must(datatype.Vector(count, 1, stride, datatype.Int16))
		var file memoryFile
		err := v.write(&file, position, datatype.Buffer{Base: unsafe.Pointer(&source[0]), Count: 1, Type: scattered})
		if err != nil || !bytes.Equal(file, want) || v.end(len(file)) != position+count {
			t.Fatalf("wrote %d bytes that end at position %d (%v), which is not what the model has", len(file), v.end(len(file)), err)
		}

		kept := between(0, count)
		clear(source[kept*stride:])
		file = file[:min(v.byteOffset(position+kept), len(file))]
		n, err := v.read(bytes.NewReader(file), position, datatype.Buffer{Base: unsafe.Pointer(&target[0]), Count: 1, Type: scattered})
		if err != nil || n != 2*kept || !slices.Equal(target, source) {
			t.Fatalf("read %d bytes (%v): %v, want %v", n, err, target, source)
		}
	})
}

func TestExternal32IsBigEndianWithShortLongs(t *testing.T) {
	type record struct {
		long    int64
		complex complex64
	}
	layout := must(datatype.Struct([]int{1, 1}, []int{0, 8}, []*datatype.Type{datatype.CLong, datatype.Complex64}))
	v := View{0, datatype.Byte, datatype.Byte, External32}
	written, got := []record{{-2, 1 - 2i}}, make([]record, 2)
	var file memoryFile
	if err := v.write(&file, 0, datatype.Slice(written, layout)); err != nil || hex.EncodeToString(file) != "fffffffe3f800000c0000000" {
		t.Fatalf("wrote %x (%v)", file, err)
	}
	if n, err := v.read(bytes.NewReader(file), 0, datatype.Slice(got, layout)); err != nil || n != 16 || got[0] != written[0] {
		t.Errorf("read %d bytes (%v): %v", n, err, got)
	}
}

func TestOnlyAViewForReadingMayOverlap(t *testing.T) {
	overlapping := View{0, datatype.CInt, must(datatype.IndexedBlock(2, []int{0, 1}, datatype.CInt)), Native}
	backwards := View{0, datatype.CInt, must(datatype.IndexedBlock(1, []int{3, 0}, datatype.CInt)), Native}
	if overlapping.check(false) != nil || overlapping.check(true) == nil || backwards.check(false) == nil {
		t.Error("the order of a filetype is misjudged")
	}
}
