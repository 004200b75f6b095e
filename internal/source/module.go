package source

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
)

// A module is the line table and the functions of one executable or library.
type module struct {
	name      string
	data      *dwarf.Data // nil without debug information
	spans     []span      // by address
	functions []elf.Symbol
	variables variables
}

// A span is a run of instructions from one source line.
type span struct {
	start, end uint64
	file       string
	line       int
}

// readModule returns nil for what is not an ELF file. Damaged debug information gives fewer lines.
func readModule(path string) *module {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()

	m := &module{name: filepath.Base(path)}
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	m.functions = slices.DeleteFunc(append(static, dynamic...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC
	})
	if m.data, err = file.DWARF(); err == nil {
		m.readLines()
	}
	return m
}

// readLines sorts every row itself, because LineReader.SeekPC misses functions that the compiler
// moved to a section of their own, as it does with main.
func (m *module) readLines() {
	units := m.data.Reader()
	for {
		unit, err := units.Next()
		if unit == nil || err != nil {
			break
		}
		units.SkipChildren()
		if rows, err := m.data.LineReader(unit); rows != nil && err == nil {
			m.readUnit(unit, rows)
		}
	}
	slices.SortFunc(m.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}

func (m *module) readUnit(unit *dwarf.Entry, rows *dwarf.LineReader) {
	paths := map[*dwarf.LineFile]string{}
	previous := dwarf.LineEntry{EndSequence: true}
	discarded := false // the linker leaves the rows of dropped code at address 0
	for row := (dwarf.LineEntry{}); rows.Next(&row) == nil; previous = row {
		if previous.EndSequence {
			discarded = row.Address == 0
			continue
		}
		if discarded || row.Address <= previous.Address || previous.File == nil || previous.Line == 0 {
			continue
		}
		path, known := paths[previous.File]
		if !known {
			path = absolute(unit, previous.File)
			paths[previous.File] = path
		}
		m.spans = append(m.spans, span{previous.Address, row.Address, path, previous.Line})
	}
}

func absolute(unit *dwarf.Entry, file *dwarf.LineFile) string {
	if filepath.IsAbs(file.Name) {
		return file.Name
	}
	dir, _ := unit.Val(dwarf.AttrCompDir).(string)
	return filepath.Join(dir, file.Name)
}

func (m *module) lineAt(address uint64) string {
	after := sort.Search(len(m.spans), func(i int) bool { return m.spans[i].start > address })
	if after == 0 || address >= m.spans[after-1].end {
		return ""
	}
	return fmt.Sprintf("%s:%d", m.spans[after-1].file, m.spans[after-1].line)
}

func (m *module) functionAt(address uint64) string {
	for _, function := range m.functions {
		if function.Value <= address && address < function.Value+function.Size {
			return function.Name
		}
	}
	return ""
}

// covers tells whether an instruction belongs to a function.
func (m *module) covers(function *dwarf.Entry, address uint64) bool {
	ranges, _ := m.data.Ranges(function)
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}
