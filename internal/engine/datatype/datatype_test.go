package datatype

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

// A sample is a buffer over memory of its own, with the index in that memory of each packed byte.
type sample struct {
	Buffer
	memory  []byte
	indices []int
	model   typeMap
}

func drawSample(t *rapid.T) sample {
	made, model := drawType(t, 3)
	s := sample{Buffer: Buffer{Count: rapid.IntRange(0, 3).Draw(t, "count"), Type: made}, model: model}
	lo, hi := s.Span()
	origin := max(-lo, 0)
	s.memory = make([]byte, origin+max(hi, 0)+1)
	for i := range s.memory {
		s.memory[i] = byte(i%251 + 1)
	}
	s.Base = unsafe.Pointer(&s.memory[origin])
	for _, offset := range model.offsets(s.Count) {
		s.indices = append(s.indices, origin+offset)
	}
	return s
}

func (s sample) packed() []byte {
	packed := make([]byte, len(s.indices))
	for i, index := range s.indices {
		packed[i] = s.memory[index]
	}
	return packed
}

// after gives the memory as it should be once data is unpacked from the position skip on.
func (s sample) after(data []byte, skip int) []byte {
	memory := slices.Clone(s.memory)
	for i, index := range s.indices[skip:min(skip+len(data), len(s.indices))] {
		memory[index] = data[i]
	}
	return memory
}

func TestBoundsMatchTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made, model := drawType(t, 3)
		lo, hi := model.bounds()
		trueLo, trueHi := model.trueBounds()
		got := []int{made.Size(), made.LowerBound(), made.Extent(), made.TrueLowerBound(), made.TrueExtent()}
		if want := []int{len(model.offsets(1)), lo, hi - lo, trueLo, trueHi - trueLo}; !slices.Equal(got, want) {
			t.Fatalf("size and bounds are %v, want %v", got, want)
		}
	})
}

func TestPackUnpackAndRunsMatchTheTypeMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t)
		skip := rapid.IntRange(0, s.Size()).Draw(t, "skip")
		data := make([]byte, s.Size()-skip-rapid.IntRange(0, s.Size()-skip).Draw(t, "short"))
		if s.PackAt(data, skip); !bytes.Equal(data, s.packed()[skip:][:len(data)]) {
			t.Fatalf("packed %v of %v", data, s.packed())
		}
		slices.Reverse(data)
		want := s.after(data, skip)
		if s.UnpackAt(data, skip); !bytes.Equal(s.memory, want) {
			t.Fatalf("unpacked to %v, want %v", s.memory, want)
		}
		offsets := []int{}
		for offset, length := range s.RunsAt(skip, len(data)) {
			if n := len(offsets); length == 0 || n > 0 && offsets[n-1]+1 == offset {
				t.Fatalf("the run at %d is empty or not merged", offset)
			}
			for i := range length {
				offsets = append(offsets, offset+i)
			}
		}
		if want := s.model.offsets(s.Count)[skip:][:len(data)]; !slices.Equal(offsets, want) {
			t.Fatalf("runs cover %v, want %v", offsets, want)
		}
		runs := 0
		for range s.Runs() {
			runs++
		}
		one := s.model.offsets(1)
		if want := slices.IsSorted(one) && len(slices.Compact(one)) == s.Type.Size(); s.Type.Ascending() != want {
			t.Fatalf("ascending: want %v", want)
		}
		if memory, ok := s.Contiguous(); ok != (runs <= 1) || ok && !bytes.Equal(memory, s.packed()) {
			t.Fatalf("contiguous is %v with %d runs", ok, runs)
		}
	})
}

func TestCopyMatchesPackThenUnpack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dst, src := drawSample(t), drawSample(t)
		want := dst.after(src.packed(), 0)
		if Copy(dst.Buffer, src.Buffer); !bytes.Equal(dst.memory, want) {
			t.Fatalf("copied %v, want %v", dst.memory, want)
		}
	})
}

