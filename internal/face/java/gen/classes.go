package gen

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

//go:embed methods.txt
var javaMethodsText string

// A javaClass holds the methods of a class that follow from the table of functions.
type javaClass struct {
	Name, Kind, Superclass string
	Methods                []javaMethod
}

// A javaMethod is a function under its name in Java.
type javaMethod struct {
	Name      string
	Function  *api.Function
	Static    bool
	Completes bool   // the operations of a window, on its rank or else on all
	Result    string // the class of the new object, if its kind does not say
}

func readClasses(t *api.Table) (classes []javaClass, err error) {
	err = emit.EachEntry(javaMethodsText, func(section, line string) error {
		header, words := strings.Fields(section), strings.Fields(line)
		if len(header) != 3 || len(words) < 2 || t.Function(words[1]) == nil {
			return errors.New("no class, or no method and function")
		}
		if len(classes) == 0 || classes[len(classes)-1].Name != header[0] {
			classes = append(classes, javaClass{Name: header[0], Kind: header[1], Superclass: header[2]})
		}
		method := javaMethod{Name: words[0], Function: t.Function(words[1])}
		for _, word := range words[2:] {
			switch word {
			case "static":
				method.Static = true
			case "completes":
				method.Completes = true
			default:
				method.Result = word
			}
		}
		class := &classes[len(classes)-1]
		class.Methods = append(class.Methods, method)
		return nil
	})
	return classes, err
}
