package hipcc

import (
	"fmt"
	"slices"
	"strings"
)

// On hardware the lanes of a wave part at a branch and join again after it, which decides who takes part
// in a shuffle or a vote. So each branch, loop and iteration that may lead to one becomes a region, at
// whose end the runtime makes the lanes wait for each other. Lanes meet only if they are in the same regions, and
// each arm of a branch counts as one of its own, since two arms may call the same function.

// unmaskedOperations act on whichever lanes are active.
var unmaskedOperations = []string{
	"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__ballot64", "__any", "__all",
	"__activemask", "__match_any", "__match_all", "__builtin_amdgcn_wave_barrier", "__builtin_amdgcn_readfirstlane",
	"coalesced_threads",
}

var controlKeywords = []string{"if", "switch", "for", "while", "do"}

// anyCall, among the waveNames, says that no call can be ruled out by its name.
const anyCall = "operator"

// waveNames are the functions that use the active lanes, themselves or through others.
type waveNames map[string]bool

func (names waveNames) usedIn(tokens file) bool {
	return slices.ContainsFunc(tokens, func(t token) bool {
		return names[t.text] || names[anyCall] && t.text == "(" || strings.HasPrefix(t.text, "roc") && strings.HasSuffix(t.text, "_wave")
	})
}

func (f file) markRegions(functions []function) {
	names := waveNames{}
	for _, name := range unmaskedOperations {
		names[name] = true
	}
	functions = slices.DeleteFunc(slices.Clone(functions), func(fn function) bool { return fn.constexpr })
	callable := slices.Concat(functions, f.lambdas(functions))
	for grown := true; grown; {
		grown = false
		for _, fn := range callable {
			if fn.name != "" && !names[fn.name] && names.usedIn(f[fn.body:fn.last]) {
				names[fn.name], grown = true, true
			}
		}
	}
	done := 0 // a marked lambda lies within another function
	for _, fn := range functions {
		for i := max(fn.body, done); i < fn.last; i++ {
			f.markStatement(i, names)
			f.markOperands(i, names)
		}
		done = max(done, fn.last)
	}
}

// lambdas finds those within the functions. One that is passed on has no name, as an operator has none at its call.
func (f file) lambdas(functions []function) (lambdas []function) {
	for _, fn := range functions {
		for i := fn.body; i < fn.last; i++ {
			if f.isName(i) && f.reads(i+1, "=", "[") {
				last, _ := f.find(i, ";")
				lambdas = append(lambdas, function{name: f[i].text, body: i + 1, last: last})
			} else if (f[i].text == "(" || f[i].text == ",") && f.at(i+1) == "[" {
				last, _ := f.find(i+1, ",")
				lambdas = append(lambdas, function{name: anyCall, body: i + 1, last: last})
			}
		}
	}
	return lambdas
}

func (f file) markStatement(i int, names waveNames) {
	keyword := f[i].text
	if !slices.Contains(controlKeywords, keyword) || keyword == "while" && f.endsDo(i) {
		return
	}
	last := f.statementEnd(i)
	if !names.usedIn(f[i:last]) {
		return
	}
	f.enclose(i, last)
	body := f.bodyOf(i)
	switch keyword {
	case "if":
		if other := f.statementEnd(body) + 1; f.at(other) == "else" && other < last && names.usedIn(f[other:last]) {
			f.enclose(other+1, last)
		}
		return
	case "switch":
		f.markCases(body+1, last)
		return
	}
	last = f.statementEnd(body)
	branches := func(t token) bool { return t.text == "?" || slices.Contains(controlKeywords, t.text) }
	if slices.ContainsFunc(f[body:last], branches) {
		f.enclose(body, last)
	}
}

