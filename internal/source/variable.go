package source

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
)

// A Variable is one that the debug information describes.
type Variable struct {
	Name      string
	Type      *Type
	Line      int // of its declaration
	Parameter bool
	Scope     *Scope // nil outside functions
	// Returned is for one that may be its function's result, which C++ builds in the caller's memory.
	Returned bool

	unit     *debugUnit
	location any    // an expression, or the offset of a list of them
	slot     []byte // the expression for a parameter's place in the frame, if that is in its list
}

// A Scope is a function, a copy of one that was inlined, or a block.
type Scope struct {
	Function string // that it is, or is in
	Block    bool
	Outer    *Scope // nil for the frame's own function

	ranges  [][2]uint64
	inlined []inlinedCall
	result  *Type
	frame   *Function
}

// An inlinedCall is the code of another function in a scope.
type inlinedCall struct {
	ranges [][2]uint64
	line   int
}

func (s *Scope) inlinedAt(instruction uint64) int {
	return slices.IndexFunc(s.inlined, func(call inlinedCall) bool { return holds(call.ranges, instruction) })
}

// A Function is all that shares one frame.
type Function struct {
	Scope
	Variables []*Variable
	Fortran   bool
	// OwnSlots is false if the compiler may have given one place in the frame to several objects, some without a name.
	OwnSlots bool
	// OwnCalls is false if it may have merged like calls in different scopes into one.
	OwnCalls bool
	// Automatic is for a frame that may hold arrays of the user's which no variable is seen to have.
	Automatic bool

	unit      *debugUnit
	frameBase []byte
}

// A debugUnit is what one source file's variables share.
type debugUnit struct {
	module           *module
	entry            *dwarf.Entry
	fortran          bool
	hidesPushes      bool // it counts from the stack pointer as though no call pushed arguments, as clang does
	base             uint64
	lists, addresses []byte
	oldLists         bool
	functions        []*Function // without their variables, until they are asked for
	offsets          []dwarf.Offset
	statics          []*Variable // of its functions
}

// variables is what has been read of a module's.
type variables struct {
	sync.Mutex
	symbols   []Symbol
	globals   []*Variable
	units     map[dwarf.Offset]*debugUnit
	types     map[dwarf.Offset]*Type
	functions map[uint64]*Function // by instruction
}

// A Symbol is a static variable or a common block, as the linker knows it.
type Symbol struct {
	Name        string
	Start, Size uint64
}

var modulesWithVariables sync.Map // by path

// withVariables runs f on a module. It leaves the separate debug files of installed libraries unread.
func withVariables(path string, f func(*module)) {
	known, ok := modulesWithVariables.Load(path)
	if !ok {
		known, _ = modulesWithVariables.LoadOrStore(path, sync.OnceValue(func() *module { return readVariables(path) }))
	}
	m := known.(func() *module)()
	m.variables.Lock()
	defer m.variables.Unlock()
	f(m)
}

// SymbolAt finds, among the symbols that hold an offset in a module, the one that reaches furthest.
func SymbolAt(path string, at uint64) (found Symbol) {
	withVariables(path, func(m *module) {
		for _, s := range m.variables.symbols {
			if at-s.Start < s.Size && s.Start+s.Size > found.Start+found.Size {
				found = s
			}
		}
	})
	found.Name = cmp.Or(readable(found.Name), found.Name)
	return found
}

// Globals lists the variables of a module that are in no function.
func Globals(path string) (list []*Variable) {
	withVariables(path, func(m *module) { list = m.variables.globals })
	return list
}

// FunctionAt gives the function that a return address is in, or nil.
func FunctionAt(path string, returnAddress uint64) (f *Function) {
	withVariables(path, func(m *module) {
		var known bool
		if f, known = m.variables.functions[returnAddress]; !known && m.data != nil {
			f = m.findFunction(returnAddress - 1)
			m.variables.functions[returnAddress] = f
		}
	})
	return f
}

func readVariables(path string) *module {
	m := new(module)
	if file, err := elf.Open(path); err == nil {
		if file.Section(".debug_info") != nil {
			m = cmp.Or(cachedModule(path), m)
		}
		m.readVariables(file)
		_ = file.Close()
	}
	return m
}

