package gen

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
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
	// kind, for one that accesses a file, is the value of its first parameter.
	kind string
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
				b.kind, found[f] = c.kind, &b
			}
		}
	}
	return found, nil
}

type candidate struct{ name, finish, kind string }

var renamedSinceMPI1 = map[string]string{
	"Attr_get": "Comm_get_attr", "Attr_put": "Comm_set_attr", "Attr_delete": "Comm_delete_attr",
	"Keyval_create": "Comm_create_keyval", "Keyval_free": "Comm_free_keyval",
}

var accessName = regexp.MustCompile(`^(File_i?)(read|write)(_at)?(_all|_shared|_ordered)?(_begin|_end)?$`)

// fileAccess lists the binding for a function that reads or writes a file, or nothing for any other.
func fileAccess(name string) []candidate {
	parts := accessName.FindStringSubmatch(name)
	if parts == nil {
		return nil
	}
	kind := strings.NewReplacer("read", "mpiio.Read", "write", "mpiio.Write", "_at", "|mpiio.At", "_all", "|mpiio.Collective",
		"_shared", "|mpiio.Shared", "_ordered", "|mpiio.Shared|mpiio.Collective").Replace(parts[2] + parts[3] + parts[4])
	return []candidate{{strings.Replace(parts[1]+"access"+parts[3]+parts[5], "_at_end", "_end", 1), "await", kind}}
}

// candidates lists the functions whose binding may serve for name, best first.
func candidates(name string) []candidate {
	list := append(fileAccess(name), candidate{cmp.Or(renamedSinceMPI1[name], name), "await", ""})
	if blocking, ok := strings.CutSuffix(name, "_x"); ok {
		list = append(list, candidate{blocking, "await", ""})
	}
	if blocking, ok := strings.CutSuffix(name, "_init"); ok {
		list = append(list, candidate{blocking, "persist", ""})
	}
	if blocking, ok := strings.CutPrefix(name, "I"); ok {
		list = append(list, candidate{blocking, "begin", ""})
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
