package gen

import (
	_ "embed"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

var (
	//go:embed mpich_constants.txt
	mpichConstantsText string
	//go:embed mpich_missing.txt
	mpichMissingText string
)

// MPICH reads how MPICH's own ABI differs from the standard one: its values for the constants, and the
// names of its extensions that are not implemented.
func MPICH() (constants []api.Constant, missing []string, err error) {
	if constants, err = api.ReadConstants(mpichConstantsText); err != nil {
		return nil, nil, err
	}
	err = api.EachEntry(mpichMissingText, func(_, line string) error {
		missing = append(missing, strings.Fields(line)...)
		return nil
	})
	return constants, missing, err
}
