package gen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// Fortran cannot pass a special value as a pointer, so its special constants are variables that are known by their addresses.

// specialTypes gives those that are not plain integers, and then any other type that they have in mpi_f08.
var specialTypes = map[string][2]string{
	"MPI_STATUS_IGNORE":   {"integer(4), dimension(" + statusSize + ")", "type(MPI_Status)"},
	"MPI_STATUSES_IGNORE": {"integer(4), dimension(" + statusSize + ", 1)", "type(MPI_Status), dimension(1)"},
	"MPI_ERRCODES_IGNORE": {"integer(4), dimension(1)"},
	"MPI_UNWEIGHTED":      {"integer(4), dimension(1)"},
	"MPI_WEIGHTS_EMPTY":   {"integer(4), dimension(1)"},
	"MPI_ARGV_NULL":       {"character(len=1), dimension(1)"},
	"MPI_ARGVS_NULL":      {"character(len=1), dimension(1, 1)"},
}

func (b binding) sizeOfSpecial(name string) int {
	switch {
	case strings.HasPrefix(name, "MPI_STATUS"):
		return 4 * b.statusSize()
	case strings.HasPrefix(name, "MPI_ARGV"):
		return 1
	}
	return 4
}

func (b binding) declareSpecial(file *emit.Text, indent string, f08 bool) {
	for _, block := range b.abi.Blocks {
		for _, name := range block.Members {
			declaration := cmp.Or(specialTypes[name][0], "integer(4)")
			if f08 {
				declaration = cmp.Or(specialTypes[name][1], declaration)
			}
			file.Line("%s%s :: %s\n%[1]scommon /%[4]s/ %[3]s", indent, declaration, name, block.Name)
		}
		file.Line("%ssave /%s/", indent, block.Name)
	}
}

// symbols are the blocks under their names in C. simrun's own block may be mangled in three ways.
func (b binding) symbols() []table.Block {
	var symbols []table.Block
	for _, block := range b.abi.Blocks {
		symbols = append(symbols, table.Block{Name: block.Name + "_", Members: block.Members})
		if b.abi.Name == table.Standard {
			symbols = append(symbols, block, table.Block{Name: strings.ToUpper(block.Name), Members: block.Members})
		}
	}
	return append(symbols, b.abi.Variables...)
}

// blocksFile defines the blocks, whose places the program's own may take. The dynamic linker complains of a
// variable that is larger than the program's copy, and Open MPI 4 gives a status only a word.
func (b binding) blocksFile() *emit.Text {
	var file emit.Text
	file.Line("// %s", notice)
	for _, block := range b.symbols() {
		size := 0
		for _, name := range block.Members {
			size += b.sizeOfSpecial(name)
		}
		if len(block.Members) == 1 {
			size = min(size, 8)
		}
		file.Line("__attribute__((weak, aligned(64))) char %s[%d];", block.Name, size)
	}
	return &file
}

func (b binding) specialFile() *emit.Text {
	var file, tests emit.Text
	file.Line("// %s\n#include \"fortran/c/call.h\"\n", notice)
	for _, block := range b.symbols() {
		file.Line("extern char %s[];", block.Name)
		var cases []string
		offset := 0
		for _, name := range block.Members {
			cases, offset = append(cases, fmt.Sprintf("    case %d: return %s;", offset, name)), offset+b.sizeOfSpecial(name)
		}
		tests.Line("    switch ((uintptr_t)argument - (uintptr_t)%s) {\n%s\n    }", block.Name, strings.Join(cases, "\n"))
	}
	file.Line("\nvoid *f_pointer(void *argument) {\n%s    return argument;\n}", &tests)
	return &file
}
