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
	spans     []span // by address
	functions []elf.Symbol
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

	m := &module{}
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	m.functions = slices.DeleteFunc(append(static, dynamic...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC
	})
	if data, err := file.DWARF(); err == nil {
		m.readLines(data)
	}
	return m
}

// readLines sorts every row itself, because LineReader.SeekPC misses functions that the compiler
// moved to a section of their own, as it does with main.
func (m *module) readLines(data *dwarf.Data) {
	units := data.Reader()
	for {
		unit, err := units.Next()
		if unit == nil || err != nil {
			break
		}
		units.SkipChildren()
		if rows, err := data.LineReader(unit); rows != nil && err == nil {
			dir, _ := unit.Val(dwarf.AttrCompDir).(string)
			m.readUnit(rows, dir)
		}
	}
	slices.SortFunc(m.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}

func (m *module) readUnit(rows *dwarf.LineReader, dir string) {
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
			if path = previous.File.Name; !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			paths[previous.File] = path
		}
		m.spans = append(m.spans, span{previous.Address, row.Address, path, previous.Line})
	}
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
