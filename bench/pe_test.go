package bench

import (
	"testing"

	"github.com/simrun-hpc/simrun/pe"
	"github.com/simrun-hpc/simrun/sim"
	"github.com/simrun-hpc/simrun/sim/simtest"
)

// fromOnePE has PE 0 run loop on a word of PE 1, which only waits.
func fromOnePE(b *testing.B, loop func(b *simtest.B, p *pe.PE, word *int64)) {
	inBothModes(b, 2, func(b *simtest.B, world *sim.Comm) {
		p := pe.Start(world)
		word := pe.New[int64](p)
		if p.Me() == 1 {
			b.Loop() // for its barrier
			return
		}
		loop(b, p, word)
	})
}

func BenchmarkPEPutQuiet(b *testing.B) {
	fromOnePE(b, func(b *simtest.B, p *pe.PE, word *int64) {
		for b.Loop() {
			pe.PutValue(p, word, 1, 1)
			p.Quiet()
		}
	})
}

func BenchmarkPEGet(b *testing.B) {
	fromOnePE(b, func(b *simtest.B, p *pe.PE, word *int64) {
		for b.Loop() {
			pe.GetValue(p, word, 1)
		}
	})
}

func BenchmarkPEFetchAdd(b *testing.B) {
	fromOnePE(b, func(b *simtest.B, p *pe.PE, word *int64) {
		for want := int64(0); b.Loop(); want++ {
			if got := pe.FetchAdd(p, word, 1, 1); got != want {
				b.Fatalf("got %d, want %d", got, want)
			}
		}
	})
}

func BenchmarkPEBarrier(b *testing.B) {
	inBothModes(b, 2, func(b *simtest.B, world *sim.Comm) {
		p := pe.Start(world)
		for b.Loop() {
			p.Barrier()
		}
	})
}
