package symmetric_test

import (
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

const heapLimit = 2 << 20

func onPEs(t *rapid.T, count int, body func(p *symmetric.PE, world *comm.Comm)) {
	et.Run(t, count, et.Seed(t), func(_ *goface.Rank, world *comm.Comm) {
		p := et.Must(symmetric.Start(world, heapLimit))
		body(p, world)
		et.Check(p.Finalize())
	})
}

type heapStep struct {
	Call             string
	Words, Alignment int
}

var heapSteps = rapid.Custom(func(t *rapid.T) heapStep {
	return heapStep{
		rapid.SampledFrom([]string{"allocate", "allocate", "free", "resize"}).Draw(t, "call"),
		rapid.SampledFrom([]int{2, 9, 600, 30_000, 40_000, 150_000}).Draw(t, "words"), // on both sides of what shares an arena
		rapid.SampledFrom([]int{0, 8, 256, 4096}).Draw(t, "alignment"),
	}
})

// A block has its step's mark in its first word from its own PE, and in its last from the PE on the left.
type block struct {
	words []int64
	mark  int64
}

func (b block) base() unsafe.Pointer { return unsafe.Pointer(&b.words[0]) }

func TestHeapGivesSeparateSymmetricBlocksUpToItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := rapid.SliceOfN(heapSteps, 1, 15).Draw(t, "script")
		onPEs(t, 2, func(p *symmetric.PE, world *comm.Comm) {
			var live []block
			for number, s := range script {
				var old block
				if s.Call != "allocate" && len(live) > 0 {
					index := number % len(live)
					old, live = live[index], slices.Delete(slices.Clone(live), index, index+1)
				}
				if s.Call == "free" && old.words != nil {
					et.Check(p.Free(old.base()))
				} else if b := take(p, s, old, live); b.words != nil {
					b.mark = int64(10 * (number + 1))
					b.words[0] = b.mark + int64(p.Me())
					et.Barrier(world)
					et.Check(p.Default.PutValue(unsafe.Pointer(&b.words[len(b.words)-1]), datatype.Int64, uint64(b.words[0]), 1-p.Me()))
					et.Check(p.Default.Quiet())
					live = append(live, b)
				}
				et.Barrier(world)
				for _, b := range live {
					et.Equal("marks", [2]int64{b.words[0], b.words[len(b.words)-1]}, [2]int64{b.mark + int64(p.Me()), b.mark + int64(1-p.Me())})
				}
			}
		})
	})
}

// take allocates, or resizes old if there is one. When the heap is full, that leaves old.
func take(p *symmetric.PE, s heapStep, old block, others []block) block {
	var base unsafe.Pointer
	if old.words != nil {
		base = et.Must(p.Realloc(old.base(), 8*s.Words))
	} else {
		base = et.Must(p.Alloc(8*s.Words, s.Alignment, symmetric.Zeroed))
		et.Equal("misalignment", uintptr(base)%uintptr(max(s.Alignment, 16)), 0)
	}
	used := s.Words
	for _, other := range others {
		used += len(other.words)
	}
	if et.Equal("the heap is full", base == nil, 8*used > heapLimit); base == nil {
		return old
	}
	made := block{words: unsafe.Slice((*int64)(base), s.Words)}
	for _, other := range others {
		et.Equal("overlap", datatype.Overlap(et.Words(made.words), et.Words(other.words)), false)
	}
	if old.words != nil {
		et.Equal("the word that was moved", made.words[0], old.mark+int64(p.Me()))
	} else {
		et.Equal("the ends of a new block", made.words[0]|made.words[s.Words-1], 0)
	}
	return made
}

func TestStridedTeamHoldsThePEsThatItNames(t *testing.T) {
	const pes = 5
	rapid.Check(t, func(t *rapid.T) {
		start, stride, size := rapid.IntRange(-1, pes).Draw(t, "start"), rapid.IntRange(-3, 3).Draw(t, "stride"), rapid.IntRange(0, 4).Draw(t, "size")
		var members []int
		for i := range size {
			if pe := start + i*stride; pe >= 0 && pe < pes && !slices.Contains(members, pe) {
				members = append(members, pe)
			}
		}
		onPEs(t, pes, func(p *symmetric.PE, _ *comm.Comm) {
			team, valid, err := p.World.SplitStrided(start, stride, size)
			et.Equal("valid", et.Must(valid, err), size > 0 && len(members) == size)
			if et.Equal("a member", team != nil, valid && slices.Contains(members, p.Me())); team == nil {
				return
			}
			et.Equal("place", [2]int{team.Me(), team.Size()}, [2]int{slices.Index(members, p.Me()), size})
			for pe := range pes {
				et.Equal("translation", p.World.Translate(pe, team), slices.Index(members, pe))
			}
			et.Check(team.Destroy())
		})
	})
}

func TestHeapLimitIsReadAsTheStandardSays(t *testing.T) {
	for text, want := range map[string]int{"512": 512, "20m": 20 << 20, "3.1M": 3250586, ".5g": 1 << 29, "20kk": 20 << 10, "1e3": 1000, "-1": 0, "m": 0, "2x": 0} {
		t.Setenv("SECOND", text)
		if got, err := symmetric.HeapLimit(nil, "UNSET_FIRST", "SECOND"); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %d and %v, want %d", text, got, err, want)
		}
	}
}
