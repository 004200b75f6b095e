package gen

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// templateFiles hold what Java cannot write once for several types: whole classes, and members in lower case.
//
//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	cases := template.FuncMap{"lower": strings.ToLower, "upper": strings.ToUpper}
	return template.Must(template.New("").Funcs(cases).ParseFS(templateFiles, "templates/*"))
})

func fill(name string, data any) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name+".java.in", data); err != nil {
		panic(err) // the templates and their data are constants
	}
	return text.String()
}

var primitives = []struct {
	Name string
	Size int
}{{"Byte", 1}, {"Char", 2}, {"Short", 2}, {"Int", 4}, {"Long", 8}, {"Float", 4}, {"Double", 8}}

var pairs = []struct {
	Class, Datatype, Value string
	IndexOffset            int
}{
	{"ShortInt", "SHORT_INT", "Short", 4}, {"Int2", "INT2", "Int", 4}, {"LongInt", "LONG_INT", "Long", 8},
	{"FloatInt", "FLOAT_INT", "Float", 4}, {"DoubleInt", "DOUBLE_INT", "Double", 8},
}

// attributePrefixes begin the names of the functions for each class that has attributes.
var attributePrefixes = map[string]string{"Comm": "Comm", "Datatype": "Type", "Win": "Win"}

func classesFromTemplates() emit.Files {
	files := emit.Files{}
	add := func(class, template string, data any) {
		files[folder+class+".java"] = new(emit.Text)
		files[folder+class+".java"].WriteString(preamble + "\n" + fill(template, data))
	}
	for _, class := range []string{"Buffers", "StructFields", "StructAccessors"} {
		add(class, class, primitives)
	}
	for _, pair := range pairs {
		add(pair.Class, "Pair", pair)
	}
	add("FloatComplex", "Complex", "Float")
	add("DoubleComplex", "Complex", "Double")
	return files
}
