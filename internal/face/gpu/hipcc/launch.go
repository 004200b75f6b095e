package hipcc

import (
	"slices"
	"strings"
)

// rewriteLaunch turns kernel<<<shape>>>(args) into (Launch(shape), kernel(args)), if it starts at open.
func (f file) rewriteLaunch(open int) {
	if !f.reads(open, "<", "<", "<") || f.at(open-1) == "operator" {
		return
	}
	closing, found := f.find(open, ">")
	for found && !f.reads(closing, ">", ">", ">", "(") {
		closing, found = f.find(closing+1, ">", ";")
		found = found && f.at(closing) != ";"
	}
	first := f.calleeStart(open - 1)
	if !found || first == open {
		return
	}
	callee := f.oneLine(first, open)
	f.erase(first, open+2)
	f.erase(closing, closing+2)
	f.replace(open, "(::simrun_hip::Launch(")
	f.replace(closing, "), "+callee)
	f[f[closing+3].partner].after += ")"
}

// oneLine is the text of the tokens from first up to end, for use elsewhere.
func (f file) oneLine(first, end int) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		if f[i].gap != "" {
			text.WriteByte(' ')
		}
		text.WriteString(f[i].text)
	}
	return text.String()
}

// keywordsBeforeExpression can stand directly before a launch, and are no part of its kernel's name.
var keywordsBeforeExpression = []string{"return", "else", "do", "if", "for", "while", "switch", "constexpr"}

// calleeStart finds where the postfix expression that ends at last begins.
func (f file) calleeStart(last int) int {
	isOperand := func(i int) bool { return f.isName(i) && !slices.Contains(keywordsBeforeExpression, f[i].text) }
	for i := last; ; {
		switch text := f.at(i); {
		case text == ")" || text == "]":
			i = f[i].partner - 1
			if !isOperand(i) && f.at(i) != "]" && f.at(i) != ">" {
				return i + 1
			}
		case text == ">":
			i = f.templateStart(i) - 1
		case !isOperand(i):
			return i + 1
		default:
			if f.at(i-1) == "template" {
				i--
			}
			if joint := f.at(i - 1); joint != "::" && joint != "." && joint != "->" {
				return i
			}
			if i -= 2; f.at(i+1) == "::" && f.at(i) == ")" {
				return i + 1
			}
		}
	}
}

// templateStart finds the < that the > at i closes.
func (f file) templateStart(i int) int {
	for depth := 0; i > 1 && f.at(i) != ";"; i = min(i, f[i].partner) - 1 {
		switch f[i].text {
		case ">":
			depth++
		case "<":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return max(i, 1)
}

// removeVoidCast keeps the type of a kernel that is launched by address, for its arguments have none.
func (f file) removeVoidCast(i int) {
	if length := f.voidCastAt(i); length > 0 {
		f.erase(i, i+length-1)
	}
}

var voidCasts = [][]string{
	{"(", "void", "*", ")"}, {"(", "const", "void", "*", ")"}, {"(", "void", "const", "*", ")"},
	{"reinterpret_cast", "<", "void", "*", ">"}, {"reinterpret_cast", "<", "const", "void", "*", ">"}, {"reinterpret_cast", "<", "void", "const", "*", ">"},
}

// voidCastAt is the length of the cast to a void pointer that starts at i, or 0.
func (f file) voidCastAt(i int) int {
	for _, cast := range voidCasts {
		if f.reads(i, cast...) {
			return len(cast)
		}
	}
	return 0
}

// markKernelAddresses has the runtime told the parameters of each kernel that is cast to a void pointer by its name.
func (f file) markKernelAddresses(functions []function) {
	kernels := map[string]bool{}
	for _, fn := range functions {
		kernels[fn.name] = kernels[fn.name] || fn.kernel
	}
	for i := range f {
		first := i + f.voidCastAt(i)
		if first == i {
			continue
		}
		for f.at(first) == "(" {
			first++
		}
		last := first
		for f.at(last) == "&" || f.at(last) == "::" || f.isName(last) && f.at(last+1) == "::" {
			last++
		}
		if !f.isName(last) || !kernels[f[last].text] {
			continue
		}
		if f.at(last+1) == "<" {
			last = f.templateEnd(last + 1)
		}
		if slices.Contains([]string{")", ",", ";", "}", ":"}, f.at(last+1)) {
			f[first].before += " ::simrun_hip::known("
			f[last].after = ")" + f[last].after
		}
	}
}

// templateEnd finds the > that closes the < at i. Without one it gives i.
func (f file) templateEnd(open int) int {
	for i, depth := open, 0; f.at(i) != "" && f.at(i) != ";" && f[i].partner >= i; i = f.next(i) {
		switch f[i].text {
		case "<":
			depth++
		case ">":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return open
}
