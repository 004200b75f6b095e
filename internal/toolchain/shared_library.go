package toolchain

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/internal/cgroup"
)

// libraryFlags compile simrun's own C. Warnings are left to CI, so that a newer compiler
// cannot stop a user.
var libraryFlags = []string{
	"-O2", "-fPIC", "-pthread", "-I" + faces, "-I" + faces + "core/c",
	"-I" + faces + "mpi/include", "-I" + faces + "shmem/include", "-I" + faces + "gpu/include",
}

// strictVariable, when set, turns every warning in simrun's own C into an error.
const strictVariable = "SIMRUN_STRICT_BUILD"

func (b *Build) everySoname() error {
	objects, err := b.Compile(b.Library.Inputs...)
	if err != nil {
		return err
	}
	for _, soname := range b.Library.Sonames {
		if err := b.SharedLibrary(soname, objects); err != nil {
			return err
		}
	}
	return nil
}

// Compile compiles the C, C++ and assembly files at or below the given inputs, side by side, and
// names the objects.
func (b *Build) Compile(inputs ...string) ([]string, error) {
	files := slices.DeleteFunc(b.inputs.within(inputs...), func(name string) bool {
		return !slices.Contains([]string{".c", ".cpp", ".S"}, filepath.Ext(name))
	})
	flags := slices.Concat(libraryFlags, b.Library.Flags.Compile)
	if os.Getenv(strictVariable) != "" {
		flags = append(flags, "-Wall", "-Wextra", "-Werror")
	}
	objects := make([]string, len(files))
	return objects, inParallel(len(files), func(i int) error {
		objects[i] = files[i] + ".o"
		return b.Run(compilerFor(objects[i]).Command(slices.Concat(flags, []string{"-c", files[i], "-o", objects[i]})...))
	})
}

func compilerFor(objects ...string) *Tool {
	if slices.ContainsFunc(objects, func(name string) bool { return strings.HasSuffix(name, ".cpp.o") }) {
		return cxxCompiler
	}
	return cCompiler
}

// SharedLibrary links objects, and the libraries that this one needs, into lib/SONAME.
func (b *Build) SharedLibrary(soname string, objects []string) error {
	if err := b.linkShared(soname, objects); err != nil {
		return err
	}
	if stem, _, versioned := strings.Cut(soname, ".so."); versioned {
		return b.nameForLinker(soname, filepath.Join(b.Out, "lib", stem+".so"))
	}
	return nil
}

func (b *Build) linkShared(soname string, objects []string) error {
	lib := filepath.Join(b.Out, "lib")
	args := slices.Concat(
		[]string{"-shared", "-pthread", "-o", filepath.Join(lib, soname), "-Wl,-soname," + soname, "-Wl,--enable-new-dtags,-rpath,$ORIGIN"},
		[]string{"-Wl,-z,nodelete"}, // the engine and the signal handlers point into it, so it must outlast dlclose
		objects, b.Library.Flags.Link)
	for _, needed := range b.Library.Needs {
		if len(needed.Sonames) > 0 {
			args = append(args, b.Kit.File("lib/"+needed.Sonames[0]))
		}
	}
	linker := compilerFor(objects...)
	if linker == cCompiler { // a rank starts sooner with one library less to load
		args = append(args, "-static-libgcc")
	}
	return b.Run(linker.Command(append(args, "-ldl")...))
}

// nameForLinker makes the file that -l finds. For a library that most programs do not call, it is a linker script
// that leaves it out of those. CMake and libtool pick libraries out of a command, and lose the --as-needed around them.
func (b *Build) nameForLinker(soname, path string) error {
	if len(b.Library.Headers) == 0 {
		return os.Symlink(soname, path)
	}
	return os.WriteFile(path, []byte("INPUT(AS_NEEDED("+soname+"))\n"), 0o644)
}

// inParallel calls work for 0 to n-1, on all cores, and returns the first error in that order.
func inParallel(n int, work func(i int) error) error {
	errs := make([]error, n)
	cores := make(chan struct{}, cgroup.Own().UsableCores())
	var all sync.WaitGroup
	for i := range n {
		cores <- struct{}{}
		all.Go(func() {
			errs[i] = work(i)
			<-cores
		})
	}
	all.Wait()
	return cmp.Or(errs...)
}
