package gen

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

//go:embed mpi.h.in
var headerFrame string

func header(table *api.Table, inC cPaths) *emit.Text {
	var handles, constants, conversions emit.Text
	for _, f := range table.Functions {
		if object, ok := strings.CutSuffix(f.Name, "_fromint"); ok {
			handle := f.Result.C
			handles.Line("typedef struct MPI_ABI_%s *%s;", strings.TrimPrefix(handle, "MPI_"), handle)
			for _, prefix := range []string{"MPI_", "PMPI_"} {
				conversions.Line("SIMRUN_INLINE MPI_Fint %[1]s_c2f(%[2]s handle) { return %[1]s_toint(handle); }", prefix+object, handle)
				conversions.Line("SIMRUN_INLINE %[2]s %[1]s_f2c(MPI_Fint handle) { return %[1]s_fromint(handle); }", prefix+object, handle)
			}
		}
	}
	for i, c := range table.Constants {
		if i > 0 && table.Constants[i-1].Kind != c.Kind {
			constants.Line("")
		}
		constants.Line("#define %s %s", c.Name, CValue(c))
	}
	functions := Prototypes(table, func(name string) string {
		if inC.functions["hot_"+strings.TrimPrefix(name, "MPI_")] {
			return " SIMRUN_SHORT_CALL"
		}
		return ""
	})
	var file emit.Text
	file.Line("/* %s */", notice)
	file.WriteString(strings.NewReplacer("@handles\n", handles.String(), "@callbacks\n", CallbackTypes(table),
		"@constants\n", constants.String(), "@functions\n", functions,
		"@conversions\n", conversions.String()).Replace(headerFrame))
	return &file
}

// CallbackTypes declares the types of the callbacks.
func CallbackTypes(table *api.Table) string {
	var callbacks emit.Text
	for _, f := range table.Callbacks {
		for _, large := range f.Forms() {
			callbacks.Line("typedef %s %s(%s);", f.Result.C, f.CName(large), f.CParams(large))
		}
	}
	return callbacks.String()
}

// Prototypes declares every function and its PMPI_ twin, with any attributes that it has.
func Prototypes(table *api.Table, attributesOf func(name string) string) string {
	var functions emit.Text
	for _, prefix := range []string{"", "P"} {
		for i, f := range table.Functions {
			if i == 0 || table.Functions[i-1].Section != f.Section {
				functions.Line("\n/* %s */", f.Section)
			}
			for _, large := range f.Forms() {
				functions.Line("%s %s%s(%s)%s;", f.Result.C, prefix, f.CName(large), f.CParams(large), attributesOf(f.CName(large)))
			}
		}
	}
	return functions.String()
}

// CValue is a constant as C writes it.
func CValue(c api.Constant) string {
	switch {
	case c.Kind.Handle:
		return fmt.Sprintf("((%s)%#x)", c.Kind.C, uint32(c.Value))
	case c.Kind.Name == "weight":
		return fmt.Sprintf("((int *)%d)", c.Value)
	case c.Kind.C != "int":
		return fmt.Sprintf("((%s)%d)", c.Kind.C, c.Value)
	case c.Value < 0:
		return fmt.Sprintf("(%d)", c.Value)
	default:
		return fmt.Sprint(c.Value)
	}
}

// constants writes the same values for Go.
func constants(table *api.Table) *emit.Text {
	var file emit.Text
	file.Line("// %s\n", notice)
	file.Line("// Package abi holds the constants of the MPI standard ABI, under their names in C.\npackage abi\n\nconst (")
	for _, c := range table.Constants {
		file.Line("%s = %d", c.Name, c.Value)
	}
	file.Line(")")
	return &file
}

// classNames lets a finding name its error class.
func classNames(table *api.Table) *emit.Text {
	var file emit.Text
	file.Line("// %s\n\npackage fault\n\nvar classNames = [...]string{", notice)
	for _, c := range table.Constants {
		if c.Kind.Name == "errorcode" && !strings.HasPrefix(c.Name, "MPI_T_") && c.Name != "MPI_ERR_LASTCODE" {
			file.Line("%d: %q,", c.Value, c.Name)
		}
	}
	file.Line("}")
	return &file
}
