package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// routineFiles writes the C behind every routine. Most of mpi_f08's are just further names for the older ones.
func (b binding) routineFiles() (f77File, f08File *emit.Text) {
	f77File, f08File = &emit.Text{}, &emit.Text{}
	for _, file := range []*emit.Text{f77File, f08File} {
		file.Line("// %s\n#include \"fortran/c/call.h\"", notice)
	}
	for _, f := range b.Functions {
		if f.COnly {
			continue
		}
		plain, lower := routine{Function: f}, strings.ToLower(f.Name)
		function := plain.define(f77File)
		f77File.Line("F77_NAMES(%s, %q, %q)", function, lower, strings.ToUpper(f.Name))
		if plain.has(ofKind("baseptr")) {
			f77File.Line("F77_NAMES(%s, %q, %q)", function, lower+"_cptr", strings.ToUpper(f.Name)+"_CPTR")
		}
		if b.abi.Name == table.OpenMPI && plain.has(ofKind("buffer")) { // its mpi_f08 passes plain addresses
			f77File.Line("NAMES(%s, %q)", function, lower+"_f08")
		}
		if slices.Contains(b.abi.AlsoAsMPIX, f.Name) {
			f77File.Line("MPIX_NAMES(%s, %q)", function, lower)
		}
		for _, r := range f08Forms(f) {
			if r.large || r.has(plain.isChoice) {
				b.nameF08(f08File, r.define(f08File), r)
			} else {
				b.nameF08(f77File, function, r)
			}
		}
	}
	for _, name := range b.abi.Missing {
		if extension, ok := strings.CutPrefix(name, "MPIX_"); ok {
			f77File.Line("MISSING(%s, %q)", name, strings.ToLower(extension))
		}
	}
	return f77File, f08File
}

func (b binding) nameF08(file *emit.Text, function string, r routine) {
	name := strings.ToLower(r.specific())
	file.Line("NAMES(%s, %q)", function, name)
	if b.abi.Name != table.MPICH {
		return
	}
	file.Line(`SYMBOL(%s, "pmpir_%s_")`, function, name)
	if r.large { // as MPICH 4 spells it
		file.Line(`SYMBOL(%s, "mpi_%s_large_") SYMBOL(%[1]s, "pmpir_%[2]s_large_")`, function, strings.Replace(name, "_c_f08", "_f08", 1))
	}
}

// define writes a routine's C function and returns its name.
func (r routine) define(file *emit.Text) string {
	name, result := "f_"+r.specific(), "void"
	if r.isFunction() {
		result = r.Result.C
	}
	file.Line("\nROUTINE %s %s(%s) {", result, name, r.cParams())
	e := entry{routine: r, replaced: map[string]string{}}
	var arguments []string
	for _, p := range r.FormParams(r.large) {
		if p.Kind.Name != "varargs" {
			arguments = append(arguments, e.argument(p))
		}
	}
	call := fmt.Sprintf("%s(%s)", r.CName(r.large), strings.Join(arguments, ", "))
	switch {
	case r.isFunction():
		file.Line("    return %s;", call)
	case !r.hasIerror():
		file.Line("    %s;", call)
	default:
		e.followRequests()
		file.Line("    BEGIN(%q);", r.CName(r.large))
		for _, statement := range e.before {
			file.Line("    %s;", statement)
		}
		if e.mayRefuse {
			call = "c.error ? c.error : " + call
		}
		file.Line("    f_end(&c, %s, ierror);", call)
	}
	file.Line("}")
	return name
}

func (r routine) cParams() string {
	var list, lengths []string
	for _, p := range r.params() {
		list = append(list, r.cType(p)+" *"+p.Name)
		if isText(p) {
			lengths = append(lengths, "size_t "+p.Name+"_length")
		}
	}
	if r.hasIerror() {
		list = append(list, "int *ierror")
	}
	return cmp.Or(strings.Join(append(list, lengths...), ", "), "void")
}

func (r routine) cType(p api.Param) string {
	switch name := p.Kind.Name; {
	case name == "buffer" && r.f08:
		return "struct array"
	case isText(p):
		return "char"
	case p.Kind.Callback || slices.Contains([]string{"buffer", "detached", "status", "range"}, name):
		return "void"
	case isWide(p.Kind, r.large) && p.Kind.IsPointer():
		return "MPI_Aint"
	case isWide(p.Kind, r.large):
		return p.Kind.Type(r.large)
	}
	return "int"
}

// An entry is the body of a routine in the making.
type entry struct {
	routine
	before    []string          // statements
	replaced  map[string]string // the arguments that go with a section's own datatype
	mayRefuse bool              // the statements may have raised an error
}

func (e *entry) first(format string, args ...any) {
	if statement := fmt.Sprintf(format, args...); !slices.Contains(e.before, statement) {
		e.before = append(e.before, statement)
	}
}

// followRequests lets the copies of sections follow their requests, which any of the three bindings may hold.
func (e *entry) followRequests() {
	switch {
	case e.Name == "Start":
		e.first("f_starts(&c, request, 1)")
	case e.Name == "Startall":
		e.first("f_starts(&c, array_of_requests, *count)")
	case e.Section == "Requests" && e.has(ofKind("request")) && !strings.HasPrefix(e.Name, "Grequest"):
		e.first("f_completes(&c)")
	}
}
