package main

import "strings"

func prototype(r row, defaults bool) string {
	var params []string
	for _, p := range r.params {
		declaration := declare(p.cType, p.name)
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

func runtimeHeader(rows []row) *text {
	out := newText()
	for _, r := range rows {
		if r.heading != "" {
			out.line("\n/* %s */", r.heading)
		} else {
			out.line("%s;", prototype(r, true))
		}
	}
	return out
}

func runtimeFace(rows []row) *text {
	out := newText()
	out.line(`#include "call.h"`)
	for _, r := range functions(rows) {
		words := []string{"(uint64_t)__func__"}
		for _, p := range r.params {
			words = append(words, "(uint64_t)"+p.name)
		}
		out.line("\nEXPORT %s {", prototype(r, false))
		out.line("    uint64_t args[] = {%s};", strings.Join(words, ", "))
		out.line("    return simrun_hip_set_error((hipError_t)simrun_hip_call(%d, SIMRUN_HIP_HOST, SIMRUN_CALLER, args));\n}", r.number)
	}
	return out
}

func runtimeDispatch(rows []row) (*text, error) {
	out := newGoText("unsafe", module+"/internal/device", module+"/native/bridge")
	out.line("const runtimeFunctions = %d\n", len(functions(rows)))
	out.line("func (c *call) runtimeFunction(function int, a *bridge.Args) status {\nswitch function {")
	for _, r := range functions(rows) {
		out.line("case %d: // %s", r.number, r.name)
		required, err := unpack(out, r.binding, r.params, 1)
		if err != nil {
			return nil, err
		}
		if len(required) > 0 {
			out.line("if %s {\nreturn invalidValue\n}", strings.Join(required, " || "))
		}
		out.line("return c.%s", r.binding)
	}
	out.line("}\nreturn invalidValue\n}")
	return out, nil
}
