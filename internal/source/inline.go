package source

import (
	"debug/dwarf"
	"fmt"
	"slices"
)

// inlinedFrames gives the functions whose code is at an address, innermost first, from the tree of
// debug information. The first is at the given line, and each other at its call of the one before.
func (m *module) inlinedFrames(address uint64, line string) []Frame {
	entries := m.data.Reader()
	unit, err := entries.SeekPC(address)
	if err != nil {
		return nil
	}
	var frames []Frame
	for _, function := range slices.Backward(m.functionsAt(entries, address)) {
		frames = append(frames, Frame{m.nameOf(function), line})
		line = m.callSite(unit, function)
	}
	return frames
}

// functionsAt reads the rest of a unit, and returns the functions that hold an address, outermost first.
func (m *module) functionsAt(entries *dwarf.Reader, address uint64) (functions []*dwarf.Entry) {
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil || entry.Tag == dwarf.TagCompileUnit {
			return functions
		}
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		if m.covers(entry, address) {
			functions = append(functions, entry)
		}
	}
}

// nameOf follows an inlined copy or a method's definition to the declaration that has the name.
func (m *module) nameOf(entry *dwarf.Entry) string {
	const maxLinks = 4
	for range maxLinks {
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			return name
		}
		origin, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		entries := m.data.Reader()
		entries.Seek(origin)
		if entry, _ = entries.Next(); !ok || entry == nil {
			break
		}
	}
	return ""
}

func (m *module) callSite(unit, inlined *dwarf.Entry) string {
	file, _ := inlined.Val(dwarf.AttrCallFile).(int64)
	line, _ := inlined.Val(dwarf.AttrCallLine).(int64)
	rows, _ := m.data.LineReader(unit)
	if rows == nil || file < 0 || int(file) >= len(rows.Files()) || rows.Files()[file] == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", absolute(unit, rows.Files()[file]), line)
}
