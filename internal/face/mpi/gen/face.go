package gen

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// cPaths are the hand-written parts of the C face.
type cPaths struct {
	headers   []string
	functions map[string]bool // "hot_Put", "whole_Wtime"
}

func findCPaths() (cPaths, error) {
	definition := regexp.MustCompile(`(?m)^(?:static inline|HOT) \w+ ((?:hot|whole|word)_\w+)\(`)
	found := cPaths{functions: map[string]bool{}}
	sources, err := emit.ReadAll(folder + "c/hot*.h")
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		found.headers = append(found.headers, filepath.Base(path))
		for _, match := range definition.FindAllSubmatch(sources[path], -1) {
			found.functions[string(match[1])] = true
		}
	}
	return found, err
}

// isConversion reports whether f turns a handle into an int or back. Every handle fits an int.
func isConversion(f *api.Function) bool {
	return strings.HasSuffix(f.Name, "_toint") || strings.HasSuffix(f.Name, "_fromint")
}

func face(table *api.Table, inC cPaths) *emit.Text {
	var file emit.Text
	file.Line("// %s\n#include \"cache.h\"", notice)
	for _, name := range inC.headers {
		file.Line("#include %q", name)
	}
	file.Line("\n#define W(argument) ((uint64_t)(argument))")
	for _, f := range table.Functions {
		for form, large := range f.Forms() {
			name := f.CName(large)
			short, head := strings.TrimPrefix(name, "MPI_"), fmt.Sprintf("#pragma weak %s = P%[1]s\n%s P%[1]s(%[3]s) {", name, f.Result.C, f.CParams(large))
			if inC.functions["word_"+short] {
				file.Line("\nREST int rest_of_MPI_%s(%s) {", short, f.CParams(large))
				arguments := faceBody(&file, f, form, inC)
				file.Line("}\n\n%s\n    return RARELY(!word_%s(%s)) ? rest_of_MPI_%[2]s(%[3]s) : MPI_SUCCESS;\n}", head, short, arguments)
				continue
			}
			file.Line("\n%s", head)
			faceBody(&file, f, form, inC)
			file.Line("}")
		}
	}
	return &file
}

// faceBody returns the names of the parameters, as a list of arguments.
func faceBody(file *emit.Text, f *api.Function, form int, inC cPaths) string {
	large := form == 1
	var names, words []string
	for _, p := range f.Params {
		switch {
		case p.Kind.Name == "varargs":
		case p.LargeOnly && !large:
			words = append(words, "0")
		default:
			names, words = append(names, p.Name), append(words, fmt.Sprintf("W(%s)", p.Name))
		}
	}
	for len(words) < 2 {
		words = append(words, "0")
	}
	name, arguments := strings.TrimPrefix(f.CName(large), "MPI_"), strings.Join(names, ", ")
	switch {
	case isConversion(f):
		file.Line("    return (%s)(intptr_t)%s;", f.Result.C, arguments)
		return arguments
	case inC.functions["whole_"+name]:
		file.Line("    return whole_%s(%s);", name, arguments)
		return arguments
	case inC.functions["hot_"+name]:
		file.Line("    if (!RARELY(!hot_%s(%s))) return MPI_SUCCESS;", name, arguments)
	}
	file.Line("    return simrun_mpi_call(%d, SIMRUN_CALLER, (uint64_t[]){%s});", f.Number+form, strings.Join(words, ", "))
	return arguments
}
