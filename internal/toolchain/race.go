package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// raceFolder holds what gcc reads.
const raceFolder = "lib/simrun/race"

// raceLibrary takes the calls that -fsanitize=thread makes.
var raceLibrary = &Library{
	Name:    "race",
	Inputs:  []string{"internal/check/race/hooks", faces + "core/c/atomic_hooks.h", faces + "core/c/layouts/race.h", faces + "core/c/layouts/race_atomics.h", "internal/toolchain/race.go"},
	Sonames: []string{"libsimrun_race.so.1"},
	Build: func(b *Build) error {
		if err := os.MkdirAll(filepath.Join(b.Out, raceFolder), 0o777); err != nil {
			return err
		}
		for _, name := range []string{"race.specs", "inline.specs", "inline_hooks.s"} {
			if err := os.Rename(filepath.Join(b.Dir, "internal/check/race/hooks", name), filepath.Join(b.Out, raceFolder, name)); err != nil {
				return err
			}
		}
		return b.everySoname()
	},
}

func init() {
	RegisterLibrary(raceLibrary)
	RegisterFlags(raceFlags)
}

// raceFlags have the compiler add the calls, without its own library for them. gcc gets -fsanitize=thread from
// specs, which only the compiler proper sees. They also keep the memory functions calls, outside Fortran, and turn
// link-time optimization off, which would drop the hooks. Each variable keeps its own slot, and little is
// inlined, so that a wrapper has a frame that is seen to end. C may need its inline functions inlined in order to link.
func raceFlags(k *Kit, compiler *Tool) (Flags, error) {
	if !k.Race {
		return Flags{}, nil
	}
	if err := k.Need(raceLibrary, heapLibrary); err != nil {
		return Flags{}, err
	}
	specs := k.File(raceFolder + "/race.specs")
	hooks := []string{"-specs=" + specs, "-U__SANITIZE_THREAD__"}
	if folder := filepath.Dir(specs) + "/"; runtime.GOARCH == "amd64" {
		hooks = append(hooks, "-specs="+folder+"inline.specs", "-B"+folder)
	}
	if compiler.isClang() {
		// Its optimizer loads both sides of a choice, which would be reported as the program's doing.
		hooks = []string{"-fsanitize=thread", "-fno-sanitize-link-runtime", "-Xclang", "-O0", "-Qunused-arguments"}
		if runtime.GOARCH == "amd64" { // or atomics of 16 bytes would go past the hooks
			hooks = append(hooks, "-mcx16")
		}
	}
	return Flags{
		Compile: append(hooks, "-U_FORTIFY_SOURCE"),
		// The library hides libgomp's entry points, which would make that look unneeded.
		Link: []string{"-Wl,--no-as-needed,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=free", "-lsimrun_race", "-lsimrun_heap"},
	}, nil
}

var threadLibrary = regexp.MustCompile(`^(-l(gomp|omp|iomp5|pthread|c)|(-l:|.*/)?lib(gomp|omp|iomp5|pthread|c)\.so[.\d]*)$`)

// hooksBeforeThreads links the hooks before each library that they hide, if the user names it, as CMake does.
// The program would otherwise call that directly, and its threads would go unseen.
func hooksBeforeThreads(words []string) []string {
	args := parseArguments(words)
	hidden := func(arg argument) bool { return arg[0] != "-o" && threadLibrary.MatchString(arg.joined()) }
	if !slices.ContainsFunc(args, hidden) {
		return words // with their response files
	}
	const keep, restore = "-Wl,--push-state,--no-as-needed", "-Wl,--pop-state"
	for i, arg := range args {
		if hidden(arg) {
			args[i] = slices.Concat([]string{keep + ",-Bdynamic", "-lsimrun_race", restore, keep}, arg, []string{restore})
		}
	}
	return slices.Concat(args...)
}

// refuseUnseenThreads prevents false alarms: the hooks know the calls that gcc makes for OpenMP, and not clang's.
func (k *Kit) refuseUnseenThreads(compiler *Tool, args []argument) error {
	isOpenMP := func(arg argument) bool { return arg[0] == "-fopenmp" || strings.HasPrefix(arg[0], "-fopenmp=") }
	if k.Race && slices.ContainsFunc(args, isOpenMP) && compiler.isClang() {
		return fmt.Errorf("-race cannot follow the threads of clang's OpenMP\n  Name a compiler of the gcc family in %s, or build without OpenMP", compiler.Variable)
	}
	return nil
}
