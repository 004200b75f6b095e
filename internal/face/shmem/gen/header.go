package gen

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

//go:embed shmem.h.in
var headerTemplate string

func header(t *table) *emit.Text {
	var overloads, generics, out emit.Text
	for _, f := range t.families {
		if f.generic != nil {
			writeOverloads(&overloads, t, f.generic, f.genericName())
			writeGeneric(&generics, f.generic, f.genericName())
		}
	}
	out.Line("/* %s */", notice)
	parts := strings.NewReplacer("@PROTOTYPES@", prototypes(t, ""), "@OVERLOADS@", overloads.String(), "@GENERICS@", generics.String())
	out.WriteString(parts.Replace(headerTemplate))
	return &out
}

func profilingHeader(t *table) *emit.Text {
	var out emit.Text
	out.Line("/* %s */\n/* The names under which a profiling library reaches OpenSHMEM. */", notice)
	out.Line("#ifndef SIMRUN_PSHMEM_H\n#define SIMRUN_PSHMEM_H\n\n#include \"shmem.h\"\n")
	out.Line("#ifdef __cplusplus\nextern \"C\" {\n#endif\n%s\n#ifdef __cplusplus\n}\n#endif\n#endif", prototypes(t, "p"))
	return &out
}

func prototypes(t *table, prefix string) string {
	var out emit.Text
	section := ""
	for _, f := range t.families {
		if f.section != section {
			section = f.section
			out.Line("\n/* %s */", section)
		}
		for _, fn := range f.functions() {
			declaration := fn.prototype(prefix + fn.name)
			switch {
			case f.operation == "globalExit":
				declaration += " __attribute__((__noreturn__))"
			case fn.isShort():
				declaration += " SIMRUN_SHORT_CALL"
			case strings.Contains(fn.element.c, "_Complex"):
				declaration = "__extension__ " + declaration // for C90 and C++
			}
			out.Line("%s;", declaration)
		}
	}
	return out.String()
}

func writeOverloads(out *emit.Text, t *table, f *family, name string) {
	for _, withContext := range f.contextForms() {
		for _, e := range f.distinctTypes() {
			// A few generic names are functions for one type, too.
			if !withContext && slices.ContainsFunc(t.families, func(o *family) bool { return o.pattern == name && o.set == e.name }) {
				continue
			}
			fn := f.typed(e, withContext)
			out.Line("__extension__ %s __asm__(%q);", fn.prototype(name), fn.name)
		}
	}
}

// writeGeneric selects by the first pointer to TYPE, which follows the team or the context if there is one.
func writeGeneric(out *emit.Text, f *family, name string) {
	selector, position := f.parameters[0], "SIMRUN_FIRST"
	if selector.name == "team" {
		selector, position = f.parameters[1], "SIMRUN_SECOND"
	}
	qualifiers := []string{"", "volatile "}
	if strings.HasPrefix(selector.c, "const") {
		qualifiers = append(qualifiers, "const ")
	}
	choices := func(withContext bool, indent string) string {
		var lines []string
		for _, e := range f.distinctTypes() {
			var line []string
			for _, qualifier := range qualifiers {
				line = append(line, fmt.Sprintf("%s%s *: %s", qualifier, e.c, f.typed(e, withContext).name))
			}
			lines = append(lines, indent+strings.Join(line, ", "))
		}
		return strings.Join(lines, ", \\\n")
	}
	out.Line("\n#define %s(...) _Generic(%s(__VA_ARGS__), \\", name, position)
	if f.context {
		out.Line("    shmem_ctx_t: _Generic(SIMRUN_SECOND(__VA_ARGS__), \\\n%s, \\", choices(true, "        "))
		out.Line("        default: simrun_shmem_unsupported_type), \\")
	}
	out.Line("%s)(__VA_ARGS__)", choices(false, "    "))
}
