package source

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// readable gives a symbol of C, C++, Fortran or Cython as its source has it, without parameters.
func readable(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, ".") // the compiler's copies, such as solve.constprop.0
	if module, procedure, found := strings.Cut(symbol, "_MOD_"); found && strings.HasPrefix(module, "__") {
		return module[len("__"):] + "::" + procedure
	}
	if strings.HasPrefix(strings.ToLower(symbol), "__pyx_") {
		return cythonName(symbol)
	}
	name := demangle.Filter(symbol, demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams)
	name, _, _ = strings.Cut(name, "[abi:")
	return strings.ReplaceAll(name, "(anonymous namespace)::", "")
}

// cythonName reads "__pyx_pw_8petsc4py_5PETSc_3Vec_17sum", in which a length comes before each scope and a serial
// number before the function. Cython's own helpers have no scope, and get no name.
func cythonName(symbol string) string {
	var scopes []string
	_, rest, _ := strings.Cut(symbol[len("__pyx_"):], "_")
	for {
		var length int
		name := strings.TrimLeft(rest, "0123456789")
		if _, _ = fmt.Sscanf(rest, "%d", &length); length > 0 && length < len(name) && name[length] == '_' {
			scopes, rest = append(scopes, name[:length]), name[length+1:]
		} else if scopes == nil {
			return ""
		} else {
			return scopes[len(scopes)-1] + "." + name
		}
	}
}
