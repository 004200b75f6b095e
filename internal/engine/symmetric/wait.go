package symmetric

import (
	"cmp"
	"fmt"
	"math"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A Comparison relates an element to a value.
type Comparison int

// The comparisons.
const ( //c:shmem_h
	Equal          Comparison = iota + 1 // = SHMEM_CMP_EQ
	NotEqual                             // = SHMEM_CMP_NE
	Greater                              // = SHMEM_CMP_GT
	GreaterOrEqual                       // = SHMEM_CMP_GE
	Less                                 // = SHMEM_CMP_LT
	LessOrEqual                          // = SHMEM_CMP_LE
)

var comparisons = [...]struct {
	sign  string
	holds [3]bool // for less, equal and greater
}{
	Equal:          {"==", [3]bool{false, true, false}},
	NotEqual:       {"!=", [3]bool{true, false, true}},
	Greater:        {">", [3]bool{false, false, true}},
	GreaterOrEqual: {">=", [3]bool{false, true, true}},
	Less:           {"<", [3]bool{true, false, false}},
	LessOrEqual:    {"<=", [3]bool{true, true, false}},
}

// A Quorum is how many elements must pass.
type Quorum int

// The quorums.
const (
	All  Quorum = iota
	Any         // one, which is named
	Some        // at least one, and all that pass are named
)

// A Watch is a condition on symmetric elements of the calling PE. Once it has passed Prepare it is a
// job.Condition. One without elements is done at once.
type Watch struct {
	Elements   datatype.Buffer // integers or floats of up to 8 bytes, side by side
	Quorum     Quorum
	Comparison Comparison
	Value      uint64                 // the bits of what every element is compared with
	Values     unsafe.Pointer         // or, if not nil, one for each
	Skip       func(element int) bool // if not nil, leaves elements out
	Indices    []int                  // for Some: room for every element

	// Done sets these.
	Index  int    // the last element that passed, or None
	Passed int    // how many Indices were filled in
	Seen   uint64 // the bits of the last element that was read

	pe      *PE
	pending int  // the last element that did not pass
	isStep  bool // a directed run knows when it looks
	peeks   bool
}

// Check refuses a comparison that does not exist.
func (w *Watch) Check() error {
	if w.Comparison < Equal || w.Comparison > LessOrEqual {
		return fault.New(fault.Arg, "%d as a comparison, which is none of the six", w.Comparison)
	}
	return nil
}

// Prepare checks a watch.
func (p *PE) Prepare(w *Watch) error {
	w.pe = p
	if err := w.Check(); err != nil {
		return p.misuse(fault.Arg, "passes %v", err)
	}
	if w.Elements.Count == 0 {
		return nil
	}
	_, err := p.checkWords(w.Elements, asVariable)
	return err
}

// Wait returns once the watch is done.
func (p *PE) Wait(w *Watch) error {
	if err := p.Prepare(w); err != nil {
		return err
	}
	if w.isStep = true; p.Rank.Directed() && w.Elements.Count > 0 {
		p.waitInSteps(w.Elements, w, w.holds)
	} else {
		p.Rank.WaitOnMemory(w)
	}
	return nil
}

// Test reports whether the watch is done.
func (p *PE) Test(w *Watch) (bool, error) {
	if err := p.Prepare(w); err != nil {
		return false, err
	}
	w.isStep = true
	p.awaitRead(w.Elements)
	return p.Rank.PollFor(w.Done, w.Describe), nil
}

// Read gives the bits of one of the PE's own symmetric elements, atomically.
func (p *PE) Read(address unsafe.Pointer, t *datatype.Type) (uint64, error) {
	if _, err := p.checkWords(wordAt(address, t), asVariable); err != nil {
		return 0, err
	}
	p.Rank.GiveWay()
	p.awaitRead(wordAt(address, t))
	return p.load(address, t.Size()), nil
}

// Done looks at the elements once.
func (w *Watch) Done() bool {
	if !w.isStep {
		w.pe.Rank.Escape(search.PollsMemory)
	}
	return w.Look(&w.pe.turns, w.pe.load)
}

// Turns say where the next search for any element of an array begins.
type Turns map[uintptr]int

// Look is Done for elements whose bits load gives.
func (w *Watch) Look(turns *Turns, load func(address unsafe.Pointer, size int) uint64) bool {
	count, first, empty := w.Elements.Count, 0, true
	if w.Quorum == Any && count > 1 {
		first = (*turns)[uintptr(w.Elements.Base)]
	}
	w.Index, w.Passed = None, 0
	for step := range count {
		i := (first + step) % count
		if w.Skip != nil && w.Skip(i) {
			continue
		}
		empty = false
		if size := w.Elements.Type.Size(); !w.passes(i, load(unsafe.Add(w.Elements.Base, i*size), size)) {
			if w.pending = i; w.Quorum == All {
				return false
			}
			continue
		}
		w.Index = i
		switch w.Quorum {
		case Any:
			w.passTurn(turns)
			return true
		case Some:
			w.Indices[w.Passed] = i
			w.Passed++
		}
	}
	return empty || w.Index != None
}

// passTurn makes a series of calls name every element that passes, as the standard asks.
func (w *Watch) passTurn(turns *Turns) {
	const maxArrays = 1024
	if w.Elements.Count > 1 && !w.peeks {
		if *turns == nil || len(*turns) > maxArrays {
			*turns = Turns{}
		}
		(*turns)[uintptr(w.Elements.Base)] = w.Index + 1
	}
}

func (w *Watch) wanted(i int) (bits uint64) {
	if w.Values == nil {
		return w.Value
	}
	size := w.Elements.Type.Size()
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&bits)), size), unsafe.Slice((*byte)(unsafe.Add(w.Values, i*size)), size))
	return bits
}

