package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

// objectTypes gives, for each kind of handle, the Go type of its objects and the name of their table.
var objectTypes = map[string]struct{ goType, table string }{
	"comm": {"*communicator", "c.communicators"}, "datatype": {"*dtype", "c.datatypes"},
	"errhandler": {"*errhandler", "c.errhandlers"}, "file": {"*file", "c.files"}, "group": {"*group", "c.groups"},
	"info": {"*infoObject", "c.infos"}, "message": {"*message", "c.messages"}, "op": {"*operator", "c.operators"},
	"request": {"*request", "c.requests"}, "session": {"*session", "c.sessions"}, "win": {"*window", "c.windows"},
}

func dispatch(table *api.Table, inGo map[*api.Function]*binding) (*emit.Text, error) {
	var file, list emit.Text
	file.Line("// %s\n\npackage mpi\n\nimport %q", notice, "github.com/simrun-hpc/simrun/internal/engine/mpiio")
	for _, f := range table.Functions {
		run := "nil"
		if b := inGo[f]; b != nil {
			run = "call" + strings.TrimPrefix(goName(f.Name), "mpi")
			a := adapter{f: f, b: b, params: b.params, results: b.results}
			if err := a.write(&file, run); err != nil {
				return nil, fmt.Errorf("%s does not fit %s: %w", b.name, f.CName(false), err)
			}
		}
		for form, large := range f.Forms() {
			list.Line("%d: {%q, %t, %t, %s},", f.Number+form, f.CName(large), f.Anytime, f.AnyThread, run)
		}
	}
	file.Line("\nvar functions = [...]function{\n%s}", list.String())
	return &file, nil
}

// An adapter pairs a function's parameters in C with its binding's parameters and results, in order.
type adapter struct {
	f               *api.Function
	b               *binding
	params, results []string // the Go types that are not paired yet

	before, arguments, values, after []string
	owner                            string // the statements that choose the error handler
}

func (a *adapter) write(file *emit.Text, name string) error {
	if a.b.kind != "" {
		a.params, a.arguments = a.params[1:], []string{a.b.kind}
	}
	params := a.f.Params
	switch a.b.finish {
	case "begin":
		params = params[:len(params)-1] // the request
	case "persist":
		params = params[:len(params)-2] // and an info
	}
	for i := 0; i < len(params); {
		used, err := a.pair(i)
		if err != nil {
			return err
		}
		i += used
	}
	if left := slices.Concat(a.params, a.results); len(left) > 0 {
		return fmt.Errorf("nothing pairs with %s", strings.Join(left, ", "))
	}
	if a.b.finish != "" {
		a.finishOperation(len(params))
	}
	invocation := fmt.Sprintf("%s(%s)", a.b.name, strings.Join(slices.Concat([]string{"c"}, a.arguments), ", "))
	file.Line("\nfunc %s(c *call, a *arguments) error {", name)
	if strings.HasPrefix(a.f.Name, "File_") {
		file.Line("c.owner = &c.fileErrors")
	}
	if a.owner != "" {
		file.Line("%s", a.owner)
	}
	body := append(a.before, "return "+invocation)
	if len(a.values) > 0 {
		body[len(body)-1] = fmt.Sprintf("%s, err := %s\ncheck(err)", strings.Join(a.values, ", "), invocation)
		body = append(body, a.after...)
		if a.b.finish == "" {
			body = append(body, "return nil")
		}
	}
	file.Line("%s\n}", strings.Join(body, "\n"))
	return nil
}

func (a *adapter) finishOperation(next int) {
	a.values = []string{"op"}
	if a.b.finish == "await" {
		a.after = []string{"return c.await(op)"}
		return
	}
	if a.b.finish == "persist" {
		a.before = append(a.before, fmt.Sprintf("c.hints(handle(a[%d]))", next))
	}
	a.before = append(a.before, fmt.Sprintf("out := c.requests.output(a[%d], \"request\")", len(a.f.Params)-1))
	a.after = []string{fmt.Sprintf("return c.%s(op, out)", a.b.finish)}
}

