package toolchain

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun"
)

const (
	modulePath    = "github.com/simrun-hpc/simrun"
	enginePackage = "internal/face/libsimrun"
	engineFile    = "lib/libsimrun.so"
)

// headerFolders gives the place in include of each face's headers.
var headerFolders = map[string]string{
	faces + "mpi/include": ".", faces + "fortran/standard/include": ".", faces + "shmem/include": ".", faces + "gpu/include": ".",
	faces + "abi/mpich/include": "mpich", faces + "fortran/mpich/include": "mpich",
	faces + "abi/openmpi/include": "openmpi", faces + "fortran/openmpi/include": "openmpi",
}

// headers is every face's headers, as users include them.
var headers = &Library{
	Name:   "headers",
	Inputs: slices.AppendSeq([]string{"internal/toolchain/runtime.go"}, maps.Keys(headerFolders)),
	Build: func(b *Build) error {
		for folder, place := range headerFolders {
			if err := os.CopyFS(filepath.Join(b.Out, "include", place), os.DirFS(filepath.Join(b.Dir, folder))); err != nil {
				return err
			}
		}
		return nil
	},
}

// engine is libsimrun.so, which every face loads at its first call. No face links it, so an edit to
// Go code recompiles no C.
var engine = &Library{
	Name:       "engine",
	Inputs:     []string{"go.mod", "go.sum", "internal/toolchain/runtime.go", "internal/toolchain/prelink.go", "internal/toolchain/guest.go"},
	FindInputs: func() ([]string, error) { return filesImportedBy(enginePackage) },
	Build:      buildEngine,
}

func init() {
	RegisterLibrary(headers)
	RegisterLibrary(engine)
}

func buildEngine(b *Build) error {
	compiler, err := cCompiler.Find()
	if err != nil {
		return err
	}
	library := filepath.Join(b.Out, engineFile)
	linking, edits := "-ldflags=-w -X=runtime.godebugDefault="+guestSettings, []func(image) error{keepSignalsBlocked}
	if canPrelink() {
		linking, edits = linking+" -extldflags="+prelinkFlags, append(edits, prelink)
	}
	cmd := goCommand.Command("build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", linking, "-o", library, "./"+enginePackage)
	// The user's settings are for the user's programs. An empty GOFLAGS would fall back to go env.
	cmd.Env = append(b.Kit.goEnvironment(), "CGO_ENABLED=1", "CC="+shellWord(compiler), "GOFLAGS=-mod=readonly -modcacherw",
		"GOWORK=off", "GO111MODULE=on", "GOOS=", "GOARCH="+runtime.GOARCH)
	if err := b.Run(cmd); err != nil {
		return err
	}
	if err := editLibrary(library, edits...); err != nil {
		return err
	}
	return os.Remove(strings.TrimSuffix(library, ".so") + ".h")
}

// filesImportedBy lists the files of an embedded package and of all in this module that it imports.
func filesImportedBy(root string) ([]string, error) {
	var files []string
	packages := []string{root}
	for i := 0; i < len(packages); i++ {
		entries, err := fs.ReadDir(simrun.Sources, packages[i])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name := path.Join(packages[i], entry.Name())
			if entry.IsDir() || strings.HasSuffix(name, "_test.go") {
				continue
			}
			files = append(files, name)
			imports, err := localImports(name)
			if err != nil {
				return nil, err
			}
			for _, imported := range imports {
				if !slices.Contains(packages, imported) {
					packages = append(packages, imported)
				}
			}
		}
	}
	return files, nil
}

func localImports(name string) ([]string, error) {
	if path.Ext(name) != ".go" {
		return nil, nil
	}
	text, err := simrun.Sources.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var packages []string
	for _, spec := range file.Imports {
		if local, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath+"/"); ok {
			packages = append(packages, local)
		}
	}
	return packages, nil
}
