package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/abi/table"
)

// Libraries such as PETSc insist on the version of mpi.h that they were built with. So a build for another
// library's ABI prefers that library's header, and else lets simrun's pass for the version that is installed.

// versionMacros are those by which a header is known to have an ABI.
var versionMacros = map[string]string{table.MPICH: `MPICH_NUMVERSION`, table.OpenMPI: `OMPI_(?:MAJOR|MINOR|RELEASE)_VERSION`}

// versionIn gives the flags that have simrun's header pass for the one in a folder, if that has the ABI.
func (a *ABI) versionIn(folder string) (flags []string) {
	text, _ := os.ReadFile(filepath.Join(folder, "mpi.h"))
	for _, match := range regexp.MustCompile(`(?m)^#define (`+versionMacros[a.name]+`) +(\d+)`).FindAllSubmatch(text, -1) {
		flags = append(flags, fmt.Sprintf("-DSIMRUN_%s=%s", match[1], match[2]))
	}
	return flags
}

// installedVersion looks beside the folders of the path, as for conda and modules, and then where distributions have MPI.
func (a *ABI) installedVersion() []string {
	var folders []string
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		folders = append(folders, filepath.Join(bin, "..", "include"))
	}
	for _, pattern := range []string{"/usr/lib/*/%s/include", "/usr/include/*/%s", "/usr/include/%s-*"} {
		found, _ := filepath.Glob(fmt.Sprintf(pattern, a.name))
		folders = append(folders, found...)
	}
	for _, folder := range folders {
		if flags := a.versionIn(folder); flags != nil {
			return flags
		}
	}
	return nil
}

// withOwnHeadersLast is a compiler's command line on which the user's folders come before simrun's.
func (k *Kit) withOwnHeadersLast(flags Flags, args []string) []string {
	own := prefixEach("-I", k.includeFolders())
	compile := slices.DeleteFunc(slices.Clone(flags.Compile), func(flag string) bool { return slices.Contains(own, flag) })
	return slices.Concat(compile, args, prefixEach("-isystem", k.includeFolders()), flags.Link)
}

// hintAtABI explains a build for the standard ABI that may have failed for the other MPI in its folders.
func (k *Kit) hintAtABI(args []argument) {
	for _, arg := range args {
		for _, flag := range []string{"-I", "-isystem"} {
			folder, names := strings.CutPrefix(arg.joined(), flag)
			if at := slices.IndexFunc(foreignABIs, func(a *ABI) bool { return names && a.versionIn(folder) != nil }); at >= 0 {
				name := foreignABIs[at].name
				_, _ = fmt.Fprintf(k.messages, "simrun: note: %s holds the mpi.h of %s. To build against libraries from there, add -abi %s\n", folder, abiTitles[name], name)
				return
			}
		}
	}
}
