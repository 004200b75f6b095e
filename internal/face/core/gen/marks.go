// Package gen writes C's side of the structs and constants that it shares with Go. They are declared once, in Go,
// with a mark on the declaration's first line:
//
//	type Pace struct { //c:wait              struct pace, in "layouts/wait.h"
//	type status struct { //c:mpi c_status    the same, under another name
//	const ( //c:core SIMRUN_                 an enum, with an optional prefix
//
// Names change to C's case, so a field that only C uses can be exported for the linter's sake. A field's tag, as in
// `c:"const char *"`, gives it another type of the same size. Static assertions hold every offset and size to Go's.
// What a public header declares is only compared: a struct whose name begins with =, and whose tags are C's names,
// or a constant with a comment such as "= SHMEM_CMP_EQ".
package gen

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
)

const (
	module     = "github.com/simrun-hpc/simrun/"
	markPrefix = "//c:"
)

// standard is all of the standard library that a layout may use, since its sources need not be at hand.
var standard = map[string]string{
	"sync/atomic": "package atomic; type Int64 int64",
	"time":        "package time; type Duration int64; const Microsecond, Millisecond Duration = 1e3, 1e6",
}

type mark struct {
	header, name string
	scope        *types.Scope
	specs        []ast.Spec
	written      bool
}

// A reader finds the marks. It takes only types and constants, and ignores errors in those that no mark leads to.
type reader struct {
	sources  fs.FS
	files    *token.FileSet
	packages map[string]*types.Package
	marks    []*mark
	structs  map[types.Type]*mark
}

func readMarks(sources fs.FS) (*reader, error) {
	r := &reader{sources, token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}, nil, map[types.Type]*mark{}}
	return r, fs.WalkDir(sources, "internal", func(name string, _ fs.DirEntry, err error) error {
		if text := r.goText(name); strings.Contains(text, " "+markPrefix) && path.Base(path.Dir(name)) != "gen" {
			_, err = r.Import(module + path.Dir(name))
		}
		return err
	})
}

// goText is empty for a file that is no part of the libraries.
func (r *reader) goText(name string) string {
	if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
		return ""
	}
	text, _ := fs.ReadFile(r.sources, name)
	first, _, _ := strings.Cut(string(text), "\n")
	if rule, err := constraint.Parse(first); err == nil && !rule.Eval(func(tag string) bool { return tag == "linux" || tag == runtime.GOARCH }) {
		return ""
	}
	return string(text)
}

// Import is for the type checker.
func (r *reader) Import(importPath string) (*types.Package, error) {
	if known := r.packages[importPath]; known != nil {
		return known, nil
	}
	texts := []string{standard[importPath]}
	names, _ := fs.Glob(r.sources, strings.TrimPrefix(importPath, module)+"/*.go")
	for _, name := range names {
		if text := r.goText(name); strings.Contains(text, "\ntype ") || strings.Contains(text, "\nconst ") {
			texts = append(texts, text)
		}
	}
	var files []*ast.File
	for _, text := range texts {
		if file, err := parser.ParseFile(r.files, "", text, parser.ParseComments|parser.SkipObjectResolution); err == nil {
			file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool { g, ok := d.(*ast.GenDecl); return !ok || g.Tok == token.VAR })
			files = append(files, file)
		}
	}
	checked, _ := (&types.Config{Importer: r, Error: func(error) {}}).Check(importPath, r.files, files, nil)
	r.packages[importPath] = checked
	for _, file := range files {
		r.noteMarks(file, checked.Scope())
	}
	return checked, nil
}

func (r *reader) noteMarks(file *ast.File, scope *types.Scope) {
	for _, comments := range file.Comments {
		words, marked := strings.CutPrefix(comments.List[0].Text, markPrefix)
		for _, d := range file.Decls {
			if marked && r.files.Position(d.Pos()).Line == r.files.Position(comments.Pos()).Line {
				m := &mark{scope: scope, specs: d.(*ast.GenDecl).Specs}
				m.header, m.name, _ = strings.Cut(words, " ")
				r.marks = append(r.marks, m)
				if spec, ok := m.specs[0].(*ast.TypeSpec); ok {
					r.structs[scope.Lookup(spec.Name.Name).Type()] = m
				}
			}
		}
	}
}
