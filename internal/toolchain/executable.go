package toolchain

import (
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// foreignStems are the libraries of other MPI and SHMEM implementations, without their versions.
var foreignStems = []string{
	"libmpi", "libmpi_abi", "libmpich", "libmpi_cray", "libmpi_ibm", "libmpitrampoline", "libsimgrid", "liboshmem", "libsma",
}

// foreignFortranStems are other implementations' Fortran libraries, which have no common ABI.
var foreignFortranStems = []string{"libmpifort", "libmpichfort", "libmpi_mpifh", "libmpi_usempif08", "libmpi_usempi_ignore_tkr"}

// systemStems are libraries that lead to no MPI, and are not worth opening.
var systemStems = []string{"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++", "libgfortran", "libgomp", "libquadmath"}

// inspect finds out what an executable needs, and refuses one that would bring its own MPI: each of
// its ranks would take itself for a whole job.
func (k *Kit) inspect(p *Program) error {
	if usesGoPackages(p.Path) {
		p.Go = true
		return nil
	}
	if err := inspectLinks(p, p.Path); err != nil || len(p.Libraries) > 0 {
		return err
	}
	// A shell, a debugger or a script: what it will start is at best among its arguments.
	for _, arg := range p.Args[1:] {
		for _, word := range slices.Compact(append([]string{arg}, strings.Fields(arg)...)) {
			if path, err := findExecutable(strings.Trim(word, `;"'`)); err == nil {
				if err := inspectLinks(p, path); err != nil {
					return err
				}
			}
		}
	}
	// It may start anything. With no compiler to build simrun's libraries, that will be Go or no rank at all.
	if k.release != "" || cCompiler.found() && goCommand.found() {
		p.Use(librariesWhere(func(l *Library) bool { return len(l.Sonames) > 0 && len(l.Tools) == 0 })...)
	}
	return nil
}

func usesGoPackages(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool { return m.Path == modulePath })
}

// inspectLinks walks the libraries that the executable at path loads, directly or through others.
func inspectLinks(p *Program, path string) error {
	queue, seen := []string{path}, map[string]bool{}
	var inherited []string // old-style run paths, which also serve the libraries below
	for i := 0; i < len(queue); i++ {
		links := readLinks(queue[i])
		if links.hasOwnMPI {
			return foreignError(path, "holds an MPI library of its own", "cc")
		}
		inherited = append(inherited, links.rpath...)
		for _, soname := range links.needed {
			stem, _, _ := strings.Cut(soname, ".so")
			ours := librariesWhere(func(l *Library) bool { return slices.Contains(l.Sonames, soname) })
			switch {
			case seen[soname] || slices.Contains(systemStems, stem):
			case len(ours) > 0:
				p.Use(ours...)
				if len(inherited) > 0 { // these come before LD_LIBRARY_PATH
					p.Preload = append(p.Preload, soname)
				}
			case slices.Contains(foreignFortranStems, stem):
				return foreignError(path, "is linked to "+soname+", a Fortran MPI library that simrun does not replace", "fort")
			case slices.Contains(foreignStems, stem):
				return foreignError(path, "is linked to "+soname+", an MPI library that simrun does not replace", links.driver())
			default:
				queue = append(queue, findLibrary(soname, inherited, links.runpath))
			}
			seen[soname] = true
		}
	}
	return nil
}

func foreignError(path, why, driver string) error {
	return fmt.Errorf("%s %s\n  Rebuild it with: simrun %s -o %s SOURCES\n  For a CMake or Make project, run eval \"$(simrun env)\" and build afresh",
		path, why, driver, shellWord(filepath.Base(path)))
}

// links is what an ELF file asks of the dynamic linker. It is empty for any other file.
type links struct {
	needed, rpath, runpath []string
	hasOwnMPI              bool
}

func readLinks(path string) (l links) {
	file, err := elf.Open(path)
	if err != nil {
		return l
	}
	defer func() { _ = file.Close() }()
	folders := func(tag elf.DynTag) []string {
		lists, _ := file.DynString(tag)
		origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
		return filepath.SplitList(origin.Replace(strings.Join(lists, ":")))
	}
	l.needed, _ = file.ImportedLibraries()
	if l.runpath = folders(elf.DT_RUNPATH); len(l.runpath) == 0 {
		l.rpath = folders(elf.DT_RPATH)
	}
	if !slices.ContainsFunc(l.needed, func(soname string) bool { return strings.HasPrefix(soname, "libmpi") }) {
		symbols, _ := file.Symbols()
		l.hasOwnMPI = slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "PMPI_Init" && s.Section != elf.SHN_UNDEF })
	}
	return l
}

// driver names the compiler driver that suits the file's language.
func (l links) driver() string {
	needs := func(stem string) bool {
		return slices.ContainsFunc(l.needed, func(soname string) bool { return strings.HasPrefix(soname, stem) })
	}
	switch {
	case needs("libgfortran"):
		return "fort"
	case needs("libstdc++"):
		return "c++"
	}
	return "cc"
}

// findLibrary searches roughly as the dynamic linker does, and gives "" for what it cannot find.
func findLibrary(soname string, rpath, runpath []string) string {
	system := []string{"/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}
	for _, dir := range slices.Concat(rpath, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), runpath, system) {
		if path := filepath.Join(dir, soname); fileStamp(path) != "" {
			return path
		}
	}
	return ""
}
