package gen

import (
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

func coverage(t *table) *emit.Text {
	var out emit.Text
	count, sets := 0, []string{}
	for _, f := range t.families {
		count += len(f.functions())
	}
	out.Line("<!-- %s -->\n# OpenSHMEM coverage\n", notice)
	out.Line("`shmem.h` has the %d functions below, and `pshmem.h` has each under its profiling name. All are implemented.", count)
	out.Line("A generic name works in C11 and in C++. [OpenSHMEM](shmem.md) says how they behave.")
	section := ""
	for _, f := range t.families {
		if f.section != section {
			section = f.section
			out.Line("\n## %s\n\n| Function | Types | Other forms | Note |\n|---|---|---|---|", section)
		}
		set := ""
		if f.types != nil && f.pattern != f.genericName() {
			if set = f.set; !slices.Contains(sets, set) {
				sets = append(sets, set)
			}
		}
		names, note := f.forms(), ""
		if f.deprecated {
			note = "deprecated"
		} else if f.later {
			note = "from 1.6"
		}
		out.Line("| %s | %s | %s | %s |", names[0], set, strings.Join(names[1:], ", "), note)
	}
	out.Line("\n## Types\n\n| Set | `TYPENAME` |\n|---|---|")
	for _, set := range sets {
		var names []string
		for _, e := range t.sets[set] {
			names = append(names, e.name)
		}
		out.Line("| %s | %s |", set, strings.Join(names, ", "))
	}
	return &out
}

// forms lists a family's names for a reader.
func (f *family) forms() (names []string) {
	add := func(name string) { names = append(names, "`"+name+"`") }
	if f.types != nil || f.bits == nil {
		add(f.pattern)
	}
	if f.generic != nil {
		add(f.genericName())
	}
	if f.bits != nil {
		add(f.untyped("{"+strings.Join(f.bits, ",")+"}", false).name)
	}
	if f.mem {
		add(f.untyped("mem", false).name)
	}
	if f.context {
		names = append(names, "with a context")
	}
	return names
}
