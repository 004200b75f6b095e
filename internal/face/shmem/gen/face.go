package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

func hotName(f *family) string { return "hot_" + emit.SnakeCase(f.operation) }

// familyName names the C function that does the work for all of a family's names.
func familyName(index int) string { return fmt.Sprintf("simrun_shmem_family_%d", index) }

// families holds the hot paths.
func families(t *table, isHot func(*family) bool) *emit.Text {
	var out emit.Text
	out.Line("// %s\n#include \"hot.h\"", notice)
	for i, f := range t.families {
		prototype, call := f.crossingText(familyName(i))
		out.Line("\n%s {", prototype)
		if isHot(f) {
			out.Line("    uint64_t result = 0;\n    if (%s(%s, caller, &result)) return result;", hotName(f), call)
		}
		out.Line("    return simrun_shmem_go(%s, caller, %s);\n}", constantName("DO", f.operation), call)
	}
	return &out
}

// isShort reports whether a name's work is so little that it gets a copy of the hot path to itself.
func (fn function) isShort() bool {
	t := datatypes[fn.element.datatype]
	onWord := t != nil && (t.Size() == 4 || t.Size() == 8) && slices.Contains([]string{"putValue", "getValue", "atomic"}, fn.operation)
	nonblocking := slices.ContainsFunc(fn.fixed, func(s setting) bool { return s.name == "nonblocking" })
	return !fn.withContext && !fn.deprecated && !nonblocking && (onWord || fn.operation == "quiet" || fn.operation == "fence")
}

// functions has a function for each name that is short, or for each that is not.
func functions(t *table, short bool, preamble string) *emit.Text {
	var out emit.Text
	out.Line("// %s\n%s\n#include \"functions.h\"", notice, preamble)
	for i, f := range t.families {
		names := slices.DeleteFunc(f.functions(), func(fn function) bool { return fn.isShort() != short })
		if len(names) > 0 {
			prototype, _ := f.crossingText(familyName(i))
			out.Line("\n%s;", prototype)
		}
		for _, fn := range names {
			writeFunction(&out, fn, familyName(i))
		}
	}
	return &out
}

// crossing lists what a family's function is given, besides the name and the caller.
func (f *family) crossing() []parameter {
	list := slices.Clone(f.parameters)
	if f.context {
		list = append(list, contextParameter)
	}
	if f.result == "TYPE" {
		list = append(list, parameter{"TYPE", "fetch"})
	}
	return list
}

// crossingText gives the prototype of a family's function, and the call that it makes of its parameters.
func (f *family) crossingText(name string) (prototype, call string) {
	parameters := []string{"const struct function *function", "const void *caller"}
	values := []string{".function = function"}
	for _, p := range f.crossing() {
		if p.byAddress() {
			parameters = append(parameters, "const void *"+p.name)
		} else {
			parameters = append(parameters, p.String())
		}
		values = append(values, p.field(p.name))
	}
	if !slices.ContainsFunc(f.parameters, func(p parameter) bool { return p.name == "team" }) {
		values = append(values, ".team = (int64_t)SHMEM_TEAM_WORLD")
	}
	if !slices.Contains(f.crossing(), contextParameter) {
		values = append(values, ".ctx = (int64_t)SHMEM_CTX_DEFAULT")
	}
	values = append(values, f.fixedFields()...)
	return fmt.Sprintf("HIDDEN uint64_t %s(%s)", name, strings.Join(parameters, ", ")), "&(struct call){" + strings.Join(values, ", ") + "}"
}

// field sets the parameter's field of a struct call.
func (p parameter) field(value string) string {
	if !p.byAddress() {
		value = "(int64_t)" + value
	}
	return fmt.Sprintf(".%s = %s", p.name, value)
}

func (f *family) fixedFields() (fields []string) {
	for _, s := range f.fixed {
		fields = append(fields, fmt.Sprintf(".%s = %s", s.name, s.value))
	}
	return fields
}

func writeFunction(out *emit.Text, fn function, family string) {
	code, size := "0", 0
	if t := datatypes[fn.element.datatype]; t != nil {
		code, size = fmt.Sprint(t.Code()), t.Size()
	}
	if fn.element.name == "char" {
		code = fmt.Sprintf("(char)-1 < 0 ? %s : %d", code, datatypes["Uint8"].Code())
	}
	arguments := []string{"&function", "__builtin_return_address(0)"}
	var fields []string
	for _, p := range fn.crossing() {
		argument := p.name
		switch {
		case p.c == "TYPE":
			argument = "&" + p.name
		case p == contextParameter && fn.context && !fn.withContext:
			argument = "SHMEM_CTX_DEFAULT"
		}
		arguments, fields = append(arguments, argument), append(fields, p.field(argument))
	}
	body := fmt.Sprintf("%s(%s);", family, strings.Join(arguments, ", "))
	if fn.isShort() {
		body = fmt.Sprintf("if (!SHORT(%s, %s)) %s", hotName(fn.family), strings.Join(slices.Concat(fields, fn.fixedFields()), ", "), body)
	}
	switch {
	case fn.operation == "globalExit":
		body += " __builtin_trap();"
	case fn.result == "TYPE":
		body = fmt.Sprintf("%s fetch = 0; %s return fetch;", fn.element.c, body)
	case fn.result != "void":
		body = fmt.Sprintf("return (%s)%s", fn.result, body)
	}
	out.Line("%s { FUNCTION(%s, %s, %d); %s } ALIAS(%[2]s);", fn.prototype("p"+fn.name), fn.name, code, size, body)
}
