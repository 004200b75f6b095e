package gen

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
)

// An element is a type that functions come in.
type element struct {
	name     string // as in function names
	c        string
	datatype string // the engine's
	basic    string // the name of the element that it is, or is a typedef of
}

type parameter struct{ c, name string }

func (p parameter) String() string { return emit.Declare(p.c, p.name) }

func (p parameter) isPointer() bool { return strings.HasSuffix(p.c, "*") }

type setting struct{ name, value string }

// A family is one row of the table.
type family struct {
	section    string
	result     string
	pattern    string
	parameters []parameter
	variadic   bool
	operation  string
	fixed      []setting

	set                             string
	types                           []element
	bits                            []string
	generic                         *family // what its generic name selects from, if it has one
	mem, context, deprecated, later bool
}

// A function is one C name.
type function struct {
	*family
	name        string
	element     element
	withContext bool
}

type table struct {
	sets     map[string][]element // each type is a set of its own, too
	families []*family
}

func parseTable(text string) (*table, error) {
	t := &table{sets: map[string][]element{}}
	return t, emit.EachEntry(text, func(section, line string) (err error) {
		switch words := strings.Fields(line); {
		case words[0] == "type" && len(words) > 3:
			e := element{name: words[1], c: strings.Join(words[3:], " ")}
			if e.datatype, e.basic, _ = strings.Cut(words[2], "="); e.basic == "" {
				e.basic = e.name
			}
			t.sets[e.name] = []element{e}
		case words[0] == "set" && len(words) > 2:
			t.sets[words[1]], err = t.union(words[2:]...)
		default:
			err = t.addFamily(section, line)
		}
		return err
	})
}

func (t *table) union(names ...string) (members []element, err error) {
	for _, name := range names {
		if t.sets[name] == nil {
			return nil, fmt.Errorf("%q is neither a type nor a set", name)
		}
		members = append(members, t.sets[name]...)
	}
	return members, nil
}

var (
	rowPattern         = regexp.MustCompile(`^(.+)\((.+)\) : (\w+)(.*)$`)
	declarationPattern = regexp.MustCompile(`^(.+?) ?\b(\w+)$`)
)

func (t *table) addFamily(section, line string) (err error) {
	row := rowPattern.FindStringSubmatch(line)
	if row == nil || !declarationPattern.MatchString(row[1]) {
		return errors.New("no prototype and operation")
	}
	head := declarationPattern.FindStringSubmatch(row[1])
	f := &family{section: section, result: head[1], pattern: head[2], operation: row[3]}
	for text := range strings.SplitSeq(row[2], ", ") {
		if parts := declarationPattern.FindStringSubmatch(text); parts != nil {
			f.parameters = append(f.parameters, parameter{parts[1], parts[2]})
		}
		f.variadic = text == "..."
	}
	flags := map[string]*bool{"mem": &f.mem, "context": &f.context, "deprecated": &f.deprecated, "later": &f.later}
	for _, option := range strings.Fields(row[4]) {
		switch name, value, hasValue := strings.Cut(option, "="); {
		case name == "generic" && hasValue:
			index := slices.IndexFunc(t.families, func(newer *family) bool { return newer.genericName() == value })
			if index < 0 {
				return fmt.Errorf("no earlier row has the generic name %s", value)
			}
			f.generic = t.families[index]
		case name == "generic":
			f.generic = f
		case flags[name] != nil:
			*flags[name] = true
		case name == "types":
			f.set = value
			f.types, err = t.union(value)
		case name == "bits":
			f.bits = strings.Split(value, ",")
		case !hasValue:
			f.fixed = append(f.fixed, setting{name, "1"})
		case name == "op":
			f.fixed = append(f.fixed, setting{name, constantName("OP", value)})
		default:
			f.fixed = append(f.fixed, setting{name, value})
		}
	}
	t.families = append(t.families, f)
	return err
}

var untypedElements = map[string]string{"mem": "Uint8", "8": "Uint8", "16": "Uint16", "32": "Uint32", "64": "Uint64", "128": "Complex128"}

// genericName is the family's name without a type.
func (f *family) genericName() string { return strings.Replace(f.pattern, "TYPENAME_", "", 1) }

func (f *family) typed(e element, withContext bool) function {
	return f.named(strings.Replace(f.pattern, "TYPENAME", e.name, 1), e, withContext)
}

// untyped puts the size after the verb: shmem_put32_nbi.
func (f *family) untyped(size string, withContext bool) function {
	words := strings.Split(f.genericName(), "_")
	words[1] += size
	return f.named(strings.Join(words, "_"), element{c: "void", datatype: untypedElements[size]}, withContext)
}

func (f *family) named(name string, e element, withContext bool) function {
	if withContext {
		name = strings.Replace(name, "shmem_", "shmem_ctx_", 1)
	}
	return function{f, name, e, withContext}
}

func (f *family) contextForms() []bool {
	if f.context {
		return []bool{false, true}
	}
	return []bool{false}
}

func (f *family) functions() (all []function) {
	for _, withContext := range f.contextForms() {
		if f.types == nil && f.bits == nil {
			all = append(all, f.named(f.pattern, element{}, withContext))
		}
		for _, e := range f.types {
			all = append(all, f.typed(e, withContext))
		}
		for _, size := range f.bits {
			all = append(all, f.untyped(size, withContext))
		}
		if f.mem {
			all = append(all, f.untyped("mem", withContext))
		}
	}
	return all
}

// distinctTypes leaves out each typedef of a type that is there already.
func (f *family) distinctTypes() (distinct []element) {
	seen := map[string]bool{}
	for _, e := range f.types {
		if !seen[e.basic] {
			seen[e.basic] = true
			distinct = append(distinct, e)
		}
	}
	return distinct
}

var contextParameter = parameter{"shmem_ctx_t", "ctx"}

// prototype declares the function under any name.
func (f function) prototype(name string) string {
	var list []string
	if f.withContext {
		list = append(list, contextParameter.String())
	}
	for _, p := range f.parameters {
		list = append(list, p.String())
	}
	if f.variadic {
		list = append(list, "...")
	}
	if list == nil {
		list = []string{"void"}
	}
	return strings.ReplaceAll(fmt.Sprintf("%s(%s)", emit.Declare(f.result, name), strings.Join(list, ", ")), "TYPE", f.element.c)
}
