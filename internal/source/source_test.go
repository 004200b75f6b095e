//go:build linux

package source_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/source"
)

const program = `#include <stdio.h>
extern char __executable_start;
__attribute__((noinline)) static void report(void) {
    printf("%lx", (char *)__builtin_return_address(0) - &__executable_start);
}
int main(void) {
    report();
    return 0;
}
`

func TestResolveFindsTheCall(t *testing.T) {
	for _, flags := range []string{"-g -O0", "-g -O2", "-gdwarf-4 -O2", "-O2"} {
		t.Run(flags, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "my +0x café")
			if err := os.MkdirAll(filepath.Join(dir, "src"), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, "src/prog.c"), []byte(program), 0o644); err != nil {
				t.Fatal(err)
			}
			compile := exec.Command("cc", append(strings.Fields(flags), "-fPIE", "-pie", "src/prog.c", "-o", "prog")...)
			compile.Dir = dir
			if output, err := compile.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			offset, err := exec.Command(filepath.Join(dir, "prog")).Output()
			if err != nil {
				t.Fatal(err)
			}
			want := filepath.Join(dir, "src/prog.c:7")
			if flags == "-O2" {
				want = "main (prog)"
			}
			if got := source.Resolve(dir + "/prog+0x" + string(offset)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestResolveLeavesOtherTextAlone(t *testing.T) {
	for _, place := range []string{"", "/src/ring.go:19", "+0x10", "/no/such/module+0x10", "/bin/sh+0xzz"} {
		if got := source.Resolve(place); got != place {
			t.Errorf("Resolve(%q) = %q", place, got)
		}
	}
}
