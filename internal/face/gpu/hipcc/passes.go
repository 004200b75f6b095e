package hipcc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A real compiler reads a source once for the host and once for the GPU, with __CUDA_ARCH__ or the like defined. Here there is only the
// first pass, so device code that depends on the second may silently do nothing.

// A span is some lines of one of the user's files.
type span struct {
	path        string
	first, last int
	body        int // its opening brace
}

// deviceSpans gives the lines of the functions that only the device runs.
func (f file) deviceSpans(functions []function) (spans []span) {
	ends := map[int]int{}
	for _, fn := range functions {
		if !fn.alsoOnHost && !f[fn.body].system {
			ends[fn.body] = fn.last
		}
	}
	path, line, end := "", 1, 0
	for i := 0; i < len(f) && len(ends) > 0; i++ {
		for text := range strings.Lines(f[i].gap) {
			if words := strings.SplitN(text, " ", 3); len(words) == 3 && words[0] == "#" {
				line, _ = strconv.Atoi(words[1])
				path, _ = strconv.Unquote(words[2][:strings.LastIndexByte(words[2], '"')+1])
			} else if strings.HasSuffix(text, "\n") {
				line++
			}
		}
		if last, opens := ends[i]; opens && i > end {
			spans, end = append(spans, span{path, line, line, i}), last
		} else if i == end && len(spans) > 0 {
			spans[len(spans)-1].last = line
		}
	}
	return spans
}

var (
	conditional = regexp.MustCompile(`^\s*#\s*(if|else|elif|endif)`)
	passTest    = regexp.MustCompile(`^\s*#\s*if(def)?\b[^!<]*\b(__CUDA_ARCH__|__HIP_DEVICE_COMPILE__)\b[^!<]*$`)
)

// TestsOfTheGPU gives the file and line of each #if in device code that holds only in the GPU's pass, and has no #else.
// A kernel of which that leaves nothing is made to fail, since its results would be wrong for certain.
func (r *Result) TestsOfTheGPU(read func(path string) (string, error)) (places []string) {
	files := map[string][]string{}
	for _, s := range r.deviceCode {
		if _, known := files[s.path]; !known {
			text, _ := read(s.path) // what cannot be read has no tests
			files[s.path] = strings.Split(text, "\n")
		}
		lines := files[s.path]
		for i := max(s.first, 0); i < min(s.last, len(lines)); i++ {
			if passTest.MatchString(lines[i]) && !hasAlternative(lines[i+1:]) {
				places = append(places, fmt.Sprintf("%s:%d", s.path, i+1))
				r.refuseIfEmpty(s.body)
			}
		}
	}
	return places
}

func (r *Result) refuseIfEmpty(body int) {
	if brace := &r.tokens[body]; brace.partner == body+1 && strings.HasSuffix(brace.after, kernelOpening) {
		brace.after += ` simrun_hip_assert_fail("the kernel has code outside its test of the GPU's compiler pass", "", 0, "");`
		r.Source = r.tokens.String()
	}
}

// hasAlternative is given the lines after an #if.
func hasAlternative(lines []string) bool {
	depth := 0
	for _, line := range lines {
		switch match := conditional.FindStringSubmatch(line); {
		case match == nil:
		case match[1] == "if":
			depth++
		case depth == 0:
			return match[1] != "endif"
		case match[1] == "endif":
			depth--
		}
	}
	return false
}
