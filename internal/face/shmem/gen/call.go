package gen

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// Every call crosses to Go as one struct, which has a word for each parameter name in the table.

var datatypes = map[string]*datatype.Type{
	"Int8": datatype.Int8, "Int16": datatype.Int16, "Int32": datatype.Int32, "Int64": datatype.Int64,
	"Uint8": datatype.Uint8, "Uint16": datatype.Uint16, "Uint32": datatype.Uint32, "Uint64": datatype.Uint64,
	"Float32": datatype.Float32, "Float64": datatype.Float64, "CLongDouble": datatype.CLongDouble,
	"Complex64": datatype.Complex64, "Complex128": datatype.Complex128,
}

var reductions = map[string]*reduce.Op{
	"Sum": reduce.Sum, "Prod": reduce.Prod, "Min": reduce.Min, "Max": reduce.Max,
	"Band": reduce.Band, "Bor": reduce.Bor, "Bxor": reduce.Bxor, "Replace": reduce.Replace, "NoOp": reduce.NoOp,
}

// byAddress reports whether a parameter crosses as a pointer. Values of the element type do.
func (p parameter) byAddress() bool { return p.isPointer() || p.c == "TYPE" }

type field struct {
	name    string
	pointer bool
}

func (t *table) fields() []field {
	var all []field
	for _, f := range t.families {
		for _, p := range f.parameters {
			all = append(all, field{p.name, p.byAddress()})
		}
		for _, s := range f.fixed {
			all = append(all, field{name: s.name})
		}
	}
	slices.SortFunc(all, func(a, b field) int { return cmp.Compare(a.name, b.name) })
	return slices.Compact(all)
}

func (t *table) operations() []string {
	var names []string
	for _, f := range t.families {
		if !slices.Contains(names, f.operation) {
			names = append(names, f.operation)
		}
	}
	return names
}

func dispatch(t *table) *emit.Text {
	var out emit.Text
	out.Line("// %s\n\npackage shmem\n\nimport \"unsafe\"\n", notice)
	out.Line("// arguments are those of any function. Those that it does not have are zero.")
	out.Line("type arguments struct { //c:shmem call\nfunction *function\nshared *shared")
	for _, f := range t.fields() {
		out.Line("%s %s", camelCase(f.name), map[bool]string{true: "unsafe.Pointer", false: "int"}[f.pointer])
	}
	out.Line("}\n\n// The operations, and the codes of reductions.\nconst ( //c:shmem")
	for i, name := range t.operations() {
		out.Line("do%s%s = %d", strings.ToUpper(name[:1]), name[1:], i)
	}
	for _, name := range slices.Sorted(maps.Keys(reductions)) {
		out.Line("op%s = %d", name, reductions[name].Code())
	}
	out.Line("operationCount = %d\n)\n\nvar operations = [operationCount]func(call) (int, error){", len(t.operations()))
	for _, name := range t.operations() {
		out.Line("do%s%s: call.%s,", strings.ToUpper(name[:1]), name[1:], name)
	}
	out.Line("}")
	return &out
}
