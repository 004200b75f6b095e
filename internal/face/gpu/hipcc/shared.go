package hipcc

import (
	"fmt"
	"strings"
)

// rewriteShared makes a __shared__ declaration thread-local, since one thread of the operating system
// runs all threads of a block, and has the runtime told of its variables.
func (f file) rewriteShared(mark int, inFunction, checked bool) {
	end, found := f.find(mark, ";")
	if !found {
		return
	}
	dynamic := false
	for i := f.specifiersStart(mark); i < end; i = f.next(i) {
		if f[i].text == "extern" || f[i].text == "static" {
			dynamic = dynamic || f[i].text == "extern"
			f.erase(i, i)
		}
	}
	f.erase(mark, mark)
	f.boundWaveSize(mark, end)
	storage := mark // alignas has to come first
	for f.at(storage+1) == "alignas" {
		storage = f.next(storage+2) - 1
	}
	f[storage].after += " static thread_local __attribute__((unused))"

	var names []string
	for _, d := range f.declarators(mark, end) {
		name := f[d.name].text
		if checked && !dynamic {
			f.replace(d.name, "(&"+name+")")
			f[d.end].before += ` = ::simrun_hip::CheckedShared{"` + name + `"}`
		}
		switch {
		case dynamic:
			f.replace(d.name, "(&"+name+")")
			f[d.end].before += " = ::simrun_hip::DynamicShared{}"
			if checked && inFunction {
				f[end].after += ` simrun_hip_name_dynamic("` + name + `");`
			}
			continue
		case inFunction:
			names = append(names, name)
		default:
			f[end].after += fmt.Sprintf(" static const int simrun_hip_shared_%d __attribute__((unused)) ="+
				" simrun_hip_share_always([]() -> const volatile void * { return &%[2]s; }, sizeof %[2]s);", d.name, name)
		}
		f[end].after += fmt.Sprintf(` static_assert(sizeof %s <= SIMRUN_HIP_SHARED_BYTES, "a block has 64 KiB of __shared__ memory");`, name)
	}
	if len(names) > 0 {
		f[end].after += " { static thread_local uint64_t simrun_hip_stamp; ::simrun_hip::share(simrun_hip_stamp, " + strings.Join(names, ", ") + "); }"
	}
}

// boundWaveSize makes an array that is sized by warpSize, which is no constant here, large enough for either wave.
func (f file) boundWaveSize(first, end int) {
	for i := first; i < end; i++ {
		if f[i].text == "warpSize" && f.at(i-1) == "/" {
			f.replace(i, "32")
		} else if f[i].text == "warpSize" {
			f.replace(i, "64")
		}
	}
}

// A declarator is a variable's name, and the comma or semicolon after it.
type declarator struct{ name, end int }

func (f file) declarators(first, end int) []declarator {
	var all []declarator
	name, templates := 0, 0
	for i := first + 1; i <= end; i = f.next(i) {
		switch text := f[i].text; {
		case text == "<":
			templates++
		case text == ">":
			templates--
		case templates > 0:
		case text == "(" && f.at(i+1) == "*" && f.isName(i+2): // a pointer to an array or a function
			name = i + 2
		case f.isName(i) && !isAttribute(text):
			name = i
		case (text == "," || text == ";") && name != 0:
			all = append(all, declarator{name, i})
		}
	}
	return all
}
