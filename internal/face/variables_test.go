package face_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// ofTheProcess lists, for each package that runs inside a native rank, the variables that all ranks of a process may share.
var ofTheProcess = map[string][]string{
	".":     nil,
	"mpi":   nil,
	"shmem": nil,
	"gpu": {
		"mapped", // the kernel limits a process's mappings
		"names",  // copies of C's constant strings
	},
	"core/bridge": {
		"HelperTrampoline", "LastCrossing", "NewGuestProver", "Prover", "Signals", "Trampoline", // the ways out of Go
		"RaceHooks", "flush", "heapHooks", "locator", "moduleFinder", "unwinder", "unwindings", // C's helpers
		"OwnThreads", "callers", "executable", "mainHasLeft", // the process's threads and its file
		"parent", // the launcher's work, in a process that was started alone
	},
	"libsimrun": {"rank"},
}

func TestFacesKeepNoRankInPackageVariables(t *testing.T) {
	for folder, allowed := range ofTheProcess {
		paths, _ := filepath.Glob(folder + "/*.go") // the pattern is valid
		var files []*ast.File
		for _, path := range paths {
			if !strings.HasSuffix(path, "_test.go") {
				files = append(files, parse(t, path, nil))
			}
		}
		if len(files) == 0 {
			t.Errorf("%s has no Go files", folder)
		}
		if found := mutableVariables(files); !slices.Equal(found, slices.Sorted(slices.Values(allowed))) {
			t.Errorf("the package variables of %s are %q, want %q; what belongs to a rank goes in its face's State", folder, found, allowed)
		}
	}
}

func TestMutableVariablesAreToldFromTables(t *testing.T) {
	found := mutableVariables([]*ast.File{parse(t, "sample.go", `package sample
		var (
			_           = check()
			table       = []string{"a"}
			unset       int
			scalar      = 1
			made        = newCache()
			empty       = map[int]int{}
			record      = point{1, 2}
			assigned    = []point{{1, 2}}
			incremented = [...]int{1}
			lent        = [...]int{1}
			cleared     = map[int]int{1: 1}
		)
		func f() {
			first := table[0]
			assigned[0].x = len(first)
			incremented[0]++
			g(&lent)
			clear(cleared)
		}`)})
	if want := []string{"assigned", "cleared", "empty", "incremented", "lent", "made", "record", "scalar", "unset"}; !slices.Equal(found, want) {
		t.Errorf("found %q, want %q", found, want)
	}
}

func parse(t *testing.T, path string, source any) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// mutableVariables lists all of a package's variables but for tables that are written out and never changed.
func mutableVariables(files []*ast.File) []string {
	changed, mutable := changedNames(files), map[string]bool{}
	for _, file := range files {
		for _, declaration := range file.Decls {
			variables, ok := declaration.(*ast.GenDecl)
			if !ok || variables.Tok != token.VAR {
				continue
			}
			for _, spec := range variables.Specs {
				spec := spec.(*ast.ValueSpec)
				for i, name := range spec.Names {
					if name.Name != "_" && (changed[name.Name] || i >= len(spec.Values) || !isTable(spec.Values[i])) {
						mutable[name.Name] = true
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(mutable))
}

func isTable(value ast.Expr) bool {
	if literal, ok := value.(*ast.CompositeLit); ok {
		switch literal.Type.(type) {
		case *ast.ArrayType, *ast.MapType:
			return len(literal.Elts) > 0
		}
	}
	return false
}

func changedNames(files []*ast.File) map[string]bool {
	changed := map[string]bool{}
	var note func(ast.Expr)
	note = func(target ast.Expr) {
		switch target := target.(type) {
		case *ast.Ident:
			changed[target.Name] = true
		case *ast.IndexExpr:
			note(target.X)
		case *ast.SelectorExpr:
			note(target.X)
		}
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.AssignStmt:
				for _, target := range node.Lhs {
					if node.Tok != token.DEFINE {
						note(target)
					}
				}
			case *ast.IncDecStmt:
				note(node.X)
			case *ast.UnaryExpr: // the address of an element is how a table is read without a copy
				if whole, ok := node.X.(*ast.Ident); ok && node.Op == token.AND {
					note(whole)
				}
			case *ast.CallExpr:
				if builtin, ok := node.Fun.(*ast.Ident); ok && slices.Contains([]string{"clear", "delete", "copy"}, builtin.Name) {
					note(node.Args[0])
				}
			}
		}
	}
	return changed
}
