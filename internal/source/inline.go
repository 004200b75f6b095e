package source

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// resolved is what is known of one call instruction.
type resolved struct {
	frames []finding.Frame // innermost first
	isMain bool
}

func (m *module) framesAt(call uint64) (frames []finding.Frame, isMain bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	r, known := m.resolved[call]
	if !known {
		r = m.resolve(call)
		m.resolved[call] = r
	}
	return r.frames, r.isMain
}

func (m *module) resolve(call uint64) (r resolved) {
	symbol := m.symbolAt(call)
	r.isMain = symbol == "main" || symbol == "MAIN__"
	u, at := m.lineAt(call)
	if u == nil {
		frame := finding.Frame{Function: readable(symbol), Where: m.offsetText(call), Module: m.path, System: isInstalled(m.path)}
		if symbol != "" {
			frame.Where = fmt.Sprintf("%s (%s)", frame.Function, filepath.Base(m.path))
		}
		return resolved{[]finding.Frame{frame}, r.isMain}
	}
	// The innermost function is at the line, and each other at its call of the one before.
	for _, function := range slices.Backward(m.functionsAt(u, call)) {
		r.frames = append(r.frames, m.frame(m.nameOf(function, symbol), u, at))
		file, _ := function.Val(dwarf.AttrCallFile).(int64)
		line, _ := function.Val(dwarf.AttrCallLine).(int64)
		// The main that calls a Fortran program is the compiler's.
		if m.attribute(function, dwarf.AttrMainSubprogram) != nil || uint64(file) >= uint64(len(u.files)) || u.files[file] == nil {
			break
		}
		at = span{file: u.files[file], line: int(line)}
	}
	if r.frames == nil {
		r.frames = []finding.Frame{m.frame(readable(symbol), u, at)}
	}
	return r
}

// frame takes an installed module for the user's own if its source is at hand.
func (m *module) frame(function string, u *unit, at span) finding.Frame {
	file := u.pathOf(at.file)
	system := isInstalled(file) || isInstalled(m.path) && !exists(file)
	return finding.Frame{Function: function, Where: fmt.Sprintf("%s:%d", file, at.line), Module: m.path, System: system}
}

// functionsAt returns the function that holds an address, and then those that were inlined into it there.
func (m *module) functionsAt(u *unit, address uint64) (functions []*dwarf.Entry) {
	entries := m.data.Reader()
	entries.Seek(u.entry.Offset)
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil || entry.Tag == u.entry.Tag && entry.Offset != u.entry.Offset {
			return functions
		}
		if entry.Tag == dwarf.TagSubprogram && m.covers(entry, address) {
			functions = []*dwarf.Entry{entry}
		} else if entry.Tag == dwarf.TagInlinedSubroutine && m.covers(entry, address) {
			functions = append(functions, entry)
		}
	}
}

// nameOf prefers a mangled name, which has the function's class or module in it.
func (m *module) nameOf(function *dwarf.Entry, symbol string) string {
	linkage, _ := m.attribute(function, dwarf.AttrLinkageName).(string)
	if function.Tag == dwarf.TagSubprogram {
		linkage = cmp.Or(linkage, symbol)
	}
	if name := readable(linkage); strings.Contains(name, "::") {
		return name
	}
	name, _ := m.attribute(function, dwarf.AttrName).(string)
	if !strings.HasPrefix(name, "operator") {
		name, _, _ = strings.Cut(name, "<")
	}
	return cmp.Or(readable(name), readable(linkage))
}

// attribute follows an inlined copy or a method's definition to the declaration that has it.
func (m *module) attribute(entry *dwarf.Entry, attribute dwarf.Attr) any {
	const maxLinks = 4
	for range maxLinks {
		if value := entry.Val(attribute); value != nil {
			return value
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
	return nil
}

// readable gives a symbol of C, C++ or Fortran as its source has it, without parameters.
func readable(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, ".") // the compiler's copies, such as solve.constprop.0
	if module, procedure, found := strings.Cut(symbol, "_MOD_"); found && strings.HasPrefix(module, "__") {
		return module[len("__"):] + "::" + procedure
	}
	name := demangle.Filter(symbol, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams)
	name, _, _ = strings.Cut(name, "[abi:")
	return strings.ReplaceAll(name, "(anonymous namespace)::", "")
}
