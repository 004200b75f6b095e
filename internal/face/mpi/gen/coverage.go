package gen

import (
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

func coverage(table *api.Table, inC cPaths, inGo map[*api.Function]*binding) *emit.Text {
	var sections []string
	have, lack := map[string][]string{}, map[string][]string{}
	implemented, all := 0, 0
	for _, f := range table.Functions {
		if len(sections) == 0 || sections[len(sections)-1] != f.Section {
			sections = append(sections, f.Section)
		}
		list := lack
		if inGo[f] != nil || inC.functions["whole_"+f.Name] || isConversion(f) {
			list = have
			implemented += len(f.Forms())
		}
		all += len(f.Forms())
		for _, large := range f.Forms() {
			list[f.Section] = append(list[f.Section], "`"+f.CName(large)+"`")
		}
	}
	var page emit.Text
	page.Line("<!-- %s -->\n\n# MPI coverage\n", notice)
	page.Line("simrun implements %d of the %d functions of the MPI 5 standard ABI. All of them link, each with its", implemented, all)
	page.Line("`PMPI_` twin. One that is not implemented prints its name once and raises `MPI_ERR_UNSUPPORTED_OPERATION`.\n")
	page.Line("| Part | Implemented | Not implemented |\n|---|--:|--:|")
	for _, section := range sections {
		page.Line("| %s | %d | %d |", section, len(have[section]), len(lack[section]))
	}
	for _, section := range sections {
		page.Line("\n## %s", section)
		if names := have[section]; names != nil {
			page.Line("\n%s", strings.Join(names, "\n"))
		}
		if names := lack[section]; names != nil {
			page.Line("\n**Not implemented:**\n%s", strings.Join(names, "\n"))
		}
	}
	return &page
}
