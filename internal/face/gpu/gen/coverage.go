package gen

import (
	"cmp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// coverage is the manual's list of the calls in the tables.
func coverage(t tables, cuda *respelling) *emit.Text {
	out := new(emit.Text)
	out.Line("<!-- %s -->\n# GPU coverage\n", notice)
	out.Line("The calls of each API. Any other fails to compile, by name, unless [the GPU page](gpu.md#what-kernels-can-use) lists it.")
	out.Line("In a name, `[a/b]` is nothing, a or b, `{a/b}` is a or b, and `TYPE` is each type of the set in brackets.")
	plain := func(keep func(row) bool, spell func(string) string) func(row) string {
		return func(r row) string {
			if !keep(r) || strings.HasPrefix(r.name, "simrun_") {
				return ""
			}
			return "`" + spell(r.name) + "`"
		}
	}
	writeCoverage(out, "HIP", t.runtime, plain(isInHIP, strings.Clone))
	writeCoverage(out, "CUDA runtime", t.runtime, plain(isInCUDA, cuda.name))
	writeCoverage(out, "CUDA driver", t.runtime, plain(func(r row) bool { return r.has("driver") }, driverName))
	writeCoverage(out, "NCCL", t.nccl, plain(isInCUDA, strings.Clone))
	writeCoverage(out, "RCCL", t.nccl, plain(isInHIP, strings.Clone))
	writeCoverage(out, "rocSHMEM, after `rocshmem_`", t.rocshmem, patternOf)
	writeCoverage(out, "NVSHMEM, after `nvshmem_` or `nvshmemx_`", t.nvshmem, patternOf)
	out.Line("\n## Sets of types\n\n| Set | Types |\n|---|---|")
	for _, set := range setNames() {
		out.Line("| %s | %s |", set, strings.Join(strings.Fields(typeSets[set]), ", "))
	}
	return out
}

func patternOf(r row) string {
	if r.has("earlier") {
		return ""
	}
	text := "`" + strings.NewReplacer("|", "/", "$", "TYPE").Replace(r.name) + "`"
	if set := setOf(r); set != "" {
		text += " (" + set + ")"
	}
	return text
}

func writeCoverage(out *emit.Text, title string, rows []row, word func(row) string) {
	out.Line("\n## %s\n\n| Area | Calls |\n|---|---|", title)
	area, calls := "", []string(nil)
	for i, r := range rows {
		area = cmp.Or(r.heading, area)
		if text := word(r); text != "" {
			calls = append(calls, text)
		}
		if len(calls) > 0 && (i == len(rows)-1 || rows[i+1].heading != "") {
			out.Line("| %s | %s |", area, strings.Join(slices.Compact(calls), ", "))
			calls = nil
		}
	}
}
