package toolchain

import (
	"bytes"
	"debug/elf"
	_ "embed"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"
)

//go:embed shareable.txt
var shareableText string

// names are those of one section of shareable.txt.
type names []string

func (n names) has(name string) bool {
	return slices.ContainsFunc(n, func(listed string) bool {
		prefix, isPrefix := strings.CutSuffix(listed, "*")
		return name == listed || isPrefix && strings.HasPrefix(name, prefix)
	})
}

var shareable = sync.OnceValue(func() map[string]names {
	sections, section := map[string]names{}, ""
	for line := range strings.Lines(shareableText) {
		if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[]\n")
		} else if !strings.HasPrefix(line, "#") {
			sections[section] = append(sections[section], strings.Fields(line)...)
		}
	}
	return sections
})

func mayShare(imported elf.Symbol) bool {
	plain := imported.Name
	if fortified, ok := strings.CutSuffix(plain, "_chk"); ok {
		plain = strings.TrimPrefix(fortified, "__")
	}
	plain = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(plain, "64"), "__isoc99_"), "__isoc23_")
	if shareable()["refused"].has(imported.Name) {
		return false
	}
	return shareable()["replaced"].has(imported.Name) || shareable()["stateless"].has(plain) || !isOfLibc(imported)
}

// isOfLibc also knows an import that names no library, as when the race checker's hooks stand before it.
func isOfLibc(imported elf.Symbol) bool {
	if imported.Library != "" {
		return slices.Contains([]string{"libc", "libdl", "libpthread", "librt"}, stemOf(imported.Library))
	}
	return !shareable()["elsewhere"].has(imported.Name) && slices.ContainsFunc(libcSymbols(), func(s elf.Symbol) bool { return s.Name == imported.Name })
}

var libcSymbols = sync.OnceValue(func() []elf.Symbol {
	file, err := elf.Open(findLibrary("libc.so.6", nil, []string{"/lib/x86_64-linux-gnu"}))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.DynamicSymbols()
	return symbols
})

func stemOf(soname string) string {
	stem, _, _ := strings.Cut(soname, ".so")
	return stem
}

// knownStems are the libraries that the host shares, or whose copies do nothing to the process unless [refused] is imported.
var knownStems = []string{
	"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libgcc_s", "ld-linux-x86-64", "libstdc++", "libgfortran", "libquadmath",
	"libmpi_abi", "libsimrun_mpifort", "libsimrun_shmem", "libsimrun_race", "libsimrun_heap",
}

// whyNotShareable names something of a program or its libraries that ranks in one process would have in common, or is empty.
func whyNotShareable(program string) string {
	if resolved, err := filepath.EvalSymlinks(program); err == nil { // as $ORIGIN is
		program = resolved
	}
	queue, seen := []string{program}, slices.Clone(knownStems)
	for i := 0; i < len(queue); i++ {
		who := "the program"
		if i > 0 {
			who = filepath.Base(queue[i])
		}
		links := readLinks(queue[i], false)
		for _, soname := range links.needed {
			switch stem, path := stemOf(soname), findLibrary(soname, links.rpath, links.runpath); {
			case slices.Contains(seen, stem):
			case stem == "libgomp" || stem == "libomp":
				return who + " uses OpenMP"
			case slices.Contains(hipLibrary.Sonames, soname):
				return who + " uses a GPU"
			case path == "" || strings.Contains(stem, "san"):
				return who + " needs " + soname
			default:
				queue, seen = append(queue, path), append(seen, stem)
			}
		}
		if why := whyNotCopied(queue[i], i == 0); why != "" {
			return who + " " + why
		}
	}
	return ""
}

func whyNotCopied(path string, isExecutable bool) string {
	file, err := elf.Open(path)
	if err != nil {
		return "cannot be read"
	}
	defer func() { _ = file.Close() }()
	switch {
	case file.Type != elf.ET_DYN:
		return "is not position-independent (build it with -fPIE -pie)"
	case isExecutable && !hasRecentLinker(file):
		return "does not run on glibc 2.35 or later"
	case file.Section(".preinit_array") != nil || hasTag(file, elf.DT_TEXTREL):
		return "asks more of the dynamic linker than a copy can have"
	}
	symbols, _ := file.DynamicSymbols()
	for _, s := range symbols {
		if s.Section != elf.SHN_UNDEF && s.Name == "malloc" {
			return "has a malloc of its own"
		} else if (s.Section == elf.SHN_UNDEF || s.Library != "") && !mayShare(s) {
			return "uses " + demangle.Filter(s.Name, demangle.NoParams)
		}
	}
	if section := file.Section(".rodata"); section != nil {
		constants, _ := section.Data()
		if name := fileOfProcess(constants); name != "" {
			return "names " + name
		}
	}
	return ""
}

// fileOfProcess finds the name of a file that differs from one process to the next.
func fileOfProcess(text []byte) string {
	for _, name := range []string{"/proc/self", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd/"} {
		if bytes.Contains(text, []byte(name)) {
			return name
		}
	}
	return ""
}

func hasTag(file *elf.File, tag elf.DynTag) bool {
	values, _ := file.DynValue(tag)
	return len(values) > 0
}

func hasRecentLinker(program *elf.File) bool {
	section := program.Section(".interp")
	if section == nil {
		return false
	}
	path, _ := section.Data()
	linker, err := elf.Open(strings.TrimRight(string(path), "\x00"))
	if err != nil {
		return false
	}
	defer func() { _ = linker.Close() }()
	versions, _ := linker.DynamicVersions()
	return slices.ContainsFunc(versions, func(v elf.DynamicVersion) bool { return v.Name == "GLIBC_2.35" })
}
