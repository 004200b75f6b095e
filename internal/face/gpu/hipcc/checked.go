package hipcc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// checkedCode is a name that the headers declare under -race.
const checkedCode = "simrun_hip_checked_code"

// namePointers has a kernel say that it can be checked, and what it calls the parameters that are plainly pointers.
func (f file) namePointers(fn function) string {
	var list strings.Builder
	open, count := f.parameters(fn), 0
	for i := open + 1; i < f[open].partner; i = f.next(i) {
		name := i + 1
		for f.at(name) == "const" || f.at(name) == "volatile" || strings.HasPrefix(f.at(name), "__restrict") {
			name++
		}
		switch {
		case f[i].text == "<":
			i = f.templateEnd(i)
		case f[i].text == "=":
			i, _ = f.find(i, ",")
		case f[i].text == "*" && f.at(i-1) != "::" && f.isName(name) && (f.at(name+1) == "," || f.at(name+1) == "=" || name+1 == f[open].partner):
			fmt.Fprintf(&list, `{"%s", (const volatile void *)%[1]s}, `, f.at(name))
			count++
		}
	}
	return fmt.Sprintf(" const simrun_hip_argument simrun_hip_pointers[] = {%s{}}; simrun_hip_check_kernel(simrun_hip_pointers, %d);", &list, count)
}

// nameVariables tells the runtime all names in some declarations. One too many does no harm.
func (f file) nameVariables(statements []int) {
	var names []string
	for _, first := range slices.Compact(statements) {
		for i := first; f.at(i) != "" && f[i].text != ";" && f[i].partner >= i && !f.reads(i-1, ")", "{"); i = f.next(i) {
			if f.isName(i) {
				names = append(names, f[i].text)
			} else if f[i].text == "(" && f.at(i+1) == "*" && f.isName(i+2) { // a pointer to an array or a function
				names = append(names, f[i+2].text)
			}
		}
	}
	slices.Sort(names)
	f[len(f)-1].before += ` static const int simrun_hip_variables __attribute__((unused)) = simrun_hip_name_variables("` + strings.Join(slices.Compact(names), " ") + `");`
}

// The gaps are variables that lie on either side of each of the device's, so that an access past one is in no other.
const (
	GapName  = "simrun_hip_gap_"
	GapBytes = 128
)

// leaveGaps puts them among each kind of variable: those with values, and the file's own and the public ones that begin as zeros.
func (f file) leaveGaps(globals []global) {
	gaps := func(at int) string {
		return fmt.Sprintf(` static __attribute__((used)) char %s%d_set[%d] = {1}, %[1]s%[2]d_own[%[3]d], %[1]s%[2]d[%[3]d] __attribute__((section(".bss"))); `, GapName, at, GapBytes)
	}
	for _, g := range slices.CompactFunc(slices.Clone(globals), func(a, b global) bool { return a.first == b.first }) {
		if end, found := f.find(g.mark, ";"); found && !slices.ContainsFunc(f[g.first:g.mark], func(t token) bool { return t.partner < g.first }) {
			f[end].after += gaps(2 * end)
			if before := g.first - 1; f.at(before) == ";" || f.at(before) == "{" || f.endsFunction(before) {
				f[g.first-1].after += gaps(2*g.first + 1)
			}
		}
	}
}

func (f file) endsFunction(i int) bool {
	if f.at(i) != "}" {
		return false
	}
	closing := f[i].partner - 1
	return f.at(closing) == ")" && !isAttribute(f.at(f[closing].partner-1))
}

var atomicName = regexp.MustCompile(`^(atomic(Add|Sub|Inc|Dec|Min|Max|And|Or|Xor|Exch)(_block|_system)?|(unsafe|safe)AtomicAdd|__hip_atomic_(store|fetch_[a-z]+))$`)

// markUnusedResults finds the statements that are nothing but an atomic.
func (f file) markUnusedResults(fn function) {
	for i := fn.body + 1; i < fn.last; i++ {
		if f[i].text == "(" {
			i = f[i].partner
			continue
		}
		if f.at(i+1) != "(" || !atomicName.MatchString(f[i].text) || f.at(f[i+1].partner+1) != ";" {
			continue
		}
		before := f.at(i - 1)
		if before == ")" {
			before = f.at(f[i-1].partner - 1)
		}
		if slices.Contains([]string{";", "{", "}", "else", "if", "for", "while"}, before) {
			f[f[i+1].partner].after += ", simrun_hip_result_unused()"
		}
	}
}
