package gpu_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/simrun-hpc/simrun/internal/testkit"
)

// asHIP writes a CUDA program of testdata in HIP's spelling, line for line.
func asHIP(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".cu")
	if err != nil {
		t.Fatal(err)
	}
	return testkit.Write(t, name+".hip", strings.NewReplacer(
		`"cuda_check.h"`, `"`+filepath.Join(testkit.Root(t), "internal/face/gpu/testdata/cuda_check.h")+`"`,
		"<cooperative_groups.h", "<hip/hip_cooperative_groups.h", "#include <cooperative_groups/", "//", "<cuComplex.h", "<hip/hip_complex.h",
		"<cub/cub.cuh", "<hipcub/hipcub.hpp", "<cuda_", "<hip/hip_", "<nvtx3/nvToolsExt.h", "<roctracer/roctx.h", "<nccl.h", "<rccl/rccl.h",
		"cuda", "hip", "cub::", "hipcub::", "cuC", "hipC", "cuD", "hipD", "cuF", "hipF", "__nv_", "__hip_", "nvtx", "roctx",
	).Replace(string(text)))
}

func TestWhatKernelsUseInBothSpellings(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	for path, warnsOfReturns := range map[string]bool{"testdata/kernels.cu": false, asHIP(t, "kernels"): true} {
		trace := filepath.Join(t.TempDir(), "trace.json")
		if result := testkit.Run(t, "-gpus", "2", "-trace", trace, path); !result.OK() {
			t.Error(result)
		}
		if text, err := os.ReadFile(trace); !strings.Contains(string(text), `"name":"the tests","cat":"range"`) {
			t.Errorf("%s: the trace has no range (%v)", path, err)
		}
		result := testkit.Run(t, "-seed", "1", path, "warnings")
		if result.Status != 0 || !strings.Contains(result.Stderr, "__launch_bounds__ allow 64") || !strings.Contains(result.Stderr, markedLine(t, path, "launch-bounds")) ||
			!strings.Contains(result.Stderr, "leaves out its caller, thread 1 of kernel stray") || !strings.Contains(result.Stderr, markedLine(t, path, "lane-mask")) ||
			strings.Contains(result.Stderr, markedLine(t, path, "early-return")) != warnsOfReturns {
			t.Error(result)
		}
	}
}

func TestNVSHMEM(t *testing.T) {
	const path = "testdata/nvshmem.cu"
	checked := []string{"-pes", "4", "-race"}
	expectFindings(t, path, checked, map[string][]string{
		"not-symmetric": {"not symmetric", "block (0,0,0) thread (0,0,0)"},
		"wait":          {"simrun: deadlock", "nvshmem_signal_wait_until"},
		"stream":        {"simrun: deadlock", "nvshmemx_barrier_all_on_stream"},
		"host":          {"the host touches NVSHMEM's symmetric heap"},
		"unordered":     {"simrun: race"},
		"own":           {"reaches itself in memory that is not symmetric"},
	})
	for _, start := range []string{"alone", "mpi", "id"} {
		if result := testkit.Run(t, append(checked, "-explore", "2", path, start)...); result.Status != 0 || !strings.HasSuffix(result.Stdout, "ok\n") {
			t.Error(result)
		}
	}
	if result := testkit.Run(t, append(checked, "-allow", "private-buffer", path, "own")...); !result.OK("reaches itself") {
		t.Error(result)
	}
}

func TestNVSHMEMExample(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	result := testkit.MustRun(t, "-pes", "3", filepath.Join(testkit.Root(t), "examples", "gpu-nvshmem", "ring.cu"))
	if result.Stdout != "each of 3 PEs has the sum 3\n" || !result.Clean() {
		t.Error(result)
	}
}

func TestNCCL(t *testing.T) {
	const path = "testdata/nccl.cu"
	checked := []string{"-pes", "3", "-race"}
	expectFindings(t, path, checked, map[string][]string{
		"count":     {"disagree on the size", "of 2 ncclInt32", "of 3 ncclInt32"},
		"type":      {"different types", "ncclFloat32"},
		"operation": {"different operations", "ncclMin"},
		"root":      {"different roots"},
		"kind":      {"different collectives", "ncclAllReduce"},
		"absent":    {"simrun: deadlock", "for rank 1"},
		"overrun":   {"past an allocation"},
		"ungrouped": {"simrun: deadlock", "ncclSend of 1 ncclInt32 to rank 1"},
		"length":    {"disagree on the size", "ncclRecv"},
		"unsent":    {"never made"},
		"twice":     {"taken twice"},
	})
	for _, args := range [][]string{
		{"-pes", "3", "-race", "-explore", "3", path, "ranks"}, {"-gpus", "3", "-race", path, "devices"}, {"-pes", "3", asHIP(t, "nccl"), "ranks"},
	} {
		if result := testkit.Run(t, args...); !result.OK() {
			t.Error(result)
		}
	}
	if result := testkit.Run(t, append(checked, path, "peer")...); !result.OK("names rank 3") {
		t.Error(result)
	}
}

func TestCMakeBuildsBothLanguages(t *testing.T) {
	testkit.Need(t, "g++", "cmake", "make")
	t.Parallel()
	build := t.TempDir()
	const script = `eval "$("$0" env)" && cmake -S testdata/project -B "$1" && cmake --build "$1"`
	cmd := exec.Command("sh", "-c", script, testkit.Simrun(t), build)
	cmd.Env = append(os.Environ(), testkit.Env(t)...)
	result := testkit.Wait(t, cmd)
	if result.Status != 0 || strings.Count(result.Stderr, "device code tests a macro") != 2 || !strings.Contains(result.Stderr, "kernel.cu:10:") {
		t.Fatal(result)
	}
	for _, program := range []string{"with_cuda", "with_hip"} {
		if result := testkit.Run(t, "-pes", "2", filepath.Join(build, program)); !result.OK() {
			t.Error(result)
		}
	}
	if result := testkit.Run(t, filepath.Join(build, "with_cuda"), "left-out"); result.Status != 66 || !strings.Contains(result.Stderr, "kernel left_out") {
		t.Error(result)
	}
}

func TestDriversWithoutABuildSystem(t *testing.T) {
	testkit.Need(t, "g++")
	t.Parallel()
	program := filepath.Join(t.TempDir(), "program")
	host := testkit.Write(t, "host.c", `#include <nccl.h>
#include <stdio.h>
int main(void) { int version; return ncclGetVersion(&version) || version != NCCL_VERSION_CODE || cudaSetDevice(0) || puts("ok") < 0; }
`)
	kernel := testkit.Write(t, "kernel.hip", "#include <hip/hip_runtime.h>\n__global__ void say() { puts(\"ok\"); }\nint main() { say<<<1, 1>>>(); return hipDeviceSynchronize(); }\n")
	for _, build := range [][]string{{"cc", host, "-lcudart", "-lnccl"}, {"hipcc", "-race", kernel}} {
		testkit.MustRun(t, append(build, "-o", program)...)
		if result := testkit.Run(t, program); !result.OK() {
			t.Error(result)
		}
	}
	if result := testkit.Run(t, "nvcc", "-ptx", "a.cu"); result.Status != 2 || !strings.Contains(result.Stderr, "has no -ptx") {
		t.Error(result)
	}
}
