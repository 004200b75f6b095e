package gen

import (
	_ "embed"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

//go:embed types.f90.in
var typesFrame string

// typesModule holds what both modules have.
func (b binding) typesModule() *emit.Text {
	var types, comparisons emit.Text
	for _, handle := range b.Objects {
		name := handle.C
		types.Line("  type, bind(c) :: %s\n    integer(c_int) :: MPI_VAL\n  end type", name)
		for _, test := range []struct{ word, operator string }{{"same", "=="}, {"different", "/="}} {
			function := test.word + strings.ToLower(strings.TrimPrefix(name, "MPI"))
			types.Line("  interface operator(%s)\n    module procedure %s\n  end interface\n  private :: %[2]s", test.operator, function)
			comparisons.Line("\n  elemental logical function %s(a, b)\n    type(%s), intent(in) :: a, b", function, name)
			comparisons.Line("    %s = a%%MPI_VAL %s b%%MPI_VAL\n  end function", function, test.operator)
		}
		types.Line("")
	}
	var file emit.Text
	file.Line("! %s", notice)
	file.WriteString(strings.NewReplacer("@status\n", b.statusFields(), "@types\n", types.String(), "@comparisons\n", comparisons.String()).Replace(typesFrame))
	return &file
}

func (b binding) statusFields() string {
	const public = "    integer(c_int) :: MPI_SOURCE, MPI_TAG, MPI_ERROR\n"
	private := "    integer(c_int), private :: internal(" + statusSize + " - 3)\n"
	if b.abi.Constant("MPI_F_SOURCE").Value == 0 {
		return public + private
	}
	return private + public
}

func beginModule(name string) *emit.Text {
	var file emit.Text
	file.Line("! %s\nmodule %s\n  use, intrinsic :: iso_c_binding, only: c_ptr\n  use simrun_mpi_types", notice, name)
	file.Line("  implicit none\n  private :: c_ptr\n")
	return &file
}

// removedRoutines are those of fortran/c/removed.c. Old programs pass them all sorts, so they get no interfaces.
var removedRoutines = []string{
	"Address", "Errhandler_create", "Errhandler_get", "Errhandler_set",
	"Type_extent", "Type_hindexed", "Type_hvector", "Type_lb", "Type_struct", "Type_ub",
}

func (b binding) mpiModule() *emit.Text {
	file := beginModule("mpi")
	b.declareConstants(file, "  ", false)
	for _, name := range removedRoutines {
		file.Line("  external :: MPI_%s, PMPI_%[1]s", name)
	}
	file.Line("\n  interface\n    subroutine MPI_F_sync_reg(buf)\n      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf")
	file.Line("      type(*), dimension(*), target :: buf\n    end subroutine\n  end interface")
	for _, f := range b.Functions {
		if f.COnly {
			continue
		}
		r := routine{Function: f}
		if !r.has(ofKind("baseptr")) {
			file.Line("\n  interface")
			r.declare(file, "MPI_"+f.Name, false)
			file.Line("  end interface\n  procedure(MPI_%s) :: PMPI_%[1]s", f.Name)
			continue
		}
		for _, prefix := range []string{"MPI_", "PMPI_"} {
			file.Line("\n  interface %s", prefix+f.Name)
			r.declare(file, prefix+f.Name, false)
			r.declare(file, prefix+f.Name+"_cptr", true)
			file.Line("  end interface")
		}
	}
	file.Line("end module")
	return file
}

func (b binding) f08Module() *emit.Text {
	file := beginModule("mpi_f08")
	file.Line("  abstract interface")
	for _, f := range b.Callbacks {
		for _, r := range f08Forms(f) {
			r.declareCallback(file)
		}
	}
	file.Line("  end interface\n")
	b.declareConstants(file, "  ", true)
	file.Line("\n  interface MPI_F_sync_reg\n    subroutine MPI_F_sync_reg_f08ts(buf)")
	file.Line("      type(*), dimension(..), asynchronous, target :: buf\n    end subroutine\n  end interface")
	for _, f := range b.Functions {
		for _, r := range f08Forms(f) {
			file.Line("\n  interface %s", r.generic())
			r.declare(file, "MPI_"+r.specific(), true)
			file.Line("  end interface\n  procedure(MPI_%s) :: PMPI_%[1]s", r.specific())
			file.Line("  interface P%s\n    procedure PMPI_%s\n  end interface", r.generic(), r.specific())
		}
	}
	file.Line("end module")
	return file
}
