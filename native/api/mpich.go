package api

import (
	_ "embed"
	"strings"
)

var (
	//go:embed mpich_constants.txt
	mpichConstantsText string
	//go:embed mpich_missing.txt
	mpichMissingText string
)

// MPICH reads how MPICH's own ABI differs from the standard one: its values for the constants, and the
// names of its extensions that are not implemented.
func MPICH() (constants []Constant, missing []string, err error) {
	t := &Table{}
	if err := eachEntry(mpichConstantsText, t.readConstant); err != nil {
		return nil, nil, err
	}
	err = eachEntry(mpichMissingText, func(_, line string) error {
		missing = append(missing, strings.Fields(line)...)
		return nil
	})
	return t.Constants, missing, err
}
