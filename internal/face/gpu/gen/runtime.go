package gen

import (
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// A cAPI is a table of functions that the library exports, and that all return one type of status.
type cAPI struct {
	rows     []row
	result   string
	finish   string // makes the result of a word
	method   string // the Go that dispatches
	nullCode string
}

func runtimeAPI(rows []row) cAPI {
	return cAPI{rows, "hipError_t", "simrun_hip_set_error", "runtimeFunction", "invalidValue"}
}

func ncclAPI(rows []row) cAPI {
	return cAPI{rows, "ncclResult_t", "", "ncclFunction", "invalidArgument"}
}

func isInHIP(r row) bool  { return !r.has("cuda") }
func isInCUDA(r row) bool { return !r.has("hip") && !r.has("driver") }

func driverName(name string) string { return "cu" + strings.TrimPrefix(name, "hip") }

func (api cAPI) prototype(r row, defaults bool) string {
	var params []string
	for _, p := range r.params {
		declaration := emit.Declare(p.cType, p.name)
		if defaults && p.byDefault != "" {
			declaration += " SIMRUN_HIP_DEFAULT(" + p.byDefault + ")"
		}
		params = append(params, declaration)
	}
	if len(params) == 0 {
		params = []string{"void"}
	}
	return api.result + " " + r.name + "(" + strings.Join(params, ", ") + ")"
}

func (api cAPI) header(keep func(row) bool) *emit.Text {
	out := newText()
	for _, r := range api.rows {
		if r.heading != "" {
			out.Line("\n/* %s */", r.heading)
		}
		if keep(r) {
			out.Line("%s;", api.prototype(r, true))
		}
	}
	return out
}

func (api cAPI) face(keep func(row) bool, header string) *emit.Text {
	out := newText()
	out.Line("#include \"call.h\"\n#include <%s>", header)
	for _, r := range slices.DeleteFunc(slices.Clone(api.rows), func(r row) bool { return !keep(r) }) {
		api.define(out, r)
		if r.has("driver") {
			r.name = driverName(r.name)
			api.define(out, r)
		}
	}
	return out
}

func (api cAPI) define(out *emit.Text, r row) {
	words := []string{"(uint64_t)__func__"}
	for _, p := range r.params {
		if p.cType == "ncclUniqueId" { // which no word holds
			p.name = "&" + p.name
		}
		words = append(words, "(uint64_t)"+p.name)
	}
	out.Line("\nEXPORT %s {", api.prototype(r, false))
	out.Line("    uint64_t args[] = {%s};", strings.Join(words, ", "))
	out.Line("    return %s((%s)simrun_hip_call(%d, SIMRUN_HIP_HOST, SIMRUN_CALLER, args));\n}", api.finish, api.result, r.number)
}

func (api cAPI) dispatch(imports ...string) (*emit.Text, error) {
	out := newGoText("unsafe", append(imports, module+"/internal/engine/device", module+"/internal/face/core/bridge")...)
	out.Line("func (c *call) %s(function int, a *bridge.Args) status {\nswitch function {", api.method)
	for _, r := range api.rows {
		out.Line("case %d: // %s", r.number, r.name)
		required, err := unpack(out, r.binding, r.params, 1)
		if err != nil {
			return nil, err
		}
		if len(required) > 0 {
			out.Line("if %s {\nreturn %s\n}", strings.Join(required, " || "), api.nullCode)
		}
		out.Line("return c.%s", r.binding)
	}
	out.Line("}\nreturn %s\n}", api.nullCode)
	return out, nil
}
