package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// extraFlagsVariable holds further compiler and linker flags for source files that simrun builds.
const extraFlagsVariable = "SIMRUN_CFLAGS"

var (
	cxxExtensions     = []string{".cpp", ".cc", ".cxx", ".c++"}
	cFamilyExtensions = append([]string{".c"}, cxxExtensions...)
)

func init() {
	RegisterLanguage(&Language{Extensions: cFamilyExtensions, With: cFamilyExtensions, Build: buildCFamily})
	RegisterDriver(&Driver{
		Name: "cc", Wrappers: []string{"mpicc", "oshcc"},
		Packages: []string{"mpi-c", "mpi", "ompi-c", "ompi", "mpich"}, Compiler: cCompiler,
	})
	RegisterDriver(&Driver{
		Name: "c++", Wrappers: []string{"mpicxx", "mpic++", "mpiCC", "oshc++", "oshcxx", "oshCC"},
		Packages: []string{"mpi-cxx", "ompi-cxx"}, Compiler: cxxCompiler,
	})
}

func buildCFamily(c *Compilation) error {
	linker := cCompiler
	var objects []string
	for _, source := range c.Sources {
		compiler, language := cCompiler, "c"
		if c.isCxx(source) {
			compiler, language, linker = cxxCompiler, "c++", cxxCompiler
		}
		object, err := c.Compile(compiler, source, "-x", language)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	return c.Link(linker, objects...)
}

// isCxx takes prog.C for C++, as gcc does, unless it is valid only as C: the name may come from a
// system that knows no lower case.
func (c *Compilation) isCxx(source string) bool {
	if filepath.Ext(source) != ".C" {
		return extension(source) != ".c"
	}
	valid := func(compiler *Tool, language string) bool {
		flags, err := c.SourceFlags(compiler)
		return err == nil && compiler.Command(append(flags.Compile, "-fsyntax-only", "-x", language, source)...).Run() == nil
	}
	return valid(cxxCompiler, "c++") || !valid(cCompiler, "c")
}

// SourceFlags are the flags with which a compiler of the gcc family builds a program for "simrun FILE".
func (c *Compilation) SourceFlags(compiler *Tool) (Flags, error) {
	if _, err := compiler.Find(); err != nil {
		return Flags{}, err
	}
	flags, err := c.Kit.BaseFlags(compiler)
	if err != nil {
		return Flags{}, err
	}
	flags.Compile = append(flags.Plus(apartFlags(compiler)).Compile, "-O2", "-pthread")
	// A run must repeat, even if the program reads a variable that it never set.
	if zeroed := "-ftrivial-auto-var-init=zero"; compiler.Command(zeroed, "-E", "-x", "c", os.DevNull).Run() == nil {
		flags.Compile = append(flags.Compile, zeroed)
	}
	if slices.ContainsFunc(c.Sources, usesOpenMP) {
		flags = flags.Plus(Flags{Compile: []string{"-fopenmp"}, Link: []string{"-fopenmp"}})
	}
	if c.Kit.Debug {
		flags.Compile = append(flags.Compile, "-O0")
	}
	extra, err := ShellWords(os.Getenv(extraFlagsVariable))
	if err != nil {
		return Flags{}, fmt.Errorf("in %s: %w", extraFlagsVariable, err)
	}
	flags = flags.Plus(Flags{Compile: extra, Link: extra})
	return flags, c.Kit.checkArguments(compiler, parseArguments(flags.Link), true)
}

func usesOpenMP(source string) bool {
	data, _ := os.ReadFile(source) // the compiler reports a file that cannot be read
	text := strings.ToLower(string(data))
	return slices.ContainsFunc([]string{"pragma omp", "<omp.h>", "$omp ", "use omp_lib"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})
}

// Compile makes an object from one source file, and notes the headers that it read. The given flags
// come last before the file.
func (c *Compilation) Compile(compiler *Tool, source string, more ...string) (object string, err error) {
	flags, err := c.SourceFlags(compiler)
	if err != nil {
		return "", err
	}
	object = c.newObject()
	rules := object + ".d"
	args := slices.Concat(flags.Compile, []string{"-MMD", "-MF", rules, "-c", "-o", object}, more, []string{source})
	if err := c.Run(c.Command(compiler, args...)); err != nil {
		return "", err
	}
	return object, c.DependOnRules(rules)
}

// DependOnRules notes the files in a Makefile rule that the compiler wrote, and removes the rule.
func (c *Compilation) DependOnRules(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	const space = "\x00" // stands for a space within a name
	unescape := strings.NewReplacer("\\\n", " ", `\ `, space, `\#`, "#", "$$", "$")
	_, files, _ := strings.Cut(unescape.Replace(string(text)), ": ")
	for file := range strings.FieldsFuncSeq(files, func(r rune) bool { return r == ' ' || r == '\n' }) {
		path, err := filepath.Abs(strings.ReplaceAll(file, space, " "))
		if err != nil {
			return err
		}
		c.Depend(path)
	}
	return os.Remove(path)
}

// Link makes the program from objects and any further flags. It links the libraries whose headers
// were read, and those already in the program's list.
func (c *Compilation) Link(linker *Tool, objects ...string) error {
	linked := librariesWhere(func(l *Library) bool {
		return slices.Contains(c.Program.Libraries, l.Name) ||
			len(l.Link) > 0 && (len(l.Headers) == 0 || slices.ContainsFunc(l.Headers, c.included))
	})
	libraryFlags, err := c.Kit.LinkFlags(linker, linked...)
	if err != nil {
		return err
	}
	flags, err := c.SourceFlags(linker)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"-pthread", "-o", c.Executable()}, objects, flags.Link, libraryFlags, []string{"-lm"})
	if err := c.Run(c.Command(linker, args...)); err != nil {
		return err
	}
	for _, object := range c.objects {
		_ = os.Remove(object)
	}
	return inspectLinks(&c.Program, c.Program.Path)
}

func (c *Compilation) included(header string) bool {
	return slices.ContainsFunc(c.record.Facts, func(f fact) bool {
		return f.Kind == kitFile && strings.HasPrefix(f.Name, "include/"+header)
	})
}
