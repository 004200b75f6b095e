package gen

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// A row is one line of a table.
type row struct {
	heading string // of its section, if it is the first there
	number  int    // what C passes to Go

	result, name string
	params       []param
	marks        []string
	binding      string
}

func (r row) has(mark string) bool { return slices.Contains(r.marks, mark) }

type param struct {
	cType, name, byDefault string
}

var (
	rowPattern   = regexp.MustCompile(`^([^(]*[ *])?([\w\[\]{}|$]+)\((.*?)\)((?: \w+)*) => (.+)$`)
	paramPattern = regexp.MustCompile(`^([^=]*[ *])(\w+)(?: = (.+))?$`)
)

// readTable numbers the rows from first.
func readTable(text string, first int) (rows []row, err error) {
	heading := ""
	err = emit.EachEntry(text, func(section, line string) error {
		r, ok := parseRow(line)
		if !ok {
			return errors.New("no prototype and binding")
		}
		if r.number = first + len(rows); section != heading {
			r.heading, heading = section, section
		}
		rows = append(rows, r)
		return nil
	})
	return rows, err
}

func parseRow(line string) (row, bool) {
	parts := rowPattern.FindStringSubmatch(line)
	if parts == nil {
		return row{}, false
	}
	r := row{result: strings.TrimSpace(parts[1]), name: parts[2], marks: strings.Fields(parts[4]), binding: parts[5]}
	for text := range strings.FieldsFuncSeq(parts[3], func(c rune) bool { return c == ',' }) {
		p := paramPattern.FindStringSubmatch(strings.TrimSpace(text))
		if p == nil {
			return row{}, false
		}
		r.params = append(r.params, param{strings.TrimSpace(p[1]), p[2], p[3]})
	}
	return r, true
}

// goValues says how Go reads a word that holds each C type.
var goValues = map[string]string{
	"int": "int(int32(%s))", "unsigned": "int(uint32(%s))", "long": "int(%s)", "size_t": "int(%s)", "uint64_t": "%s",
	"void *": "pointer(%s)", "const void *": "pointer(%s)", "void **": "at[unsafe.Pointer](%s)",
	"int *": "at[int32](%s)", "unsigned *": "at[uint32](%s)", "size_t *": "at[int](%s)", "const size_t *": "at[int](%s)",
	"float *": "at[float32](%s)",

	"hipStream_t": "handle(%s)", "hipStream_t *": "at[handle](%s)", "hipEvent_t": "handle(%s)", "hipEvent_t *": "at[handle](%s)",
	"hipMemcpyKind": "direction(%s)", "hipFuncAttribute": "int(%s)", "hipHostFn_t": "uintptr(%s)", "hipStreamCallback_t": "uintptr(%s)",
	"hipPointerAttribute_t *": "at[pointerAttributes](%s)", "hipLimit_t": "int(int32(%s))", "hipStreamCaptureStatus *": "at[int32](%s)",
	"hipGraph_t": "handle(%s)", "hipGraph_t *": "at[handle](%s)", "hipGraphExec_t": "handle(%s)", "hipGraphExec_t *": "at[handle](%s)",
	"hipMemPool_t": "handle(%s)", "hipMemPool_t *": "at[handle](%s)",
	"hipMemGenericAllocationHandle_t": "handle(%s)", "hipMemGenericAllocationHandle_t *": "at[handle](%s)",

	"ncclComm_t": "handle(%s)", "ncclComm_t *": "at[handle](%s)", "ncclUniqueId": "at[uniqueID](%s)", "ncclUniqueId *": "at[uniqueID](%s)",
	"ncclDataType_t": "ccl.Element(%s)", "ncclRedOp_t": "ccl.Operator(%s)", "ncclResult_t *": "at[int32](%s)",
	"ncclRedOp_t *": "at[ccl.Operator](%s)", "ncclScalarResidence_t": "int(int32(%s))",

	"ptrdiff_t": "int(%s)", "nvshmem_team_t": "teamNumber(%s).handle()", "nvshmem_team_t *": "at[teamNumber](%s)",
	"nvshmemx_uniqueid_t *": "at[uniqueID](%s)", "const nvshmemx_uniqueid_t *": "at[uniqueID](%s)", "rocshmem_uniqueid_t *": "at[uniqueID](%s)",
	"nvshmemx_init_attr_t *": "at[startAttributes](%s)", "rocshmem_init_attr_t *": "at[startAttributes](%s)",

	"T": "%s", "T *": "pointer(%s)", "const T *": "pointer(%s)", "const int *": "pointer(%s)", "long *": "pointer(%s)",
	"uint64_t *": "pointer(%s)", "const uint64_t *": "pointer(%s)", "MPI_Comm": "%s",
	"rocshmem_team_t": "handle(%s)", "rocshmem_team_t *": "at[handle](%s)",
	"rocshmem_ctx_t": "handle(%s)", "rocshmem_ctx_t *": "at[contextHandle](%s)",
}

func uses(binding, name string) bool {
	_, arguments, _ := strings.Cut(binding, "(")
	return regexp.MustCompile(`(^|[^.\w])` + name + `\b`).MatchString(arguments)
}

// unpack writes the Go that names the arguments which the binding uses, and returns those that may not be null.
func unpack(out *emit.Text, binding string, params []param, firstWord int) (required []string, err error) {
	for i, p := range params {
		if !uses(binding, p.name) {
			continue
		}
		value, known := goValues[p.cType]
		if !known {
			return nil, fmt.Errorf("%s: Go cannot read a %s", binding, p.cType)
		}
		out.Line("%s := "+value, p.name, fmt.Sprintf("a[%d]", firstWord+i))
		if strings.HasPrefix(value, "at[") && !strings.HasPrefix(p.name, "optional") {
			required = append(required, p.name+" == nil")
		}
	}
	return required, nil
}