func (m *module) readVariables(file *elf.File) {
	v := &m.variables
	v.units, v.types, v.functions = map[dwarf.Offset]*debugUnit{}, map[dwarf.Offset]*Type{}, map[uint64]*Function{}
	symbols, _ := file.Symbols() // a stripped module has none
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT {
			v.symbols = append(v.symbols, Symbol{s.Name, s.Value, s.Size})
		}
	}
	if m.data == nil {
		return
	}
	section := func(name string) (data []byte) {
		if s := file.Section(name); s != nil {
			data, _ = s.Data()
		}
		return data
	}
	info, lists, oldLists, addresses := file.Section(".debug_info"), section(".debug_loclists"), section(".debug_loc"), section(".debug_addr")
	entries := m.data.Reader()
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		u := &debugUnit{module: m, entry: entry, fortran: isFortran(entry), lists: lists}
		if u.oldLists = oldLists != nil && (lists == nil || isBeforeVersion5(info, entry)); u.oldLists {
			u.lists = oldLists
		}
		producer, _ := entry.Val(dwarf.AttrProducer).(string)
		u.hidesPushes = file.Machine == elf.EM_X86_64 && !strings.HasPrefix(producer, "GNU")
		u.base, _ = entry.Val(dwarf.AttrLowpc).(uint64)
		table, _ := entry.Val(dwarf.AttrAddrBase).(int64)
		u.addresses = addresses[min(uint64(table), uint64(len(addresses))):]
		v.units[entry.Offset] = u
		v.globals = u.readScope(v.globals, entry, entries, nil)
	}
}

// isBeforeVersion5 reads the end of a unit's header, where the size of an address used to be.
func isBeforeVersion5(info *elf.Section, unit *dwarf.Entry) bool {
	last := []byte{0}
	if info != nil && info.ReaderAt != nil {
		_, _ = info.ReadAt(last, int64(unit.Offset)-1)
	}
	return last[0] == wordSize
}

func isFortran(unit *dwarf.Entry) bool {
	language, _ := unit.Val(dwarf.AttrLanguage).(int64)
	return slices.Contains([]int64{0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d}, language)
}

func (m *module) findFunction(instruction uint64) *Function {
	entries := m.data.Reader()
	unit, err := entries.SeekPC(instruction)
	if err != nil || m.variables.units[unit.Offset] == nil {
		return nil
	}
	u := m.variables.units[unit.Offset]
	if u.functions == nil {
		for entry, _ := entries.Next(); entry != nil && entry.Tag != dwarf.TagCompileUnit; entry, _ = entries.Next() {
			if base, defined := entry.Val(dwarf.AttrFrameBase).([]byte); defined {
				u.functions, u.offsets = append(u.functions, u.newFunction(entry, base)), append(u.offsets, entry.Offset)
			} else if code, _ := entry.Val(dwarf.AttrLocation).([]byte); entry.Tag == dwarf.TagVariable && isAddress(code) {
				u.statics = append(u.statics, u.readVariable(entry, nil))
			}
		}
	}
	// The linker leaves the copies of an inline function that it has dropped at address 0.
	i := slices.IndexFunc(u.functions, func(f *Function) bool { return f.Holds(instruction+1) && f.ranges[0][0] != 0 })
	if i < 0 {
		return nil
	}
	f := u.functions[i]
	if entries.Seek(u.offsets[i]); f.Variables == nil {
		if entry, _ := entries.Next(); entry != nil {
			f.Function, _ = m.inherited(entry, dwarf.AttrName).(string)
			f.Variables = u.readScope(nil, entry, entries, &f.Scope)
		}
	}
	return f
}