// pair deals with parameter i, and returns how many parameters that took.
func (a *adapter) pair(i int) (int, error) {
	p := a.f.Params[i]
	goType := ""
	if len(a.params) > 0 {
		goType = a.params[0]
	}
	expression, used := a.input(i, goType)
	if used > 0 {
		a.params, a.arguments = a.params[1:], append(a.arguments, expression)
		if p.Direction != api.InOut || !p.ByReference() || slices.Contains([]string{"ints", "*handle", "address"}, goType) {
			return used, nil
		}
	}
	if p.Direction == api.In || (p.Direction == api.InOut && used == 0) || len(a.results) == 0 || !a.output(i, a.results[0]) {
		return 0, fmt.Errorf("nothing pairs with %s", p.Declaration(false))
	}
	a.results = a.results[1:]
	return 1, nil
}

// input converts parameter i, and perhaps the next few, to goType. It uses none if they do not pair.
func (a *adapter) input(i int, goType string) (expression string, used int) {
	p := a.f.Params[i]
	word, isTool := fmt.Sprintf("a[%d], %q", i, p.Name), strings.HasPrefix(a.f.Name, "T_") // whose outputs may be null
	switch kind := p.Kind.Name; {
	case goType == "address" && (p.Kind.IsPointer() || p.Length != "" || kind == "argc" || isTool && p.ByReference()) && !isAddressResult(p):
		return fmt.Sprintf("address(a[%d])", i), 1
	case kind == "buffer" && goType == "datatype.Buffer":
		return fmt.Sprintf("c.sized(c.buffer(address(a[%d]), int(a[%d]), handle(a[%d])), %s)", i, i+1, i+2, a.peerAfter(i)), 3
	case kind == "buffer" && goType == "userBuffer":
		return fmt.Sprintf("userBuffer{address(a[%d]), int(a[%d]), handle(a[%d])}", i, i+1, i+2), 3
	case kind == "rank" && goType == "rma.Target":
		return fmt.Sprintf("c.target(int(a[%d]), int(a[%d]), int(a[%d]), handle(a[%d]))", i, i+1, i+2, i+3), 4
	case kind == "string" && goType == "string" && p.Direction == api.In:
		return fmt.Sprintf("readString(address(a[%d]), %q)", i, p.Name), 1
	case kind == "string" && goType == "chars":
		return fmt.Sprintf("chars{address(a[%d]), %q}", i, p.Name), 1
	case kind == "status" && goType == "*status" && p.Direction == api.Out:
		return fmt.Sprintf("optionalStatus(a[%d])", i), 1
	case kind == "status" && goType == "*status":
		return fmt.Sprintf("at[status](%s)", word), 1
	case p.Kind.Handle && goType == "*handle" && p.ByReference():
		return fmt.Sprintf("at[handle](%s)", word), 1
	case goType == "ints" && !p.Kind.Handle && !p.Kind.IsPointer() && (p.Length != "" || p.ByReference()):
		return integers(i, p), 1
	case p.Length != "":
		expression = a.array(i, goType)
	case p.Direction != api.Out && !p.Kind.IsPointer():
		expression = a.scalar(i, goType)
	}
	if expression == "" {
		return "", 0
	}
	return expression, 1
}

// peerAfter is the rank that buffer i is exchanged with, or 0 if the function names none.
func (a *adapter) peerAfter(i int) string {
	if next := slices.IndexFunc(a.f.Params[i:], func(p api.Param) bool { return p.Kind.Name == "rank" }); next >= 0 {
		return fmt.Sprintf("int(a[%d])", i+next)
	}
	return "0"
}

func integers(i int, p api.Param) string {
	wide := "c.large"
	if p.Kind.Large == "int" {
		wide = "false"
	} else if p.Kind.C != "int" {
		wide = "true"
	}
	return fmt.Sprintf("ints{address(a[%d]), %q, %s}", i, p.Name, wide)
}

func (a *adapter) array(i int, goType string) string {
	p := a.f.Params[i]
	at := slices.IndexFunc(a.f.Params, func(other api.Param) bool { return other.Name == p.Length })
	length := fmt.Sprintf("int(a[%d])", at)
	view := fmt.Sprintf("array[handle](address(a[%d]), %q, %s)", i, p.Name, length)
	switch object := objectTypes[p.Kind.Name]; {
	case at < 0:
	case p.Kind.Handle && goType == "[]handle":
		return view
	case p.Kind.Handle && goType == "[]"+object.goType && p.Direction == api.In:
		return fmt.Sprintf("%s.getAll(%s)", object.table, view)
	case p.Kind.Name == "status" && goType == "[]status":
		return fmt.Sprintf("optionalStatuses(a[%d], %s)", i, length)
	case p.Kind.Handle || p.Kind.IsPointer() || p.Direction != api.In:
	case goType == "[]int" && p.Kind.Name == "range":
		return fmt.Sprintf("%s.read(3*%s)", integers(i, p), length)
	case goType == "[]int":
		return fmt.Sprintf("%s.read(%s)", integers(i, p), length)
	case goType == "[]bool":
		return fmt.Sprintf("%s.readFlags(%s)", integers(i, p), length)
	}
	return ""
}

