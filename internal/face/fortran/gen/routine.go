package gen

import (
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// A routine is one Fortran form of a function.
type routine struct {
	*api.Function
	f08, large bool
}

// f08Forms lists a function's specific procedures in mpi_f08.
func f08Forms(f *api.Function) []routine {
	small := routine{f, true, false}
	// An address and a count are of one kind, and a generic name cannot have two procedures that look alike.
	differs := func(p api.Param) bool { return p.Kind.C != p.Kind.Large && p.Kind.Name != "extent" }
	switch {
	case f.COnly || f.NoF08:
		return nil
	case slices.ContainsFunc(f.Params, differs):
		return []routine{small, {f, true, true}}
	}
	return []routine{small}
}

// params are those that Fortran has, but for ierror.
func (r routine) params() []api.Param {
	return slices.DeleteFunc(r.FormParams(r.large), func(p api.Param) bool { return p.COnly })
}

func (r routine) has(matches func(api.Param) bool) bool {
	return slices.ContainsFunc(r.params(), matches)
}

func ofKind(name string) func(api.Param) bool {
	return func(p api.Param) bool { return p.Kind.Name == name }
}

// nameOf names the first parameter of a kind, or is empty.
func (r routine) nameOf(kind string) string {
	if i := slices.IndexFunc(r.Params, ofKind(kind)); i >= 0 {
		return r.Params[i].Name
	}
	return ""
}

func (r routine) isFunction() bool { return r.Result.Name == "aint" || r.Result.Name == "double" }

func (r routine) hasIerror() bool { return r.Result.Name == "errorcode" && r.Name != "Pcontrol" }

// specific is the procedure's name without MPI_, as the standard gives it for profiling libraries.
func (r routine) specific() string {
	name := strings.TrimPrefix(r.CName(r.large), "MPI_")
	switch {
	case !r.f08:
		return name
	case r.has(ofKind("buffer")):
		return name + "_f08ts"
	}
	return name + "_f08"
}

// generic is the name that users call. Callbacks cannot tell two procedures apart, so those keep their _c.
func (r routine) generic() string {
	return r.CName(r.large && r.has(func(p api.Param) bool { return p.Kind.Callback }))
}
