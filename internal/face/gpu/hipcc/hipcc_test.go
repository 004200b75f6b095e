package hipcc

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }

func TestLaunchTakesTheWholeCalleeAndNoMore(t *testing.T) {
	for _, c := range [][2]string{
		{"", "k"}, {"if (x) ", "::ns::k"}, {"else ", "::k<(1 > 2), v<int>>"}, {"return ", "(*table[i])"}, {"if (x) ", "(k)"},
		{"a ? b : ", "T<int>::template k<3>"}, {"case 1: ", "object->kernels[2]"}, {"while (a < b) ", "pick(1).k"},
	} {
		got := Rewrite("void f() { " + c[0] + c[1] + "<<<n >> 1, g<int>(2)>>>(a, b); }").Source
		want := "void f() { " + c[0] + "(::simrun_hip::Launch(n >> 1, g<int>(2)), " + c[1] + "(a, b)); }"
		if squeezed(got) != squeezed(want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestPlainCxxIsLeftAlone(t *testing.T) {
	const source = `# 1 "k<<<1,1>>>().cpp"
friend S &operator<< <T>(S &, v<v<v<T>>>(x));
auto a = "k<<<1,1>>>()\" __shared__ int x;", b = R"d(" __global__ )" )d";
int n = 1'000 + '"' + '{';
`
	if got := Rewrite(source); got.Source != source || got.Spins {
		t.Errorf("got %+v", got)
	}
}

func TestHooksOnlyWhereDeviceCodeMaySpin(t *testing.T) {
	const kernel = "__global__ void k(S *s) { s->x = 1; }"
	for source, want := range map[string]bool{
		"__global__ void k(volatile int *p) {}":                          true,
		"volatile __device__ int flag;":                                  true,
		"struct S { volatile int x; };" + kernel:                         true,
		"__device__ int f(int *p) { return __atomic_load_n(p, 0); }":     true,
		"struct S { volatile int x; };":                                  false,
		"int main() { volatile int sink; }" + kernel:                     false,
		`__device__ void f() { asm volatile("" ::: "memory"); }`:         false,
		"# 1 \"lib.h\" 1 3\nvolatile int x;\n# 2 \"a.hip\" 2\n" + kernel: false,
	} {
		if got := Rewrite(source).Spins; got != want {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

func TestDeviceVariablesBelongToTheirFile(t *testing.T) {
	for source, want := range map[string]int{
		"__device__ short q[] = {1}; namespace n { __device__ v<int, 2> a, b; }":           2,
		"__device__ __device__ __attribute__((aligned(8))) int n = f(1);":                  1,
		"extern __device__ int n; __device__ int n; static __device__ int m;":              0,
		"__device__ int f(); __device__ v<int, 2> g() {} __device__ S operator+=(S, S) {}": 0,
		"template <class T> __device__ T n; auto l = [] __device__ { return 1; };":         0,
	} {
		if got := Rewrite("struct " + wholeDeviceCode + "; " + source).Source; strings.Count(got, "unused") != want {
			t.Errorf("%s became %s", source, got)
		}
		if got := Rewrite(source).Source; strings.Contains(got, "unused") {
			t.Errorf("relocatable, %s became %s", source, got)
		}
	}
}

func TestAnyTextKeepsItsLines(t *testing.T) {
	words := strings.Fields(`__global__ __device__ __shared__ extern static alignas <<< >>> < > ( ) { } [ ] ; , :: . k x if else
		do while for switch case default : ? & | = operator __launch_bounds__ __ballot asm " ' R" hipLaunchKernel void * namespace template clock std simrun_hip_whole_device_code`)
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(words, "\n", "\n")), 0, 40).Draw(t, "words"), " ")
		if got := Rewrite(source).Source; strings.Count(got, "\n") != strings.Count(source, "\n") {
			t.Fatalf("%q became %q", source, got)
		}
	})
}

func TestArguments(t *testing.T) {
	for given, want := range map[string]string{
		"--offload-arch=gfx942 -mllvm -inline -c a.hip -o a.o":  "-c -x c++ a.hip -oa.o",
		"a.cu b.o --offload-arch gfx90a -lhsa-runtime64 -lm":    "-x c++ a.cu -x none b.o -lm",
		"-x hip a.cc -fgpu-rdc -Xarch_host -g /r/librocshmem.a": "-x c++ a.cc -g",
		"-c a.c -o out.hip": "-c -x c a.c -oout.hip",
	} {
		if got := Arguments(strings.Fields(given)); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}

func TestNVCCArguments(t *testing.T) {
	read := func(string) ([]string, error) { return []string{"-I", "listed", "-G"}, nil }
	for given, want := range map[string]string{
		"-gencode arch=compute_80,code=sm_80 -arch=sm_90 -ccbin mpic++ -lineinfo -rdc=true -dc a.cu -o a.o": "-D__CUDACC_RDC__ -D__CUDACC_RDC__ -c a.cu -oa.o",
		"-Xcompiler -fopenmp,-Wall -Xcompiler=-Wl,-z,now -Xptxas -v -Xlinker -rpath,/x -t4 -O3":             "-fopenmp -Wall -Wl,-z,now -Wl,-rpath -Wl,/x -O3",
		"-x cu a.cpp --std c++17 -isystem=/s -DA=1,2 -D B --options-file f -lm":                             "-D__CUDACC__ -xc++ a.cpp -std=c++17 -isystem/s -DA=1,2 -DB -Ilisted -lm",
		"-shared -dlink a.o -o link.o": "-c -xc /dev/null -olink.o",
	} {
		if got, err := FromNVCC(strings.Fields(given), read); err != nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q and %v, want %q", given, got, err, want)
		}
	}
	if _, err := FromNVCC([]string{"a.cu", "-arch"}, read); err == nil {
		t.Error("a flag without its value is accepted")
	}
}
