package gpu_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

func TestCorrectPrograms(t *testing.T) {
	testkit.Need(t, "g++")
	testkit.RunCases(t, "testdata/cases")
}

func TestRocSHMEMUnderHostileSchedules(t *testing.T) {
	testkit.Need(t, "g++")
	if result := testkit.Run(t, "-pes", "4", "-race", "-explore", "6", "testdata/cases/rocshmem.cpp"); !result.OK() {
		t.Error(result)
	}
}

func TestExamples(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	if result := testkit.Run(t, "-pes", "3", filepath.Join(testkit.Root(t), "examples", "gpu")); !result.OK() {
		t.Error(result)
	}
	result := testkit.MustRun(t, "-pes", "3", "-explore", "2", filepath.Join(testkit.Root(t), "examples", "gpu-hip", "stencil.hip"))
	if !strings.Contains(result.Stdout, "3 PEs agree with the serial result") {
		t.Error(result)
	}
}

func TestWavesOfBothSizes(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	for _, size := range []string{"32", "64"} {
		if result := testkit.Run(t, "-wave-size", size, "testdata/waves.hip", size); !result.OK() {
			t.Error(result)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for flag, complaint := range map[string]string{"-wave-size=16": "32 or 64", "-resident-blocks=0": "1 or more", "-gpus=0": "1 or more"} {
		if result := testkit.Run(t, flag, "testdata/waves.hip"); result.Status != 2 || !strings.Contains(result.Stderr, complaint) {
			t.Errorf("%s: %v", flag, result)
		}
	}
}

// markedLines gives "file:line" for each line that is marked with a mistake's name.
func markedLines(t *testing.T, path, mistake string) (places []string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if strings.Contains(line+" ", "<- "+mistake+" ") {
			places = append(places, fmt.Sprintf("%s:%d\n", filepath.Base(path), i+1))
		}
	}
	return places
}

func markedLine(t *testing.T, path, mistake string) string { return markedLines(t, path, mistake)[0] }

func expectFindings(t *testing.T, path string, flags []string, wanted map[string][]string) {
	testkit.Need(t, "g++")
	t.Parallel()
	for mistake, texts := range wanted {
		t.Run(mistake, func(t *testing.T) {
			result := testkit.Run(t, append(flags, path, mistake)...)
			for _, text := range append(texts, markedLines(t, path, mistake)...) {
				if result.Status != 66 || !strings.Contains(result.Stderr+"\n", text) {
					t.Fatalf("want a finding with %q: %v", text, result)
				}
			}
		})
	}
}

func TestMistakesInKernels(t *testing.T) {
	expectFindings(t, "testdata/mistakes.hip", []string{"-resident-blocks", "7"}, map[string][]string{
		"uncooperative": {"kernel meet synchronizes its grid"},
		"two-barriers":  {"simrun: misuse: only 8 of the 64", "thread (8,0,0)"},
		"null":          {"kernel store", "block (2,0,0) thread (5,0,0)"},
		"null-atomic":   {"kernel add", "at 0x0"},
		"overflow":      {"kernel deep has a stack overflow", "thread (3,0,0)"},
		"assert":        {"`threadIdx.x != 9`", "thread (9,0,0)"},
		"shared":        {"80000 bytes of shared memory"},
		"host-call":     {"hipMalloc is called in a kernel"},
		"unlaunched":    {"without <<<...>>>"},
		"grid":          {"simrun: deadlock", "kernel grid_barrier", "1 of 8 blocks cannot start"},
		"volatile":      {"simrun: deadlock", "kernel await"},
	})
}

func TestUnoptimizedSpinsGiveWayOrAreDeadlocks(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	const source = "testdata/spins.cu"
	for _, flags := range [][]string{nil, {"-race"}} {
		program := filepath.Join(t.TempDir(), "spins")
		testkit.MustRun(t, append([]string{"nvcc", "-O0", "-g", "-o", program, source}, flags...)...)
		result := testkit.Run(t, append(flags, "-timeout", "60s", program)...)
		if result.Status != 66 || result.Stdout != "raised\n" || !strings.Contains(result.Stderr, "simrun: deadlock") || !strings.Contains(result.Stderr+"\n", markedLine(t, source, "spin")) {
			t.Errorf("with %v: %v", flags, result)
		}
	}
}

func TestMistakesWithRocSHMEM(t *testing.T) {
	expectFindings(t, "testdata/rocshmem_mistakes.cpp", []string{"-pes", "2"}, map[string][]string{
		"before-init":   {"before rocSHMEM is initialised"},
		"not-symmetric": {"not symmetric", "PE 1 block (1,0,0) thread (2,0,0)"},
		"bad-source":    {"at 0x1000", "PE 1 block (1,0,0) thread (2,0,0)"},
		"overrun":       {"reaches 396 bytes past an allocation of 4 bytes"},
		"part":          {"only 16 of the 64 threads of a block reach rocshmem_putmem_wg"},
		"on-host":       {"only a kernel may call it"},
		"wait":          {"simrun: deadlock", "kernel await", "== 7"},
		"poll":          {"simrun: deadlock", "kernel poll"},
		"barrier":       {"simrun: deadlock", "rocshmem_finalize"},
	})
}

func TestRaces(t *testing.T) {
	const race = race + "two ranks read and write the same bytes"
	expectFindings(t, "testdata/races.cpp", []string{"-pes", "2", "-race"}, map[string][]string{
		"past":           {"kernel fill reaches 4 bytes past an allocation of 400 bytes"},
		"past-symmetric": {"kernel fill reaches 4 bytes past an allocation of 8 bytes"},
		"host":           {"the host touches device memory"},
		"unfenced":       {race},
		"unsynchronized": {race},
	})
	for _, flag := range []string{"volatile", "atomic"} {
		if result := testkit.Run(t, "-pes", "2", "-race", "-explore", "4", "testdata/races.cpp", flag); !result.OK() {
			t.Errorf("a flag that is read by %s: %v", flag, result)
		}
	}
}

func TestWhatIsNoFinding(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	if result := testkit.MustRun(t, "-resident-blocks", "8", "testdata/mistakes.hip", "grid"); result.Stdout != "after 8\n" {
		t.Errorf("a grid that just fits: %v", result)
	}
	if result := testkit.Run(t, "testdata/mistakes.hip", "host-fault"); result.Status != 128+11 {
		t.Errorf("a fault on the host after a kernel has run: %v", result)
	}
	if result := testkit.Run(t, "-pes", "2", "testdata/rocshmem_mistakes.cpp", "exit"); result.Status != 5 || result.Stdout != "leaving\n" {
		t.Errorf("a global exit from a kernel: %v", result)
	}
}

// A launch is held back for a moment only, which a busy machine may spend elsewhere. So it gets several tries.
func TestMissingSynchronizeShows(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	var result testkit.Result
	for range 5 {
		if result = testkit.MustRun(t, "testdata/mistakes.hip", "unsynchronized"); result.Stdout == "before 0\nafter 1\n" {
			return
		}
	}
	t.Error(result)
}

func TestDriverCompilesAndLinksApart(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "été, 2")
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	kernel := testkit.Write(t, "kernel.hip", "#include <hip/hip_runtime.h>\r\n__global__ void say(const char *word) {\r\n  printf(\"%s\\n\", word);\r\n}\r\n")
	main := testkit.Write(t, "main.cc", `#include <hip/hip_runtime.h>
__global__ void say(const char *);
int main() { say<<<1, 1>>>("ok"); return hipDeviceSynchronize(); }
`)
	object, program := filepath.Join(dir, "kernel.o"), filepath.Join(dir, "program")
	strict := []string{"hipcc", "-Wall", "-Wextra", "-Werror", "--offload-arch=gfx90a", "-fgpu-rdc"}
	testkit.MustRun(t, append(strict, "-std=c++14", "-c", kernel, "-o", object)...)
	testkit.MustRun(t, append(strict, "--hip-link", object, "-x", "hip", main, "-o", program, "-lamdhip64", "/opt/rocm/lib/librocshmem.a")...)
	if result := testkit.Run(t, program); !result.OK() {
		t.Error(result)
	}
}

func TestWhatIsNotModelledFailsToCompileByName(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	source := testkit.Write(t, "unsupported.hip", `#include <hip/hip_runtime.h>
__global__ void kernel() {
    asm volatile("s_waitcnt vmcnt(0)");
    __shared__ char large[70000];
}
int main() {
    kernel<<<1,
             1>>>();
    hipGraphCreate(nullptr, 0);
}
`)
	result := testkit.Run(t, source)
	for _, text := range []string{"unsupported.hip:3:", "inline assembly", "unsupported.hip:4:", "64 KiB", "unsupported.hip:9:5:", "hipGraphCreate"} {
		if result.Status != 2 || !strings.Contains(result.Stderr, text) {
			t.Fatalf("want a refusal with %q: %v", text, result)
		}
	}
}