func (w *Watch) passes(i int, seen uint64) bool {
	t := w.Elements.Type
	size := t.Size()
	w.Seen = seen
	wanted, unused := w.wanted(i), 64-8*size
	var order int
	switch t.Kind() {
	case datatype.Float:
		a, b := float(w.Seen, size), float(wanted, size)
		if math.IsNaN(a) || math.IsNaN(b) {
			return w.Comparison == NotEqual
		}
		order = cmp.Compare(a, b)
	case datatype.Signed:
		order = cmp.Compare(int64(w.Seen<<unused), int64(wanted<<unused))
	default:
		order = cmp.Compare(w.Seen<<unused, wanted<<unused)
	}
	return comparisons[w.Comparison].holds[order+1]
}

// Describe words what is still missing.
func (w *Watch) Describe() job.Reason {
	subject, t := "a value", w.Elements.Type
	if w.Elements.Count > 1 {
		subject = fmt.Sprintf("element %d", w.pending)
		if w.Quorum != All {
			subject = fmt.Sprintf("any of %d elements, such as %s,", w.Elements.Count, subject)
		}
	}
	return job.Reason{Detail: fmt.Sprintf("for %s to be %s %v (it is %v)", subject, comparisons[w.Comparison].sign, number(w.wanted(w.pending), t), number(w.Seen, t))}
}

func float(bits uint64, size int) float64 {
	if size == 4 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func number(bits uint64, t *datatype.Type) any {
	switch unused := 64 - 8*t.Size(); t.Kind() {
	case datatype.Float:
		return float(bits, t.Size())
	case datatype.Signed:
		return int64(bits<<unused) >> unused
	default:
		return bits << unused >> unused
	}
}

// load is the one place where a PE reads its own memory to learn what others have done.
func (p *PE) load(address unsafe.Pointer, size int) (bits uint64) {
	if size == 8 {
		bits = loadFlag64((*uint64)(address))
	} else {
		within := int(uintptr(address) & 3)
		bits = uint64(loadFlag32((*uint32)(unsafe.Add(address, -within)))) >> (8 * within) & (1<<(8*size) - 1)
	}
	shm.Acquire(address)
	if p.Rank.On.FlagRead.Heard() {
		p.Flagged(address, size)
	}
	return bits
}
