package memory

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/source"
)

// A search looks through the variables in scope for those that lead to a buffer. Memory may be seen as several
// types, so one view that agrees with the datatype outweighs all that do not.
type search struct {
	*frames
	buffer   datatype.Buffer
	object   object
	signs    bool // they must agree too
	declared bool // the object has a type of its own, which does not agree

	early    bool // the variable in hand may still hold what an earlier one left there
	excused  bool
	mismatch string
	isDouble bool    // the view that gave it is a C pointer to double
	nameless bool    // its variable is the compiler's own
	nearest  uintptr // where the view that gave the mismatch starts
	steps    int
	visited  map[visit]bool
}

type visit struct {
	address uint64
	of      *source.Type
}

// A route is how the search came to a value.
type route struct {
	name      string
	pointers  int // that it has followed
	parameter bool
}

const maxPointers, maxElements, maxSteps = 3, 64, 1 << 15

func (s *search) run() {
	s.visited = map[visit]bool{}
	var modules []code
	for frame := range s.count() {
		in, machine := s.at(frame)
		if in.Function == nil {
			continue
		}
		for _, v := range in.Variables {
			if v.Scope.Holds(in.offset) {
				s.early = !v.Parameter && !in.Fortran && !v.Declared(in.offset)
				s.variable(v, v.Locate(machine))
			}
		}
		if !slices.ContainsFunc(modules, func(other code) bool { return other.path == in.path }) {
			modules = append(modules, in)
		}
	}
	s.early = false
	for _, in := range modules {
		machine := &source.Machine{Bias: in.bias, Read: readWord, Register: func(int) (uint64, bool) { return 0, false }}
		for _, v := range source.Globals(in.path) {
			if at := v.Locate(machine); !at.Lost() { // as a thread's own is
				s.variable(v, at)
			}
		}
	}
	s.excused = s.excused || s.steps > maxSteps && !s.declared
}

func (s *search) variable(v *source.Variable, at source.Location) {
	from := route{name: v.Name, parameter: v.Parameter}
	// An array whose size or place is not fixed is like a pointer, as are Fortran's dummy arguments.
	if !v.Fixed() && (v.Type.Kind == source.Array || v.Parameter && v.Type.Fortran && v.Type.Kind != source.Pointer) {
		element := v.Type
		if element.Kind == source.Array {
			element = element.Element
		}
		if address, ok := at.Address(); ok {
			s.consider(view{v.Name, uintptr(address), element, v.Type.Kind == source.Array}, from, !v.Parameter && v.Type.Size == 0)
		} else if at.Lost() && v.Type.Kind == source.Array {
			s.doubt(element)
		}
	}
	s.walk(at, 0, v.Type, from)
}

func (s *search) walk(at source.Location, offset int64, t *source.Type, from route) {
	if s.steps++; s.steps > maxSteps || s.excused {
		return
	}
	switch t.Kind {
	case source.Struct:
		for _, member := range t.Members {
			if mayHoldPointers(member.Type) {
				s.walk(at, offset+member.Offset, member.Type, route{from.name + member.Step(), from.pointers, false})
			}
		}
	case source.Array:
		for i := int64(0); mayHoldPointers(t) && i < maxElements && i*t.Element.Size < t.Size; i++ {
			s.walk(at, offset+i*t.Element.Size, t.Element, from)
		}
	case source.Pointer:
		if address, lost := at.Word(offset, readWord); lost {
			s.doubt(t.Target())
		} else if address != 0 {
			s.follow(address, t.Target(), from)
		}
	}
}

func mayHoldPointers(t *source.Type) bool {
	return t.Kind == source.Pointer || t.Kind == source.Struct || t.Kind == source.Array && mayHoldPointers(t.Element)
}

func (s *search) follow(address uint64, target *source.Type, from route) {
	s.consider(view{from.name, uintptr(address), target, true}, from, true)
	if from.pointers == maxPointers || !mayHoldPointers(target) || s.visited[visit{address, target}] {
		return
	}
	s.visited[visit{address, target}] = true
	o, count := s.checker.objectAt(uintptr(address)), int64(1)
	if !o.bounded() && o.storage != unnamed {
		return
	}
	if size := int64(o.end - o.start); o.storage == heap && o.start == uintptr(address) && target.Size > 0 && size%target.Size == 0 {
		count = min(size/target.Size, maxElements)
	} else if o.storage == heap && uintptr(address)+uintptr(target.Size) > o.end {
		return
	}
	for i := range count {
		s.walk(source.At(address), i*target.Size, target, route{from.name, from.pointers + 1, false})
	}
}

// consider weighs a view that starts at the buffer, or before it in the same object.
func (s *search) consider(v view, from route, mayAccuse bool) {
	first, o := firstByte(s.buffer), &s.object
	exact := v.start == first || v.start == addressOf(s.buffer.Base) && o.holds(v.start)
	if !exact && (v.start > first || !o.holds(v.start)) {
		return
	}
	switch found := judge(v, s.buffer, s.signs); {
	// A wrapper takes any buffer as void * or char *. Elsewhere such a pointer is the sign of a pool.
	case found.agrees, found.untyped && !from.parameter && !s.declared:
		s.excused = true
	case v.start < s.nearest || s.early:
	case found.mismatch != "" && mayAccuse && (exact || v.start == o.start && from.pointers <= 1):
		if v.start > s.nearest || s.mismatch == "" || s.nameless {
			s.nearest, s.mismatch, s.nameless = v.start, found.mismatch, v.name == ""
			s.isDouble = v.of.Kind == source.Float && v.of.Size == 8 && !v.of.Fortran
		}
	case v.start > s.nearest && !found.untyped:
		s.nearest, s.mismatch = v.start, ""
	}
}

// doubt is for a pointer whose value is gone. It may be the very one that was passed.
func (s *search) doubt(target *source.Type) {
	if first, _, _ := target.Leaf(0); first != nil && target.Kind != source.Pointer && judge(view{"", firstByte(s.buffer), target, true}, s.buffer, s.signs).agrees {
		s.excused = true
	}
}