// newFunction goes by the flags that gcc records. clang records none, but says what it has optimized.
func (u *debugUnit) newFunction(entry *dwarf.Entry, frameBase []byte) *Function {
	producer, _ := u.entry.Val(dwarf.AttrProducer).(string)
	flags := strings.Fields(producer)
	has := func(flag string) bool { return slices.Contains(flags, flag) }
	plain := strings.Contains(producer, "clang") && entry.Val(dwarf.AttrCallAllCalls) == nil && u.lists == nil
	if strings.HasPrefix(producer, "GNU") && strings.Contains(producer, " -g") {
		plain = !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-O") && flag != "-O0" })
	}
	f := &Function{
		Fortran: u.fortran, unit: u, frameBase: frameBase,
		OwnSlots: plain || has("-fstack-reuse=none"), OwnCalls: plain || has("-fno-crossjumping") && has("-fno-tree-tail-merge"),
	}
	f.ranges, _ = u.module.data.Ranges(entry)
	f.frame = f
	return f
}

// children yields those of the entry that was read last. The loop's body may read each one's own.
func children(parent *dwarf.Entry, entries *dwarf.Reader) iter.Seq[*dwarf.Entry] {
	return func(yield func(*dwarf.Entry) bool) {
		for parent.Children {
			entry, _ := entries.Next()
			if entry == nil || entry.Tag == 0 || !yield(entry) {
				return
			}
			entries.SkipChildren() // which does nothing once they have been read
		}
	}
}

// readScope adds the variables below an entry, but for those of the functions that are defined there.
func (u *debugUnit) readScope(list []*Variable, parent *dwarf.Entry, entries *dwarf.Reader, scope *Scope) []*Variable {
	m := u.module
	for entry := range children(parent, entries) {
		switch entry.Tag {
		case dwarf.TagNamespace, dwarf.TagModule, dwarf.TagCommonDwarfBlock:
			list = u.readScope(list, entry, entries, scope)
		case dwarf.TagLexDwarfBlock, dwarf.TagInlinedSubroutine:
			if scope == nil {
				continue
			}
			inner := &Scope{Function: scope.Function, Block: true, Outer: scope, result: scope.result, frame: scope.frame}
			if inner.ranges, _ = m.data.Ranges(entry); entry.Tag == dwarf.TagInlinedSubroutine {
				inner.Function, _ = m.inherited(entry, dwarf.AttrName).(string)
				inner.Block, inner.result = false, m.typeOf(entry, u.fortran)
			} else if len(inner.ranges) == 0 {
				inner.ranges = scope.ranges
			}
			if list = u.readScope(list, entry, entries, inner); inner.Block {
				scope.inlined = append(scope.inlined, inner.inlined...)
			} else {
				line, _ := entry.Val(dwarf.AttrCallLine).(int64)
				scope.inlined = append(scope.inlined, inlinedCall{inner.ranges, int(line)})
			}
		case dwarf.TagVariable, dwarf.TagFormalParameter:
			if v := u.readVariable(entry, scope); v != nil {
				list = append(list, v)
			}
		}
	}
	return list
}

// readVariable gives nil for one that is nowhere.
func (u *debugUnit) readVariable(entry *dwarf.Entry, scope *Scope) *Variable {
	m, location := u.module, entry.Val(dwarf.AttrLocation)
	if location == nil && (scope == nil || !u.fortran) {
		return nil
	}
	v := &Variable{Type: m.typeOf(entry, u.fortran), Parameter: entry.Tag == dwarf.TagFormalParameter, Scope: scope, unit: u, location: location}
	if scope != nil {
		v.Returned = scope.result != nil && v.Type.Kind == Struct && v.Type.Name == scope.result.Name
		// A descriptor in a block may be an associate name's, whose temporary lasts as long.
		scope.frame.Automatic = scope.frame.Automatic || !v.Parameter && v.Type.Size == 0 && (v.Type.Kind != Pointer || scope.Block)
	}
	if location == nil {
		return nil
	}
	if list, listed := location.(int64); listed && v.Parameter && !u.fortran && v.Type.Size > 0 {
		for _, code := range u.locations(list) {
			if rest := cursor(code); rest.fixed(1) == opFrameOffset && int64(rest.signed()) < 0 && len(rest) == 0 {
				v.slot = code
			}
		}
	}
	v.Name, _ = m.inherited(entry, dwarf.AttrName).(string)
	line, _ := m.inherited(entry, dwarf.AttrDeclLine).(int64)
	v.Line = int(line)
	return v
}

