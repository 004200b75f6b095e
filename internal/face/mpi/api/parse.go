package api

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

var (
	//go:embed mpi_functions.txt
	functionsText string
	//go:embed mpi_callbacks.txt
	callbacksText string
	//go:embed mpi_constants.txt
	constantsText string

	functionPattern = regexp.MustCompile(`^(\w+)\((.*)\) ?(\w*)((?: ?\+\w+)*)$`)
	paramPattern    = regexp.MustCompile(`^(\w+) (\w+)(?:\[(.+)\])?((?: \w+)*)$`)
)

// MPI reads the tables of the MPI 5 standard ABI.
func MPI() (*Table, error) {
	t := &Table{}
	if err := t.readFunctions(callbacksText, &t.Callbacks); err != nil {
		return nil, err
	}
	if err := t.readFunctions(functionsText, &t.Functions); err != nil {
		return nil, err
	}
	return t, emit.EachEntry(constantsText, t.readConstant)
}

func (t *Table) readFunctions(text string, list *[]*Function) error {
	return emit.EachEntry(text, func(section, line string) error {
		match := functionPattern.FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("no function")
		}
		f := &Function{Name: match[1], Section: section, Number: 2 * len(*list)}
		*list = append(*list, f)
		var known bool
		if f.Result, known = t.Kind(cmp.Or(match[3], "errorcode")); !known {
			return fmt.Errorf("unknown result %q", match[3])
		}
		for text := range strings.FieldsFuncSeq(match[2], func(r rune) bool { return r == ',' }) {
			p, err := t.readParam(strings.TrimSpace(text))
			if err != nil {
				return err
			}
			f.Params = append(f.Params, p)
		}
		return setFlags(match[4], map[string]*bool{
			"+anytime": &f.Anytime, "+anythread": &f.AnyThread, "+conly": &f.COnly, "+nof08": &f.NoF08})
	})
}

func (t *Table) readParam(text string) (Param, error) {
	match := paramPattern.FindStringSubmatch(text)
	if match == nil {
		return Param{}, fmt.Errorf("malformed parameter %q", text)
	}
	kind, known := t.Kind(match[2])
	if !known {
		return Param{}, fmt.Errorf("unknown kind %q", match[2])
	}
	p := Param{Name: match[1], Kind: kind, Length: match[3]}
	var out, inout bool
	err := setFlags(match[4], map[string]*bool{"out": &out, "inout": &inout, "root": &p.Root,
		"async": &p.Async, "mutable": &p.Mutable, "large": &p.LargeOnly, "conly": &p.COnly})
	if out {
		p.Direction = Out
	} else if inout {
		p.Direction = InOut
	}
	return p, err
}

func setFlags(words string, flags map[string]*bool) error {
	for word := range strings.FieldsSeq(words) {
		flag, known := flags[word]
		if !known {
			return fmt.Errorf("unknown word %q", word)
		}
		*flag = true
	}
	return nil
}

func (t *Table) readConstant(section, line string) error {
	kind, known := t.Kind(section)
	if !known {
		return fmt.Errorf("unknown kind %q", section)
	}
	name, text, _ := strings.Cut(line, " ")
	value, err := strconv.ParseInt(text, 0, 64)
	if i := slices.IndexFunc(t.Constants, func(c Constant) bool { return c.Name == text }); i >= 0 {
		value, err = t.Constants[i].Value, nil
	}
	t.Constants = append(t.Constants, Constant{name, kind, value})
	return err
}
