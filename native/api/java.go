package api

import (
	_ "embed"
	"errors"
	"strings"
)

//go:embed java_methods.txt
var javaMethodsText string

// A JavaClass holds the methods of a class that follow from the table of functions.
type JavaClass struct {
	Name, Kind, Superclass string
	Methods                []JavaMethod
}

// A JavaMethod is a function under its name in Java.
type JavaMethod struct {
	Name     string
	Function *Function
	Static   bool
	Result   string // the class of the new object, if its kind does not say
}

// Java reads the table of Java's methods.
func (t *Table) Java() (classes []JavaClass, err error) {
	err = eachEntry(javaMethodsText, func(section, line string) error {
		header, words := strings.Fields(section), strings.Fields(line)
		if len(header) != 3 || len(words) < 2 || t.Function(words[1]) == nil {
			return errors.New("no class, or no method and function")
		}
		if len(classes) == 0 || classes[len(classes)-1].Name != header[0] {
			classes = append(classes, JavaClass{Name: header[0], Kind: header[1], Superclass: header[2]})
		}
		method := JavaMethod{Name: words[0], Function: t.Function(words[1])}
		for _, word := range words[2:] {
			if word == "static" {
				method.Static = true
			} else {
				method.Result = word
			}
		}
		class := &classes[len(classes)-1]
		class.Methods = append(class.Methods, method)
		return nil
	})
	return classes, err
}
