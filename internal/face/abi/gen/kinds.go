package gen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// A kind has constants whose values differ between the two ABIs.
type kind struct {
	api.Kind
	toStandard, toMPICH map[int64]int64
}

func (k *kind) isFlags() bool { return k.Name == "amode" || k.Name == "assert" }

// standIns are the standard's constants that serve for MPICH's extensions. On the way back, the later
// line of the table wins.
var standIns = map[string]string{"MPIX_C_FLOAT16": "MPI_REAL2"}

func pairConstants(standard, mpich []api.Constant) (map[string]*kind, error) {
	kinds := map[string]*kind{}
	for _, theirs := range mpich {
		name := cmp.Or(standIns[theirs.Name], theirs.Name)
		at := slices.IndexFunc(standard, func(c api.Constant) bool { return c.Name == name && c.Kind == theirs.Kind })
		if at < 0 {
			return nil, fmt.Errorf("the standard ABI has no %s %s", theirs.Kind.Name, theirs.Name)
		}
		k := kinds[theirs.Kind.Name]
		if k == nil {
			k = &kind{theirs.Kind, map[int64]int64{}, map[int64]int64{}}
			kinds[k.Name] = k
		}
		value := int64(int32(theirs.Value))
		k.toStandard[value], k.toMPICH[standard[at].Value] = standard[at].Value, value
	}
	for _, k := range kinds {
		if !k.Handle && !k.isFlags() {
			k.makePermutation()
		}
	}
	return kinds, nil
}

// makePermutation gives each number that is a constant only in the standard ABI a place that is none
// there. A wrong argument then stays wrong, and any number comes back as it went in.
func (k *kind) makePermutation() {
	constants := maps.Clone(k.toMPICH)
	for value, spare := range constants {
		if _, mapped := k.toStandard[value]; mapped {
			continue
		}
		for next, taken := constants[spare]; taken; next, taken = constants[spare] {
			spare = next
		}
		k.toStandard[value], k.toMPICH[spare] = spare, value
	}
}

func writeKinds(kinds map[string]*kind) (header, source *emit.Text) {
	header, source = &emit.Text{}, &emit.Text{}
	header.Line("%s", notice)
	source.Line("%s\n#include \"face.h\"", notice)
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		k := kinds[name]
		k.writeFunction(source, name+"_to_standard", k.toStandard)
		k.writeFunction(source, name+"_to_mpich", k.toMPICH)
		header.Line("extern const struct kind %s_kind;", name)
		source.Line("\nconst struct kind %s_kind = {%[1]s_to_standard, %[1]s_to_mpich, %t, %t};", name, k.Handle, name == "file")
	}
	return header, source
}

func (k *kind) writeFunction(file *emit.Text, name string, pairs map[int64]int64) {
	values := slices.DeleteFunc(slices.Sorted(maps.Keys(pairs)), func(value int64) bool { return pairs[value] == value })
	file.Line("\nstatic long %s(long value) {", name)
	if k.isFlags() {
		var known int64
		for _, bit := range values {
			known |= bit
		}
		file.Line("    long flags = value & ~%#xL;", known)
		for _, bit := range values {
			file.Line("    if (value & %#x) flags |= %#x;", bit, pairs[bit])
		}
		file.Line("    return flags;\n}")
		return
	}
	file.Line("    switch (value) {")
	for _, value := range values {
		file.Line("    case %s: return %s;", number(value), number(pairs[value]))
	}
	otherwise := "value"
	if k.Name == "errorcode" {
		otherwise = "swap_added_codes(value)"
	}
	file.Line("    default: return %s;\n    }\n}", otherwise)
}

func number(value int64) string {
	if value > 0xffff {
		return fmt.Sprintf("%#x", value)
	}
	return fmt.Sprint(value)
}
