package gen

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

var (
	//go:embed mpi.h.in
	headerFrame string
	//go:embed standard.h.in
	standardPart string
)

// A Header is what one ABI puts into the frame of mpi.h.
type Header struct {
	// Text has the ABI's types, a line "@extras", and then what follows the functions, with a line "@conversions".
	Text      string
	Constants string
	// Conversions declares the two between a handle and Fortran's, as for "PMPI_Type" and "MPI_Datatype".
	Conversions func(prefix, handle string) string

	inC cPaths
}

// Write fills the frame.
func (h Header) Write(table *api.Table) *emit.Text {
	var callbacks, functions, conversions, file emit.Text
	for _, f := range table.Callbacks {
		for _, large := range f.Forms() {
			callbacks.Line("typedef %s %s(%s);", f.Result.C, f.CName(large), f.CParams(large))
		}
	}
	for _, prefix := range []string{"", "P"} {
		for i, f := range table.Functions {
			if i == 0 || table.Functions[i-1].Section != f.Section {
				functions.Line("\n/* %s */", f.Section)
			}
			for _, large := range f.Forms() {
				attribute := ""
				if h.inC.functions["hot_"+strings.TrimPrefix(f.CName(large), "MPI_")] {
					attribute = " SIMRUN_SHORT_CALL"
				}
				functions.Line("%s %s%s(%s)%s;", f.Result.C, prefix, f.CName(large), f.CParams(large), attribute)
			}
		}
		for object, handle := range table.Objects {
			conversions.Line("%s", h.Conversions(prefix+"MPI_"+object, handle.C))
		}
	}
	types, extras, _ := strings.Cut(strings.Replace(h.Text, "@conversions\n", conversions.String(), 1), "@extras\n")
	file.Line("/* %s */", notice)
	file.WriteString(strings.NewReplacer("@types\n", types, "@callbacks\n", callbacks.String(), "@constants\n", h.Constants,
		"@functions\n", functions.String(), "@extras\n", extras).Replace(headerFrame))
	return &file
}

func header(table *api.Table, inC cPaths) *emit.Text {
	var handles, constants emit.Text
	for _, handle := range table.Objects {
		handles.Line("typedef struct MPI_ABI_%s *%s;", strings.TrimPrefix(handle.C, "MPI_"), handle.C)
	}
	for i, c := range table.Constants {
		if i > 0 && table.Constants[i-1].Kind != c.Kind {
			constants.Line("")
		}
		constants.Line("#define %s %s", c.Name, CValue(c))
	}
	conversions := func(prefix, handle string) string {
		return fmt.Sprintf("SIMRUN_INLINE MPI_Fint %[1]s_c2f(%[2]s handle) { return %[1]s_toint(handle); }\n"+
			"SIMRUN_INLINE %[2]s %[1]s_f2c(MPI_Fint handle) { return %[1]s_fromint(handle); }", prefix, handle)
	}
	return Header{strings.Replace(standardPart, "@handles\n", handles.String(), 1), constants.String(), conversions, inC}.Write(table)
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
