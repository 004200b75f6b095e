package mpi_test

import (
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// A seeded rank takes its lock for every call, as one with threads does, and these programs leave it midway.
func TestUserOperationsAndFilesUnderHostileSchedules(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"operations.c", "files.c"} {
		if result := testkit.Run(t, "-pes", "4", "-explore", "4", "testdata/right/"+program); !result.OK() {
			t.Error(result)
		}
	}
}