func (a *adapter) scalar(i int, goType string) string {
	p := a.f.Params[i]
	if p.Kind.Handle {
		return a.object(i, goType)
	}
	value := fmt.Sprintf("int(a[%d])", i)
	if p.ByReference() {
		value = integers(i, p) + ".get()"
	}
	switch {
	case goType == "bool":
		return value + " != 0"
	case goType != "int":
		return ""
	case p.Kind.Name == "count" && !p.Root, p.Kind.Name == "length" && !p.Root:
		return fmt.Sprintf("%s(%s, %q)", map[string]string{"count": "checkCount", "length": "checkLength"}[p.Kind.Name], value, p.Name)
	default:
		return value
	}
}

func (a *adapter) object(i int, goType string) string {
	p := a.f.Params[i]
	value := fmt.Sprintf("handle(a[%d])", i)
	if p.ByReference() {
		value = fmt.Sprintf("*at[handle](a[%d], %q)", i, p.Name)
	}
	kind := p.Kind.Name
	switch object := objectTypes[kind]; {
	case goType == "handle":
		return value
	case kind == "info" && goType == "*info.Info":
		return fmt.Sprintf("c.hints(%s)", value)
	case kind == "datatype" && goType == "*datatype.Type":
		return fmt.Sprintf("c.committed(%s)", value)
	case goType != object.goType:
		return ""
	case a.owner == "" && slices.Contains([]string{"comm", "win", "file", "session"}, kind):
		return a.own(object.table, value, "&owner.errorOwner")
	case a.owner == "" && kind == "group" && strings.HasPrefix(a.f.Name, "Group_"):
		return a.own(object.table, value, "owner.errorOwner()")
	case a.owner == "" && kind == "errhandler" && p.Direction == api.In:
		made := objectTypes[a.f.Params[len(a.f.Params)-1].Kind.Name].table
		return a.own(object.table, value, fmt.Sprintf("owner.forNew(%s.class, %[1]s.null)", made))
	default:
		return fmt.Sprintf("%s.get(%s)", object.table, value)
	}
}

// own looks an object up before the other arguments, because their errors go to its handler.
func (a *adapter) own(table, value, errorOwner string) string {
	a.owner = fmt.Sprintf("owner := %s.get(%s)\nc.owner = %s", table, value, errorOwner)
	return "owner"
}

// output stores a result through parameter i. It reports whether the two pair.
func (a *adapter) output(i int, goType string) bool {
	p := a.f.Params[i]
	place := fmt.Sprintf("at[handle](a[%d], %q)", i, p.Name)
	object := objectTypes[p.Kind.Name]
	if p.Direction == api.Out {
		place = fmt.Sprintf("%s.output(a[%d], %q)", object.table, i, p.Name)
	}
	var store string
	switch {
	case isAddressResult(p) && goType == "address":
		place, store = fmt.Sprintf("at[address](a[%d], %q)", i, p.Name), "*out%d = r%[1]d"
	case !p.ByReference():
		return false
	case p.Kind.Handle && goType == "handle":
		store = "*out%d = r%[1]d"
	case p.Kind.Handle && goType == object.goType:
		store = "*out%d = " + object.table + ".handleOf(r%[1]d)"
	case p.Kind.Name == "info" && goType == "*info.Info":
		store = "*out%d = c.newInfoHandle(r%[1]d)"
	case !p.Kind.Handle && goType == "int":
		place, store = integers(i, p)+".required()", "out%d.set(r%[1]d)"
	case !p.Kind.Handle && goType == "bool":
		place, store = integers(i, p)+".required()", "out%d.setFlag(r%[1]d)"
	default:
		return false
	}
	a.before = append(a.before, fmt.Sprintf("out%d := %s", i, place))
	a.values = append(a.values, fmt.Sprintf("r%d", i))
	a.after = append(a.after, fmt.Sprintf(store, i))
	return true
}

func isAddressResult(p api.Param) bool { return p.Kind.Name == "baseptr" || p.Kind.Name == "detached" }
