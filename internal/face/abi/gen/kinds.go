package gen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// A kind has constants whose values differ between the two ABIs.
type kind struct {
	api.Kind
	constants []pair
}

// A pair is a constant of the ABI, and the standard's that goes with it.
type pair struct {
	table.Constant
	standard int64
}

func (k *kind) isFlags() bool { return k.Name == "amode" || k.Name == "assert" }

// isWord reports whether a value fills a word in every ABI.
func (k *kind) isWord() bool {
	return k.IsPointer() || slices.Contains([]string{"weight", "viewstart", "MPI_T_pvar_handle"}, k.Name)
}

// pairConstants leaves out the kinds that are alike in both ABIs.
func (t *translator) pairConstants() {
	t.kinds = map[string]*kind{}
	for _, c := range t.abi.Constants {
		name := cmp.Or(c.As, c.Name)
		if c.Lacking {
			name, c = c.Name, t.abi.Constant(c.As)
			c.Lacking = true
		}
		at := slices.IndexFunc(t.standard.Constants, func(s api.Constant) bool { return s.Name == name })
		if at < 0 || c.Kind.Name == "int" || c.Kind.Name == "status" {
			continue
		}
		if t.kinds[c.Kind.Name] == nil {
			t.kinds[c.Kind.Name] = &kind{Kind: c.Kind}
		}
		k := t.kinds[c.Kind.Name]
		k.constants = append(k.constants, pair{c, t.standard.Constants[at].Value})
	}
	maps.DeleteFunc(t.kinds, func(_ string, k *kind) bool {
		return !slices.ContainsFunc(k.constants, func(p pair) bool { return p.Value != p.standard })
	})
}

// mappings pair the numbers that valueOf gives with the standard's.
func (t *translator) mappings(k *kind, valueOf func(pair) int64) (toStandard, fromStandard map[int64]int64) {
	toStandard, fromStandard = map[int64]int64{}, map[int64]int64{}
	for _, p := range k.constants {
		if p.As == "" && !p.Lacking {
			toStandard[valueOf(p)], fromStandard[p.standard] = p.standard, valueOf(p)
		}
	}
	if k.Name == "darg" {
		toStandard[abi.MPI_DISTRIBUTE_DFLT_DARG], fromStandard[abi.LiteralDarg] = abi.LiteralDarg, abi.MPI_DISTRIBUTE_DFLT_DARG
	} else if !k.Handle && !k.isFlags() && (!k.isWord() || k.Name == "viewstart") {
		makePermutation(toStandard, fromStandard)
	}
	for _, p := range k.constants {
		if p.Lacking {
			fromStandard[p.standard] = valueOf(p)
		} else if toStandard[valueOf(p)] = p.standard; !t.abi.HasObjects() {
			toStandard[p.Fortran] = p.standard
		}
	}
	return toStandard, fromStandard
}

// makePermutation gives each number that is a constant only in the standard ABI a place that is none
// there. A wrong argument then stays wrong, and any number comes back as it went in.
func makePermutation(toStandard, fromStandard map[int64]int64) {
	constants := maps.Clone(fromStandard)
	for value, spare := range constants {
		if _, mapped := toStandard[value]; mapped {
			continue
		}
		for next, taken := constants[spare]; taken; next, taken = constants[spare] {
			spare = next
		}
		toStandard[value], fromStandard[spare] = spare, value
	}
}

// description is abi.h, which tells the translator's C about the ABI.
func (t *translator) description() *emit.Text {
	var file emit.Text
	file.Line("%s\n#define FOREIGN_NAME %q", notice, t.abi.Name)
	file.Line("#define FOREIGN_IS_PRIVATE %d", map[bool]int{true: 1}[t.private])
	for _, c := range t.abi.Constants {
		if !c.Kind.Handle && !c.Lacking {
			file.Line("#define FOREIGN_%s (%d)", strings.TrimPrefix(c.Name, "MPI_"), c.Value)
		}
	}
	declared := map[string]bool{}
	for _, c := range t.standard.Constants {
		if name := c.Kind.Name; !declared[name] && !c.Kind.Callback {
			declared[name] = true
			if t.kinds[name] != nil {
				file.Line("extern const struct kind %s_kind;", name)
			} else {
				file.Line("#define %s_kind unchanged_kind", name)
			}
		}
	}
	return &file
}

func (t *translator) kindsFile() *emit.Text {
	var file emit.Text
	file.Line("%s\n#include \"abi/c/face.h\"\n", notice)
	t.writeObjects(&file)
	for _, name := range slices.Sorted(maps.Keys(t.kinds)) {
		k := t.kinds[name]
		toStandard, fromStandard := t.mappings(k, func(p pair) int64 { return p.Fortran })
		if k.Handle && t.abi.HasObjects() {
			k.writeFunction(&file, "from_fortran", toStandard)
			k.writeFunction(&file, "to_fortran", fromStandard)
			file.Line("\nconst struct kind %s_kind = {handle_of_object, object_of_handle, true, true, %[1]s_from_fortran, %[1]s_to_fortran};", name)
			continue
		}
		toStandard, fromStandard = t.mappings(k, func(p pair) int64 { return p.Value })
		k.writeFunction(&file, "to_standard", toStandard)
		k.writeFunction(&file, "to_foreign", fromStandard)
		file.Line("\nconst struct kind %s_kind = {%[1]s_to_standard, %[1]s_to_foreign, %t, %t, %[1]s_to_standard, %[1]s_to_foreign};",
			name, k.Handle || k.isWord(), name == "file" || k.isWord())
	}
	return &file
}

// writeObjects defines what predefined handles point to, and lists it with the standard's own first.
func (t *translator) writeObjects(file *emit.Text) {
	if !t.abi.HasObjects() {
		return
	}
	defined := map[string]bool{}
	for _, c := range t.abi.Constants {
		if c.Symbol != "" && !defined[c.Symbol] {
			defined[c.Symbol] = true
			file.Line("_Alignas(64) char %s[%d];", c.Symbol, t.abi.ObjectSizes[c.Kind.Name])
		}
	}
	file.Line("\nconst struct predefined predefined_objects[] = {")
	for _, name := range slices.Sorted(maps.Keys(t.kinds)) {
		for _, p := range t.kinds[name].constants {
			if p.Symbol != "" {
				file.Line("    {%s, %#x},", p.Symbol, p.standard)
			}
		}
	}
	file.Line("    {NULL, 0},\n};")
}

func (k *kind) writeFunction(file *emit.Text, name string, pairs map[int64]int64) {
	values := slices.Sorted(maps.Keys(pairs))
	file.Line("\nstatic long %s_%s(long value) {", k.Name, name)
	if k.isFlags() {
		// A bit that is a flag only on the other side must not pass for one.
		var known, images int64
		for _, bit := range values {
			known, images = known|bit, images|pairs[bit]
		}
		file.Line("    long flags = value & ~%#xL;\n    if (value & %#x) flags |= 1 << 30;", known|images, images&^known)
		for _, bit := range values {
			file.Line("    if (value & %#x) flags |= %#x;", bit, pairs[bit])
		}
		file.Line("    return flags;\n}")
		return
	}
	otherwise := "value"
	if k.Name == "errorcode" {
		otherwise = fmt.Sprintf("added_code_%s(value)", name)
	}
	file.Line("    switch (value) {")
	for _, value := range values {
		file.Line("    case %d: return %d;", value, pairs[value])
	}
	file.Line("    default: return %s;\n    }\n}", otherwise)
}
