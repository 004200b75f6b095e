package mpi_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestSpawnKeys(t *testing.T) { testkit.RunCases(t, "testdata/spawn_keys.c") }

func TestProgramStartedAloneSpawns(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "spawn_keys")
	testkit.MustRun(t, "cc", "-g", "-o", program, "testdata/spawn_keys.c")
	if result := testkit.Wait(t, exec.Command(program)); !result.OK() {
		t.Error(result)
	}
	for mistake, want := range map[string]struct {
		status int
		text   string
	}{"crash": {139, "of spawn 2 was killed by signal 11"}, "deadlock": {66, "simrun: deadlock"}} {
		if result := testkit.Wait(t, exec.Command(program, mistake)); result.Status != want.status || !strings.Contains(result.Stderr, want.text) {
			t.Errorf("%s: %v", mistake, result)
		}
	}
}

func TestInfoFromAnyThread(t *testing.T) {
	testkit.RunCases(t, "testdata/info_from_any_thread.c")
	testkit.RunCases(t, "testdata/info_from_any_thread.c", "-race")
}

func TestToolCountsInATracedRun(t *testing.T) {
	testkit.RunCases(t, "testdata/right/tool_interface.c", "-seed", "1", "-trace", filepath.Join(t.TempDir(), "trace"))
}

func TestToolNeedsNoMPIAndCanQuietLeaks(t *testing.T) {
	t.Parallel()
	file := testkit.Write(t, "quiet.c", `#include <mpi.h>
int main(int argc, char **argv) {
    int n;
    MPI_T_cvar_handle handle;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &n);
    MPI_T_cvar_get_index("simrun_race", &n), MPI_T_cvar_handle_alloc(n, NULL, &handle, &n), MPI_T_cvar_read(handle, &n);
    if (argc > 1) return n;
    MPI_T_cvar_get_index("simrun_quiet_leaks", &n), MPI_T_cvar_handle_alloc(n, NULL, &handle, &n), MPI_T_cvar_write(handle, &n);
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &(MPI_Comm){0});
    MPI_Finalize();
}`)
	if result := testkit.Run(t, file, "without MPI"); !result.Clean("no rank ever joined the job") {
		t.Error(result)
	}
	testkit.MustRun(t, file)
}
