// Package hipcc turns preprocessed HIP and CUDA into the C++ that g++ compiles against internal/face/gpu/include/hip.
// It works after preprocessing, so it also sees what headers and macros produce. It knows brackets and
// statements, and leaves names and types to the compiler: what it cannot make sense of, it leaves as it is.
package hipcc

import (
	"slices"
	"strings"
)

// A Result is a rewritten source.
type Result struct {
	Source string
	// Spins reports device code that may spin on memory without calling the runtime, and so needs the
	// compiler's hooks on its accesses.
	Spins bool

	deviceCode []span
	tokens     file
}

// A function is a declaration marked __global__ or __device__.
type function struct {
	name       string
	first      int // the mark
	body, last int // the braces; without them, both are the end of the declaration
	kernel     bool
	alsoOnHost bool
	constexpr  bool
	bounds     string // the arguments of __launch_bounds__
}

// forFirstHeaders stands in for what the first release's headers lack, for a project that keeps a copy of those.
const forFirstHeaders = "namespace simrun_hip { struct Path { explicit Path(int) {} void turn(int) {} }; " +
	"inline bool is_only_asked() { return false; } template <class T> T known(T kernel) { return kernel; } } "

// Rewrite translates one preprocessed file.
func Rewrite(source string) Result {
	f := tokenize(source)
	var functions []function
	var scopes scopes
	var globals []global
	var declared []int // where the statements begin that may declare variables of the device
	volatileType, checked := false, strings.Contains(source, checkedCode)
	for i := range f {
		scopes.advance(f, i)
		switch f[i].text {
		case "__global__", "__device__":
			functions = append(functions, f.function(i))
			f.erase(i, i)
			if g, isVariable := f.global(scopes.statement, i); isVariable && scopes.inNamespace() {
				globals = append(globals, g)
			}
			declared = append(declared, scopes.statement)
		case "__managed__":
			f.erase(i, i)
			declared = append(declared, scopes.statement)
		case "__host__":
			f.erase(i, i)
		case "__noinline__": // which cannot be a macro, since the C++ library uses it within attributes
			if before := f.at(i - 1); before != "(" && before != "," && before != "::" && before != "[" {
				f.replace(i, "__attribute__((noinline))")
			}
		case "__shared__":
			f.rewriteShared(i, scopes.inFunction(), checked)
		case "<":
			f.rewriteLaunch(i)
		case "__launch_bounds__":
			f.erase(i, f[min(i+1, len(f)-1)].partner)
		case "hipLaunchKernel", "hipLaunchCooperativeKernel", "cudaLaunchKernel", "cudaLaunchCooperativeKernel", "nvshmemx_collective_launch":
			f.removeVoidCast(i + 2)
		case "volatile": // in a member or a typedef, which device code may use
			volatileType = volatileType || !f[i].system && !scopes.inFunction()
		}
	}
	if strings.Contains(source, wholeDeviceCode) {
		f.keepToFile(globals)
	}
	if checked {
		f.nameVariables(declared)
		f.leaveGaps(globals)
	}
	f.useDeviceClock(functions)
	f.markRegions(functions)
	f.markKernelAddresses(functions)
	spins := volatileType && len(functions) > 0
	for _, fn := range functions {
		spins = spins || f.spins(fn)
		f.rewriteBody(fn, checked)
	}
	if strings.Contains(source, "simrun_hip_enter_region") && !strings.Contains(source, "simrun_hip_set_path") {
		f[1].before = forFirstHeaders + f[1].before
	}
	return Result{f.String(), spins, f.deviceSpans(functions), f}
}

func (f file) function(mark int) function {
	fn := function{first: mark, kernel: f[mark].text == "__global__"}
	fn.body, _ = f.find(mark, "{", ";")
	fn.last = max(fn.body, f[fn.body].partner)
	// A constructor's initializers may have braces of their own.
	for f.at(fn.last) == "}" && f.isName(fn.body-1) && (f.reads(fn.last+1, "{") || f.reads(fn.last+1, ",")) {
		fn.body, _ = f.find(fn.last+1, "{", ";")
		fn.last = max(fn.body, f[fn.body].partner)
	}
	for i := f.specifiersStart(mark); i < fn.body; i = f.next(i) {
		switch {
		case f[i].text == "__host__" || f[i].text == "constexpr":
			fn.alsoOnHost, fn.constexpr = true, fn.constexpr || f[i].text == "constexpr"
		case f[i].text == "__launch_bounds__":
			fn.bounds = f.oneLine(i+2, f[i+1].partner)
		case fn.name == "" && f[i].text == "operator":
			fn.name = f[i].text
		case fn.name == "" && f.isName(i) && f.at(i+1) == "(" && !isAttribute(f[i].text):
			fn.name = f[i].text
		}
	}
	return fn
}

func isAttribute(name string) bool {
	return name == "__attribute__" || name == "alignas" || name == "decltype" || name == "__launch_bounds__"
}

// specifiersStart goes back from one of a declaration's specifiers to the first.
func (f file) specifiersStart(i int) int {
	for {
		switch {
		case f.isName(i - 1):
			i--
		case f.at(i-1) == ")" && isAttribute(f.at(f[i-1].partner-1)):
			i = f[i-1].partner - 1
		default:
			return i
		}
	}
}

func isAsm(name string) bool { return name == "asm" || name == "__asm" || name == "__asm__" }

