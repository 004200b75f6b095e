package gen

import (
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// primitives are the types that a field of a Struct may have, with their sizes.
var primitives = []struct {
	name string
	size int
}{{"Byte", 1}, {"Char", 2}, {"Short", 2}, {"Int", 4}, {"Long", 8}, {"Float", 4}, {"Double", 8}}

// structFields writes the methods that add a field of each primitive type to a Struct.
func structFields() *emit.Text {
	var file emit.Text
	file.Line("%s\nabstract class StructFields {\n    abstract int addField(Datatype type, int extent, int length);", preamble)
	for _, p := range primitives {
		file.Line("\n    public final int add%s() {\n        return add%[1]s(1);\n    }", p.name)
		file.Line("\n    public final int add%s(int length) {\n        return addField(MPI.%s, %d, length);\n    }", p.name, strings.ToUpper(p.name), p.size)
	}
	file.Line("}")
	return &file
}

// structAccessors writes the methods that get and put such fields.
func structAccessors() *emit.Text {
	var file emit.Text
	file.Line("%s\nabstract class StructAccessors {\n    java.nio.ByteBuffer buffer;\n    int offset;", preamble)
	for _, p := range primitives {
		javaType, suffix := strings.ToLower(p.name), strings.TrimPrefix(p.name, "Byte")
		for _, form := range []struct{ params, at string }{{"int field", "field"}, {"int field, int index", "field + index * %[4]d"}} {
			file.Line("\n    protected final %[1]s get%[2]s("+form.params+") {\n        return buffer.get%[3]s(offset + "+form.at+");\n    }",
				javaType, p.name, suffix, p.size)
			file.Line("\n    protected final void put%[2]s("+form.params+", %[1]s value) {\n        buffer.put%[3]s(offset + "+form.at+", value);\n    }",
				javaType, p.name, suffix, p.size)
		}
	}
	file.Line("}")
	return &file
}
