package gen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

var directions = [...]string{api.In: "IN", api.Out: "OUT", api.InOut: "INOUT"}

// argument gives what the C function gets for a parameter. c/call.h declares the helpers.
func (e *entry) argument(p api.Param) string {
	switch name := p.Kind.Name; {
	case p.COnly:
		return "0"
	case e.replaced[p.Name] != "":
		return e.replaced[p.Name]
	case name == "buffer" && e.f08:
		return e.section(p)
	case name == "buffer", name == "status", name == "weight", p.Name == "array_of_errcodes":
		return fmt.Sprintf("f_pointer(%s)", p.Name)
	case name == "detached" && !e.f08: // a choice argument, which has no room for an address
		e.first("(void)%s", p.Name)
		return "&(void *){NULL}"
	case p.Kind.Handle:
		return e.handle(p)
	case isText(p):
		return e.text(p)
	case p.Kind.Callback || strings.HasPrefix(name, "state"):
		return e.callback(p)
	case strings.HasPrefix(name, "attribute") && p.Direction == api.In:
		return fmt.Sprintf("f_attribute(*%s, *%s)", e.nameOf("keyval"), p.Name)
	case strings.HasPrefix(name, "attribute"):
		return fmt.Sprintf("f_attribute_out(&c, %s, sizeof *%[1]s, *%s, flag)", p.Name, e.nameOf("keyval"))
	case name == "index" && p.Length == "":
		return fmt.Sprintf("f_index(&c, %s)", p.Name)
	case name == "index":
		return fmt.Sprintf("f_indices(&c, %s, outcount)", p.Name)
	case p.Direction == api.InOut && e.has(func(text api.Param) bool { return isText(text) && text.Length == p.Name }):
		return fmt.Sprintf("f_string_length(&c, %s)", p.Name)
	case p.Length != "" || p.Direction != api.In:
		return p.Name
	}
	return "*" + p.Name
}

// atRoot names a flag that guards arguments which only the root has to set.
func (e *entry) atRoot() string {
	e.first("bool at_root = f_ask_about(&c, ASK_OWN_RANK, *comm) == *root")
	return "at_root"
}

func (e *entry) handle(p api.Param) string {
	length := "*" + p.Length
	switch question := map[string]string{"#peers": "ASK_PEERS", "#out": "ASK_DESTINATIONS", "#in": "ASK_SOURCES"}[p.Length]; {
	case p.Kind.Name == "request" && p.Direction == api.Out:
		return fmt.Sprintf("f_new_request(&c, %s)", p.Name)
	case p.Kind.Name == "file" && p.ByReference(): // a word in every ABI
		return fmt.Sprintf("f_wide_handles(&c, %s, 1, %s)", p.Name, directions[p.Direction])
	case p.Kind.Name == "file":
		return fmt.Sprintf("(MPI_File)(intptr_t)*%s", p.Name)
	case p.ByReference():
		length = "1"
	case p.Length == "":
		return fmt.Sprintf("HANDLE(%s)", p.Name)
	case question != "":
		length = fmt.Sprintf("f_ask_about(&c, %s, *comm)", question)
		if p.Name == "sendtypes" {
			length = fmt.Sprintf("f_pointer(%s) == MPI_IN_PLACE ? 0 : %s", map[bool]string{false: "sendbuf", true: "sendbuf->base"}[e.f08], length)
		}
	case p.Root:
		length = fmt.Sprintf("%s ? %s : 0", e.atRoot(), length)
	}
	return fmt.Sprintf("f_handles(&c, %s, %s, %s)", p.Name, length, directions[p.Direction])
}

