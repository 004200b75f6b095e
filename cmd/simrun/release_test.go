//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// TestRelease uses an archive as a user who is not root, and has no Go and at first no cache.
func TestRelease(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "gfortran")
	dir := filepath.Join(shared, "release é")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	testkit.MustRun(t, "archive", filepath.Join(dir, "simrun.tar.gz"))
	unpack := exec.Command("sh", "-ec", `cp "$1" "$2" "$0"; cd "$0"; tar xzf simrun.tar.gz; mkdir -m 777 home; chmod a+rX . rank halo.c`,
		dir, rankProgram(t), filepath.Join(testkit.Root(t), "examples/halo/halo.c"))
	if result := testkit.Wait(t, unpack); result.Status != 0 {
		t.Fatal(result)
	}

	try := func(script string, status int, want string) {
		t.Helper()
		cmd := exec.Command("bash", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir + "/simrun/bin:/usr/bin:/bin", "HOME=" + dir + "/home", "SIMRUN_GO=/no/go/here"}
		if os.Getuid() == 0 {
			const nobody = 65534
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		if result := testkit.Wait(t, cmd); result.Status != status || !strings.Contains(result.Stdout+result.Stderr, want) {
			t.Errorf("%s: want status %d and %q, got %v", script, status, want, result)
		}
	}
	try("HOME=/no/home simrun -pes 3 ./rank puts_privately", 0, "rank 0 got 2")
	try("env -u HOME simrun -pes 3 ./rank hello", 0, "rank 2 of 3")
	try("HOME=/no/home simrun halo.c", 2, "set SIMRUN_CACHE")
	try("simrun -pes 4 halo.c", 0, "ok\n")
	try(`eval "$(simrun env)"; mpicc halo.c -o home/halo -lm; home/halo; mpiexec -n 4 home/halo`, 0, "ok\n")
	try(`printf 'use mpi\ncall MPI_Init(i)\nprint *, "from Fortran"\ncall MPI_Finalize(i)\nend\n' >home/f.f90; simrun -pes 2 home/f.f90`, 0, "from Fortran")
	try("ulimit -u 200; exec simrun -pes 100 ./rank hello", 2, "the limit is 200 (ulimit -u)")

	if err := os.WriteFile(filepath.Join(dir, "simrun/lib/simrun/build"), []byte("another"), 0o644); err != nil {
		t.Fatal(err)
	}
	try("simrun ./rank hello", 2, "come from another build of simrun")
}
