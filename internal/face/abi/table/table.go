// Package table describes each ABI of MPI by how it differs from the standard one.
//
// A section that is named after a kind of mpi_constants.txt holds constants:
//
//	NAME VALUE           a number, or &symbol for the address of an exported object
//	NAME ... fortran=N   its value in Fortran, where that is another
//	NAME VALUE as=OTHER  an extension, which is taken as the standard's OTHER
//	NAME as=OTHER        a constant that the ABI lacks, which is given as its OTHER
//
// The other sections are:
//
//	[object sizes]      a kind, and the size of its objects, which executables copy
//	[common blocks]     a block of mpif.h, and the special constants in it
//	[module variables]  a symbol of mpi_f08, and the special constant that it is
//	[also as MPIX]      standard functions that began as extensions
//	[missing]           extensions that link, and say that they are not implemented
package table

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	"github.com/simrun-hpc/simrun/internal/face/mpi/api"
)

//go:embed *.txt
var tables embed.FS

// The names of the ABIs.
const (
	Standard = "standard"
	MPICH    = "mpich"
	OpenMPI  = "openmpi"
)

// An ABI is one library's way of passing MPI's values.
type ABI struct {
	Name        string
	Constants   []Constant
	ObjectSizes map[string]int64
	Blocks      []Block
	Variables   []Block
	AlsoAsMPIX  []string
	Missing     []string
}

// A Constant is a constant's value in an ABI.
type Constant struct {
	api.Constant
	Symbol  string // the value is this object's address
	Fortran int64
	As      string
	Lacking bool
}

// A Block is memory by whose addresses Fortran's special constants, such as MPI_IN_PLACE, are known.
type Block struct {
	Name    string
	Members []string
}

// Read reads an ABI's table.
func Read(name string, standard *api.Table) (*ABI, error) {
	text, err := tables.ReadFile(name + ".txt")
	if err != nil {
		return nil, err
	}
	a := &ABI{Name: name, ObjectSizes: map[string]int64{}}
	if name == Standard {
		for _, c := range standard.Constants {
			a.Constants = append(a.Constants, Constant{Constant: c, Fortran: c.Value})
		}
	}
	return a, emit.EachEntry(string(text), func(section, line string) (err error) {
		switch words := strings.Fields(line); section {
		case "object sizes":
			a.ObjectSizes[words[0]], err = strconv.ParseInt(words[len(words)-1], 0, 64)
		case "common blocks":
			a.Blocks = append(a.Blocks, Block{words[0], words[1:]})
		case "module variables":
			a.Variables = append(a.Variables, Block{words[0], words[1:]})
		case "also as MPIX":
			a.AlsoAsMPIX = append(a.AlsoAsMPIX, words...)
		case "missing":
			a.Missing = append(a.Missing, words...)
		default:
			kind, known := standard.Kind(section)
			if !known {
				return fmt.Errorf("unknown kind %q", section)
			}
			return a.readConstant(kind, words[0], words[1:])
		}
		return err
	})
}

func (a *ABI) readConstant(kind api.Kind, name string, words []string) error {
	c := Constant{Constant: api.Constant{Name: name, Kind: kind}}
	var value, fortran string
	for _, word := range words {
		switch key, rest, _ := strings.Cut(word, "="); {
		case key == "as":
			c.As = rest
		case key == "fortran":
			fortran = rest
		case word[0] == '&':
			c.Symbol = word[1:]
		default:
			value = word
		}
	}
	c.Lacking = value == "" && c.Symbol == ""
	inC, err := strconv.ParseInt(cmp.Or(value, "0"), 0, 64)
	inFortran, fortranErr := strconv.ParseInt(cmp.Or(fortran, value, "-1"), 0, 64)
	c.Value, c.Fortran = int64(int32(inC)), int64(int32(inFortran))
	a.Constants = append(a.Constants, c)
	return errors.Join(err, fortranErr)
}

// Constant finds a constant by its name. One that the table does not list is lacking.
func (a *ABI) Constant(name string) Constant {
	if at := slices.IndexFunc(a.Constants, func(c Constant) bool { return c.Name == name }); at >= 0 {
		return a.Constants[at]
	}
	return Constant{Lacking: true}
}

// HasObjects reports whether handles are addresses in C.
func (a *ABI) HasObjects() bool { return len(a.ObjectSizes) > 0 }

// BelowFortran is the ABI that the Fortran routines call. If C's handles are addresses, it is a private one whose
// handles are Fortran's integers.
func (a *ABI) BelowFortran() *ABI {
	if !a.HasObjects() {
		return a
	}
	below := &ABI{Name: a.Name + "_fortran"}
	for _, c := range a.Constants {
		c.Symbol, c.Value = "", c.Fortran
		below.Constants = append(below.Constants, c)
	}
	return below
}