// markCases has the lanes that take different labels of a switch part.
func (f file) markCases(first, last int) {
	for i := first; i < last; i++ {
		switch f[i].text {
		case "switch":
			i = f.statementEnd(i)
		case "case", "default":
			if colon, found := f.find(i, ":"); found && f.at(colon+1) != "case" && f.at(colon+1) != "default" {
				f[colon].after = fmt.Sprintf(" simrun_hip_path.turn(%d);", colon) + f[colon].after
			}
		}
	}
}

// markOperands makes a region of each operand of ?:, && and || that only some lanes evaluate.
func (f file) markOperands(i int, names waveNames) {
	switch text := f[i].text; {
	case text == "?":
		colon := f.operandEnd(i+1, false)
		if f.at(colon) == ":" {
			f.encloseOperand(i+1, colon, names)
			f.encloseOperand(colon+1, f.operandEnd(colon+1, false), names)
		}
	case f.isLogical(i):
		f.encloseOperand(i+2, f.operandEnd(i+2, true), names)
	}
}

func (f file) isLogical(i int) bool {
	return (f.reads(i, "&", "&") || f.reads(i, "|", "|")) && f[i+1].gap == ""
}

// operandEnd gives the token after the operand that starts at first.
func (f file) operandEnd(first int, ofLogical bool) int {
	i, choices := first, 0
	for ; f.at(i) != "" && f[i].partner >= i; i = f.next(i) {
		switch text := f[i].text; {
		case text == ";", text == ",", text == ":" && choices == 0, ofLogical && (text == "?" || f.isLogical(i)):
			return i
		case text == "?":
			choices++
		case text == ":":
			choices--
		case text == "<" && f.isName(i-1) && slices.Contains([]string{"(", "::", "{"}, f.at(f.templateEnd(i)+1)):
			i = f.templateEnd(i)
		}
	}
	return i
}

func (f file) encloseOperand(first, end int, names waveNames) {
	if first >= end || end >= len(f) {
		return
	}
	calls := false
	for i := first; i < end; i++ {
		calls = calls || names.usedIn(f[i:i+1]) && f.isName(i) && (f.at(i+1) == "(" || f.at(i+1) == "<")
	}
	declares := f.isName(first) && (f.at(first+1) == "=" && f.at(first+2) != "=" || f.at(first+1) == "{") // as after "auto &&"
	if calls && !declares {
		f[first].before += " [&]() -> decltype(auto) {" + regionAt(first) + " return ("
		f[end-1].after = "); }()" + f[end-1].after
	}
}

// endsDo tells the while of a do loop from a loop of its own.
func (f file) endsDo(while int) bool {
	for i := while - 1; i > 0 && f[i].partner <= i; i = f[i].partner - 1 {
		if f[i].text == "do" && f.statementEnd(i+1)+1 == while {
			return true
		}
	}
	return false
}

func regionAt(token int) string {
	return fmt.Sprintf(" ::simrun_hip::Region simrun_hip_region; ::simrun_hip::Path simrun_hip_path(%d);", token)
}

// enclose opens the region after the token before it, so that a #pragma stays with its loop.
func (f file) enclose(first, last int) {
	f[first-1].after += " {" + regionAt(first)
	f[last].after += " }"
}

func (f file) bodyOf(keyword int) int {
	if f[keyword].text == "do" {
		return keyword + 1
	}
	condition, _ := f.find(keyword, "(")
	return f.next(condition)
}

// statementEnd gives the last token of the statement that starts at i.
func (f file) statementEnd(i int) int {
	i = min(i, len(f)-1)
	switch f[i].text {
	case "{":
		return f[i].partner
	case "if":
		last := f.statementEnd(f.bodyOf(i))
		if f.at(last+1) == "else" {
			return f.statementEnd(last + 2)
		}
		return last
	case "switch", "for", "while":
		return f.statementEnd(f.bodyOf(i))
	case "do":
		i = f.statementEnd(i+1) + 1
	case "[": // an attribute
		if f.at(i+1) == "[" {
			return f.statementEnd(f.next(i))
		}
	}
	last, _ := f.find(i, ";")
	return last
}
