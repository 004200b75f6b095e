package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

var classOfKind = map[string]string{
	"comm": "Comm", "datatype": "Datatype", "errhandler": "Errhandler", "file": "File", "group": "Group", "info": "Info",
	"message": "Message", "op": "Op", "request": "Request", "win": "Win",
}

// A method is the Java for one function. A public one has one output at most, and wraps new handles.
// The others return several outputs as an array, and take the statuses that they fill.
type method struct {
	javaMethod
	public bool
	params []api.Param
	this   string // the parameter that the object stands for

	declared, before, arguments []string
	results                     []result
	keepsBuffers                bool
}

type result struct{ javaType, value string }

func newMethod(class javaClass, m javaMethod) *method {
	made := &method{javaMethod: m, public: class.Name != "", params: m.Function.FormParams(false)}
	if !m.Static {
		made.this = made.first(0, func(p api.Param) bool { return p.Kind.Name == class.Kind }).Name
	}
	for i, p := range made.params {
		made.arguments = append(made.arguments, made.argument(i, p))
	}
	return made
}

// first finds a parameter at or after a position, or gives one without a name.
func (m *method) first(from int, wanted func(api.Param) bool) api.Param {
	if at := slices.IndexFunc(m.params[from:], wanted); at >= 0 {
		return m.params[from+at]
	}
	return api.Param{}
}

func (m *method) firstOfKind(from int, kind string) api.Param {
	return m.first(from, func(p api.Param) bool { return p.Kind.Name == kind })
}

// name is what the method calls a parameter.
func (m *method) name(p api.Param) string {
	switch p.Name {
	case m.this:
		return "this"
	case "assert":
		return "assertion"
	}
	words := strings.Split(strings.TrimPrefix(p.Name, "array_of_"), "_")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

func (m *method) declare(javaType string, p api.Param) string {
	if p.Name != m.this {
		m.declared = append(m.declared, javaType+" "+m.name(p))
	}
	return m.name(p)
}

// argument gives the word that C gets for a parameter, and notes what else the parameter needs.
func (m *method) argument(i int, p api.Param) string {
	switch kind := p.Kind.Name; {
	case p.COnly:
		return "0"
	case kind == "buffer":
		return m.buffer(i, p)
	case kind == "string" && p.Direction == api.Out:
		return m.outputString(p)
	case kind == "string":
		return fmt.Sprintf("f.string(%s)", m.declare("String", p))
	case kind == "strings":
		return fmt.Sprintf("f.strings(%s)", m.declare("String[]", p))
	case kind == "argvs":
		return fmt.Sprintf("f.stringLists(%s)", m.declare("String[][]", p))
	case p.Length != "":
		return m.array(p)
	case kind == "status" && m.public:
		m.before = append(m.before, "Status status = new Status();")
		m.results = append(m.results, result{"Status", "status"})
		return "f.status(status)"
	case kind == "status":
		return fmt.Sprintf("f.status(%s)", m.declare("Status", p))
	case p.Direction == api.Out:
		return m.output(p, "0")
	case p.Kind.Handle:
		return m.handle(p)
	case p.Direction == api.InOut:
		return m.output(p, m.declare("int", p))
	case m.arrayOfLength(p).Name != "":
		return m.lengthOf(p.Name)
	case kind == "logical":
		return m.declare("boolean", p) + " ? 1 : 0"
	case p.Kind.C == "int" || m.public && kind == "aint":
		return m.declare("int", p)
	default:
		return m.declare("long", p)
	}
}

func (m *method) handle(p api.Param) string {
	javaType := classOfKind[p.Kind.Name]
	if !m.public && javaType == "Comm" {
		javaType = "CommShape"
	}
	name := m.declare(javaType, p)
	switch {
	case p.ByReference():
		return fmt.Sprintf("f.changing(%s)", name)
	case name == "this":
		return "handle"
	case javaType == "Op" && m.firstOfKind(0, "datatype").Name != "":
		return fmt.Sprintf("Op.handleOf(%s, %s)", name, m.name(m.firstOfKind(0, "datatype")))
	default:
		return fmt.Sprintf("Handle.of(%s, %s)", name, nullHandle(p))
	}
}

func nullHandle(p api.Param) string { return "MPI.MPI_" + strings.ToUpper(p.Kind.Name) + "_NULL" }

func (m *method) output(p api.Param, initial string) string {
	cell := m.name(p) + "Cell"
	m.before = append(m.before, fmt.Sprintf("long %s = f.cell(%s);", cell, initial))
	read := result{"long", fmt.Sprintf("f.getLong(%s)", cell)}
	switch class := cmp.Or(m.Result, classOfKind[p.Kind.Name]); {
	case p.Name == "resultlen":
		return cell
	case p.Kind.Name == "request":
		read = result{class, fmt.Sprintf("new %s(%s, f.directBuffers())", class, read.value)}
		if !m.public && len(m.results) > 0 {
			read = result{"long", fmt.Sprintf("f.getLong(%s)", cell)}
		}
	case p.Kind.Handle && m.public:
		read = result{class, fmt.Sprintf("new %s(%s)", class, read.value)}
	case p.Kind.C == "int":
		read = result{"int", fmt.Sprintf("f.getInt(%s)", cell)}
		if p.Kind.Name == "logical" && m.public {
			read = result{"boolean", read.value + " != 0"}
		}
	}
	m.results = append(m.results, read)
	return cell
}

// outputString returns a string of a fixed capacity. For any other, the caller passes the room.
func (m *method) outputString(p api.Param) string {
	capacity, fixed := strings.CutPrefix(p.Length, "MPI_")
	if !fixed {
		return fmt.Sprintf("f.buffer(%s, %s.length, Frame.WRITE)", m.declare("byte[]", p), m.name(p))
	}
	m.before = append(m.before, fmt.Sprintf("byte[] text = new byte[MPI.%s];", capacity))
	m.results = append(m.results, result{"String", "Frame.text(text)"})
	return "f.buffer(text, text.length, Frame.WRITE)"
}

func (m *method) write(file *emit.Text) {
	returned := result{"void", ""}
	if len(m.results) == 1 {
		returned = m.results[0]
	} else if len(m.results) > 1 {
		var values []string
		for _, r := range m.results {
			values = append(values, r.value)
		}
		returned = result{"long[]", "new long[] {" + strings.Join(values, ", ") + "}"}
	}
	modifiers := ""
	if m.public {
		modifiers = "public "
	}
	if m.Static {
		modifiers += "static "
	}
	body := append(m.before, fmt.Sprintf("f.call(%s);", strings.Join(append([]string{"PMPI_" + m.Function.Name}, m.arguments...), ", ")))
	if returned.value != "" {
		body = append(body, "return "+returned.value+";")
	} else if m.keepsBuffers {
		body = append(body, "keep(targetRank, f.directBuffers());")
	}
	if m.Completes {
		take := "takeAllBuffers()"
		if rank := m.firstOfKind(0, "rank"); rank.Name != "" {
			take = "takeBuffers(" + m.name(rank) + ")"
		}
		body = slices.Concat([]string{"Object buffers = " + take + ";"}, body, []string{"java.lang.ref.Reference.reachabilityFence(buffers);"})
	}
	file.Line("\n    %s%s %s(%s) throws MPIException {", modifiers, returned.javaType, m.Name, strings.Join(m.declared, ", "))
	file.Line("        try (Frame f = Frame.open()) {\n            %s\n        }\n    }", strings.Join(body, "\n            "))
}