func TestOverlapIsExact(t *testing.T) {
	memory := make([]byte, 256)
	rapid.Check(t, func(t *rapid.T) {
		var buffers [2]Buffer
		var covered [2][]int
		for i := range buffers {
			s, shift := drawSample(t), rapid.IntRange(0, 24).Draw(t, "shift")
			buffers[i] = Buffer{unsafe.Pointer(&memory[shift]), s.Count, s.Type}
			for _, offset := range s.model.offsets(s.Count) {
				covered[i] = append(covered[i], offset+shift)
			}
			slices.Sort(covered[i])
			covered[i] = slices.Compact(covered[i])
			if want := len(covered[i]) < s.Size(); s.OverlapsItself() != want {
				t.Fatalf("overlaps itself: want %v", want)
			}
		}
		want := slices.ContainsFunc(covered[0], func(offset int) bool { return slices.Contains(covered[1], offset) })
		if Overlap(buffers[0], buffers[1]) != want {
			t.Fatalf("overlap of %v and %v: want %v", covered[0], covered[1], want)
		}
	})
}

func TestSignatureAndElementsOfEveryPrefix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made, model := drawType(t, 3)
		var two typeMap
		two.place(model, 0, 2)
		var types, listed []*Type
		for _, e := range two.entries {
			types = append(types, e.of)
		}
		for basic, count := range made.Basics(2) {
			listed = append(listed, slices.Repeat([]*Type{basic}, count)...)
		}
		if !slices.Equal(listed, types) {
			t.Fatalf("listed %d basic elements, which differ from the %d of the map", len(listed), len(types))
		}
		n := rapid.IntRange(0, len(types)).Draw(t, "elements")
		flat := must(Struct(slices.Repeat([]int{1}, n), make([]int, n), types[:n]))
		size := flat.Size()
		if got, want := made.Signature(size), flat.Signature(size); got != want {
			t.Fatalf("signature of %d elements is %v, want %v", n, got, want)
		}
		if got, ok := made.Elements(size); got != n || !ok || made.SizeOfElements(n) != size {
			t.Fatalf("%d bytes hold %d elements (%v), want %d", size, got, ok, n)
		}
		if _, ok := made.Elements(size - 1); n > 0 && ok != (types[n-1] == CChar) {
			t.Fatalf("%d bytes are whole elements: %v", size-1, ok)
		}
	})
}

func TestSignaturesTellTypesApart(t *testing.T) {
	intDouble := must(Struct([]int{1, 1}, []int{0, 8}, []*Type{CInt, Float64}))
	if intDouble.Signature(12).Matches(DoubleInt.Signature(12)) || CInt.Signature(4).Matches(Float32.Signature(4)) {
		t.Error("different signatures match")
	}
	if !Packed.Signature(12).Matches(intDouble.Signature(12)) || intDouble.Signature(4).String() != "MPI_INT" {
		t.Error("MPI_PACKED or a prefix does not match")
	}
}

func TestDarrayDealsEachItemToItsOwner(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var dimensions [2]Dimension
		var lengths [2]int
		for i := range dimensions {
			d := Dimension{rapid.IntRange(1, 9).Draw(t, "size"), Distribution(rapid.IntRange(1, 2).Draw(t, "kind")),
				rapid.IntRange(0, 3).Draw(t, "length"), rapid.IntRange(1, 3).Draw(t, "processes")}
			lengths[i] = max(d.BlockLength, 1)
			if d.Distribution == Block {
				d.BlockLength, lengths[i] = 0, (d.Size+d.Processes-1)/d.Processes
			}
			dimensions[i] = d
		}
		rows, columns := dimensions[0], dimensions[1]
		size, order := rows.Processes*columns.Processes, Order(rapid.Bool().Draw(t, "order"))
		rank := rapid.IntRange(0, size-1).Draw(t, "rank")
		var got, want []int
		for item := range rows.Size * columns.Size {
			row, column := item/columns.Size, item%columns.Size
			if order == ColumnMajor {
				row, column = item%rows.Size, item/rows.Size
			}
			if row/lengths[0]%rows.Processes*columns.Processes+column/lengths[1]%columns.Processes == rank {
				want = append(want, item)
			}
		}
		made := must(Darray(size, rank, dimensions[:], order, CInt))
		for offset, length := range (Buffer{Count: 1, Type: made}).Runs() {
			for i := range length / 4 {
				got = append(got, offset/4+i)
			}
		}
		if !slices.Equal(got, want) || made.LowerBound() != 0 || made.Extent() != 4*rows.Size*columns.Size {
			t.Fatalf("holds %v with extent %d, want %v", got, made.Extent(), want)
		}
	})
}

