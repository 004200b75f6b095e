package api

import (
	"slices"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
)

func TestEveryLengthNamesSomething(t *testing.T) {
	table, err := MPI()
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range table.Functions {
		for _, p := range f.Params {
			if !slices.Contains([]string{"", "*", "#peers", "#local", "#in", "#out", "#dims"}, p.Length) &&
				!slices.ContainsFunc(f.Params, func(other Param) bool { return other.Name == p.Length }) &&
				!slices.ContainsFunc(table.Constants, func(c Constant) bool { return c.Name == p.Length }) {
				t.Errorf("%s: the length of %s is %q", f.Name, p.Name, p.Length)
			}
		}
	}
}

func TestCodesOfDatatypesAreTheirHandles(t *testing.T) {
	table, err := MPI()
	if err != nil {
		t.Fatal(err)
	}
	handles := map[string]int64{}
	for _, c := range table.Constants {
		handles[c.Name] = c.Value
	}
	for code := range 256 {
		if d := datatype.ByCode(datatype.Code(code)); d != nil && handles[d.Name()] != handles["MPI_DATATYPE_NULL"]+int64(code) {
			t.Errorf("%s has the code %#x, and the handle %#x", d.Name(), code, handles[d.Name()])
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"Send(buf bufer)":       `unknown kind "bufer"`,
		"Send(buf buffer ot)":   `unknown word "ot"`,
		"Send(buf)":             `malformed parameter "buf"`,
		"Send() +whenever":      `unknown word "+whenever"`,
		"Send(buf buffer":       "no function",
		"Wtime() quad +anytime": `unknown result "quad"`,
	} {
		var table Table
		if err := table.readFunctions(line, &table.Functions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}
