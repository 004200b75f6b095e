package toolchain

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
)

// foreignStems are the libraries of other MPI and SHMEM implementations, without their versions.
var foreignStems = []string{
	"libmpi", "libmpi_abi", "libmpich", "libmpi_cray", "libmpi_ibm", "libmpitrampoline", "libsimgrid", "liboshmem", "libsma",
}

// systemStems are libraries that lead to no MPI, and are not worth opening.
var systemStems = []string{
	"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++", "libgfortran", "libgomp", "libquadmath",
	"libasan", "libubsan", "ld-linux-x86-64", "ld-linux-aarch64",
}

// inspect finds out what an executable needs, and refuses one that would bring its own MPI: each of
// its ranks would take itself for a whole job.
func (k *Kit) inspect(p *Program) error {
	if usesGoPackages(p.Path) {
		p.Go = true
		return nil
	}
	if err := inspectLinks(p, p.Path); err != nil || p.Linked {
		return err
	}
	// A shell, a debugger or a script: what it will start is at best among its arguments.
	for _, arg := range p.Args[1:] {
		for _, word := range slices.Compact(append([]string{arg}, strings.Fields(arg)...)) {
			if path, err := findExecutable(strings.Trim(word, `;"'`)); err == nil {
				var named Program
				if err := inspectLinks(&named, path); err != nil {
					return err
				}
				p.Libraries, p.StaticTLS = append(p.Libraries, named.Libraries...), max(p.StaticTLS, named.StaticTLS)
			}
		}
	}
	// It may start anything. With no compiler to build simrun's libraries, that will be Go or no rank at all.
	if k.release != "" || cCompiler.found() && goCommand.found() {
		p.useAll()
	}
	return nil
}

func usesGoPackages(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool { return m.Path == modulePath })
}

// inspectLinks walks the libraries that the executable at path loads, directly or through others.
func inspectLinks(p *Program, path string) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil { // as $ORIGIN is
		path = resolved
	}
	queue, seen := []string{path}, map[string]bool{}
	var inherited []string // old-style run paths, which also serve the libraries below
	var first abiUser
	loadsMore := false
	for i := 0; i < len(queue); i++ {
		links := readLinks(queue[i], i == 0)
		if links.hasOwnMPI {
			return foreignError(path, "holds an MPI library of its own", "cc")
		}
		inherited, loadsMore = append(inherited, links.rpath...), loadsMore || links.opensMore || queue[i] == ""
		p.StaticTLS += links.staticTLS
		for _, soname := range links.needed {
			stem := stemOf(soname)
			at := slices.IndexFunc(libraries, func(l *Library) bool { return slices.Contains(l.Sonames, soname) })
			switch {
			case seen[soname] || slices.Contains(systemStems, stem):
			case at >= 0:
				l := libraries[at]
				if user := (abiUser{queue[i], l.ABI}); first.abi == "" {
					first = user
				} else if l.ABI != "" && l.ABI != first.abi {
					return twoABIsError(first, user)
				}
				p.Use(l)
				if p.Linked = true; len(inherited) > 0 || l.ABI != "" && l.ABI != table.Standard {
					p.Use(redirectLibrary)
				}
			case slices.Contains(foreignStems, stem):
				return foreignError(path, "is linked to "+soname+", an MPI library that simrun does not replace", links.driver())
			default:
				queue = append(queue, findLibrary(soname, inherited, links.runpath))
			}
			seen[soname] = true
		}
	}
	if p.Linked && loadsMore {
		p.useAll()
	}
	return nil
}

// An abiUser is a file that is linked to one of simrun's libraries.
type abiUser struct{ path, abi string }

func twoABIsError(first, second abiUser) error {
	if second.abi == table.Standard { // the user's own work, which is the one to rebuild
		first, second = second, first
	}
	return fmt.Errorf("%s is built for %s and %s for %s, and one process cannot hold both\n  Rebuild %s with: simrun cc -abi %s (or c++, or fort)",
		first.path, abiTitles[first.abi], second.path, abiTitles[second.abi], filepath.Base(first.path), second.abi)
}

func foreignError(path, why, driver string) error {
	return fmt.Errorf("%s %s\n  Rebuild it with: simrun %s -o %s SOURCES\n  For a CMake or Make project, run eval \"$(simrun env)\" and build afresh",
		path, why, driver, shellWord(filepath.Base(path)))
}

// links is what an ELF file asks of the dynamic linker. It is empty for any other file.
type links struct {
	needed, rpath, runpath []string
	staticTLS              uint64
	hasOwnMPI, opensMore   bool
}

// readLinks reads the whole symbol table only of an executable. Those of a hundred libraries would delay the start.
func readLinks(path string, isExecutable bool) (l links) {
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
	flags, _ := file.DynValue(elf.DT_FLAGS)
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_TLS && !isExecutable && len(flags) > 0 && elf.DynFlag(flags[0])&elf.DF_STATIC_TLS != 0 {
			l.staticTLS = segment.Memsz
		}
	}
	var names []byte
	if section := file.Section(".dynstr"); section != nil {
		names, _ = section.Data()
	}
	l.opensMore = bytes.Contains(names, []byte("dlopen\x00"))
	linksMPI := slices.ContainsFunc(l.needed, func(soname string) bool { return strings.HasPrefix(soname, "libmpi") })
	soname, _ := file.DynString(elf.DT_SONAME) // a program's argument may name an MPI library, for it to load
	if !linksMPI && (isExecutable && len(soname) == 0 || !isExecutable && bytes.Contains(names, []byte("PMPI_Init\x00"))) {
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
	if strings.Contains(soname, "/") {
		return soname
	}
	system := []string{"/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}
	for _, dir := range slices.Concat(rpath, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), runpath, system) {
		if path := filepath.Join(dir, soname); fileStamp(path) != "" {
			return path
		}
	}
	return ""
}
