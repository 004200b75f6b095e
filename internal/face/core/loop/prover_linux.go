package loop

import (
	"hash/maphash"
	"os"
	"slices"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/wait"
	"github.com/simrun-hpc/simrun/shm"
)

// Registers are those that a call preserves, the stack pointer first.
type Registers [7]uintptr

// A Claim is memory that Go's runtime has mapped or unmapped. That of one of its threads is the top of the stack.
type Claim struct {
	Range
	Thread int
	Undone bool
}

// A Follower is the library's C.
type Follower interface {
	// Follow notes the calling thread's registers at each call, and steps through so many instructions between calls. It gives
	// memory that changes by itself, and reports whether it knows this processor.
	Follow(stack, clocks Range, steps int) (noise []Range, can bool)
	Stop()
	// Arrival describes the current call. All instructions since the call after Follow were harmless if stepped is set.
	Arrival() (registers Registers, stepped, known bool)
	// Claims are in their order.
	Claims() (all []Claim, complete bool)
	IsPython() bool
}

const (
	mostSteps  = 400_000
	mostStates = 8       // that differ only far from the top of the stack
	nearTop    = 8 << 10 // bytes
)

// A Prover is a job.Prover.
type Prover struct {
	Follower
	*attempt
	fiber   *Fiber
	seed    maphash.Seed
	exposed uint64 // the hash of what other ranks can reach, as the last search left it
}

type attempt struct {
	memory
	segment  *shm.Segment
	proves   bool
	stack    Range
	noise    []Range
	regions  []Range
	glimpses map[uint64]bool // of the registers and the top of the stack
	anchor   uint64          // the first that came back
	states   []uint64
}

// NewProver is for a fiber, or with none for the whole process.
func NewProver(f Follower, fiber *Fiber) *Prover {
	return &Prover{Follower: f, fiber: fiber, seed: maphash.MakeSeed()}
}

// Alone is that of job.Prover.
func (p *Prover) Alone() bool {
	if p.fiber != nil {
		return true
	}
	claims, complete := p.Claims()
	return complete && othersWait(claims) && othersWait(claims) // one may have woken another behind the first pass
}

func (p *Prover) mayBegin(budget int) bool {
	const mapsPerRank = 16 << 10 // the bytes that could be hashed in the time that its mappings take to read
	if p.fiber != nil {
		return budget > p.fiber.Ranks*mapsPerRank
	}
	return syscall.Gettid() == os.Getpid() && !awaitsSignal(p.IsPython()) && p.Alone()
}

// Begin is that of job.Prover.
func (p *Prover) Begin(stage wait.Stage, segment *shm.Segment, exposed []job.Region, budget int) bool {
	if !p.mayBegin(budget) {
		return false
	}
	a, maps, steps := &attempt{segment: segment, proves: stage == wait.Prove, glimpses: map[uint64]bool{}}, readMaps(), 0
	if slices.ContainsFunc(maps, mapping.isOpenToStrangers) || !a.open(p.seed, budget) {
		return false
	}
	for _, region := range exposed {
		a.regions = append(a.regions, Range{uintptr(region.Base), uintptr(region.Base) + uintptr(region.Size)})
	}
	if a.stack = named(maps, "[stack]"); p.fiber != nil {
		a.stack = p.fiber.Stack
	}
	if a.proves {
		steps = mostSteps
	}
	var can bool
	p.attempt = a
	if a.noise, can = p.Follow(a.stack, named(maps, "[vdso]"), steps); !can {
		p.End()
	} else if p.fiber != nil {
		a.noise = append(a.noise, p.fiber.Others[:]...)
	}
	return can
}

// End is that of job.Prover.
func (p *Prover) End() {
	p.Stop()
	p.close()
	p.attempt = nil
}

// Look is that of job.Prover.
func (p *Prover) Look() wait.Verdict {
	registers, stepped, known := p.Arrival()
	top := registers[0]
	if !known || top < p.stack.Start || top >= p.stack.End {
		return wait.Idles
	}
	// A flag that is set and cleared again in each round could release another rank.
	if p.proves && (!stepped || p.hashTouched(p.regions) != p.exposed) {
		return wait.Idles
	}
	glimpse := maphash.Comparable(p.seed, registers) ^ p.hash(Range{top, min(top+nearTop, p.stack.End)})
	if p.anchor == 0 && p.glimpses[glimpse] {
		p.anchor = glimpse
	}
	if p.glimpses[glimpse] = true; glimpse != p.anchor {
		return 0
	}
	state := p.hashTouched(p.programsMemory(top))
	exposed := p.hashTouched(p.regions)
	switch {
	case p.failed || len(p.states) == mostStates || !p.Alone():
		return wait.Idles
	case slices.Contains(p.states, state^exposed):
		p.exposed = exposed
		return wait.Repeats
	}
	p.states = append(p.states, state^exposed)
	return 0
}

// programsMemory is all that is writable, but for the engine's own and the stack below its top.
func (p *Prover) programsMemory(top uintptr) (all []Range) {
	maps := readMaps()
	claims, complete := p.Claims()
	p.failed = p.failed || !complete || len(maps) == 0
	var gos []Range
	for _, c := range claims {
		if c.Thread != 0 {
			c.Start = holding(maps, c.Start).Start
		}
		if gos = without(gos, c.Range); !c.Undone {
			gos = append(gos, c.Range)
		}
	}
	for _, m := range maps {
		if _, isEngines := p.segment.Find(shm.Address(m.Start), 1); m.writable && !isEngines {
			all = append(all, m.Range)
		}
	}
	for _, r := range slices.Concat(gos, p.noise, []Range{{p.stack.Start, top}}) {
		all = without(all, r)
	}
	return all
}
