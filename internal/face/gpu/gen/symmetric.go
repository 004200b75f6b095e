package gen

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// An element is a type that functions are named after. Its place in the list is what C passes.
type element struct{ name, c, engine string }

var elements = []element{
	{"float", "float", "Float32"}, {"double", "double", "Float64"},
	{"char", "char", "PlainChar()"}, {"schar", "signed char", "CSignedChar"}, {"uchar", "unsigned char", "CUnsignedChar"},
	{"short", "short", "CShort"}, {"ushort", "unsigned short", "CUnsignedShort"},
	{"int", "int", "CInt"}, {"uint", "unsigned int", "CUnsigned"},
	{"long", "long", "CLong"}, {"ulong", "unsigned long", "CUnsignedLong"},
	{"longlong", "long long", "CLongLong"}, {"ulonglong", "unsigned long long", "CUnsignedLongLong"},
	{"int32", "int32_t", "Int32"}, {"uint32", "uint32_t", "Uint32"}, {"int64", "int64_t", "Int64"}, {"uint64", "uint64_t", "Uint64"},
	{"size", "size_t", "CUnsignedLong"}, {"ptrdiff", "ptrdiff_t", "CLong"},
	{"int8", "int8_t", "Int8"}, {"uint8", "uint8_t", "Uint8"}, {"int16", "int16_t", "Int16"}, {"uint16", "uint16_t", "Uint16"},
	{"half", "__half", "FReal2"}, {"bfloat16", "__nv_bfloat16", "Uint16"},
	{"mem", "void", "Byte"}, {"8", "void", "Uint8"}, {"16", "void", "Uint16"}, {"32", "void", "Uint32"}, {"64", "void", "Uint64"}, {"128", "void", "Complex128"},
}

const (
	rmaTypes      = "float double char schar short int long longlong uchar ushort uint ulong ulonglong"
	standardTypes = "int long longlong uint ulong ulonglong int32 int64 uint32 uint64 size ptrdiff"
	exactTypes    = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 size"
)

var typeSets = map[string]string{
	"rma":        rmaTypes,
	"waitable":   rmaTypes + " uint64",
	"standard":   standardTypes,
	"extended":   standardTypes + " float double",
	"bitwise":    "uint ulong ulonglong int32 int64 uint32 uint64",
	"integer":    "short int long longlong",
	"arithmetic": "short int long longlong float double",
	"every":      rmaTypes + " " + exactTypes + " ptrdiff half bfloat16",
	"reducible":  rmaTypes + " " + exactTypes + " half",
	"bits":       "uchar ushort uint ulong ulonglong " + exactTypes,
	"brain":      "bfloat16",
	"comparable": "short ushort " + standardTypes,
	"sized":      "8 16 32 64 128",
	"wide":       "int64",
	"untyped":    "mem 8 16 32 64 128",
}

func setNames() []string { return slices.Sorted(maps.Keys(typeSets)) }

func setOf(r row) string {
	if i := slices.IndexFunc(r.marks, func(mark string) bool { return typeSets[mark] != "" }); i >= 0 {
		return r.marks[i]
	}
	return ""
}

// operations are the words in a name that choose a reduction, in the order of their numbers.
var operations = [][2]string{{"sum", "Sum"}, {"min", "Min"}, {"max", "Max"}, {"prod", "Prod"}, {"and", "Band"}, {"or", "Bor"}, {"xor", "Bxor"}}

// After the name, every call passes these words: the context, the element, and the operation or the mode.
// A call on a stream adds streamUnit times the place of its stream to the last of them.
const firstParameterWord, streamUnit = 4, 256

var choicePattern = regexp.MustCompile(`[\[{]([^\]}]*)[\]}]`)

