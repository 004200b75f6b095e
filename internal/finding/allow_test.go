package finding_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/finding"
)

var frames = []finding.Frame{
	{Where: "libpetsc.so.3.24+0x1f", Module: "/env/lib/libpetsc.so.3.24", System: true},
	{Function: "dgsum2d_", Where: "dgsum2d_ (libscalapack.so.2)", Module: "/usr/lib/libscalapack.so.2", System: true},
	{Function: "std::for_each", Where: "/usr/include/c++/12/bits/stl_algo.h:3787", Module: "/work/halo/ocean", System: true},
	{Function: "grid::Field::store", Where: "/work/halo/third party/côte.cpp:11", Module: "/work/halo/ocean"},
	{Function: "create", Where: "/env/lib/python3.12/site-packages/h5py/_hl/files.py:40", System: true},
	{Function: "<module>", Where: "/work/halo/run.py:7"},
	{Function: "solver.(*Mesh).Step", Where: "/work/halo/solver/mesh.go:9"},
	{Function: "main", Where: "/work/halo/main.c:5", Module: "/work/halo/ocean"},
}

func covers(t interface{ Fatal(...any) }, allowance string, stack []finding.Frame) bool {
	a, err := finding.ParseAllowance(allowance)
	if err != nil {
		t.Fatal(err)
	}
	return a.Covers(stack)
}

func TestWhatPatternsMatch(t *testing.T) {
	for _, pattern := range []string{
		"grid::Field::store", "Field::store", "store", "grid::*", "dgsum2d", "dgsum2d_", "d?sum*", "(*Mesh).Step",
		"côte.cpp", "côte.cpp:11", "*.cpp", "third party/côte.cpp", "./third party/", "/work/halo/", "/env/lib/*.so*",
		"libpetsc.so.3.24", "libpetsc.so", "libpetsc", "petsc", "h5py",
	} {
		if !covers(t, "race:"+pattern, frames) {
			t.Errorf("%q does not match", pattern)
		}
	}
	for _, pattern := range []string{"stor", "tore", "grid", "côte.cpp:1", "côte", "halo", "hal*", "ocean", "party/", "pets", "c.te.cpp", "lib"} {
		if covers(t, "race:"+pattern, frames) {
			t.Errorf("%q matches", pattern)
		}
	}
}

func TestThePrintedPatternPassesItsStack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stack := rapid.SliceOfN(rapid.SampledFrom(frames), 1, 6).Draw(t, "stack")
		if pattern := finding.PatternFor(stack); !covers(t, "race:"+pattern, stack) {
			t.Fatalf("%q does not", pattern)
		}
	})
}

func TestFoldingKeepsBothEndsOfTheUsersCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stack := rapid.SliceOfN(rapid.SampledFrom(frames), 1, 40).Draw(t, "stack")
		own := slices.DeleteFunc(slices.Clone(stack), func(f finding.Frame) bool { return f.System })
		side := finding.Side{Who: "rank 0", What: "MPI_Send"}.At(stack)
		lines := side.Folded()
		if len(lines) > 10 || len(own) > 0 && (!slices.Contains(lines[:min(2, len(lines))], own[0]) || lines[len(lines)-1] != own[len(own)-1]) {
			t.Fatalf("folded into %v", lines)
		}
		if text := (&finding.Finding{Sides: []finding.Side{side}}).Error(); strings.Count(text, "\n") != len(lines) {
			t.Fatalf("%d lines are shown as\n%s", len(lines), text)
		}
	})
}
