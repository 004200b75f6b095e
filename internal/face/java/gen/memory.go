package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// Java's arrays are copied and their bounds are checked, so this face must know how much a call touches.

// askedLengths are the lengths that the communicator knows.
var askedLengths = map[string]string{
	"#peers": "peers()", "#local": "members()", "#in": "sources()", "#out": "destinations()", "#dims": "dimensions()",
}

// ownLengths are those that the table leaves to the call's own rule.
var ownLengths = map[string]string{
	"edges": "Span.last(index)", "destinations": "Span.sum(degrees, degrees.length)", "weights": "Span.sum(degrees, degrees.length)",
	"array_of_errcodes": "0",
}

// repeats says how many times the count a collective's buffers hold.
var repeats = map[string]map[string]string{
	"gather":               {"recvbuf": "#peers"},
	"allgather":            {"recvbuf": "#peers"},
	"scatter":              {"sendbuf": "#peers"},
	"alltoall":             {"sendbuf": "#peers", "recvbuf": "#peers"},
	"neighbor_allgather":   {"recvbuf": "#in"},
	"neighbor_alltoall":    {"sendbuf": "#out", "recvbuf": "#in"},
	"reduce_scatter_block": {"sendbuf": "#local"},
}

func access(p api.Param) string {
	if p.Direction == api.In {
		return "Frame.READ"
	}
	return "Frame.WRITE"
}

func (m *method) comm() string { return m.name(m.firstOfKind(0, "comm")) }

func (m *method) arrayOfLength(length api.Param) api.Param {
	return m.first(0, func(p api.Param) bool { return p.Length == length.Name && p.Kind.Name != "string" })
}

func (m *method) lengthOf(length string) string {
	if asked, ok := askedLengths[length]; ok {
		return m.comm() + "." + asked
	}
	return fmt.Sprintf("Span.length(%s)", m.name(m.arrayOfLength(api.Param{Name: length})))
}

// ifSignificant passes a null pointer for what this rank's role leaves unused, and so need not be valid.
func (m *method) ifSignificant(p api.Param, argument string) string {
	switch hasRoot := slices.ContainsFunc(m.params, func(p api.Param) bool { return p.Name == "root" }); {
	case p.Root:
		return fmt.Sprintf("%s.isRoot(root) ? %s : 0", m.comm(), argument)
	case !hasRoot || p.Kind.Name != "buffer":
		return argument
	case p.Direction == api.InOut:
		return fmt.Sprintf("root != MPI.PROC_NULL ? %s : 0", argument)
	default:
		return fmt.Sprintf("root >= 0 ? %s : 0", argument)
	}
}

func (m *method) array(p api.Param) string {
	length := ownLengths[p.Name]
	if p.Length != "*" {
		length = m.lengthOf(p.Length)
	}
	var argument string
	switch kind := p.Kind.Name; {
	case kind == "status":
		argument = fmt.Sprintf("f.ints(%s, Status.WORDS * %s, Frame.WRITE)", m.declare("int[]", p), length)
	case kind == "request":
		argument = fmt.Sprintf("f.changing(%s)", m.declare("Request[]", p))
	case p.Kind.Handle:
		argument = fmt.Sprintf("f.handles(%s, %s, %s)", m.declare(classOfKind[kind]+"[]", p), length, nullHandle(p))
	case kind == "range":
		argument = fmt.Sprintf("f.ranges(%s)", m.declare("int[][]", p))
	case kind == "logical" && p.Direction == api.In:
		argument = fmt.Sprintf("f.flags(%s, %s)", m.declare("boolean[]", p), length)
	case p.Kind.C != "int":
		argument = fmt.Sprintf("f.widened(%s, %s)", m.declare("int[]", p), length)
	case p.Name == "array_of_errcodes":
		argument = fmt.Sprintf("f.ints(%s, Span.length(%[1]s), Frame.WRITE)", m.declare("int[]", p))
	default:
		argument = fmt.Sprintf("f.ints(%s, %s, %s)", m.declare("int[]", p), length, access(p))
	}
	return m.ifSignificant(p, argument)
}

func (m *method) buffer(i int, p api.Param) string {
	name := m.Function.Name
	switch {
	case p.Mutable || name == "Win_detach": // memory that the library is given to keep
		return m.declare("long", p)
	case strings.HasSuffix(name, "_end"): // the library has moved the data at the beginning
		m.declare("Object", p)
		return "0"
	case p.Async && !strings.HasSuffix(name, "_begin"):
		m.keepsBuffers = true
		return m.ifSignificant(p, fmt.Sprintf("f.direct(%s, %s, %s)", m.declare("java.nio.Buffer", p), m.span(i, p), access(p)))
	default:
		return m.ifSignificant(p, fmt.Sprintf("f.buffer(%s, %s, %s)", m.declare("Object", p), m.span(i, p), access(p)))
	}
}

// span is an expression for the bytes of a buffer that the call may touch.
func (m *method) span(i int, p api.Param) string {
	if size := m.params[i+1]; size.Kind.Name == "number" {
		return m.name(size)
	}
	count, datatype := m.firstOfKind(i, "count"), m.name(m.firstOfKind(i, "datatype"))
	family := strings.TrimPrefix(strings.ToLower(m.Function.Name), "i")
	items := m.name(count)
	switch repeat := repeats[family][p.Name]; {
	case count.Name == "":
		items = "1"
	case family == "reduce_scatter" && p.Name == "sendbuf":
		items = fmt.Sprintf("Span.sum(%s, %s)", items, m.lengthOf("#local"))
	case family == "reduce_scatter":
		items = fmt.Sprintf("sendbuf == Frame.IN_PLACE ? Span.sum(%s, %s) : %[1]s[%[3]s.rank()]", items, m.lengthOf("#local"), m.comm())
	case family == "reduce_scatter_block" && p.Name == "recvbuf":
		items = fmt.Sprintf("(long) %s * (sendbuf == Frame.IN_PLACE ? %s : 1)", items, m.lengthOf("#local"))
	case count.Length != "":
		return fmt.Sprintf("Span.of(%s, %s, %s, %s)", datatype, items, m.name(m.params[i+2]), m.lengthOf(count.Length))
	case repeat != "":
		items = fmt.Sprintf("(long) %s * %s", items, m.lengthOf(repeat))
	}
	return fmt.Sprintf("Span.of(%s, %s)", datatype, items)
}