// expand gives every name that a pattern stands for.
func expand(pattern string) []string {
	at := choicePattern.FindStringSubmatchIndex(pattern)
	if at == nil {
		return []string{pattern}
	}
	choices := strings.Split(pattern[at[2]:at[3]], "|")
	if pattern[at[0]] == '[' {
		choices = append([]string{""}, choices...)
	}
	var names []string
	for _, choice := range choices {
		names = append(names, expand(pattern[:at[0]]+choice+pattern[at[1]:])...)
	}
	return names
}

// A spelling is a library, under one of the names that it has had.
type spelling struct {
	prefix, stream   string
	preamble, ending string
	isEarlier        bool
}

var (
	//go:embed rocshmem.hpp.in
	rocshmemPreamble string
	//go:embed nvshmem.hpp.in
	nvshmemPreamble string

	present = spelling{"rocshmem_", "hipStream_t", rocshmemPreamble, "} // namespace rocshmem\n", false}
	earlier = spelling{"roc_shmem_", "hipStream_t", rocshmemPreamble, "} // namespace rocshmem\n", true}
	nvidia  = spelling{"nvshmem_", "cudaStream_t", nvshmemPreamble, "", false}
)

func (s spelling) respell(text string) string {
	return strings.NewReplacer("rocshmem_", s.prefix, "ROCSHMEM_", strings.ToUpper(s.prefix)).Replace(text)
}

func forwardingHeader(to string) *emit.Text {
	out := newText()
	out.Line("#include <%s>", to)
	return out
}

func (s spelling) header(rows []row) *emit.Text {
	out := newText()
	out.Line("%s", s.respell(s.preamble))
	for _, set := range setNames() {
		var members []string
		for i, e := range elements {
			if slices.Contains(strings.Fields(typeSets[set]), e.name) {
				members = append(members, fmt.Sprintf("X(%s, %s, %d)", e.c, e.name, i))
			}
		}
		out.Line("#define SIMRUN_%s_TYPES(X) %s", strings.ToUpper(set), strings.Join(members, " "))
	}
	for _, r := range rows {
		if r.heading != "" {
			out.Line("\n// %s", r.heading)
		}
		if s.isEarlier || !r.has("earlier") {
			s.writeRow(out, r)
		}
	}
	out.Line("\n%s#endif", s.ending)
	return out
}

func (s spelling) writeRow(out *emit.Text, r row) {
	var definitions []string
	for _, name := range expand(r.name) {
		prefix := s.prefix
		if s == nvidia && (r.has("x") || isOnStream(name) || strings.HasSuffix(name, "_block") || strings.HasSuffix(name, "_warp")) {
			prefix = "nvshmemx_"
		}
		definitions = append(definitions, s.define(r, prefix, name))
		if s.isEarlier && r.has("x") && s.scopeOf(r, name) != "THREAD" {
			definitions = append(definitions, s.define(r, "roc_shmemx_", name))
		}
	}
	if setOf(r) == "" {
		out.Line("%s", strings.Join(definitions, "\n"))
		return
	}
	out.Line("#define SIMRUN_EACH(T, NAME, ELEMENT) \\\n    %s", strings.Join(definitions, " \\\n    "))
	out.Line("SIMRUN_%s_TYPES(SIMRUN_EACH)\n#undef SIMRUN_EACH", strings.ToUpper(setOf(r)))
}

func isOnStream(name string) bool { return strings.HasSuffix(name, "_on_stream") }

func (s spelling) scopeOf(r row, name string) string {
	switch words := strings.Split(name, "_"); {
	case r.has("everyone"):
		return "EVERYONE"
	case slices.Contains(words, "wg"), slices.Contains(words, "block"):
		return "BLOCK"
	case slices.Contains(words, "wave"):
		return "WAVE"
	case slices.Contains(words, "warp"):
		return "WARP"
	case r.has("host"), isOnStream(name), s != nvidia && slices.Contains([]string{"reduce", "broadcast"}, words[len(words)-1]), strings.HasSuffix(name, "_to_all"):
		return "HOST"
	}
	return "THREAD"
}

