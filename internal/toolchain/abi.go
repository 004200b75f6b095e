package toolchain

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
)

// An ABI is a set of libraries that stand in for another MPI's, so that what was built for that one runs unchanged.
type ABI struct {
	name       string
	c, fortran *Library
	modules    *Library // for users' own Fortran
}

var (
	mpichABI = newABI(table.MPICH, table.MPICH,
		[]string{"libmpi.so.12", "libmpich.so.12"}, []string{"libmpifort.so.12", "libmpichfort.so.12"})
	openMPIABI = newABI(table.OpenMPI, table.OpenMPI+"_fortran",
		[]string{"libmpi.so.40"},
		[]string{"libmpi_mpifh.so.40", "libmpi_usempi.so.40", "libmpi_usempi_ignore_tkr.so.40", "libmpi_usempif08.so.40"})
	foreignABIs = []*ABI{mpichABI, openMPIABI}
)

// abiTitles are the ABIs' names in messages.
var abiTitles = map[string]string{table.Standard: "the standard ABI", table.MPICH: "MPICH", table.OpenMPI: "Open MPI"}

// newABI declares an ABI's libraries. Its Fortran routines call the translator in the folder belowFortran.
func newABI(name, belowFortran string, cSonames, fortranSonames []string) *ABI {
	const translator = faces + "abi/c"
	common := []string{"internal/toolchain/abi.go", faces + "core/c", faces + "mpi/c/call.h", faces + "mpi/include"}
	own, below, binding := faces+"abi/"+name, faces+"abi/"+belowFortran, faces+"fortran/"+name
	a := &ABI{name: name}
	// They are hundreds of tiny functions, which gain nothing from the slower optimiser. The standard face is
	// reached only through dlsym.
	a.c = &Library{
		Name: name, ABI: name, Sonames: cSonames, Needs: []*Library{mpiLibrary}, Build: buildStandIn,
		Inputs: append([]string{translator, own, faces + "core/places", binding + "/blocks.c"}, common...),
		Flags:  Flags{Compile: []string{"-O1", "-I" + own}, Link: []string{"-Wl,--no-as-needed"}},
	}
	translation := []string{translator, below, faces + "core/places"}
	if below == own {
		translation = []string{translator + "/face.h", own + "/abi.h", own + "/kinds.c", own + "/include"}
	}
	a.fortran = &Library{
		Name: name + "_fortran", ABI: name, Sonames: fortranSonames, Needs: []*Library{a.c}, Build: buildStandIn,
		Inputs: slices.Concat([]string{faces + "fortran/c", faces + "fortran/foreign", binding + "/c"}, translation, common),
		Flags:  Flags{Compile: []string{"-Og", "-I" + below, "-I" + binding + "/c"}, Link: []string{"-Wl,--no-as-needed"}},
	}
	a.modules = &Library{
		Name: name + "_modules", ABI: name, Sonames: []string{"libsimrun_" + name + "_modules.so.1"}, Tools: []*Tool{fortranCompiler},
		Inputs: []string{"internal/toolchain/fortran.go", binding + "/modules"},
		Build:  func(b *Build) error { return b.withModules(name, filepath.Join("include", name), nil) },
	}
	for _, l := range []*Library{a.c, a.fortran, a.modules} {
		RegisterLibrary(l)
	}
	return a
}

// buildStandIn makes one library with several names. For -l it has a name of its own: a program that links
// -lmpi may have simrun's mpi.h, and one that loads libmpi.so means the library that is installed.
func buildStandIn(b *Build) error {
	objects, err := b.Compile(b.Library.Inputs...)
	if err != nil {
		return err
	}
	soname := b.Library.Sonames[0]
	err = b.linkShared(soname, objects)
	for _, name := range append([]string{"libsimrun_" + b.Library.Name + ".so"}, b.Library.Sonames[1:]...) {
		err = errors.Join(err, os.Symlink(soname, filepath.Join(b.Out, "lib", name)))
	}
	return err
}

// ChooseABI has the drivers build for another library's ABI.
func (k *Kit) ChooseABI(name string) error {
	at := slices.IndexFunc(foreignABIs, func(a *ABI) bool { return a.name == name })
	switch {
	case at >= 0:
		k.abi = foreignABIs[at]
	case name == table.Standard:
		k.abi = nil
	default:
		return fmt.Errorf("-abi takes mpich, openmpi or standard, not %q", name)
	}
	return nil
}

// includeFolders lists where the headers are, with the chosen ABI's first.
func (k *Kit) includeFolders() []string {
	if k.abi == nil {
		return k.Folders("include")
	}
	return slices.Concat(k.Folders(filepath.Join("include", k.abi.name)), k.Folders("include"))
}

// mpiLibraries are what a program links for MPI, and the flags that name them. Even a C program gets the Fortran
// library, in case another library needs it.
func (k *Kit) mpiLibraries() ([]*Library, []string) {
	if k.abi == nil {
		return []*Library{mpiLibrary}, mpiLibrary.Link
	}
	return []*Library{k.abi.c, k.abi.fortran}, []string{"-lsimrun_" + k.abi.c.Name, "-lsimrun_" + k.abi.fortran.Name}
}
