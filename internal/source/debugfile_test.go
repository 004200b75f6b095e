//go:build linux

package source

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestDebugFileIsFoundByBuildID(t *testing.T) {
	dir := t.TempDir()
	defer func(usual string) { debugFolder = usual }(debugFolder)
	debugFolder = dir
	build := exec.Command("sh", "-ec", `printf '\nint main(void) { return 0; }\n' >prog.c
		cc -g -Wl,--build-id=0x0a1b2c3d prog.c -o prog
		mkdir -p .build-id/0a
		objcopy --only-keep-debug prog .build-id/0a/1b2c3d.debug
		cp prog whole
		strip prog`)
	build.Dir, build.Stderr = dir, os.Stderr
	if err := build.Run(); err != nil {
		t.Fatal(err)
	}
	functions := readModule(dir + "/whole").functions
	main := functions[slices.IndexFunc(functions, func(s elf.Symbol) bool { return s.Name == "main" })]
	if got := Resolve(fmt.Sprintf("%s/prog+%#x", dir, main.Value+1)); got != dir+"/prog.c:2" {
		t.Errorf("got %q", got)
	}
}
