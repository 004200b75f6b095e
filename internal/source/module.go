package source

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
)

// A module is one executable or library. Its debug information is decoded a unit at a time, as it is needed.
type module struct {
	path      string
	data      *dwarf.Data // nil without debug information
	functions []elf.Symbol
	variables variables

	mutex    sync.Mutex
	units    []*unit
	resolved map[uint64]resolved
}

// A unit is what one source file was compiled into.
type unit struct {
	entry  *dwarf.Entry
	ranges [][2]uint64
	files  []*dwarf.LineFile // nil until its lines have been read
	spans  []span

	scopes    map[dwarf.Offset]string // such as "halo::Exchange::", for each function; nil until they have been read
	functions []function
}

// A span is a run of instructions from one source line.
type span struct {
	start, end uint64
	file       *dwarf.LineFile
	line       int
}

// readModule returns nil for what is not an ELF file. Damaged debug information gives fewer lines.
func readModule(path string) *module {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()

	m := &module{path: path, resolved: map[uint64]resolved{}}
	if m.read(file); m.data == nil {
		if separate := debugFileOf(path, file); separate != nil {
			m.read(separate)
			_ = separate.Close()
		}
	}
	return m
}

func (m *module) read(file *elf.File) {
	dynamic, _ := file.DynamicSymbols()
	static, _ := file.Symbols()
	m.functions = append(m.functions, slices.DeleteFunc(append(dynamic, static...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC
	})...)
	m.data, _ = file.DWARF()
}

// lineAt gives the span that holds an address, and its unit, which is nil if there is none.
func (m *module) lineAt(address uint64) (*unit, span) {
	if m.units == nil && m.data != nil {
		m.readUnits()
	}
	for _, u := range m.units {
		if !holds(u.ranges, address) {
			continue
		}
		if u.files == nil {
			m.readLines(u)
		}
		if i := slices.IndexFunc(u.spans, func(s span) bool { return s.start <= address && address < s.end }); i >= 0 {
			return u, u.spans[i]
		}
	}
	return nil, span{}
}

func (m *module) readUnits() {
	for entries := m.data.Reader(); ; entries.SkipChildren() {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return
		}
		ranges, _ := m.data.Ranges(entry)
		m.units = append(m.units, &unit{entry: entry, ranges: ranges})
	}
}

// readLines reads every row, because LineReader.SeekPC misses functions that the compiler
// moved to a section of their own, as it does with main.
func (m *module) readLines(u *unit) {
	rows, _ := m.data.LineReader(u.entry)
	if rows == nil {
		return
	}
	previous := dwarf.LineEntry{EndSequence: true}
	discarded := false // the linker leaves the rows of dropped code at address 0
	for row := (dwarf.LineEntry{}); rows.Next(&row) == nil; previous = row {
		if previous.EndSequence {
			discarded = row.Address == 0
		} else if !discarded && row.Address > previous.Address && previous.File != nil && previous.Line != 0 {
			u.spans = append(u.spans, span{previous.Address, row.Address, previous.File, previous.Line})
		}
	}
	u.files = rows.Files()
}

func (u *unit) pathOf(file *dwarf.LineFile) string {
	if filepath.IsAbs(file.Name) {
		return filepath.Clean(file.Name)
	}
	dir, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	return filepath.Join(dir, file.Name)
}

func (m *module) symbolAt(address uint64) string {
	for _, function := range m.functions {
		if function.Value <= address && address < function.Value+function.Size {
			return function.Name
		}
	}
	return ""
}

func holds(ranges [][2]uint64, address uint64) bool {
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}

func (m *module) offsetText(call uint64) string {
	return fmt.Sprintf("%s%s%x", filepath.Base(m.path), offsetMark, call+1)
}
