package reduce

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/softfloat"
)

// encode gives a small whole number as a predefined type; a complex number is real.
func encode(t *datatype.Type, n int) []byte {
	p := make([]byte, t.Size())
	switch kind := t.Kind(); kind {
	case datatype.Float, datatype.Complex, datatype.Extended, datatype.ExtendedComplex:
		part := p
		if kind == datatype.Complex || kind == datatype.ExtendedComplex {
			part = p[:len(p)/2]
		}
		format := ieeeFormat(len(part))
		if kind >= datatype.Extended {
			format = softfloat.LongDouble()
		}
		switch len(part) {
		case 4:
			datatype.View[float32](part)[0] = float32(n)
		case 8:
			datatype.View[float64](part)[0] = float64(n)
		default:
			x := softfloat.Half.Load([]byte{0, 0})
			for range n {
				x = format.Add(x, softfloat.Half.Load([]byte{0, 0x3c}))
			}
			format.Store(part, x)
		}
	default:
		p[0] = byte(n)
	}
	return p
}

// fold works on two copies of each operand, at an odd address.
func fold(o *Op, t *datatype.Type, x, y []byte) []byte {
	inout := slices.Concat([]byte{0}, y, y)[1:]
	o.Fold(slices.Concat([]byte{0}, x, x)[1:], inout, t)
	return inout[len(y):]
}

func TestEveryOperationOnEveryBasicType(t *testing.T) {
	results := map[*Op]int{Sum: 9, Prod: 18, Min: 3, Max: 6, Band: 2, Bor: 7, Bxor: 5, Land: 1, Lor: 1, Lxor: 0, Replace: 6, NoOp: 3}
	for code := range 256 {
		basic := datatype.ByCode(datatype.Code(code))
		if basic == nil || basic.Size() == 0 || basic.Kind() == datatype.Pair {
			continue
		}
		for o, want := range results {
			if o.Check(basic) != nil {
				continue
			}
			if got := fold(o, basic, encode(basic, 6), encode(basic, 3)); !bytes.Equal(got, encode(basic, want)) {
				t.Errorf("%s of %s gave %x, want %d", o.Name(), basic.Name(), got, want)
			}
		}
	}
}

func TestPairsKeepTheLowerIndexOfATie(t *testing.T) {
	for code := range 256 {
		pair := datatype.ByCode(datatype.Code(code))
		if pair == nil || pair.Kind() != datatype.Pair {
			continue
		}
		value, index := pair.Members()
		of := func(v, i int) []byte { return append(encode(value, v), encode(index, i)...) }
		for _, c := range []struct {
			o          *Op
			x, y, want []byte
		}{
			{MaxLoc, of(5, 7), of(4, 1), of(5, 7)}, {MinLoc, of(5, 0), of(4, 1), of(4, 1)},
			{MaxLoc, of(4, 2), of(4, 3), of(4, 2)}, {MinLoc, of(4, 3), of(4, 2), of(4, 2)},
		} {
			if got := fold(c.o, pair, c.x, c.y); !bytes.Equal(got, c.want) {
				t.Errorf("%s of %s gave %x, want %x", c.o.Name(), pair.Name(), got, c.want)
			}
		}
	}
}

func TestSignsAndCarries(t *testing.T) {
	minusOne, one := bytes.Repeat([]byte{0xff}, 16), encode(datatype.FInteger16, 1)
	if fold(Max, datatype.Int8, minusOne[:1], one[:1])[0] != 1 || fold(Max, datatype.Uint8, minusOne[:1], one[:1])[0] != 0xff {
		t.Error("signedness is ignored")
	}
	for o, want := range map[*Op][]byte{Sum: make([]byte, 16), Prod: minusOne, Min: minusOne, Max: one} {
		if got := fold(o, datatype.FInteger16, minusOne, one); !bytes.Equal(got, want) {
			t.Errorf("%s of -1 and 1 gave %x", o.Name(), got)
		}
	}
	// (2+i)(3+i) = 5+5i
	of := func(re, im int) []byte { return append(encode(datatype.FReal16, re), encode(datatype.FReal16, im)...) }
	if got := fold(Prod, datatype.FComplex32, of(2, 1), of(3, 1)); !bytes.Equal(got, of(5, 5)) {
		t.Errorf("the complex product is %x", got)
	}
}

func TestCheckRefusesWhatIsUndefined(t *testing.T) {
	mixed, _ := datatype.Struct([]int{1, 1}, []int{0, 8}, []*datatype.Type{datatype.CInt, datatype.Float64})
	for o, refused := range map[*Op]*datatype.Type{
		Sum: mixed, Prod: datatype.Byte, Max: datatype.Complex64, Min: datatype.TwoInt, Band: datatype.Float32,
		Land: datatype.Float64, MaxLoc: datatype.CInt, Replace: datatype.CInt,
	} {
		if o.CheckReduction(refused) == nil {
			t.Errorf("%s is accepted for %s", o.Name(), refused.Name())
		}
	}
}

func TestUserFunctionSeesTheLayoutOfItsType(t *testing.T) {
	scattered, _ := datatype.Indexed([]int{1, 1}, []int{2, -1}, datatype.Int32)
	subtract := User(func(in, inout unsafe.Pointer, count int) {
		if (uintptr(in)|uintptr(inout))%4 != 0 {
			t.Error("the operands are not aligned")
		}
		for i := range count {
			*(*int32)(unsafe.Add(inout, 16*i+8)) -= *(*int32)(unsafe.Add(in, 16*i-4))
		}
	}, false)
	of := func(a, b int32) []byte {
		p, _ := binary.Append(nil, binary.LittleEndian, []int32{a, b})
		return p
	}
	if got := fold(subtract, scattered, of(1, 2), of(10, 20)); !bytes.Equal(got, of(8, 20)) {
		t.Errorf("got %v", got)
	}
}

func TestVectorsGiveTheBitsOfScalars(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for code := range 256 {
		basic := datatype.ByCode(datatype.Code(code))
		for _, o := range []*Op{Sum, Prod, Min, Max, Band, Bor, Bxor, Land, Lor, Lxor} {
			if basic == nil || basic.Size() == 0 || o.Check(basic) != nil {
				continue
			}
			x, y := make([]byte, 101*basic.Size()), make([]byte, 101*basic.Size())
			for i := range x {
				x[i], y[i] = byte(random.Uint32()), byte(random.Uint32())&^0x20 // of two NaNs, the compiler may keep either
			}
			want, folded, combined := slices.Clone(y), slices.Clone(y), make([]byte, len(y))
			o.foldScalars(x, want, basic)
			o.Fold(x, folded, basic)
			if o.Combine(combined, x, y, basic); !bytes.Equal(folded, want) || !bytes.Equal(combined, want) {
				t.Errorf("%s on %s", o.Name(), basic.Name())
			}
		}
	}
}
