package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// lengthRules are the lengths that the face must ask the communicator for.
var lengthRules = map[string]string{"#peers": "PEERS", "#in": "SOURCES", "#out": "DESTINATIONS"}

// repairs are the functions of repairs.c, for outputs whose kind depends on the call.
var repairs = map[string]string{
	"Abi_get_version": "repair_abi_version", "Type_get_contents": "repair_contents", "Type_get_contents_c": "repair_contents_c",
	"Attr_get": "repair_attribute", "Comm_get_attr": "repair_attribute", "Win_get_attr": "repair_attribute",
	"Comm_spawn": "repair_spawn", "Comm_spawn_multiple": "repair_spawn_multiple",
}

func writeFunctions(table *api.Table, kinds map[string]*kind, missing []string) *emit.Text {
	var file emit.Text
	file.Line("%s\n#include \"entry.h\"\n", notice)
	for _, f := range table.Callbacks {
		if !strings.HasPrefix(f.Name, "T_") {
			file.Line("CALLBACK(%s, %s)", f.Name, changes(f, false, kinds))
		}
	}
	file.Line("")
	for _, f := range table.Functions {
		if object, ok := strings.CutSuffix(f.Name, "_fromint"); ok {
			file.Line("CONVERSIONS(%s)", object)
		}
		if f.Result.Name != "errorcode" {
			continue
		}
		for _, large := range f.Forms() {
			name := strings.TrimPrefix(f.CName(large), "MPI_")
			file.Line("ENTRY(%s, %d, %s, %s)", name, len(words(f, large)), cmp.Or(repairs[name], "NULL"), changes(f, large, kinds))
		}
	}
	file.Line("")
	for _, name := range missing {
		file.Line("MISSING(%s)", name)
	}
	return &file
}

func words(f *api.Function, large bool) []api.Param {
	return slices.DeleteFunc(f.FormParams(large), func(p api.Param) bool { return p.Kind.Name == "varargs" })
}

// changes lists, as face.h describes them, the parameters that the two ABIs pass differently.
func changes(f *api.Function, large bool, kinds map[string]*kind) string {
	params := words(f, large)
	var list []string
	for i, p := range params {
		if change := changeOf(p, params, large, kinds[p.Kind.Name] != nil); change != "" {
			list = append(list, fmt.Sprintf("{%d, %s}", i, change))
		}
	}
	return strings.Join(append(list, "{0}"), ", ")
}

func changeOf(p api.Param, params []api.Param, large, differs bool) string {
	kind := ".kind = &" + p.Kind.Name + "_kind"
	direction := [...]string{api.In: "IN", api.Out: "OUT", api.InOut: "IN | OUT"}[p.Direction]
	switch name := p.Kind.Name; {
	case name == "buffer" && p.Name == "location": // MPI_Get_address gives back what it gets
		return ""
	case name == "buffer":
		return "BUFFER, IN"
	case name == "detached":
		return "DETACHED, OUT"
	case p.Kind.Callback && !strings.HasPrefix(name, "MPI_T_"):
		return fmt.Sprintf("FUNCTION, IN, .callback = %s", strings.TrimSuffix(strings.TrimPrefix(name, "MPI_"), "_c"))
	case name == "status" && p.Length == "":
		return "STATUSES, " + direction + ", .rule = ONE"
	case name == "status":
		return "STATUSES, " + direction + ", " + lengthOf(p, params, large)
	case !differs:
		return ""
	case p.ByReference():
		return "VALUES, " + direction + ", .rule = ONE, " + kind
	case p.Length == "":
		return "VALUE, IN, " + kind
	case lengthOf(p, params, large) == "":
		return "" // left to a repair
	default:
		return "VALUES, " + direction + ", " + lengthOf(p, params, large) + ", " + kind
	}
}

func lengthOf(p api.Param, params []api.Param, large bool) string {
	position := func(name string) int {
		return slices.IndexFunc(params, func(other api.Param) bool { return other.Name == name })
	}
	if rule, ok := lengthRules[p.Length]; ok {
		return fmt.Sprintf(".rule = %s, .from = %d", rule, position("comm"))
	}
	from, rule := position(p.Length), "INT"
	switch {
	case from < 0 || params[from].ByReference():
		return ""
	case p.Root:
		rule = "SPAWNED"
	case params[from].Kind.Type(large) != "int":
		rule = "LONG"
	}
	return fmt.Sprintf(".rule = %s, .from = %d", rule, from)
}
