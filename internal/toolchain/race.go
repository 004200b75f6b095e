package toolchain

import (
	"os"
	"path/filepath"
)

const raceSpecs = "lib/simrun/race.specs"

// raceLibrary takes the calls that -fsanitize=thread makes.
var raceLibrary = &Library{
	Name:    "race",
	Inputs:  []string{"internal/race/hooks", "internal/toolchain/race.go"},
	Sonames: []string{"libsimrun_race.so.1"},
	Build: func(b *Build) error {
		specs := filepath.Join(b.Out, raceSpecs)
		if err := os.MkdirAll(filepath.Dir(specs), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(b.Dir, "internal/race/hooks/race.specs"), specs); err != nil {
			return err
		}
		return b.everySoname()
	},
}

func init() {
	RegisterLibrary(raceLibrary)
	RegisterFlags(raceFlags)
}

// raceFlags give -fsanitize=thread to the compiler proper only, so that gcc does not link libtsan.
// The specs also keep the memory functions calls, outside Fortran. Link-time optimization would drop the hooks.
func raceFlags(k *Kit) (Flags, error) {
	if !k.Race {
		return Flags{}, nil
	}
	if err := k.Need(raceLibrary); err != nil {
		return Flags{}, err
	}
	return Flags{
		Compile: []string{"-specs=" + k.File(raceSpecs), "-U__SANITIZE_THREAD__", "-U_FORTIFY_SOURCE", "-fno-lto"},
		// The library hides libgomp's entry points, which would make that look unneeded.
		Link: []string{"-Wl,--no-as-needed,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=free", k.File("lib/" + raceLibrary.Sonames[0])},
	}, nil
}
