package gen

import (
	"embed"
	"fmt"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	mpi "github.com/simrun-hpc/simrun/internal/face/mpi/gen"
)

// frames holds the frame of mpi.h, and each ABI's own types and macros.
//
//go:embed *.h.in
var frames embed.FS

func (t *translator) header() (*emit.Text, error) {
	frame, err := frames.ReadFile("mpi.h.in")
	if err != nil {
		return nil, err
	}
	own, err := frames.ReadFile(t.abi.Name + ".h.in")
	types, extras, _ := strings.Cut(string(own), "@extras\n")
	var constants, conversions emit.Text
	for _, c := range t.abi.Constants {
		switch {
		case c.Symbol != "":
			constants.Line("extern struct ompi_predefined %s;\n#define %s ((%s)(void *)&%[1]s)", c.Symbol, c.Name, c.Kind.C)
		case !c.Lacking:
			constants.Line("#define %s %s", c.Name, mpi.CValue(c.Constant))
		}
	}
	for _, f := range t.standard.Functions {
		if object, ok := strings.CutSuffix(f.Name, "_fromint"); ok {
			for _, prefix := range []string{"MPI_", "PMPI_"} {
				conversions.Line("%s", t.conversions(prefix+object, f.Result.C))
			}
		}
	}
	var file emit.Text
	file.Line("%s", notice)
	file.WriteString(strings.NewReplacer("@types\n", types, "@extras\n", extras, "@callbacks\n", mpi.CallbackTypes(t.standard),
		"@constants\n", constants.String(), "@conversions\n", conversions.String(),
		"@functions\n", mpi.Prototypes(t.standard, func(string) string { return "" })).Replace(string(frame)))
	return &file, err
}

// conversions are macros where MPICH's are, since its earlier releases have no such functions.
func (t *translator) conversions(object, handle string) string {
	if t.abi.Name == table.MPICH && handle != "MPI_File" {
		return fmt.Sprintf("#define %s_c2f(handle) ((MPI_Fint)(handle))\n#define %[1]s_f2c(handle) ((%s)(handle))", object, handle)
	}
	return fmt.Sprintf("MPI_Fint %s_c2f(%s handle);\n%[2]s %[1]s_f2c(MPI_Fint handle);", object, handle)
}
