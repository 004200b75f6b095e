package toolchain

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/gpu/hipcc"
)

// cudaHeaders lie apart from the rest, so that they hide no real toolkit from a program that only uses simrun's MPI.
const cudaHeaders = "simrun_cuda/"

const cudaMajor, cudaMinor = "12", "6"

const markNVCC = "__NVCC__"

func init() {
	RegisterDriver(&Driver{
		Name: "nvcc", Wrappers: []string{"nvcc"}, Compiler: cxxCompiler, Translate: translateNVCC, Run: runHIPCompiler,
		Flags: func(k *Kit) (Flags, error) { return Flags{Compile: append([]string{"-O2"}, k.cudaFlags()...)}, nil },
	})
}

func (k *Kit) cudaIncludes(flag string) []string {
	return prefixEach(flag, k.Folders("include/"+cudaHeaders))
}

func (k *Kit) cudaFlags() []string {
	macros := []string{markNVCC, "__CUDACC_VER_MAJOR__=" + cudaMajor, "__CUDACC_VER_MINOR__=" + cudaMinor, "__CUDACC_VER_BUILD__=0"}
	return slices.Concat(prefixEach("-D", macros), kernelFlags, k.cudaIncludes("-I"))
}

// markCUDA gives the step that preprocesses a .cu file what nvcc gives it. The other sources of a command are plain C++.
func markCUDA(step []string) []string {
	isCUDA := func(arg string) bool { return extension(arg) == ".cu" || "-D"+arg == hipcc.MarkCUDA }
	if filepath.Base(step[0]) != "cc1plus" || !slices.Contains(step, "-E") || !slices.Contains(step, markNVCC) || !slices.ContainsFunc(step, isCUDA) {
		return step
	}
	for _, arg := range step { // HIP for NVIDIA's GPUs is HIP here
		if slices.Contains(gpuExtensions, extension(arg)) && hipHeader.Match(includeLines(arg)) {
			return slices.Insert(step, 1, hipMacros...)
		}
	}
	return slices.Insert(step, 1, hipcc.MarkCUDA, "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__", "-include", "cuda_runtime.h")
}

// translateNVCC also says what build systems read of nvcc: its version, and with -v where its parts are.
func translateNVCC(k *Kit, args []string, out io.Writer) (translated []string, answered bool, err error) {
	if slices.Contains(args, "--version") || slices.Contains(args, "-V") {
		_, err := fmt.Fprintf(out, "simrun, in place of nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release %[1]s, V%[1]s.0\n", cudaMajor+"."+cudaMinor)
		return nil, true, err
	}
	if slices.Contains(args, "-v") || slices.Contains(args, "--verbose") {
		root := k.toolkitRoot(cudaToolkit)
		libraries := `"-L` + root + `/lib64"`
		for _, line := range []string{
			"TOP=" + root, "PATH=" + root + "/bin", `INCLUDES="-I` + root + `/include"`, "LIBRARIES=" + libraries,
			"cicc -arch compute_80", "nvcc " + libraries + " -lcudart",
		} {
			fmt.Fprintln(os.Stderr, "#$", line)
		}
		fmt.Fprintln(os.Stderr, ShellLine("ld", "-L"+root+"/lib64")) // where another language's link must look
	}
	translated, err = hipcc.FromNVCC(args, func(name string) ([]string, error) {
		text, err := os.ReadFile(name)
		words, _ := splitWords(string(text), true)
		return words, err
	})
	return translated, false, err
}

// standInForGPULibraries lets a compiler for the host find CUDA's headers and the GPUs' libraries, where it finds no real ones.
func (k *Kit) standInForGPULibraries(compiler *Tool, args []string) []string {
	if compiler == fortranCompiler {
		return args
	}
	parsed := parseArguments(args)
	kept := slices.DeleteFunc(slices.Clone(parsed), func(arg argument) bool {
		name, isLibrary := strings.CutPrefix(arg.joined(), "-l")
		return isLibrary && slices.Contains(hipcc.ReplacedLibraries(), name) && !findsLibrary(compiler, parsed, name)
	})
	if len(kept) < len(parsed) {
		args = slices.Concat(kept...)
	}
	if !slices.ContainsFunc(parsed, asksForCUDA) { // a script that only looks for cuda.h would go on to want all of a toolkit
		return args
	}
	return slices.Concat(args, k.cudaIncludes("-idirafter"))
}

var cudaFlag = regexp.MustCompile(`^-(I|isystem|l).*(cuda|nccl|nvshmem)`)

func asksForCUDA(arg argument) bool {
	return cudaFlag.MatchString(arg.joined()) || slices.Contains(gpuExtensions, extension(arg[0])) && cudaHeader.Match(includeLines(arg[0]))
}

func findsLibrary(compiler *Tool, args []argument, name string) bool {
	for _, file := range []string{"lib" + name + ".so", "lib" + name + ".a"} {
		for _, arg := range args {
			if folder, isFolder := strings.CutPrefix(arg.joined(), "-L"); isFolder && fileStamp(filepath.Join(folder, file)) != "" {
				return true
			}
		}
		if path, _ := compiler.Command("-print-file-name=" + file).Output(); filepath.IsAbs(string(path)) {
			return true
		}
	}
	return false
}