// inherited follows an inlined copy or a definition to the declaration that has an attribute.
func (m *module) inherited(entry *dwarf.Entry, attribute dwarf.Attr) any {
	const maxLinks = 4
	for links := 0; entry != nil && links < maxLinks; links++ {
		origin, linked := cmp.Or(entry.Val(dwarf.AttrAbstractOrigin), entry.Val(dwarf.AttrSpecification)).(dwarf.Offset)
		if value := entry.Val(attribute); value != nil || !linked {
			return value
		}
		entries := m.data.Reader()
		entries.Seek(origin)
		entry, _ = entries.Next()
	}
	return nil
}

// Holds tells whether the call before a return address is in the scope.
func (s *Scope) Holds(returnAddress uint64) bool { return holds(s.ranges, returnAddress-1) }

// Declared tells whether the call before a return address comes after the variable's declaration. A scope begins before that.
func (v *Variable) Declared(returnAddress uint64) bool {
	if i := v.Scope.inlinedAt(returnAddress - 1); i >= 0 {
		return v.Line <= v.Scope.inlined[i].line
	}
	return v.Line <= v.Scope.frame.LineAt(returnAddress)
}

// Static tells whether the variable has one address for the whole run.
func (v *Variable) Static() bool {
	code, _ := v.location.([]byte)
	return isAddress(code) && v.Fixed()
}

func isAddress(code []byte) bool {
	return len(code) > 0 && (code[0] == opAddress || code[0] == opAddressIndex)
}

// Statics lists those of the function's source file. The copy of a function that was inlined lacks its own.
func (f *Function) Statics() []*Variable { return f.unit.statics }

// Fixed tells whether the variable has memory of its own, of a known size, and does not just stand for some other.
func (v *Variable) Fixed() bool {
	code, _ := v.location.([]byte)
	rest := cursor(code)
	switch op := rest.fixed(1); {
	case op == opAddress:
		rest.fixed(wordSize)
	case op == opAddressIndex || op == opFrameOffset:
		rest.unsigned()
	case opRegisterOffset <= op && op < opRegisterNumber && !v.Parameter: // in a frame that was realigned
		rest.unsigned()
	default:
		return false
	}
	if len(rest) > 0 && rest[0] == opPlusConst { // a member of a common block
		rest = rest[1:]
		rest.unsigned()
	}
	return len(rest) == 0 && v.Type.Size > 0
}

// Slot gives where a parameter has been in the frame. An optimizing compiler does not say that it stays there once
// its address is taken, nor that the place is its own.
func (v *Variable) Slot(m *Machine) (uint64, bool) {
	return m.evaluate(v.slot, v.unit, v.Scope.frame.frameBase).Address()
}

// Locate finds the variable in a frame of its function. A static one needs only the bias.
func (v *Variable) Locate(m *Machine) Location {
	var frameBase []byte
	if v.Scope != nil {
		frameBase = v.Scope.frame.frameBase
	}
	switch location := v.location.(type) {
	case []byte:
		return m.evaluate(location, v.unit, frameBase)
	case int64:
		// gcc ends the range of what a call overwrites just before the call's last byte.
		if code := v.unit.listed(location, m.PC-1); code != nil {
			return m.evaluate(code, v.unit, frameBase)
		} else if v.unit.listed(location, m.PC-2) == nil {
			return nil
		}
	}
	return Location{{state: lost}}
}

// LineAt gives the line of the call before a return address, or 0.
func (f *Function) LineAt(returnAddress uint64) int {
	m := f.unit.module
	m.mutex.Lock()
	defer m.mutex.Unlock()
	_, at := m.lineAt(returnAddress - 1)
	return at.line
}

// LastLine gives the "file:line" at which a scope of the function ends, or "".
func (f *Function) LastLine(s *Scope) string {
	m := f.unit.module
	m.mutex.Lock()
	defer m.mutex.Unlock()
	u, _ := m.lineAt(f.ranges[0][0])
	if u == nil {
		return ""
	}
	var last span
	for _, at := range u.spans {
		if holds(s.ranges, at.start) && s.inlinedAt(at.start) < 0 && (last.file == nil || at.file.Name == last.file.Name && at.line > last.line) {
			last = at
		}
	}
	if last.file == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", u.pathOf(last.file), last.line)
}
