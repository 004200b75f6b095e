package finding

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An Allowance lets a job go on past a kind of finding: all of them, or those with a frame that matches a pattern.
type Allowance struct {
	Check   string
	pattern *regexp.Regexp // nil for all
	isPath  bool
}

// ParseAllowance reads "KIND" or "KIND:PATTERN".
func ParseAllowance(text string) (a Allowance, err error) {
	check, pattern, narrowed := strings.Cut(text, ":")
	a.Check, pattern = strings.TrimSpace(check), strings.TrimSpace(pattern)
	switch {
	case !IsAllowable(a.Check):
		return a, fmt.Errorf("%.60q is not a kind that can be allowed; those are %s", a.Check, strings.Join(allowable, ", "))
	case !narrowed:
		return a, nil
	case pattern == "":
		return a, errors.New("a function, file or library must follow the colon")
	case a.Check == "padding":
		return a, errors.New("padding changes the whole heap, and so takes no pattern")
	}
	expression := strings.NewReplacer(`\*`, `.*`, `\?`, `.`).Replace(regexp.QuoteMeta(strings.TrimPrefix(pattern, "./")))
	if strings.HasSuffix(pattern, "/") {
		expression += ".*"
	}
	a.isPath = strings.Contains(pattern, "/")
	a.pattern, err = regexp.Compile(`(?:^|::|/)` + expression + `$`)
	return a, err
}

// IsWhole reports whether there is no pattern.
func (a Allowance) IsWhole() bool { return a.pattern == nil }

// Covers reports whether the allowance holds for a stack.
func (a Allowance) Covers(stack []Frame) bool {
	return a.IsWhole() || slices.ContainsFunc(stack, func(f Frame) bool { return slices.ContainsFunc(f.names(a.isPath), a.pattern.MatchString) })
}

// names lists what a pattern may call the frame. Folders count only for a pattern with a slash.
func (f Frame) names(withFolders bool) []string {
	file := strings.TrimSuffix(strings.TrimRight(f.Where, "0123456789"), ":")
	if withFolders {
		return []string{f.Where, file, f.Module}
	}
	library := f.Library()
	stem, _, _ := strings.Cut(library, ".so")
	_, inGoPackage, _ := strings.Cut(f.Function, ".")
	return []string{
		f.Function, strings.TrimSuffix(f.Function, "_"), inGoPackage, path.Base(f.Where), path.Base(file),
		library, stem + ".so", stem, strings.TrimPrefix(stem, "lib"),
	}
}

// PatternFor gives a pattern that passes little besides the innermost frame of a stack, or "" if nothing is known of it.
func PatternFor(stack []Frame) string {
	for i, f := range stack {
		isInlined := f.System && f.Library() == "" // as from the C++ library, which all code uses
		switch {
		case isInlined && slices.ContainsFunc(stack[i:], Frame.isOwn):
		case len(stack) > 1 && f.Function != "" && f.Function != "main" && !strings.HasSuffix(f.Function, "lambda") && !strings.ContainsAny(f.Function, "<{*?/"):
			return f.Function
		case !strings.ContainsAny(filepath.Base(f.Where), "(+"):
			return filepath.Base(f.Where)
		default:
			return cmp.Or(f.Library(), f.Function)
		}
	}
	return ""
}

// HowToPass is the flag that lets a job go on past a check with this stack, as a shell takes it.
func HowToPass(check string, stack []Frame) string {
	allowance := strings.TrimSuffix(check+":"+PatternFor(stack), ":")
	if strings.ContainsAny(allowance, " \t'\"\\$`&|;<>()[]{}!#~*?") {
		allowance = "'" + strings.ReplaceAll(allowance, "'", `'\''`) + "'"
	}
	return "-allow " + allowance
}

// SayHowToPass ends the advice with the flag that passes the finding.
func (f *Finding) SayHowToPass() {
	f.Advice = append(f.Advice, "To pass this: "+HowToPass(f.Check, f.blamed()))
}

// IsInLibrary reports whether one of the finding's calls is not the user's to change.
func (f *Finding) IsInLibrary() bool { return isInLibrary(f.blamed()) }

// blamed is the stack of the first side that is in a library, or else of the first that has one.
func (f *Finding) blamed() (stack []Frame) {
	for _, side := range f.Sides {
		if !side.Incidental && (stack == nil || !isInLibrary(stack) && isInLibrary(side.Stack)) {
			stack = side.Stack
		}
	}
	return stack
}

func isInLibrary(stack []Frame) bool { return len(stack) > 0 && stack[0].System }
