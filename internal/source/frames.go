package source

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
		if frame.Function != "" {
			frame.Where = fmt.Sprintf("%s (%s)", frame.Function, filepath.Base(m.path))
		}
		return resolved{[]finding.Frame{frame}, r.isMain}
	}
	// The innermost function is at the line, and each other at its call of the one before.
	for _, function := range slices.Backward(m.functionsAt(u, call)) {
		r.frames = append(r.frames, m.frame(cmp.Or(m.nameOf(u, function), readable(symbol)), u, at))
		file, _ := function.Val(dwarf.AttrCallFile).(int64)
		line, _ := function.Val(dwarf.AttrCallLine).(int64)
		// The main that calls a Fortran program is the compiler's.
		if m.declaration(function).Val(dwarf.AttrMainSubprogram) != nil || uint64(file) >= uint64(len(u.files)) || u.files[file] == nil {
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

// A function is a subprogram, or a copy of one that was inlined.
type function struct {
	*dwarf.Entry
	ranges [][2]uint64
}

// functionsAt returns the function that holds an address, and then those that were inlined into it there.
func (m *module) functionsAt(u *unit, address uint64) (functions []*dwarf.Entry) {
	if u.scopes == nil {
		m.readFunctions(u)
	}
	for _, f := range u.functions {
		if holds(f.ranges, address) {
			if f.Tag == dwarf.TagSubprogram {
				functions = nil
			}
			functions = append(functions, f.Entry)
		}
	}
	return functions
}

func (m *module) readFunctions(u *unit) {
	u.scopes = map[dwarf.Offset]string{}
	entries := m.data.Reader()
	entries.Seek(u.entry.Offset)
	_, _ = entries.Next()
	for open := []string{""}; len(open) > 0 && u.entry.Children; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return
		}
		scope := open[len(open)-1]
		switch entry.Tag {
		case 0:
			open = open[:len(open)-1]
		case dwarf.TagSubprogram, dwarf.TagInlinedSubroutine:
			if ranges, _ := m.data.Ranges(entry); len(ranges) > 0 {
				u.functions = append(u.functions, function{entry, ranges})
			}
			u.scopes[entry.Offset], scope = scope, ""
		case dwarf.TagNamespace, dwarf.TagClassType, dwarf.TagStructType, dwarf.TagUnionType, dwarf.TagModule:
			if name := plainName(entry); name != "" {
				scope += name + "::"
			}
		}
		if entry.Children {
			open = append(open, scope)
		}
	}
}

// plainName leaves out a template's arguments, and the mark of the compiler's own copy.
func plainName(entry *dwarf.Entry) string {
	name, _ := entry.Val(dwarf.AttrName).(string)
	if !strings.HasPrefix(name, "operator") {
		name, _, _ = strings.Cut(name, "<")
	}
	return readable(name)
}

// nameOf gives a function's name with its class, namespace or module.
func (m *module) nameOf(u *unit, function *dwarf.Entry) string {
	declaration := m.declaration(function)
	linkage, _ := declaration.Val(dwarf.AttrLinkageName).(string)
	name := u.scopes[declaration.Offset] + plainName(declaration)
	if _, inUnit := u.scopes[declaration.Offset]; !inUnit { // as after link-time optimization
		name = cmp.Or(readable(linkage), name)
	}
	if name == "operator()" {
		return "lambda"
	}
	return name
}

// declaration follows an inlined copy or a method's definition to the entry that has the name.
func (m *module) declaration(entry *dwarf.Entry) *dwarf.Entry {
	const maxLinks = 4
	for range maxLinks {
		origin, linked := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if !linked {
			break
		}
		entries := m.data.Reader()
		entries.Seek(origin)
		next, _ := entries.Next()
		entry = cmp.Or(next, entry)
	}
	return entry
}
