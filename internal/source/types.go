package source

import (
	"cmp"
	"debug/dwarf"
)

// A Kind is what a type's bytes mean.
type Kind uint8

// The kinds.
const (
	Opaque    Kind = iota // void, a union, or anything else that may hold any data
	Character             // which may too
	Integer
	Boolean
	Float
	Complex
	Pointer // or the descriptor of a Fortran array, which begins with one
	Array
	Struct
)

// A Type is a variable's, without its qualifiers.
type Type struct {
	Name             string
	Kind             Kind
	Size             int64 // 0 if only the running program knows it
	Fortran          bool
	Signed, Unsigned bool // an enumeration is neither
	Members          []Member
	Element          *Type // of an array

	module *module
	target dwarf.Offset
}

// A Member is a field of a struct, or a base class, which has no name.
type Member struct {
	Name   string
	Offset int64
	Type   *Type
}

// Target is what a pointer points to. It is read on demand, since pointers lead to most of a program's types.
func (t *Type) Target() *Type {
	t.module.variables.Lock()
	defer t.module.variables.Unlock()
	return t.module.typeAt(t.target, t.Fortran)
}

const wordSize = 8

func (m *module) typeOf(entry *dwarf.Entry, fortran bool) *Type {
	at, _ := m.inherited(entry, dwarf.AttrType).(dwarf.Offset)
	return m.typeAt(at, fortran)
}

func (m *module) typeAt(at dwarf.Offset, fortran bool) *Type {
	if t, known := m.variables.types[at]; known {
		return t
	}
	t := &Type{Fortran: fortran, module: m}
	m.variables.types[at] = t
	entries := m.data.Reader()
	if entries.Seek(at); at != 0 {
		if entry, _ := entries.Next(); entry != nil {
			m.readType(t, entry, entries)
		}
	}
	return t
}

func (m *module) readType(t *Type, entry *dwarf.Entry, entries *dwarf.Reader) {
	t.Name, _ = entry.Val(dwarf.AttrName).(string)
	t.Size, _ = entry.Val(dwarf.AttrByteSize).(int64)
	t.target, _ = entry.Val(dwarf.AttrType).(dwarf.Offset)
	switch entry.Tag {
	case dwarf.TagTypedef, dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		name := t.Name
		*t = *m.typeOf(entry, t.Fortran)
		t.Name = cmp.Or(t.Name, name)
	case dwarf.TagBaseType:
		encoding, _ := entry.Val(dwarf.AttrEncoding).(int64)
		t.Kind, t.Signed, t.Unsigned = kindOf(encoding, t.Size), encoding == encodingSigned, encoding == encodingUnsigned
	case dwarf.TagEnumerationType:
		t.Kind = kindOf(encodingSigned, t.Size)
	case dwarf.TagStringType:
		t.Kind = Character
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		t.Name, t.Kind, t.Size = "a pointer", Pointer, wordSize
	case dwarf.TagArrayType:
		m.readArray(t, entry, entries)
	case dwarf.TagStructType, dwarf.TagClassType:
		m.readMembers(t, entry, entries)
	}
}

// DWARF's encodings.
const (
	encodingBoolean  = 2
	encodingComplex  = 3
	encodingFloat    = 4
	encodingSigned   = 5
	encodingUnsigned = 7
)

func kindOf(encoding, size int64) Kind {
	switch {
	case encoding == encodingBoolean:
		return Boolean
	case size == 1:
		return Character
	case encoding == encodingComplex:
		return Complex
	case encoding == encodingFloat:
		return Float
	case encoding == encodingSigned || encoding == encodingUnsigned:
		return Integer
	}
	return Opaque
}

func (m *module) readArray(t *Type, entry *dwarf.Entry, entries *dwarf.Reader) {
	if entry.Val(dwarf.AttrDataLocation) != nil {
		t.Name, t.Kind, t.Size = "a descriptor", Pointer, 0
		return
	}
	t.Kind, t.Element = Array, m.typeOf(entry, t.Fortran)
	t.Size = t.Element.Size
	for dimension := range children(entry, entries) {
		first, fixed := dimension.Val(dwarf.AttrLowerBound).(int64)
		if dimension.Val(dwarf.AttrLowerBound) == nil {
			if fixed = true; t.Fortran {
				first = 1
			}
		}
		count, _ := dimension.Val(dwarf.AttrCount).(int64)
		if last, known := dimension.Val(dwarf.AttrUpperBound).(int64); known && fixed {
			count = last - first + 1
		}
		t.Size *= max(count, 0)
	}
}

func (m *module) readMembers(t *Type, entry *dwarf.Entry, entries *dwarf.Reader) {
	t.Kind = Struct
	for member := range children(entry, entries) {
		// A static member, a bit field and a virtual base have no plain offset.
		offset, placed := member.Val(dwarf.AttrDataMemberLoc).(int64)
		if placed && member.Val(dwarf.AttrBitSize) == nil {
			name, _ := member.Val(dwarf.AttrName).(string)
			t.Members = append(t.Members, Member{name, offset, m.typeOf(member, t.Fortran)})
		}
	}
}

// Leaf finds what is neither array nor struct at an offset, and how far into it that is. The path leads there through
// the members. It gives nil for padding.
func (t *Type) Leaf(offset int64) (leaf *Type, within int64, path string) {
	switch {
	case offset < 0 || t.Size > 0 && offset >= t.Size:
	case t.Kind == Array && t.Element.Size > 0:
		return t.Element.Leaf(offset % t.Element.Size)
	case t.Kind == Struct:
		for _, member := range t.Members {
			if member.Type.Size == 0 {
				continue
			}
			if leaf, within, path = member.Type.Leaf(offset - member.Offset); leaf != nil {
				return leaf, within, member.Step() + path
			}
		}
	case t.Kind != Array:
		return t, offset, ""
	}
	return nil, 0, ""
}

// Step is what a member adds to a path. A base class and the insides of the standard library add nothing.
func (m Member) Step() string {
	if m.Name == "" || m.Name[0] == '_' {
		return ""
	}
	if m.Type.Fortran {
		return "%" + m.Name
	}
	return "." + m.Name
}
