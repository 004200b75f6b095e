package gen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

const dispatchPath = folder + "dispatch_generated.go"

// A binding is the hand-written Go function behind an MPI function.
type binding struct {
	name            string
	params, results []string // their types, without the leading *call and the final error
	// finish, for a binding that returns an operation, is what this form does with it.
	finish string
}

// goName turns Comm_get_attr into mpiCommGetAttr.
func goName(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return "mpi" + strings.Join(words, "")
}

func findBindings(table *api.Table) (map[*api.Function]*binding, error) {
	declared, err := readFunctions()
	if err != nil {
		return nil, err
	}
	found := map[*api.Function]*binding{}
	for _, f := range table.Functions {
		for _, c := range candidates(f.Name) {
			b, exists := declared[goName(c.name)]
			isOperation := len(b.results) == 1 && b.results[0] == "operation"
			if isOperation {
				b.finish, b.results = c.finish, nil
			}
			if exists && found[f] == nil && (isOperation || c.finish == "await") {
				found[f] = &b
			}
		}
	}
	return found, nil
}

type candidate struct{ name, finish string }

// candidates lists the functions whose binding may serve for name, best first.
func candidates(name string) []candidate {
	list := []candidate{{name, "await"}}
	if blocking, ok := strings.CutSuffix(name, "_x"); ok {
		list = append(list, candidate{blocking, "await"})
	}
	if blocking, ok := strings.CutSuffix(name, "_init"); ok {
		list = append(list, candidate{blocking, "persist"})
	}
	if blocking, ok := strings.CutPrefix(name, "I"); ok {
		list = append(list, candidate{blocking, "begin"})
	}
	return list
}

func readFunctions() (map[string]binding, error) {
	sources, err := emit.ReadAll(folder + "*.go")
	if err != nil {
		return nil, err
	}
	declared := map[string]binding{}
	for path, source := range sources {
		if path == dispatchPath { // the old output need not even parse
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || f.Recv != nil || !strings.HasPrefix(f.Name.Name, "mpi") {
				continue
			}
			params, results := fieldTypes(f.Type.Params), fieldTypes(f.Type.Results)
			if len(params) > 0 && len(results) > 0 {
				declared[f.Name.Name] = binding{name: f.Name.Name, params: params[1:], results: results[:len(results)-1]}
			}
		}
	}
	return declared, nil
}

func fieldTypes(fields *ast.FieldList) []string {
	if fields == nil {
		return nil
	}
	var list []string
	for _, field := range fields.List {
		for range max(1, len(field.Names)) {
			list = append(list, types.ExprString(field.Type))
		}
	}
	return list
}