// variantOf is the number of the name's reduction, or 1 for a call that does not block.
func variantOf(name string) int {
	words := strings.Split(name, "_")
	if slices.Contains(words, "nbi") {
		return 1
	}
	return max(0, slices.IndexFunc(operations, func(op [2]string) bool { return slices.Contains(words, op[0]) }))
}

func (s spelling) define(r row, prefix, name string) string {
	var params []string
	words := []string{"1", "0", fmt.Sprint(variantOf(name))}
	if strings.HasPrefix(name, "ctx_") && !r.has("plain") {
		params, words[0] = []string{"rocshmem_ctx_t ctx"}, "(uint64_t)ctx.ctx_opaque"
	}
	if strings.Contains(name, "$") {
		words[1] = "ELEMENT"
	}
	if isOnStream(name) {
		words[2] = fmt.Sprint(variantOf(name) + streamUnit*(firstParameterWord+len(r.params)))
		r.params = append(slices.Clip(r.params), param{cType: s.stream, name: "stream"})
	}
	for _, p := range r.params {
		declaration := emit.Declare(p.cType, p.name)
		if p.byDefault != "" {
			declaration += " = " + p.byDefault
		}
		params = append(params, declaration)
		switch p.cType {
		case "T":
			words = append(words, "simrun_hip::to_word("+p.name+")")
		case "rocshmem_ctx_t":
			words = append(words, "(uint64_t)"+p.name+".ctx_opaque")
		default:
			words = append(words, "(uint64_t)"+p.name)
		}
	}
	first, result := "", "return ("+r.result+")result;"
	if r.has("flush") {
		first = "fflush(nullptr); "
	}
	if r.result == "T" {
		result = "return simrun_hip::from_word<T>(result);"
	}
	head := emit.Declare(r.result, strings.TrimSuffix(prefix+strings.Replace(name, "$", "##NAME##", 1), "##"))
	return fmt.Sprintf("SIMRUN_HIP_ENTRY %s(%s) { %sSIMRUN_HIP_CALL(%d, %s, %s); %s }",
		head, s.respell(strings.Join(params, ", ")), first, r.number, s.scopeOf(r, name), strings.Join(words, ", "), result)
}

// implicitArguments are what a binding may use besides the parameters.
var implicitArguments = [][2]string{
	{"ctx", "c.context(handle(a[1]))"}, {"t", "elements[a[2]]"}, {"op", "operations[a[3]]"}, {"mode", "symmetric.Mode(a[3] == 0)"},
}

func symmetricDispatch(rows []row) (*emit.Text, error) {
	out := newGoText("", module+"/internal/engine/datatype", module+"/internal/engine/reduce", module+"/internal/engine/symmetric", module+"/internal/face/core/bridge")
	out.Line("const streamUnit = %d\n", streamUnit)
	out.Line("var elements = [...]*datatype.Type{")
	for _, e := range elements {
		out.Line("datatype.%s, // %s", e.engine, e.name)
	}
	out.Line("}\n\nvar operations = [...]*reduce.Op{")
	for _, op := range operations {
		out.Line("reduce.%s,", op[1])
	}
	out.Line("}\n\nfunc (c *call) symmetricFunction(function int, a *bridge.Args) uint64 {\nswitch function {")
	for _, r := range rows {
		if r.number < 2*functionsPerTable {
			out.Line("case %d: // %s", r.number, r.name)
		} else {
			out.Line("case %d: // %s%s", r.number, nvidia.prefix, r.name)
		}
		for _, implicit := range implicitArguments {
			if uses(r.binding, implicit[0]) {
				out.Line("%s := %s", implicit[0], implicit[1])
			}
		}
		required, err := unpack(out, r.binding, r.params, firstParameterWord)
		if err != nil {
			return nil, err
		}
		if len(required) > 0 {
			out.Line("if %s {\nc.refuseNull()\n}", strings.Join(required, " || "))
		}
		out.Line("return c.%s", r.binding)
	}
	out.Line("}\nreturn 0\n}")
	return out, nil
}
