package simrun_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun"
)

const module = "github.com/simrun-hpc/simrun"

// layers lists the folders from the highest to the lowest. The root package is below them all.
var layers = [][]string{
	{"cmd"}, {"bench", "examples"}, {"pe"}, {"window"}, {"sim"},
	{"internal/testkit"}, {"internal/toolchain"}, {"internal/face", "internal/goface"},
	{"internal/launch"}, // below the faces, since a rank that was started alone may spawn others
	{"internal/check"}, {"internal/engine"},
	{"internal/fault"}, {"internal/finding", "internal/source", "internal/cache", "internal/cgroup", "internal/dump"},
	{"topology", "info"}, {"shm"}, {"."},
}

var withCgo = []string{"internal/face/libsimrun", "internal/goface/libmpi", "bench/cluster"}

func layerOf(t *testing.T, folder string) int {
	holds := func(top string) bool { return strings.HasPrefix(folder+"/", top+"/") }
	layer := slices.IndexFunc(layers, func(tops []string) bool { return slices.ContainsFunc(tops, holds) })
	if layer < 0 {
		t.Errorf("%s is in no layer", folder)
	}
	return layer
}

func eachImport(t *testing.T, visit func(file, imported string)) {
	err := filepath.WalkDir(".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			visit(file, strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestImportsPointDownTheLayers(t *testing.T) {
	eachImport(t, func(file, imported string) {
		if rest, ours := strings.CutPrefix(imported, module); ours && layerOf(t, path.Join(".", rest)) < layerOf(t, path.Dir(file)) {
			t.Errorf("%s imports %s, which is in a higher layer", file, imported)
		}
		if imported == "C" && !slices.Contains(withCgo, path.Dir(file)) {
			t.Errorf("%s uses cgo, which belongs in %v alone", file, withCgo)
		}
	})
}

// Package net links the C library, which slows every start, and a Go user's program should not
// carry simrun's embedded sources.
func TestStartUpStaysLight(t *testing.T) {
	for target, unwanted := range map[string][]string{
		"./cmd/simrun":              {"net", "runtime/cgo"},
		"./internal/face/libsimrun": {"net", module},
		"./sim":                     {"net", module},
	} {
		output, err := exec.Command("go", "list", "-deps", target).Output()
		if err != nil {
			t.Fatalf("go list %s: %v", target, err)
		}
		for dependency := range strings.FieldsSeq(string(output)) {
			if slices.Contains(unwanted, dependency) {
				t.Errorf("%s depends on %s", target, dependency)
			}
		}
	}
}

func TestEveryLibraryPackageIsEmbedded(t *testing.T) {
	eachImport(t, func(file, _ string) {
		if _, err := fs.Stat(simrun.Sources, file); err != nil && layerOf(t, path.Dir(file)) > layerOf(t, "examples") && path.Dir(file) != "." {
			t.Errorf("%s is not embedded", file)
		}
	})
}
