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
	"Abi_get_version": "repair_abi_version", "Get_version": "repair_version",
	"Type_get_contents": "repair_contents", "Type_get_contents_c": "repair_contents_c",
	"Attr_get": "repair_attribute", "Comm_get_attr": "repair_attribute", "Win_get_attr": "repair_attribute",
	"Comm_spawn": "repair_spawn", "Comm_spawn_multiple": "repair_spawn_multiple",
	"Comm_get_info": "repair_hints", "File_get_info": "repair_hints", "Session_get_info": "repair_hints", "Win_get_info": "repair_hints",
	"Op_create": "repair_operation", "Op_create_c": "repair_operation",
}

func (t *translator) functionsFile() *emit.Text {
	var file emit.Text
	file.Line("%s\n#include \"abi/c/entry.h\"\n", notice)
	for _, f := range t.standard.Callbacks {
		if !strings.HasPrefix(f.Name, "T_") {
			file.Line("CALLBACK(%s, %s)", f.Name, t.changes(f, false))
		}
	}
	file.Line("")
	for object, handle := range t.standard.Objects {
		file.Line("CONVERSIONS(%s, %s_kind)", object, handle.Name)
	}
	for _, f := range t.standard.Functions {
		if f.Result.Name != "errorcode" {
			continue
		}
		for _, large := range f.Forms() {
			name := strings.TrimPrefix(f.CName(large), "MPI_")
			file.Line("ENTRY(%s, %d, %s, %s)", name, len(words(f, large)), cmp.Or(repairs[name], "NULL"), t.changes(f, large))
		}
	}
	file.Line("")
	for _, name := range t.abi.AlsoAsMPIX {
		file.Line("ALSO_AS_MPIX(%s)", name)
	}
	for _, name := range t.abi.Missing {
		file.Line("MISSING(%s)", name)
	}
	return &file
}

func words(f *api.Function, large bool) []api.Param {
	return slices.DeleteFunc(f.FormParams(large), func(p api.Param) bool { return p.Kind.Name == "varargs" })
}

// changes lists, as face.h describes them, the parameters that the two ABIs pass differently.
func (t *translator) changes(f *api.Function, large bool) string {
	params := words(f, large)
	var list []string
	for i := range params {
		if change := t.changeOf(i, params, large); change != "" {
			list = append(list, fmt.Sprintf("{%d, %s}", i, change))
		}
	}
	return strings.Join(append(list, "{0}"), ", ")
}

func (t *translator) changeOf(position int, params []api.Param, large bool) string {
	p := params[position]
	kind, differs := ".kind = &"+p.Kind.Name+"_kind", t.kinds[p.Kind.Name] != nil
	direction := [...]string{api.In: "IN", api.Out: "OUT", api.InOut: "IN | OUT"}[p.Direction]
	switch name := p.Kind.Name; {
	case name == "buffer" && p.Name == "location": // MPI_Get_address gives back what it gets
		return ""
	case (name == "buffer" || name == "weight") && differs:
		return "VALUE, IN, " + kind
	case name == "detached":
		return "DETACHED, OUT"
	case name == "string" && t.hasLessRoom(p.Length):
		resultLength := slices.IndexFunc(params, func(p api.Param) bool { return p.Name == "resultlen" })
		return fmt.Sprintf("TEXT, OUT, .from = %d, .limit = %d", max(resultLength, 0), t.abi.Constant(p.Length).Value)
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

// hasLessRoom reports whether a limit on strings is lower in the ABI, by more than a way of counting the terminator.
func (t *translator) hasLessRoom(limit string) bool {
	own := t.abi.Constant(limit)
	return !own.Lacking && slices.ContainsFunc(t.standard.Constants, func(c api.Constant) bool { return c.Name == limit && c.Value > own.Value+1 })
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
