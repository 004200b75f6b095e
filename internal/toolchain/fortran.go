package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
)

var fortranCompiler = NewTool(Tool{
	What: "a Fortran compiler", Names: []string{"gfortran"}, Variable: "SIMRUN_FC",
	Install: "gfortran (on Debian and Ubuntu: apt install gfortran)",
})

// fortranLibrary is the modules mpi and mpi_f08, and the routines behind them and mpif.h.
var fortranLibrary = &Library{
	Name: "fortran",
	Inputs: []string{
		"internal/toolchain/fortran.go", faces + "fortran/c", faces + "fortran/standard", faces + "core/c", faces + "mpi/c/call.h", faces + "mpi/include",
	},
	Needs:   []*Library{mpiLibrary},
	Tools:   []*Tool{fortranCompiler},
	ABI:     table.Standard,
	Sonames: []string{"libsimrun_mpifort.so.1"},
	// The routines only pass arguments on, so -O2 would just make the first run wait longer.
	Flags: Flags{Compile: []string{"-O1", "-I" + faces + "fortran/standard/c"}},
	Build: func(b *Build) error {
		objects, err := b.Compile(b.Library.Inputs...)
		if err != nil {
			return err
		}
		return b.withModules(table.Standard, "include", objects)
	},
}

var (
	fixedFormExtensions = []string{".f", ".for", ".ftn", ".f77", ".fpp"}
	fortranExtensions   = append([]string{".f90", ".f95", ".f03", ".f08"}, fixedFormExtensions...)
)

func init() {
	RegisterLibrary(fortranLibrary)
	RegisterLanguage(&Language{Extensions: fortranExtensions, With: slices.Concat(fortranExtensions, cFamilyExtensions), Build: buildFortran})
	RegisterDriver(&Driver{
		Name: "fort", Wrappers: []string{"mpifort", "mpif90", "mpif77"}, Packages: []string{"mpi-fort", "ompi-fort"},
		Compiler: fortranCompiler, Flags: fortranFlags,
	})
}

// withModules compiles an ABI's modules into a folder of the result, and links their procedures with other objects.
func (b *Build) withModules(abi, folder string, objects []string) error {
	include := filepath.Join(b.Out, folder)
	if err := os.MkdirAll(include, 0o755); err != nil {
		return err
	}
	for _, name := range []string{"types.f90", "mpi.f90", "mpi_f08.f90"} { // as they use each other
		source := faces + "fortran/" + abi + "/modules/" + name
		objects = append(objects, source+".o")
		if err := b.Run(fortranCompiler.Command("-O1", "-fPIC", "-ffree-line-length-none", "-J", include, "-c", source, "-o", source+".o")); err != nil {
			return err
		}
	}
	return b.SharedLibrary(b.Library.Sonames[0], objects)
}

func fortranFlags(k *Kit) (Flags, error) {
	// mpif.h has no interfaces, and without this flag gfortran refuses two types of buffer for one routine.
	flags := Flags{Compile: []string{"-fallow-argument-mismatch"}, Link: []string{"-lsimrun_mpifort"}}
	if k.abi == nil {
		return flags, k.Need(fortranLibrary)
	}
	flags.Link = []string{"-Wl,--push-state,--as-needed", "-lsimrun_" + k.abi.modules.Name, "-Wl,--pop-state"}
	return flags, k.Need(k.abi.modules)
}

func isFortran(source string) bool { return slices.Contains(fortranExtensions, extension(source)) }

func buildFortran(c *Compilation) error {
	flags, err := c.SourceFlags(fortranCompiler)
	if err != nil {
		return err
	}
	own, err := fortranFlags(c.Kit)
	if err != nil {
		return err
	}
	compileFlags, folders, err := withAbsoluteIncludes(own.Plus(flags).Compile)
	if err != nil {
		return err
	}
	c.Depend(c.Kit.File("include/mpif.h"))
	c.DependOnEmbedded(faces + "fortran/gen") // for the modules
	c.DependOnEmbedded(faces + "mpi/api")
	var objects []string
	for _, source := range inModuleOrder(c.Sources) {
		var object string
		switch {
		case isFortran(source):
			c.Depend(includedFiles(source, folders)...)
			object, err = c.compileFortran(source, compileFlags)
		case c.isCxx(source):
			own.Link = append(own.Link, "-lstdc++")
			object, err = c.Compile(cxxCompiler, source, "-x", "c++")
		default:
			object, err = c.Compile(cCompiler, source, "-x", "c")
		}
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	c.Program.Use(fortranLibrary)
	return c.Link(fortranCompiler, append(objects, own.Link...)...)
}

// compileFortran does not ask the compiler what it read. That takes the preprocessor, which would
// mistake a /* in a comment for C's.
func (c *Compilation) compileFortran(source string, flags []string) (object string, err error) {
	language, form := "f95", []string{"-ffree-form", "-ffree-line-length-none"}
	if slices.Contains(fixedFormExtensions, extension(source)) {
		language, form = "f77", []string{"-ffixed-form"}
	}
	if strings.HasPrefix(filepath.Ext(source), ".F") || extension(source) == ".fpp" {
		language += "-cpp-input"
	}
	object = c.newObject()
	cmd := c.Command(fortranCompiler, slices.Concat(form, flags, []string{"-c", "-o", object, "-x", language, source})...)
	// The compiler writes modules to its working folder, and looks there first: the user's may hold stale ones.
	cmd.Dir = c.Dir
	return object, c.Run(cmd)
}

// withAbsoluteIncludes lets flags work from any folder, and lists the folders that they name with -I.
func withAbsoluteIncludes(flags []string) (absolute, folders []string, err error) {
	for i := 0; i < len(flags); i++ {
		folder, isInclude := strings.CutPrefix(flags[i], "-I")
		if !isInclude {
			absolute = append(absolute, flags[i])
			continue
		}
		if folder == "" && i+1 < len(flags) {
			i++
			folder = flags[i]
		}
		if folder, err = filepath.Abs(folder); err != nil {
			return nil, nil, err
		}
		absolute, folders = append(absolute, "-I"+folder), append(folders, folder)
	}
	return absolute, folders, nil
}
