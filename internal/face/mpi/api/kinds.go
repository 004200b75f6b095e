package api

import "strings"

// A Kind is the meaning of a parameter or constant.
type Kind struct {
	Name     string
	C, Large string // its C type, and the type in a _c function
	Handle   bool
	Callback bool
}

// kinds gives each kind's C type and, after a slash, its large form. A name that begins with MPI_ is
// its own C type, or a pointer to it if it is a callback.
var kinds = map[string]string{
	"int":      "int",
	"length":   "int", // of an array; never negative
	"index":    "int", // into an array of requests; counts from 1 in Fortran
	"logical":  "int",
	"range":    "int", // first, last and stride
	"weight":   "int",
	"argc":     "int",
	"aint":     "MPI_Aint",
	"offset":   "MPI_Offset",
	"bigcount": "MPI_Count",
	"count":    "int/MPI_Count", // of elements; never negative
	"number":   "int/MPI_Count",
	"displ":    "int/MPI_Aint",
	"extent":   "MPI_Aint/MPI_Count",
	"double":   "double",
	"void":     "void",

	// Integers with named values, which differ between ABIs.
	"amode": "int", "assert": "int", "color": "int", "combiner": "int", "comparison": "int",
	"darg": "int", "distribution": "int", "errorcode": "int", "flavor": "int", "keyval": "int",
	"locktype": "int", "model": "int", "order": "int", "rank": "int", "splittype": "int", "tag": "int",
	"threadlevel": "int", "topology": "int", "typeclass": "int", "whence": "int",
	"binding": "int", "pvarclass": "int", "scope": "int", "verbosity": "int",
	"viewstart": "MPI_Offset",

	// Pointers, whatever their direction.
	"buffer":     "void *",
	"baseptr":    "void *", // receives the address of memory from the library
	"detached":   "void *", // receives the address of a buffer that the user attached
	"attribute":  "void *", // address-sized in Fortran
	"attribute1": "void *", // a default INTEGER in Fortran
	"state":      "void *",
	"state1":     "void *",
	"status":     "MPI_Status *",
	"errcodes":   "int *",
	"string":     "char *",
	"strings":    "char **",
	"argv":       "char ***",
	"argvs":      "char ***",
	"varargs":    "...",
}

var handleKinds = map[string]string{
	"comm": "MPI_Comm", "datatype": "MPI_Datatype", "errhandler": "MPI_Errhandler", "file": "MPI_File",
	"group": "MPI_Group", "info": "MPI_Info", "message": "MPI_Message", "op": "MPI_Op",
	"request": "MPI_Request", "session": "MPI_Session", "win": "MPI_Win",
}

// IsPointer reports whether the kind's C type is a pointer that is no handle.
func (k Kind) IsPointer() bool { return strings.HasSuffix(k.C, "*") }

// Type returns the C type in the int or the _c form of a function.
func (k Kind) Type(large bool) string {
	if large {
		return k.Large
	}
	return k.C
}

// Kind finds a kind by its name.
func (t *Table) Kind(name string) (Kind, bool) {
	if c, ok := handleKinds[name]; ok {
		return Kind{Name: name, C: c, Large: c, Handle: true}, true
	}
	if c, ok := kinds[name]; ok {
		small, large, differs := strings.Cut(c, "/")
		if !differs {
			large = small
		}
		return Kind{Name: name, C: small, Large: large}, true
	}
	for _, callback := range t.Callbacks {
		if name == callback.CName(false) || name == callback.CName(true) {
			return Kind{Name: name, C: name + " *", Large: callback.CName(callback.HasLarge()) + " *", Callback: true}, true
		}
	}
	return Kind{Name: name, C: name, Large: name}, strings.HasPrefix(name, "MPI_T_")
}
