package hipcc

import "slices"

// wholeDeviceCode is a name that the headers declare when nvcc links no device code between files. Each file then has its own
// __device__ and __constant__ variables, whose names another file may use too.
const wholeDeviceCode = "simrun_hip_whole_device_code"

// A global is the declaration of a variable of the device.
type global struct {
	name          string
	first, mark   int
	statesLinkage bool
}

// global reads the statement that starts at first and has a __device__ at mark, if that declares a variable.
func (f file) global(first, mark int) (g global, isVariable bool) {
	g.first, g.mark = first, mark
	for i := first; f.at(i) != "" && f[i].partner >= i; i = f.next(i) {
		switch text := f[i].text; {
		case slices.Contains([]string{"static", "extern", "inline", "template", "__shared__"}, text), text == "__device__" && i < mark:
			g.statesLinkage = true
		case text == "operator", text == "=" && i < mark, text == "(" && !isAttribute(f.at(i-1)):
			return g, false
		case i > mark && slices.Contains([]string{";", "=", "[", "{", ","}, text):
			return g, f.isName(i - 1)
		case text == "<":
			i = f.templateEnd(i)
		case f.isName(i) && !isAttribute(text):
			g.name = text
		}
	}
	return g, false
}

func (f file) keepToFile(globals []global) {
	for _, g := range globals {
		stated := func(other global) bool { return other.name == g.name && other.statesLinkage && other.mark <= g.mark }
		if !slices.ContainsFunc(globals, stated) {
			at := g.mark
			for f.at(at+1) == "alignas" { // which has to come first
				at = f.next(at+2) - 1
			}
			f[at].after += " static __attribute__((unused))"
		}
	}
}
