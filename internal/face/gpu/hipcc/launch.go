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
	var callee strings.Builder
	for _, t := range f[first:open] {
		if t.gap != "" {
			callee.WriteByte(' ')
		}
		callee.WriteString(t.text)
	}
	f.erase(first, open+2)
	f.erase(closing, closing+2)
	f.replace(open, "(::simrun_hip::Launch(")
	f.replace(closing, "), "+callee.String())
	f[f[closing+3].partner].after += ")"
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
	for _, cast := range []string{
		"( void * )", "( const void * )", "( void const * )",
		"reinterpret_cast < void * >", "reinterpret_cast < const void * >", "reinterpret_cast < void const * >",
	} {
		if texts := strings.Fields(cast); f.reads(i, texts...) {
			f.erase(i, i+len(texts)-1)
		}
	}
}
