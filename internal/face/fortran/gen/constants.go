package gen

import (
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// Kinds are given as numbers throughout, so that flags such as -fdefault-real-8 do not change them.
var fortranOnlyConstants = []api.Constant{
	{Name: "MPI_INTEGER_KIND", Value: 4}, {Name: "MPI_ADDRESS_KIND", Value: 8},
	{Name: "MPI_OFFSET_KIND", Value: 8}, {Name: "MPI_COUNT_KIND", Value: 8},
}

// statusConstants renames C's constants for a Fortran status, and gives what to add to each.
var statusConstants = map[string]api.Constant{
	"MPI_F_STATUS_SIZE": {Name: "MPI_STATUS_SIZE"}, "MPI_F_SOURCE": {Name: "MPI_SOURCE", Value: 1},
	"MPI_F_TAG": {Name: "MPI_TAG", Value: 1}, "MPI_F_ERROR": {Name: "MPI_ERROR", Value: 1},
}

// specialConstants is the common block that c/constants.c lays out.
var specialConstants = []struct{ name, f77, f08 string }{
	{"MPI_STATUS_IGNORE", "integer(4), dimension(8)", "type(MPI_Status)"},
	{"MPI_STATUSES_IGNORE", "integer(4), dimension(8, 1)", "type(MPI_Status), dimension(1)"},
	{"MPI_BOTTOM", "integer(4)", ""},
	{"MPI_IN_PLACE", "integer(4)", ""},
	{"MPI_BUFFER_AUTOMATIC", "integer(4)", ""},
	{"MPI_ERRCODES_IGNORE", "integer(4), dimension(1)", ""},
	{"MPI_UNWEIGHTED", "integer(4), dimension(1)", ""},
	{"MPI_WEIGHTS_EMPTY", "integer(4), dimension(1)", ""},
	{"MPI_ARGV_NULL", "character(len=1), dimension(1)", ""},
	{"MPI_ARGVS_NULL", "character(len=1), dimension(1, 1)", ""},
}

// declareConstants writes one statement to a line, each short enough for fixed form.
func declareConstants(file *emit.Text, table *api.Table, indent string, f08 bool) {
	for _, c := range append(fortranOnlyConstants, table.Constants...) {
		declareConstant(file, table, indent, c, f08)
	}
	for _, name := range []string{"MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING"} {
		file.Line("%slogical(4), parameter :: %s = .%t.", indent, name, f08)
	}
	for _, c := range specialConstants {
		declaration := c.f77
		if f08 && c.f08 != "" {
			declaration = c.f08
		}
		file.Line("%s%s :: %s\n%[1]scommon /simrunmpi/ %[3]s", indent, declaration, c.name)
	}
	file.Line("%ssave /simrunmpi/", indent)
}

func declareConstant(file *emit.Text, table *api.Table, indent string, c api.Constant, f08 bool) {
	if renamed, ok := statusConstants[c.Name]; ok {
		c.Name, c.Value = renamed.Name, c.Value+renamed.Value
	}
	if strings.HasPrefix(c.Name, "MPI_MAX_") {
		c.Value-- // C's counts the terminator
	}
	switch {
	case strings.HasPrefix(c.Name, "MPI_T_"):
	case c.Kind.Callback && f08 && !callbackNamed(table, c.Kind.Name).NoF08:
		file.Line("%sprocedure(%s) :: %s", indent, c.Kind.Name, c.Name)
	case c.Kind.Callback:
		if !f08 && !strings.HasSuffix(c.Kind.Name, "_c") {
			file.Line("%sexternal %s", indent, c.Name)
		}
	case c.Kind.IsPointer() || c.Kind.Name == "weight": // in the common block
	case c.Kind.Handle && f08:
		file.Line("%stype(%s), parameter :: %s = %[2]s(%[4]d)", indent, c.Kind.C, c.Name, c.Value)
	default:
		file.Line("%s%s, parameter :: %s = %d", indent, integerType(c.Kind, false), c.Name, c.Value)
	}
}

func callbackNamed(table *api.Table, name string) *api.Function {
	for _, f := range table.Callbacks {
		if name == f.CName(false) || name == f.CName(true) {
			return f
		}
	}
	return nil
}

// includeFile declares no subroutine, so that a program is free to define one for profiling.
func includeFile(table *api.Table) *emit.Text {
	const indent = "      "
	var file emit.Text
	file.Line("! %s\n! MPI 5.0, for source in fixed and in free form.", notice)
	declareConstants(&file, table, indent, false)
	for _, f := range table.Functions {
		if r := (routine{Function: f}); r.isFunction() {
			file.Line("%s%s, external :: MPI_%s, PMPI_%[3]s", indent, r.resultType(), f.Name)
		}
	}
	return &file
}