func TestSubarray(t *testing.T) {
	for order, want := range map[Order][]byte{RowMajor: {6, 7, 10, 11}, ColumnMajor: {7, 8, 10, 11}} {
		box := must(Subarray([]int{3, 4}, []int{2, 2}, []int{1, 2}, order, Byte))
		array, got := []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, make([]byte, 4)
		if (Buffer{unsafe.Pointer(&array[0]), 1, box}).Pack(got); !bytes.Equal(got, want) || box.Extent() != 12 {
			t.Errorf("column-major %v: got %v with extent %d, want %v", order, got, box.Extent(), want)
		}
	}
	if _, err := Subarray([]int{3}, []int{2}, []int{2}, RowMajor, Byte); err == nil {
		t.Error("a box beyond the array was accepted")
	}
}

func TestHugeTypesStayCompact(t *testing.T) {
	column := must(Vector(1<<30, 1, 2, DoubleInt))
	huge := must(Contiguous(1<<20, column))
	if n, _ := huge.Elements(huge.Size()); huge.Size() != 12<<50 || n != 2<<50 {
		t.Errorf("size %d with %d elements", huge.Size(), n)
	}
	if huge.Signature(huge.Size()) != DoubleInt.Signature(huge.Size()) {
		t.Error("the signature depends on how the type was built")
	}
	if _, err := Contiguous(1<<20, huge); err == nil || huge.Fits(1<<20) || !Byte.Fits(math.MaxInt) {
		t.Error("overflow is misjudged")
	}
}

func TestCopyingAllocatesNothing(t *testing.T) {
	from, to := make([]float64, 6000), make([]float64, 6000)
	for i := range from {
		from[i] = float64(i)
	}
	src := Buffer{unsafe.Pointer(&from[0]), 2, must(Vector(1000, 1, 3, Float64))}
	dst := Buffer{unsafe.Pointer(&to[0]), 1, must(Vector(1000, 2, 5, Float64))}
	if n := testing.AllocsPerRun(3, func() { Copy(dst, src) }); n != 0 || to[4996] != 5995 {
		t.Errorf("%v allocations, and the last element is %v", n, to[4996])
	}
}

func TestGoTypes(t *testing.T) {
	type padded struct {
		Flag  bool
		Place [3]float64
		Kind  int16
	}
	if made := must(For[padded]()); made.Size() != int(unsafe.Sizeof(padded{})) || made.Extent() != made.Size() {
		t.Errorf("size %d, extent %d", made.Size(), made.Extent())
	}
	if must(For[struct{ X, Y float32 }]()).Element() != Float32 || must(For[int]()) != Int64 {
		t.Error("wrong element type")
	}
	type named struct{ Names [2]string }
	if _, err := For[named](); err == nil || !strings.Contains(err.Error(), "datatype.named") {
		t.Errorf("a type with pointers gave %v", err)
	}
}

func BenchmarkPackColumn(b *testing.B) {
	grid, packed := make([]float64, 256*256), make([]byte, 8*256)
	column := Buffer{unsafe.Pointer(&grid[0]), 1, must(Vector(256, 1, 256, Float64))}
	b.SetBytes(int64(len(packed)))
	for b.Loop() {
		column.Pack(packed)
	}
}

func BenchmarkOverlapOfFaces(b *testing.B) {
	grid := make([]float64, 66*66*66)
	face := func(x int) Buffer {
		return Buffer{unsafe.Pointer(&grid[0]), 1, must(Subarray([]int{66, 66, 66}, []int{64, 64, 1}, []int{1, 1, x}, RowMajor, Float64))}
	}
	ghost, edge := face(0), face(1)
	for b.Loop() {
		if Overlap(ghost, edge) {
			b.Fatal("the faces overlap")
		}
	}
}