func (f file) spins(fn function) bool {
	for i := f.specifiersStart(fn.first); i < fn.last; i++ {
		text := f[i].text
		if text == "volatile" && !isAsm(f.at(i-1)) || text == "atomic" || text == "atomic_ref" ||
			strings.HasPrefix(text, "__atomic_") || strings.HasPrefix(text, "__sync_") {
			return true
		}
	}
	return false
}

const kernelOpening = " -> void {"

// inlineAll does as a GPU's compiler would. A checked kernel needs it, since no hook sees a struct that a call takes or gives by value.
const inlineAll = " __attribute__((flatten))"

func (f file) rewriteBody(fn function, checked bool) {
	if f.at(fn.body) != "{" || fn.last == fn.body {
		return
	}
	keepName := ""
	for i := fn.body; i < fn.last; i++ {
		switch text := f[i].text; {
		case text == "__assert_fail":
			f.replace(i, "simrun_hip_assert_fail")
		case isAsm(text) && !fn.alsoOnHost:
			f.refuseAsm(i)
		case fn.kernel && (text == "__func__" || text == "__FUNCTION__"):
			f.replace(i, "simrun_hip_name")
			keepName = " static const auto &simrun_hip_name = __func__;"
		}
	}
	if checked && !fn.constexpr {
		f.markUnusedResults(fn)
	}
	if fn.kernel {
		naming, attributes := "", ""
		if checked {
			naming, attributes = f.namePointers(fn), inlineAll
		}
		f[fn.body].after = keepName + " if (::simrun_hip::is_only_asked(" + fn.bounds + ")) return;" + naming + " ::simrun_hip::bind(__func__, [=" +
			f.referenceCaptures(fn) + "]() mutable" + attributes + kernelOpening + f[fn.body].after
		f[fn.last].before += "}); "
	}
}

// parameters finds the bracket that opens them.
func (f file) parameters(fn function) (open int) {
	for i := fn.first; i < fn.body && f[i].text != "requires"; i = f.next(i) {
		if f[i].text == "(" && !isAttribute(f.at(i-1)) && f.at(i-1) != "noexcept" {
			open = i
		}
	}
	return open
}

// referenceCaptures keeps a kernel's reference parameters from being copied with the rest.
func (f file) referenceCaptures(fn function) (captures string) {
	open := f.parameters(fn)
	for i := open + 1; i < f[open].partner; i = f.next(i) {
		name := i + 1
		switch {
		case f[i].text == "<":
			i = f.templateEnd(i)
			continue
		case f[i].text == "=":
			i, _ = f.find(i, ",")
			continue
		case f.reads(i, "(", "&") && !isAttribute(f.at(i-1)): // to an array
			name++
		case f[i].text != "&":
			continue
		}
		pack := ""
		if f.reads(name, ".", ".", ".") {
			name, pack = name+3, "..."
		}
		if strings.HasPrefix(f.at(name), "__restrict") {
			name++
		}
		if f.isName(name) && !isAttribute(f.at(name)) {
			captures += ", &" + f.at(name) + pack
		}
	}
	return captures
}

// useDeviceClock has clock() count the device's ticks, where the C library's would count the host's microseconds.
func (f file) useDeviceClock(functions []function) {
	if slices.ContainsFunc(functions, func(fn function) bool { return fn.name == "clock" }) {
		return
	}
	for _, fn := range functions {
		for i := fn.first; i < fn.last && !fn.alsoOnHost; i++ {
			if f[i].text != "clock" || f.at(i-1) == "." || f.at(i-1) == "->" {
				continue
			}
			first := i
			if f.reads(i-2, "std", "::") {
				first -= 2
			}
			if !f.reads(i+1, "(", ")") { // the name is the program's own
				break
			}
			if f.at(first-1) != "::" {
				f.erase(first, i)
				f.replace(i, "static_cast<long>(::clock64")
				f.replace(i+2, "))")
			}
		}
	}
}

// refuseAsm lets only the empty statement through, which is a barrier for the compiler alone.
func (f file) refuseAsm(i int) {
	open, found := f.find(i, "(")
	if found && f.at(open+1) != `""` {
		f.erase(i, f[open].partner)
		f.replace(i, `static_assert(false, "simrun does not run inline assembly in device code")`)
	}
}

type scopeKind int

const (
	namespaceScope scopeKind = iota
	classScope
	functionScope // or anything within brackets
)

// scopes follows what the brackets around a token are.
type scopes struct {
	open      []scopeKind
	statement int // where the current one began
}

func (s *scopes) advance(f file, i int) {
	switch text := f[i].text; text {
	case "(", "[":
		s.open = append(s.open, functionScope)
	case "{":
		s.open = append(s.open, s.kindOf(f[s.statement:i]))
		s.statement = i + 1
	case ")", "]", "}":
		s.open = s.open[:max(len(s.open)-1, 0)]
		if text == "}" {
			s.statement = i + 1
		}
	case ";":
		s.statement = i + 1
	}
}

func (s *scopes) kindOf(head file) scopeKind {
	has := func(text string) bool { return slices.ContainsFunc(head, func(t token) bool { return t.text == text }) }
	switch {
	case s.inFunction():
		return functionScope
	case has("namespace") || head.reads(len(head)-2, "extern", `"C"`):
		return namespaceScope
	case has("__global__") || has("__device__"), has("(") && !has("alignas") && !has("__attribute__"):
		return functionScope
	}
	return classScope
}

func (s *scopes) inFunction() bool { return len(s.open) > 0 && s.open[len(s.open)-1] == functionScope }

func (s *scopes) inNamespace() bool {
	return len(s.open) == 0 || s.open[len(s.open)-1] == namespaceScope
}
