package gen

import (
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

func prototype(r row, defaults bool) string {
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
	return "hipError_t " + r.name + "(" + strings.Join(params, ", ") + ")"
}

func runtimeHeader(rows []row) *emit.Text {
	out := newText()
	for _, r := range rows {
		if r.heading != "" {
			out.Line("\n/* %s */", r.heading)
		}
		out.Line("%s;", prototype(r, true))
	}
	return out
}

func runtimeFace(rows []row) *emit.Text {
	out := newText()
	out.Line(`#include "call.h"`)
	for _, r := range rows {
		words := []string{"(uint64_t)__func__"}
		for _, p := range r.params {
			words = append(words, "(uint64_t)"+p.name)
		}
		out.Line("\nEXPORT %s {", prototype(r, false))
		out.Line("    uint64_t args[] = {%s};", strings.Join(words, ", "))
		out.Line("    return simrun_hip_set_error((hipError_t)simrun_hip_call(%d, SIMRUN_HIP_HOST, SIMRUN_CALLER, args));\n}", r.number)
	}
	return out
}

func runtimeDispatch(rows []row) (*emit.Text, error) {
	out := newGoText("unsafe", module+"/internal/engine/device", module+"/internal/face/core/bridge")
	out.Line("const runtimeFunctions = %d\n", len(rows))
	out.Line("func (c *call) runtimeFunction(function int, a *bridge.Args) status {\nswitch function {")
	for _, r := range rows {
		out.Line("case %d: // %s", r.number, r.name)
		required, err := unpack(out, r.binding, r.params, 1)
		if err != nil {
			return nil, err
		}
		if len(required) > 0 {
			out.Line("if %s {\nreturn invalidValue\n}", strings.Join(required, " || "))
		}
		out.Line("return c.%s", r.binding)
	}
	out.Line("}\nreturn invalidValue\n}")
	return out, nil
}
