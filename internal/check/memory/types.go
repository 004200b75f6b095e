package memory

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/source"
)

const typeCheckName, signCheckName = "type-mismatch", "signedness"

// A typeCheck is made once, since it reads many variables.
type typeCheck struct {
	site      job.Site
	signature datatype.Signature
	extent    int
	several   bool
	origin    uintptr // the object, or the call that allocated it
}

// A view is a type as which the program sees the memory from an address on.
type view struct {
	name    string
	start   uintptr
	of      *source.Type
	repeats bool // it is a pointer's, which says nothing of how many there are
}

// A verdict is how a view suits a buffer. It is zero if the view has nothing to say.
type verdict struct {
	agrees, untyped bool
	mismatch        string
}

func (c *checker) checkType(b datatype.Buffer, o object) {
	if element := b.Type.Element(); element == datatype.Byte || element == datatype.Packed || o.storage == gap || o.storage == freed {
		return
	}
	key := typeCheck{c.rank.Site(), b.Type.Signature(b.Type.Size()), b.Type.Extent(), b.Count > 1, o.start}
	if o.storage == heap || o.storage == allocated {
		key.origin = o.caller + uintptr(o.site)
	}
	suspected, known := c.typed[key]
	if !known {
		suspected = remember(&c.typed, key, c.judgeType(b, o))
	}
	if suspected != "" {
		c.suspect = suspect{c.rank.Site(), o, suspected}
	}
}

// judgeType reports a mismatch. One that only the data can prove it gives back.
func (c *checker) judgeType(b datatype.Buffer, o object) (suspected string) {
	inSign, _ := c.findMismatch(b, o, true)
	if inSign == "" {
		return ""
	}
	switch mismatch, isDouble := c.findMismatch(b, o, false); {
	case mismatch == "":
		c.rank.Warn(signCheckName, func() error {
			return c.withOrigin(fault.New(fault.Type, "%s", inSign), &o).
				Advise("Only the sign differs. That spoils a minimum or maximum, once a value has its top bit set.")
		})
	case isDouble && c.mayBeWorkSpace(b, o):
		return mismatch
	default:
		c.reportMismatch(mismatch, o)
	}
	return ""
}

func (c *checker) reportMismatch(mismatch string, o object) {
	c.rank.Survivable(typeCheckName, func() error {
		return c.withOrigin(fault.New(fault.Type, "%s", mismatch), &o).
			Advise("The datatype must match the variable's type. MPI_BYTE and MPI_PACKED match any.")
	})
}

// findMismatch trusts a variable's own type. For other memory it goes by the pointers that lead there.
func (c *checker) findMismatch(b datatype.Buffer, o object, signs bool) (mismatch string, isDouble bool) {
	all := &frames{c, c.program.Stack(), nil}
	if all.count() == 0 || c.codeAt(all.stack.ReturnAddresses[0]).Function == nil {
		return "", false // a library may see its caller's work space as any type
	}
	owners, certain := c.ownersOf(all, firstByte(b), o)
	for _, v := range owners {
		found := judge(view{v.Name, v.start, v.Type, false}, b, signs)
		if found.mismatch == "" {
			return "", false
		}
		// An array may be a pool, as the work arrays of Fortran 77 are.
		mismatch, certain = found.mismatch, certain && v.Type.Kind != source.Array
	}
	if mismatch != "" && certain {
		return mismatch, false
	}
	s := search{frames: all, buffer: b, object: o, signs: signs, declared: mismatch != ""}
	s.run()
	switch {
	case s.excused:
		return "", false
	case s.declared:
		return mismatch, false
	}
	return s.mismatch, s.isDouble
}

// ownersOf lists the variables at an address. certain is false if an object without a name may be there in their place.
func (c *checker) ownersOf(all *frames, address uintptr, o object) (owners []placed, certain bool) {
	if o.storage == local {
		in, _ := all.at(o.frame)
		if in.OwnSlots {
			return o.owners, true
		}
		// Fortran has temporaries everywhere. In C, one can share the slot only of what is not yet in use.
		if in.Fortran || slices.ContainsFunc(o.owners, func(v placed) bool { return !v.Declared(in.offset) }) {
			return nil, false
		}
		return o.owners, false
	}
	if o.storage != static {
		return nil, false
	}
	add := func(variables []*source.Variable, machine *source.Machine) {
		for _, v := range variables {
			if v.Static() {
				start, _ := v.Locate(machine).Address()
				if owner := (placed{v, uintptr(start)}); owner.start <= address && address < owner.end() {
					owners = append(owners, owner)
				}
			}
		}
	}
	path, offset := c.program.Module(address)
	add(source.Globals(path), &source.Machine{Bias: uint64(address - offset)})
	for frame := range all.count() {
		if in, machine := all.at(frame); in.Function != nil {
			add(in.Statics(), machine)
		}
	}
	return owners, true
}

