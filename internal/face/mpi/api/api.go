// Package api reads the tables from which the MPI faces are generated.
package api

import (
	"slices"
	"strings"
)

// A Table is the whole of an API.
type Table struct {
	Functions []*Function
	Callbacks []*Function
	Constants []Constant
}

// Function finds a function by its name without MPI_, or is nil.
func (t *Table) Function(name string) *Function {
	if at := slices.IndexFunc(t.Functions, func(f *Function) bool { return f.Name == name }); at >= 0 {
		return t.Functions[at]
	}
	return nil
}

// Objects yields each kind of handle that Fortran has too, by its name in those of functions, such as "Type".
func (t *Table) Objects(yield func(string, Kind) bool) {
	for _, f := range t.Functions {
		if object, ok := strings.CutSuffix(f.Name, "_fromint"); ok && !yield(object, f.Result) {
			return
		}
	}
}

// A Constant is a named value of some kind.
type Constant struct {
	Name  string
	Kind  Kind
	Value int64
}

// A Function stands for its int form and its _c twin, if it has one.
type Function struct {
	Name    string // without MPI_
	Section string
	Number  int // what a face passes to the core; the _c twin's is one more
	Params  []Param
	Result  Kind // errorcode, unless the table says otherwise

	Anytime, AnyThread, COnly, NoF08 bool
}

// Direction says who writes a parameter.
type Direction int

// The directions.
const (
	In Direction = iota
	Out
	InOut
)

// A Param is one parameter. mpi_functions.txt explains its lengths and modifiers.
type Param struct {
	Name      string
	Kind      Kind
	Length    string // empty unless it is an array, or a string that is written
	Direction Direction

	Root, Async, Mutable, LargeOnly, COnly bool
}

// HasLarge reports whether the function has a _c twin.
func (f *Function) HasLarge() bool {
	return slices.ContainsFunc(f.Params, func(p Param) bool { return p.Kind.C != p.Kind.Large })
}

// Forms lists the values of "large" for which the function exists.
func (f *Function) Forms() []bool {
	if f.HasLarge() {
		return []bool{false, true}
	}
	return []bool{false}
}

// CName returns the name in C of one form.
func (f *Function) CName(large bool) string {
	if large {
		return "MPI_" + f.Name + "_c"
	}
	return "MPI_" + f.Name
}

// FormParams returns the parameters of one form.
func (f *Function) FormParams(large bool) []Param {
	return slices.DeleteFunc(slices.Clone(f.Params), func(p Param) bool { return p.LargeOnly && !large })
}

// CParams returns the parameter list in C of one form, without parentheses.
func (f *Function) CParams(large bool) string {
	var list []string
	for _, p := range f.FormParams(large) {
		list = append(list, p.Declaration(large))
	}
	if len(list) == 0 {
		return "void"
	}
	return strings.Join(list, ", ")
}

// ByReference reports whether C passes a pointer to one value of the parameter's kind.
func (p Param) ByReference() bool {
	return !p.Kind.IsPointer() && p.Length == "" && (p.Direction != In || p.Mutable)
}

// Declaration returns the parameter as C declares it.
func (p Param) Declaration(large bool) string {
	c := p.Kind.Type(large)
	readOnly := p.Direction == In && !p.Mutable
	switch name := p.Kind.Name; {
	case name == "varargs":
		return c
	case readOnly && (name == "buffer" || name == "string" || name == "status"):
		return "const " + c + p.Name
	case p.Kind.IsPointer():
		return c + p.Name
	case p.ByReference(), name == "weight" && !readOnly:
		return c + " *" + p.Name
	case name == "weight": // as an array, gcc would warn that MPI_UNWEIGHTED points to nothing
		return "const " + c + " *" + p.Name
	case name == "range":
		return c + " " + p.Name + "[][3]"
	case p.Length != "" && readOnly:
		return "const " + c + " " + p.Name + "[]"
	case p.Length != "":
		return c + " " + p.Name + "[]"
	default:
		return c + " " + p.Name
	}
}