func (e *entry) text(p api.Param) string {
	text := fmt.Sprintf("&c, %s, %[1]s_length", p.Name)
	switch {
	case p.Kind.Name == "argvs":
		return fmt.Sprintf("f_argvs(%s, *count, %s)", text, e.atRoot())
	case p.Name == "argv":
		return fmt.Sprintf("f_argv(%s, %s)", text, e.atRoot())
	case p.Kind.Name == "strings":
		return fmt.Sprintf("f_strings(%s, *count, %s)", text, e.atRoot())
	case p.Direction == api.Out:
		capacity := map[string]string{"value": "LONGEST_TEXT", "pset_name": "LONGEST_TEXT", "key": "LONGEST_TEXT"}[p.Name]
		return fmt.Sprintf("f_string_out(%s, %s)", text, cmp.Or(capacity, p.Length))
	case strings.HasSuffix(e.Name, "_set_name") || e.Name == "Add_error_string":
		return fmt.Sprintf("f_name(%s)", text)
	}
	return fmt.Sprintf("f_string(%s)", text)
}

func (e *entry) callback(p api.Param) string {
	var callbacks []string
	for _, other := range e.Params {
		if other.Kind.Callback {
			callbacks = append(callbacks, other.Name)
		}
	}
	switch kind, all := strings.ToLower(p.Kind.Name), strings.Join(callbacks, ", "); {
	case e.Name == "Register_datarep": // C has not implemented it, and says so
		e.first("(void)%s", p.Name)
		return "NULL"
	case e.Name == "Grequest_start" && p.Kind.Callback:
		return fmt.Sprintf("f_%s_request", strings.TrimSuffix(p.Name, "_fn"))
	case e.Name == "Grequest_start":
		return fmt.Sprintf("f_request_state(%s, %s)", all, p.Name)
	case !p.Kind.Callback:
		return fmt.Sprintf("f_key_state(%s, *%s, sizeof *%[2]s)", all, p.Name)
	case strings.Contains(kind, "_copy_"):
		return "(void *)f_copy_attribute"
	case strings.Contains(kind, "_delete_"):
		return "(void *)f_delete_attribute"
	}
	return p.Name
}

// amount names the count and datatype that say how much of a buffer is used at least. They are empty if
// the call has none. own reports whether they serve this buffer alone.
func (e *entry) amount(p api.Param) (count, datatype string, own bool) {
	rest := e.Params[slices.Index(e.Params, p)+1:]
	for i, next := range rest[:max(0, len(rest)-1)] {
		if next.Kind.Name == "count" && next.Length == "" && rest[i+1].Kind.Name == "datatype" {
			return next.Name, rest[i+1].Name, i == 0 && !e.has(ofKind("op")) || e.has(ofKind("win"))
		}
		if next.Kind.Name != "buffer" {
			break
		}
	}
	return "", "", false
}

// section gives a buffer of mpi_f08, which may have gaps.
func (e *entry) section(p api.Param) string {
	count, datatype, own := e.amount(p)
	inBlocks := e.Section == "Collectives" && !e.has(func(p api.Param) bool { return p.Name == "buffer" })
	isMemory := p.Mutable && e.Name != "Free_mem" || e.has(func(p api.Param) bool { return p.Name == "partitions" })
	if p.Async && !inBlocks && !own && !isMemory {
		return fmt.Sprintf("f_pointer(%s->base)", p.Name) // only its address or first element matters
	}
	if subject := cmp.Or(e.nameOf("comm"), e.nameOf("win"), e.nameOf("file")); subject != "" {
		e.first("c.subject = *%s", subject)
	}
	e.mayRefuse = true
	variable := "c_" + p.Name
	switch {
	case p.Async && isMemory:
		e.first("void *%s = f_contiguous(&c, %s)", variable, p.Name)
	case p.Async && !inBlocks:
		e.first("struct data %s = f_described(&c, %s, *%s, *%s)", variable, p.Name, count, datatype)
		e.replaced[count], e.replaced[datatype] = variable+".count", variable+".datatype"
		return variable + ".base"
	default:
		amount := "0, 0"
		if count != "" && !p.Root {
			amount = fmt.Sprintf("*%s, *%s", count, datatype)
		}
		e.first("void *%s = f_packed(&c, %s, %s, %s, %s)", variable, p.Name, directions[p.Direction], e.lifetime(p), amount)
	}
	return variable
}

func (e *entry) lifetime(p api.Param) string {
	switch {
	case !p.Async:
		return "UNTIL_RETURN"
	case strings.HasSuffix(e.Name, "_init"):
		return "PERSISTENT"
	}
	return "UNTIL_COMPLETE"
}
