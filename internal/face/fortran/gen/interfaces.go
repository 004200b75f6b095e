package gen

import (
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// isWide reports whether Fortran has an integer of eight bytes for the kind.
func isWide(k api.Kind, large bool) bool {
	return slices.Contains([]string{"MPI_Aint", "MPI_Offset", "MPI_Count"}, k.Type(large)) ||
		slices.Contains([]string{"attribute", "state", "baseptr"}, k.Name)
}

func integerType(k api.Kind, large bool) string {
	if isWide(k, large) {
		return "integer(8)"
	}
	return "integer(4)"
}

func (r routine) resultType() string {
	if r.Result.Name == "double" {
		return "real(8)"
	}
	return integerType(r.Result, false)
}

func isText(p api.Param) bool {
	return slices.Contains([]string{"string", "strings", "argvs"}, p.Kind.Name)
}

// isChoice reports whether the argument may have any type.
func (r routine) isChoice(p api.Param) bool {
	return p.Kind.Name == "buffer" || p.Kind.Name == "detached" && !r.f08
}

func (r routine) fortranType(p api.Param, cPointers bool) string {
	switch name := p.Kind.Name; {
	case r.isChoice(p):
		return "type(*)"
	case isText(p):
		return "character(len=*)"
	case name == "logical":
		return "logical(4)"
	case cPointers && (name == "baseptr" || name == "detached"):
		return "type(c_ptr)"
	case r.f08 && name == "status":
		return "type(MPI_Status)"
	case r.f08 && p.Kind.Handle:
		return "type(" + p.Kind.C + ")"
	case r.f08 && p.Kind.Callback:
		return "procedure(" + strings.TrimSuffix(p.Kind.Type(r.large), " *") + ")"
	case p.Kind.Callback:
		return "external"
	}
	return integerType(p.Kind, r.large)
}

func (r routine) shape(p api.Param) string {
	switch name := p.Kind.Name; {
	case r.isChoice(p) && r.f08:
		return "(..)"
	case name == "status" && !r.f08 && p.Length != "":
		return "(" + statusSize + ", *)"
	case name == "status" && !r.f08:
		return "(" + statusSize + ")"
	case name == "range":
		return "(3, *)"
	case name == "argvs":
		return "(count, *)"
	case r.isChoice(p), name == "strings", p.Length != "" && name != "string":
		return "(*)"
	}
	return ""
}

// intent is left out where a special constant may be passed, or the call may leave the argument as it is.
// The mpi module has none, since older programs pass one variable for several arguments.
func (r routine) intent(p api.Param) string {
	mayStay := slices.Contains([]string{"buffer", "status", "weight", "attribute", "string"}, p.Kind.Name) ||
		p.Name == "array_of_errcodes" || r.Name == "Info_get_valuelen"
	switch {
	case !r.f08 || p.Kind.Callback || p.Direction != api.In && mayStay || p.Kind.Name == "buffer" && p.Mutable:
		return ""
	case p.Kind.Name == "state" && r.Name == "Grequest_start": // its callbacks may change it
		return ""
	}
	return ", intent(" + [...]string{api.In: "in", api.Out: "out", api.InOut: "inout"}[p.Direction] + ")"
}

func (r routine) attributes(p api.Param, cPointers bool) string {
	text := r.fortranType(p, cPointers) + r.intent(p)
	// Without target, gfortran assumes that no later call touches the argument.
	if p.Async && r.isChoice(p) || p.Kind.Name == "state" && r.Name == "Grequest_start" {
		text += ", target"
	}
	if p.Async && r.f08 && r.isChoice(p) {
		text += ", asynchronous"
	}
	return text
}

// A dummy is an argument in an interface.
type dummy struct{ name, attributes, shape string }

func (r routine) declare(file *emit.Text, name string, cPointers bool) {
	var dummies []dummy
	var unchecked []string
	for _, p := range r.params() {
		dummies = append(dummies, dummy{p.Name, r.attributes(p, cPointers), r.shape(p)})
		if r.isChoice(p) && !r.f08 {
			unchecked = append(unchecked, p.Name)
		}
	}
	if r.hasIerror() && r.f08 {
		dummies = append(dummies, dummy{name: "ierror", attributes: "integer(4), optional, intent(out)"})
	} else if r.hasIerror() {
		dummies = append(dummies, dummy{name: "ierror", attributes: "integer(4)"})
	}
	r.interfaceBody(file, name, dummies, unchecked)
}

// declareCallback follows the standard in giving no intents, which a user's procedure would have to repeat.
func (r routine) declareCallback(file *emit.Text) {
	var dummies []dummy
	for _, p := range r.params() {
		attributes := r.fortranType(p, true)
		if r.isChoice(p) {
			attributes = "type(c_ptr), value"
		}
		dummies = append(dummies, dummy{name: p.Name, attributes: attributes})
	}
	if r.hasIerror() {
		dummies = append(dummies, dummy{name: "ierror", attributes: "integer(4)"})
	}
	r.interfaceBody(file, r.CName(r.large), dummies, nil)
}

func (r routine) interfaceBody(file *emit.Text, name string, dummies []dummy, unchecked []string) {
	var names, groups []string
	members := map[string][]string{}
	for _, d := range dummies {
		if members[d.attributes] == nil {
			groups = append(groups, d.attributes)
		}
		names, members[d.attributes] = append(names, d.name), append(members[d.attributes], d.name+d.shape)
	}
	keyword := "subroutine"
	if r.isFunction() {
		keyword = r.resultType() + " function"
	}
	file.Line("    %s %s(%s)", keyword, name, strings.Join(names, ", "))
	if r.f08 || r.has(ofKind("baseptr")) {
		file.Line("      import")
	}
	if unchecked != nil {
		file.Line("      !GCC$ ATTRIBUTES NO_ARG_CHECK :: %s", strings.Join(unchecked, ", "))
	}
	for _, attributes := range groups {
		file.Line("      %s :: %s", attributes, strings.Join(members[attributes], ", "))
	}
	file.Line("    end")
}
