package softfloat

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// The code is the same for every format, so the hardware's float32 can judge it.
func TestAgreesWithHardware(t *testing.T) {
	single := Format{24, 23, 8}
	load := func(x float32) Number { return single.Load(binary.LittleEndian.AppendUint32(nil, math.Float32bits(x))) }
	floats := rapid.Custom(func(t *rapid.T) float32 {
		exponent := rapid.SampledFrom([]uint32{0, 1, 60, 104, 126, 127, 128, 254, 255}).Draw(t, "exponent")
		return math.Float32frombits(rapid.Uint32Range(0, 1).Draw(t, "sign")<<31 | exponent<<23 | rapid.Uint32Range(0, 1<<23-1).Draw(t, "fraction"))
	})
	rapid.Check(t, func(t *rapid.T) {
		x, y := floats.Draw(t, "x"), floats.Draw(t, "y")
		check := func(result Number, want float32) {
			var p [4]byte
			single.Store(p[:], result)
			got := math.Float32frombits(binary.LittleEndian.Uint32(p[:]))
			if math.Float32bits(got) != math.Float32bits(want) && (!math.IsNaN(float64(got)) || !math.IsNaN(float64(want))) {
				t.Fatalf("got %g, want %g", got, want)
			}
		}
		check(single.Add(load(x), load(y)), x+y)
		check(single.Mul(load(x), load(y)), x*y)
		if load(x).Less(load(y)) != (x < y) || load(x).Equal(load(y)) != (x == y) {
			t.Fatal("the comparison differs")
		}
	})
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct{ half, extended, quad string }{
		{"00be", "00000000000000c0ffbf", "0000000000000000000000000080ffbf"}, // -1.5
		{"007c", "0000000000000080ff7f", "0000000000000000000000000000ff7f"}, // infinity
		{"007e", "00000000000000c0ff7f", "0000000000000000000000000080ff7f"}, // NaN
		{"0080", "00000000000000000080", "00000000000000000000000000000080"}, // -0
	} {
		texts := map[Format]string{Half: c.half, Extended: c.extended, Quad: c.quad}
		for from, text := range texts {
			p, _ := hex.DecodeString(text)
			for to, want := range texts {
				got := make([]byte, to.bytes())
				if to.Store(got, from.Load(p)); hex.EncodeToString(got) != want {
					t.Errorf("%s became %x, want %s", text, got, want)
				}
			}
		}
	}
}

func exactly(x Number) *big.Float {
	units := new(big.Int).SetUint64(x.significand.hi)
	units.Lsh(units, 64).Or(units, new(big.Int).SetUint64(x.significand.lo)).Mul(units, big.NewInt(int64(x.sign)))
	value := new(big.Float).SetInt(units)
	return value.SetMantExp(value, x.exponent-leadingBit)
}

// The hardware's test has the ends of the range, and this one the long significands.
func TestWideFormatsRoundAsExactArithmeticDoes(t *testing.T) {
	words := rapid.OneOf(rapid.Uint64(), rapid.SampledFrom([]uint64{0, 1, 1 << 63, 1<<64 - 1}), rapid.Map(rapid.Uint64(), func(n uint64) uint64 { return n * 0x9e3779b97f4a7c15 }))
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.SampledFrom([]Format{Extended, Quad}).Draw(t, "format")
		draw := func() Number {
			p := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, words.Draw(t, "low")), words.Draw(t, "high"))
			binary.LittleEndian.PutUint16(p[f.bytes()-2:], uint16(f.bias()+rapid.IntRange(-70, 70).Draw(t, "exponent")|rapid.IntRange(0, 1).Draw(t, "sign")<<15))
			return f.Load(p)
		}
		x, y := draw(), draw()
		rounded := func() *big.Float { return new(big.Float).SetPrec(uint(f.precision)) }
		if got, want := exactly(f.Add(x, y)), rounded().Add(exactly(x), exactly(y)); got.Cmp(want) != 0 {
			t.Fatalf("the sum is %x, want %x", got, want)
		}
		if got, want := exactly(f.Mul(x, y)), rounded().Mul(exactly(x), exactly(y)); got.Cmp(want) != 0 {
			t.Fatalf("the product is %x, want %x", got, want)
		}
	})
}
