package gen

import (
	"embed"
	"fmt"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	mpi "github.com/simrun-hpc/simrun/internal/face/mpi/gen"
)

// parts holds each ABI's own types and macros.
//
//go:embed *.h.in
var parts embed.FS

//go:embed foreign.h.in
var commonPart string

func (t *translator) header() (*emit.Text, error) {
	own, err := parts.ReadFile(t.abi.Name + ".h.in")
	types, extras, _ := strings.Cut(string(own), "@extras\n")
	var constants emit.Text
	for _, c := range t.abi.Constants {
		switch {
		case c.Symbol != "":
			constants.Line("extern struct ompi_predefined %s;\n#define %s ((%s)(void *)&%[1]s)", c.Symbol, c.Name, c.Kind.C)
		case !c.Lacking:
			constants.Line("#define %s %s", c.Name, mpi.CValue(c.Constant))
		}
	}
	text := strings.NewReplacer("@types\n", types, "@more\n", extras).Replace(commonPart)
	return mpi.Header{Text: text, Constants: constants.String(), Conversions: t.conversions}.Write(t.standard), err
}

// conversions are macros where MPICH's are, since its earlier releases have no such functions.
func (t *translator) conversions(object, handle string) string {
	if t.abi.Name == table.MPICH && handle != "MPI_File" {
		return fmt.Sprintf("#define %s_c2f(handle) ((MPI_Fint)(handle))\n#define %[1]s_f2c(handle) ((%s)(handle))", object, handle)
	}
	return fmt.Sprintf("MPI_Fint %s_c2f(%s handle);\n%[2]s %[1]s_f2c(MPI_Fint handle);", object, handle)
}