// judge compares some of the buffer's elements with what the view has in their places.
func judge(v view, b datatype.Buffer, signs bool) (found verdict) {
	const maxGroups, maxEach = 64, 16
	position, groups := 0, 0
	for basic, count := range b.Type.Basics(b.Count) {
		for i := range min(count, maxEach) {
			if i == maxEach-1 {
				i = count - 1
			}
			for offset := range b.RunsAt(position+i*basic.Size(), 1) {
				leaf, within, path := v.leafAt(addressOf(b.Base)+uintptr(offset), b)
				switch {
				case leaf == nil:
				case leaf.Kind == source.Opaque || leaf.Kind == source.Character:
					found.untyped = true
				case suits(basic, leaf, within, b, !v.repeats && leaf == v.of) && (!signs || !differInSign(basic, leaf)):
					found.agrees = true
				case v.isOutOfStep(b, position+i*basic.Size()):
					return verdict{mismatch: fmt.Sprintf("the datatype's extent is %d bytes, but each %s of %q takes %d", b.Type.Extent(), v.item().Name, v.name, v.item().Size)}
				default:
					return verdict{mismatch: describeMismatch(v.name+path, leaf, basic, b.Type)}
				}
			}
		}
		if position, groups = position+count*basic.Size(), groups+1; groups == maxGroups {
			break
		}
	}
	return found
}

func (v view) item() *source.Type {
	if v.of.Kind == source.Array {
		return v.of.Element
	}
	return v.of
}

// isOutOfStep reports that a mismatch lies past the first item, because the datatype's items are not as far apart as the structs.
func (v view) isOutOfStep(b datatype.Buffer, position int) bool {
	return position >= b.Type.Size() && v.item().Kind == source.Struct && !b.Type.Predefined() && int64(b.Type.Extent()) != v.item().Size
}

func (v view) leafAt(address uintptr, b datatype.Buffer) (leaf *source.Type, within int64, path string) {
	offset, size := int64(address-v.start), v.of.Size
	// What follows a struct may be its payload, or the rest of a derived class, unless the call counts such items.
	counted := v.start == addressOf(b.Base) && b.Count > 1 && !b.Type.Predefined()
	if v.repeats && size > 0 && offset > 0 && (v.of.Kind != source.Struct || counted) {
		offset %= size
	}
	return v.of.Leaf(offset)
}

// suits lets signs differ, and takes a complex number for two reals. alone is for a variable that is just the leaf.
func suits(basic *datatype.Type, leaf *source.Type, within int64, b datatype.Buffer, alone bool) bool {
	size, leafSize := int64(basic.Size()), leaf.Size
	if leaf.Kind == source.Complex {
		leafSize /= 2
	}
	kind := basic.Kind()
	if kind == datatype.Complex || kind == datatype.ExtendedComplex {
		size /= 2
	}
	fits := size == leafSize && within%size == 0
	isReal := leaf.Kind == source.Float || leaf.Kind == source.Complex
	switch {
	case size == 1 && kind != datatype.Logical: // programs move bytes as characters too, but then all of them
		return !alone || within > 0 || int64(b.Size()) >= leaf.Size || basic == datatype.Byte || basic == datatype.Packed
	case leafSize == 16 && !b.Type.Predefined(), leafSize == 16 && !isReal, leafSize == 2 && isReal: // C has no datatype for these
		return true
	case kind == datatype.Logical:
		return fits && (leaf.Kind == source.Boolean || leaf.Kind == source.Integer && !leaf.Fortran)
	case kind >= datatype.Float:
		return fits && isReal
	}
	inHalves := alone && size < leafSize && int64(b.Size()) == leafSize
	return (fits || inHalves) && (leaf.Kind == source.Integer || leaf.Kind == source.Pointer)
}

// differInSign spares Fortran, which has no unsigned variables.
func differInSign(basic *datatype.Type, leaf *source.Type) bool {
	if leaf.Fortran || int64(basic.Size()) != leaf.Size {
		return false
	}
	return leaf.Signed && basic.Kind() == datatype.Unsigned || leaf.Unsigned && basic.Kind() == datatype.Signed
}

func describeMismatch(name string, leaf *source.Type, basic, whole *datatype.Type) string {
	has := "is"
	if whole != basic {
		has = "has"
	}
	if name == "" { // the compiler's copy of an argument
		name = "the buffer"
	} else {
		name = strconv.Quote(name)
	}
	return fmt.Sprintf("the datatype %s %s, but the type of %s is %s", has, basic.Name(), name, leaf.Name)
}
