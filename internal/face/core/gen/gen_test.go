package gen

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/face/core/emit"
	gpu "github.com/simrun-hpc/simrun/internal/face/gpu/gen"
	mpi "github.com/simrun-hpc/simrun/internal/face/mpi/gen"
)

const inner = `package inner
import ("sync/atomic"; "time")
type Word struct{ value atomic.Int64 }
type Pair struct { //c:inner
	small uint8
	large Word
}
const ( //c:inner
	pause = 3 * time.Microsecond
	topBit = 1 << 40
)`

func write(t *testing.T, dir string, files emit.Files) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// compile gives the compiler's complaints about some C that may include the headers of a package outer.
func compile(t *testing.T, outer, c string) (string, error) {
	t.Helper()
	files, err := headers(fstest.MapFS{
		"internal/inner/inner.go": {Data: []byte(inner)},
		"internal/inner/other.go": {Data: []byte("//go:build plan9\npackage inner\nconst pause = 0 //c:inner\n")},
		"internal/a/outer.go":     {Data: []byte("package outer\nimport \"" + module + "internal/inner\"\n" + outer)},
	})
	if err != nil {
		return "", err
	}
	dir := t.TempDir()
	write(t, dir, files)
	cc := exec.Command("gcc", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I", dir+"/internal/face/core/c/layouts", "-xc", "-")
	cc.Stdin = strings.NewReader(c)
	output, err := cc.CombinedOutput()
	if err != nil && len(output) == 0 {
		t.Fatal(err)
	}
	return string(output), nil
}

func TestCSeesWhatGoDeclares(t *testing.T) {
	complaints, err := compile(t, `
type record struct { //c:outer renamed
	isSet bool
	pairs [2]inner.Pair
	_ int32
	name uintptr "c:\"const char *\""
	call uintptr "c:\"int (*)(int)\""
	next *record
}
type colour uint8
const ( //c:outer MY_
	darkRed colour = iota + 1
	blue
)
`, `#include "outer.h"
_Static_assert(sizeof(struct renamed) == 72 && offsetof(struct renamed, pairs[1].large) == 32, "");
_Static_assert(MY_DARK_RED == 1 && MY_BLUE == 2 && PAUSE == 3000 && TOP_BIT >> 40 == 1, "");
int use(struct renamed *r, enum my_colour c) { return r->is_set + r->next->call(*r->name) + c; }`)
	if err != nil || complaints != "" {
		t.Errorf("%v\n%s", err, complaints)
	}
}

func TestADifferenceStopsTheBuild(t *testing.T) {
	for name, c := range map[string]struct{ outer, public string }{
		"a tag of another size": {"type s struct { //c:outer\na int \"c:\\\"int32_t\\\"\"\nb int\n}", ""},
		"a public struct":       {"type s struct { //c:outer =theirs\na, b int32\n}", "typedef struct { int b, a; } theirs;"},
		"a public constant":     {"const ( //c:outer\nworld = 1 // = WORLD\n)", "#define WORLD ((void *)2)"},
	} {
		if complaints, err := compile(t, c.outer, c.public+"\n#include \"outer.h\""); err != nil || !strings.Contains(complaints, "differs from Go") {
			t.Errorf("%s: %v\n%s", name, err, complaints)
		}
	}
}

func TestWhatCCannotHaveIsRefused(t *testing.T) {
	for _, outer := range []string{
		"type s struct { //c:outer\nbad string\n}",
		"type s struct { //c:outer\nbad struct{ a, b int }\n}",
		"type s struct { //c:outer\nbad missing.Type\n}",
		"const bad = 0.5 //c:outer",
	} {
		if _, err := compile(t, outer, ""); err == nil || !strings.Contains(err.Error(), "bad") {
			t.Errorf("%s: %v", outer, err)
		}
	}
}

// No library is built from rocSHMEM's header, so only this compares it with Go.
func TestRocSHMEMHasGosConstants(t *testing.T) {
	dir := t.TempDir()
	for _, generate := range []func() (emit.Files, error){Sources, gpu.Sources, mpi.Sources} {
		files, err := generate()
		if err != nil {
			t.Fatal(err)
		}
		write(t, dir, files)
	}
	face := "-I" + dir + "/internal/face/"
	cc := exec.Command("g++", "-o", dir+"/compare", "-I../../gpu/include", face+"gpu/include", face+"mpi/include", face+"core/c", "-xc++", "-")
	var comparisons emit.Text // which the face passes on as a distance from Equal
	for name, c := range map[string]symmetric.Comparison{
		"EQ": symmetric.Equal, "NE": symmetric.NotEqual, "GT": symmetric.Greater,
		"GE": symmetric.GreaterOrEqual, "LT": symmetric.Less, "LE": symmetric.LessOrEqual,
	} {
		comparisons.Line("assert(ROCSHMEM_CMP_%s == %d);", name, c-symmetric.Equal)
	}
	cc.Stdin = strings.NewReader(`#include <rocshmem/rocshmem.hpp>
#include <assert.h>
using namespace rocshmem;
#define __builtin_constant_p(handle) true // which in C++ it is not, so the program has to run
#define _Static_assert(condition, message) assert(condition)
int main() {
#include <layouts/rocshmem_hpp.h>
` + comparisons.String() + "}")
	for _, step := range []*exec.Cmd{cc, exec.Command(dir + "/compare")} {
		if output, err := step.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
}
