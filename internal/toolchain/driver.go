package toolchain

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
)

// A Driver runs a compiler with the flags that simrun's headers and libraries need.
type Driver struct {
	Name     string   // the subcommand: "cc"
	Wrappers []string // its names in the prefix that "simrun env" sets up: "mpicc"
	Packages []string // its names for pkg-config. Those of other libraries hide an installed one from a build.
	Compiler *Tool
	// Bare marks a compiler outside the gcc family, which gets only what Flags gives.
	Bare bool
	// Flags, if set, provides the language's own libraries and gives its flags.
	Flags func(*Kit) (Flags, error)
	// Translate, if set, first turns the arguments into the compiler's, or answers them on out.
	Translate func(k *Kit, args []string, out io.Writer) (translated []string, answered bool, err error)
	// Run, if set, replaces the one run of the compiler with the user's arguments between the flags.
	// Its error is an *exec.ExitError when the compiler has already said what is wrong.
	Run func(k *Kit, flags Flags, args []string) error
}

var drivers []*Driver

// RegisterDriver adds a subcommand and its wrappers.
func RegisterDriver(d *Driver) { drivers = append(drivers, d) }

// Drivers lists the compiler drivers.
func Drivers() []*Driver { return drivers }

var flagSources []func(*Kit, *Tool) (Flags, error)

// RegisterFlags adds flags to every build by a compiler of the gcc family, such as those for Kit.Race.
func RegisterFlags(source func(k *Kit, compiler *Tool) (Flags, error)) {
	flagSources = append(flagSources, source)
}

// BaseFlags provides the headers, and gives the flags that every C, C++ and Fortran build shares.
func (k *Kit) BaseFlags(compiler *Tool) (Flags, error) {
	if err := NeedsLinux("building a program that is not written in Go"); err != nil {
		return Flags{}, err
	}
	// A finding's line is that of the return address, which a tail call would lose.
	flags := Flags{Compile: append(prefixEach("-I", k.includeFolders()), "-g", "-fno-optimize-sibling-calls")}
	if k.abi != nil { // the library's own mpi.h may be used, and its C++ bindings are not simrun's to link
		flags.Compile = append(flags.Compile, "-DMPICH_SKIP_MPICXX=1", "-DOMPI_SKIP_MPICXX=1")
		flags.Compile = append(flags.Compile, k.abi.installedVersion()...)
	}
	for _, source := range flagSources {
		more, err := source(k, compiler)
		if err != nil {
			return Flags{}, err
		}
		flags = flags.Plus(more)
	}
	return flags, k.Need(headers)
}

// apartFlags keep like calls in two branches or two functions apart, so that each has its own line. They are not
// among the answers to queries, which another compiler may be given.
func apartFlags(compiler *Tool) Flags {
	if compiler.isClang() {
		return Flags{Compile: []string{
			"-Qunused-arguments", "-mllvm", "-enable-tail-merge=false", "-mllvm", "-simplifycfg-sink-common=false", "-mllvm", "-simplifycfg-hoist-common=false",
		}}
	}
	return Flags{Compile: []string{"-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf"}}
}

// LinkFlags provides MPI and further libraries, and gives the flags that link those of them that a program calls.
// The run path is of the kind that LD_LIBRARY_PATH overrides, so the program can meet another
// version of simrun, or a cluster's MPI.
func (k *Kit) LinkFlags(linker *Tool, further ...*Library) ([]string, error) {
	// CMake shows the first library as the MPI that it has found.
	linked, names := k.mpiLibraries()
	flags := slices.Concat(prefixEach("-L", k.Folders("lib")), prefixEach("-Wl,-rpath,", k.Folders("lib")))
	if k.abi != nil { // for what the user's libraries need
		flags = append(flags, prefixEach("-Wl,-rpath-link,", k.Folders("lib"))...)
	}
	flags = slices.Concat(flags, []string{"-Wl,--enable-new-dtags", "-Wl,--push-state,--as-needed,-Bdynamic"}, names)
	for _, l := range further {
		if l != mpiLibrary {
			flags, linked = append(flags, l.Link...), append(linked, l)
		}
	}
	flags = append(flags, "-Wl,--pop-state")
	if linker.hasSysroot() { // its C library may be older than the one that simrun's were built for, and will run with
		flags = append(flags, "-Wl,--allow-shlib-undefined")
	}
	return flags, k.Need(append(linked, engine)...)
}

// flags gives all that the driver adds. It builds the libraries only if the command links.
func (d *Driver) flags(k *Kit, links bool) (Flags, error) {
	if _, err := d.Compiler.Find(); err != nil {
		return Flags{}, err
	}
	if d.Bare {
		return d.Flags(k)
	}
	flags, err := k.BaseFlags(d.Compiler)
	if err != nil {
		return Flags{}, err
	}
	if d.Flags != nil {
		own, err := d.Flags(k)
		if err != nil {
			return Flags{}, err
		}
		flags = own.Plus(flags)
	}
	if !links {
		return Flags{Compile: flags.Compile}, nil
	}
	libraryFlags, err := k.LinkFlags(d.Compiler, librariesWhere(func(l *Library) bool { return len(l.Link) > 0 })...)
	return flags.Plus(Flags{Link: libraryFlags}), err
}

