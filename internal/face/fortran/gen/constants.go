package gen

import (
	"slices"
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

// declareConstants writes one statement to a line, each short enough for fixed form.
func (b binding) declareConstants(file *emit.Text, indent string, f08 bool) {
	for _, c := range b.constants() {
		declareConstant(file, b.Table, indent, c, f08)
	}
	for _, name := range []string{"MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING"} {
		file.Line("%slogical(4), parameter :: %s = .%t.", indent, name, f08)
	}
	b.declareSpecial(file, indent, f08)
}

func (b binding) constants() []api.Constant {
	list := slices.Clone(fortranOnlyConstants)
	for _, c := range b.abi.Constants {
		if c.Value = c.Fortran; c.As == "" && !c.Kind.Callback {
			list = append(list, c.Constant)
		}
	}
	return append(list, slices.DeleteFunc(slices.Clone(b.Constants), func(c api.Constant) bool { return !c.Kind.Callback })...)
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
func (b binding) includeFile() *emit.Text {
	const indent = "      "
	var file emit.Text
	file.Line("! %s\n! MPI, for source in fixed and in free form.", notice)
	b.declareConstants(&file, indent, false)
	for _, f := range b.Functions {
		if r := (routine{Function: f}); r.isFunction() {
			file.Line("%s%s, external :: MPI_%s, PMPI_%[3]s", indent, r.resultType(), f.Name)
		}
	}
	return &file
}
