package mpi_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestRightPrograms(t *testing.T) { testkit.RunCases(t, "testdata/right") }

func TestWrongPrograms(t *testing.T) { testkit.RunCases(t, "testdata/wrong") }
