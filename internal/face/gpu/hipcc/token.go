package hipcc

import (
	"strings"
)

// A token is a piece of the source with the edits made to it. Edits never add or remove a line, so the
// compiler's messages and debug information keep the user's own lines.
type token struct {
	gap           string // the spaces and directives before it
	text          string // as it was read
	partner       int    // the index of the matching bracket; its own, if there is none
	system        bool   // from a system header
	before, after string
	replacement   string
	replaced      bool
}

// A file is a preprocessed source. Its first and last tokens are empty, and stop every search.
type file []token

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func tokenize(source string) file {
	f := make(file, 1, len(source)/4+2)
	var open []int
	system := false
	for at := 0; ; {
		start := at
		at, system = skipGap(source, at, system)
		length := tokenLength(source[at:])
		i := len(f)
		f = append(f, token{gap: source[start:at], text: source[at : at+length], partner: i, system: system})
		at += length
		switch f[i].text {
		case "":
			return f
		case "(", "[", "{":
			open = append(open, i)
		case ")", "]", "}":
			if last := len(open) - 1; last >= 0 {
				f[i].partner, f[open[last]].partner = open[last], i
				open = open[:last]
			}
		}
	}
}

// skipGap passes spaces and directives, and follows the line markers that say what is a system header.
func skipGap(source string, at int, system bool) (int, bool) {
	for at < len(source) {
		switch c := source[at]; {
		case c == '#' && (at == 0 || source[at-1] == '\n'):
			line, _, _ := strings.Cut(source[at:], "\n")
			if strings.HasPrefix(line, "# ") {
				system = strings.Contains(line[strings.LastIndexByte(line, '"')+1:], " 3")
			}
			at += len(line)
		case c <= ' ':
			at++
		default:
			return at, system
		}
	}
	return at, system
}

func tokenLength(s string) int {
	switch {
	case s == "":
		return 0
	case s[0] == '"' || s[0] == '\'':
		return quotedLength(s)
	case strings.HasPrefix(s, "::"), strings.HasPrefix(s, "->"):
		return 2
	case !isWordByte(s[0]):
		return 1
	}
	n := 1
	for n < len(s) && (isWordByte(s[n]) || isDigit(s[0]) && (s[n] == '\'' || s[n] == '.')) {
		n++
	}
	switch s[:n] {
	case "R", "LR", "uR", "UR", "u8R":
		return n + rawLength(s[n:])
	}
	return n
}

func quotedLength(s string) int {
	for n := 1; n < len(s); n++ {
		switch s[n] {
		case '\\':
			n++
		case s[0]:
			return n + 1
		case '\n':
			return n
		}
	}
	return len(s)
}

// rawLength measures "delimiter(...)delimiter", or gives 0 if s does not start so.
func rawLength(s string) int {
	opening, _, found := strings.Cut(s, "(")
	if !found || !strings.HasPrefix(opening, `"`) {
		return 0
	}
	closing := ")" + opening[1:] + `"`
	if end := strings.Index(s, closing); end >= 0 {
		return end + len(closing)
	}
	return 0
}

func (f file) String() string {
	var out strings.Builder
	for i := range f {
		t := &f[i]
		out.WriteString(t.gap)
		out.WriteString(t.before)
		if t.replaced {
			out.WriteString(t.replacement)
		} else {
			out.WriteString(t.text)
		}
		out.WriteString(t.after)
	}
	return out.String()
}

// at is the text of token i, which is empty outside the file.
func (f file) at(i int) string {
	if i < 0 || i >= len(f) {
		return ""
	}
	return f[i].text
}

// reads reports whether the tokens from i on are these.
func (f file) reads(i int, texts ...string) bool {
	for n, text := range texts {
		if f.at(i+n) != text {
			return false
		}
	}
	return true
}

func (f file) isName(i int) bool {
	text := f.at(i)
	return text != "" && isWordByte(text[0]) && !isDigit(text[0])
}

// next is the token after i, or after the bracket that closes i.
func (f file) next(i int) int {
	if i >= len(f)-1 {
		return len(f) - 1
	}
	return max(i, f[i].partner) + 1
}

// find gives the first of the texts from i on, outside brackets. It stops at the end of those it is in.
func (f file) find(i int, texts ...string) (int, bool) {
	for ; f.at(i) != "" && f[i].partner >= i; i = f.next(i) {
		for _, text := range texts {
			if f[i].text == text {
				return i, true
			}
		}
	}
	return min(i, len(f)-1), false
}

func (f file) replace(i int, text string) { f[i].replacement, f[i].replaced = text, true }

// erase leaves spaces, which keep the columns of the rest of the line.
func (f file) erase(first, last int) {
	for i := first; i <= last; i++ {
		f.replace(i, strings.Repeat(" ", len(f[i].text)))
	}
}
