package source

import (
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"runtime"
	"slices"
)

// An Overrun is the variable that a buffer begins in, and the bytes by which it passes that variable's end.
type Overrun struct {
	Name   string
	Excess int64
}

// A variable is a named stretch of memory. Start counts from a module's load bias or from the top of a frame.
type variable struct {
	Name        string
	Start, Size int64
}

func (v variable) holds(at int64) bool { return v.Start <= at && at < v.Start+v.Size }

func (v variable) overrunTo(end int64) Overrun { return Overrun{v.Name, end - v.Start - v.Size} }

// widest finds, among the variables that hold an address, the one that reaches furthest.
func widest(variables []variable, at int64) (found variable, ok bool) {
	for _, v := range variables {
		if v.holds(at) && (!ok || v.Start+v.Size > found.Start+found.Size) {
			found, ok = v, true
		}
	}
	return found, ok
}

// OverrunStatic finds the variable of a module in which size bytes at an offset begin, if they do not end in it.
func OverrunStatic(path string, at, size int64) (Overrun, bool) {
	m := cachedModule(path)
	if m == nil {
		return Overrun{}, false
	}
	v, ok := widest(m.statics(path), at)
	return v.overrunTo(at + size), ok && at+size > v.Start+v.Size
}

// OverrunLocal is OverrunStatic for the frame of the function that holds a return address. at counts
// from the frame's top, and so is negative.
//
// A compiler lets objects share a slot, and some of them have no name. Those of one slot begin together,
// so an overrun is certain only once it reaches another slot, the return address or the next frame.
func OverrunLocal(path string, returnAddress uint64, at, size int64) (Overrun, bool) {
	returnAddressSize := int64(0) // other processors keep it below the variables
	if runtime.GOARCH == "amd64" {
		returnAddressSize = 8
	}
	m := cachedModule(path)
	if m == nil {
		return Overrun{}, false
	}
	locals, end := m.locals(returnAddress-1), at+size
	v, ok := widest(locals, at)
	return v.overrunTo(at + size), ok && (end > -returnAddressSize ||
		slices.ContainsFunc(locals, func(next variable) bool { return v.Start+v.Size <= next.Start && next.Start < end }))
}

// variables is what has been read of a module's.
type variables struct {
	static []variable
	read   bool
	local  map[uint64][]variable // by instruction
}

func (m *module) statics(path string) []variable {
	modules.Lock()
	defer modules.Unlock()
	if !m.variables.read {
		m.variables.static, m.variables.read = readStatics(path), true
	}
	return m.variables.static
}

func readStatics(path string) (list []variable) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.Symbols() // a stripped module has none
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT {
			list = append(list, variable{s.Name, int64(s.Value), int64(s.Size)})
		}
	}
	return list
}

func (m *module) locals(instruction uint64) []variable {
	modules.Lock()
	defer modules.Unlock()
	list, known := m.variables.local[instruction]
	if !known && m.data != nil {
		if m.variables.local == nil {
			m.variables.local = map[uint64][]variable{}
		}
		list = m.readLocals(instruction)
		m.variables.local[instruction] = list
	}
	return list
}

// DWARF's operations.
const (
	opFrameOffset = 0x91 // DW_OP_fbreg
	opFrameTop    = 0x9c // DW_OP_call_frame_cfa
)

func (m *module) readLocals(instruction uint64) []variable {
	entries := m.data.Reader()
	if _, err := entries.SeekPC(instruction); err != nil {
		return nil
	}
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil || entry.Tag == dwarf.TagCompileUnit {
			return nil
		}
		base, _ := entry.Val(dwarf.AttrFrameBase).([]byte)
		if entry.Tag != dwarf.TagSubprogram || !entry.Children || !slices.Equal(base, []byte{opFrameTop}) {
			continue
		}
		if m.covers(entry, instruction) {
			return m.readScope(entries)
		}
	}
}

// readScope reads the variables of a scope, and of the blocks and inlined calls in it, that stay in one slot.
func (m *module) readScope(entries *dwarf.Reader) (list []variable) {
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil || entry.Tag == 0 {
			return list
		}
		if entry.Children && (entry.Tag == dwarf.TagLexDwarfBlock || entry.Tag == dwarf.TagInlinedSubroutine) {
			list = append(list, m.readScope(entries)...)
			continue
		}
		entries.SkipChildren()
		if v, ok := m.localOf(entry); ok {
			list = append(list, v)
		}
	}
}

func (m *module) localOf(entry *dwarf.Entry) (variable, bool) {
	location, _ := entry.Val(dwarf.AttrLocation).([]byte)
	if len(location) < 2 || location[0] != opFrameOffset {
		return variable{}, false
	}
	start, length := signedLEB128(location[1:])
	if origin, inlined := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset); inlined {
		entries := m.data.Reader()
		entries.Seek(origin)
		if entry, _ = entries.Next(); entry == nil {
			return variable{}, false
		}
	}
	name, _ := entry.Val(dwarf.AttrName).(string)
	typeAt, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
	t, err := m.data.Type(typeAt)
	if err != nil || 1+length != len(location) || start >= 0 || t.Size() <= 0 {
		return variable{}, false
	}
	return variable{name, start, t.Size()}, true
}

// signedLEB128 differs from binary.Varint, which folds the sign into the lowest bit.
func signedLEB128(data []byte) (value int64, length int) {
	raw, length := binary.Uvarint(data)
	unused := max(64-7*length, 0)
	return int64(raw<<unused) >> unused, length
}
