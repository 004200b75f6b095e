package hipcc

import (
	"slices"
	"strings"
)

// On hardware the lanes of a wave part at a branch and join again after it, which decides who takes part
// in a shuffle or a vote. So each branch, loop and iteration that may lead to one becomes a region, at
// whose end the runtime makes the lanes wait for each other.

// unmaskedOperations act on whichever lanes are active.
var unmaskedOperations = []string{
	"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__ballot64", "__any", "__all",
	"__activemask", "__match_any", "__match_all", "__builtin_amdgcn_wave_barrier",
}

var controlKeywords = []string{"if", "switch", "for", "while", "do"}

// waveNames are the functions that use the active lanes, themselves or through others.
type waveNames map[string]bool

func (names waveNames) usedIn(tokens file) bool {
	return slices.ContainsFunc(tokens, func(t token) bool {
		return names[t.text] || strings.HasPrefix(t.text, "roc") && strings.HasSuffix(t.text, "_wave")
	})
}

func (f file) markRegions(functions []function) {
	names := waveNames{}
	for _, name := range unmaskedOperations {
		names[name] = true
	}
	functions = slices.DeleteFunc(slices.Clone(functions), func(fn function) bool { return fn.alsoOnHost })
	for grown := true; grown; {
		grown = false
		for _, fn := range functions {
			if fn.name != "" && !names[fn.name] && names.usedIn(f[fn.body:fn.last]) {
				names[fn.name], grown = true, true
			}
		}
	}
	done := 0 // a marked lambda lies within another function
	for _, fn := range functions {
		for i := max(fn.body, done); i < fn.last; i++ {
			f.markStatement(i, names)
		}
		done = max(done, fn.last)
	}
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
	if keyword == "if" || keyword == "switch" {
		return
	}
	body := f.bodyOf(i)
	last = f.statementEnd(body)
	branches := func(t token) bool { return t.text == "?" || slices.Contains(controlKeywords, t.text) }
	if slices.ContainsFunc(f[body:last], branches) {
		f.enclose(body, last)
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

// enclose opens the region after the token before it, so that a #pragma stays with its loop.
func (f file) enclose(first, last int) {
	f[first-1].after += " { ::simrun_hip::Region simrun_hip_region;"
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