// Drive runs the compiler on the user's arguments, or answers a query such as -show on out.
func (d *Driver) Drive(k *Kit, args []string, version string, out io.Writer) error {
	if d.Translate != nil {
		translated, answered, err := d.Translate(k, args, out)
		if answered || err != nil {
			return err
		}
		args = translated
	}
	query, abi, given := "", table.Standard, parseArguments(args)
	kept := slices.DeleteFunc(slices.Clone(given), func(arg argument) bool {
		name := "-" + strings.TrimLeft(arg[0], "-")
		switch {
		case !strings.HasPrefix(arg[0], "-"):
			return false
		case name == "-race":
			k.Race = true
		case name == "-abi" || strings.HasPrefix(name, "-abi="):
			abi = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(arg.joined(), "-"), "abi"), "=")
		case slices.Contains(queries, name):
			query = name
		case slices.Contains(otherLibraries, arg.joined()): // simrun's take their place
		default:
			return false
		}
		return true
	})
	if abi != table.Standard && !d.takesABI() {
		return fmt.Errorf("simrun %s builds only for the standard ABI", d.Name)
	}
	if err := k.ChooseABI(abi); err != nil {
		return err
	}
	if len(kept) < len(given) { // else response files stay, which may hold more than a command line can
		args = slices.Concat(kept...)
	}
	if query == "-showme:version" {
		// Build systems take the first three numbers that they see for the version.
		release := regexp.MustCompile(`^v?\d+\.\d+`).FindString(version)
		_, err := fmt.Fprintf(out, "simrun %s (MPI %s)\n", release, mpiVersion)
		return err
	}
	links := linksProgram(kept)
	if err := k.checkArguments(d.Compiler, kept, links); err != nil {
		return err
	}
	if k.Race && links && !d.Bare {
		args = hooksBeforeThreads(args)
	}
	flags, err := d.flags(k, links || query != "" && len(args) == 0)
	if query == "" && !d.Bare {
		flags = flags.Plus(apartFlags(d.Compiler))
	}
	switch {
	case err != nil:
		return err
	case query != "":
		_, err := fmt.Fprintln(out, ShellLine(d.answer(k, query, flags, args)...))
		return err
	case d.Run != nil:
		return d.Run(k, flags, args)
	}
	if !d.Bare && k.abi == nil {
		args = k.standInForGPULibraries(d.Compiler, args)
	}
	line := slices.Concat(flags.Compile, args, flags.Link)
	if k.abi != nil && d.Compiler != fortranCompiler { // whose modules suit only one gfortran
		line = k.withOwnHeadersLast(flags, args)
	}
	if err = RunAttached(d.Compiler.Command(line...)); err != nil && k.abi == nil {
		k.hintAtABI(kept)
	}
	return err
}

func (d *Driver) takesABI() bool { return len(d.Packages) > 0 }

// checkArguments refuses what a compiler would accept, or fail at without saying why.
func (k *Kit) checkArguments(compiler *Tool, args []argument, links bool) error {
	if err := refuseStatic(args); err != nil && links {
		return err
	}
	return k.refuseUnseenThreads(compiler, args)
}

// otherLibraries are flags by which a Makefile may name another implementation's libraries.
var otherLibraries = []string{
	"-lmpi", "-lmpich", "-lmpi_cxx", "-lmpicxx", "-lmpichcxx", "-lmpifort", "-lmpichfort", "-lmpi_mpifh", "-lmpi_usempif08",
	"-lmpi_usempi_ignore_tkr", "-loshmem", "-lsma",
}

// queries are what build systems ask of MPICH's and Open MPI's wrappers.
var queries = []string{
	"-show", "-showme", "-compile-info", "-compile_info", "-link-info", "-link_info",
	"-showme:compile", "-showme:link", "-showme:incdirs", "-showme:libdirs", "-showme:command", "-showme:version",
}

func (d *Driver) answer(k *Kit, query string, flags Flags, args []string) []string {
	compiler, _ := d.Compiler.Find() // found with the flags
	switch query {
	case "-showme:compile":
		return flags.Compile
	case "-showme:link":
		return flags.Link
	case "-showme:incdirs":
		return k.includeFolders()
	case "-showme:libdirs":
		return k.Folders("lib")
	case "-showme:command":
		return []string{compiler}
	}
	return slices.Concat([]string{compiler}, flags.Compile, args, flags.Link)
}

// RunAttached runs a command on simrun's own input and output.
func RunAttached(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
