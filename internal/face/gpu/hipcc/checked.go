package hipcc

import (
	"fmt"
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
