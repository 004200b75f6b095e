package hipcc

import (
	"path/filepath"
	"slices"
	"strings"
)

// gpuFlags are the beginnings of hipcc's flags that choose or tune a GPU, or find ROCm.
var gpuFlags = []string{
	"--offload-", "--no-offload-", "--amdgpu-target", "--cuda-", "--gpu-", "--hip-", "--rocm-", "-fgpu-", "-fno-gpu-",
	"-fhip-", "-fno-hip-", "-foffload-", "-parallel-jobs=", "-mcode-object-version", "-mcumode", "-mno-cumode", "-mwavefrontsize",
	"-mno-wavefrontsize", "-munsafe-fp-atomics", "-mno-unsafe-fp-atomics", "-mxnack", "-mno-xnack", "-mprintf-kind", "-Rpass",
	"--rtlib=", "-rtlib=", "-unwindlib=", "--unwindlib=",
}

// gpuFlagsWithValue take the next argument with them.
var gpuFlagsWithValue = []string{"--offload-arch", "-mllvm", "-Xclang", "-Xarch_device", "-Xoffload-linker"}

// replacedLibraries are those that simrun's own stand in for.
var replacedLibraries = []string{
	"amdhip64", "hsa-runtime64", "rocshmem", "mpi", "rccl", "roctx64", "rocprofiler-sdk-roctx",
	"cuda", "cudart", "cudart_static", "cudadevrt", "nvshmem", "nvshmem_host", "nvshmem_device", "nccl", "nccl_static", "nvToolsExt", "nvidia-ml",
}

// ReplacedLibraries names them.
func ReplacedLibraries() []string { return slices.Clone(replacedLibraries) }

// emitArchive asks for a static library in place of a program.
const emitArchive = "--emit-static-lib"

// CutArchive takes a wish for a static library out of the arguments of g++, and gives that library's name.
func CutArchive(args []string) (rest []string, archive string) {
	if !slices.Contains(args, emitArchive) {
		return args, ""
	}
	archive = "a.a"
	for _, arg := range args {
		if name, isOutput := strings.CutPrefix(arg, "-o"); isOutput {
			archive = name
		} else if arg != emitArchive {
			rest = append(rest, arg)
		}
	}
	return rest, archive
}

// Arguments turns hipcc's command line into that of g++.
func Arguments(args []string) []string {
	var out []string
	explicitLanguage := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if (arg == "-x" || arg == "-o") && i+1 < len(args) {
			i++
			arg += args[i]
		}
		language, setsLanguage := strings.CutPrefix(arg, "-x")
		switch extension := filepath.Ext(arg); {
		case slices.Contains(gpuFlagsWithValue, arg):
			i++
		case arg == "-Xarch_host", isReplacedLibrary(arg):
		case slices.ContainsFunc(gpuFlags, func(flag string) bool { return strings.HasPrefix(arg, flag) }):
		case arg == "-std=c++11" || arg == "-std=gnu++11": // the headers need the next one
			out = append(out, strings.Replace(arg, "11", "14", 1))
		case setsLanguage:
			explicitLanguage = language != "none"
			out = append(out, "-x", strings.Replace(language, "hip", "c++", 1))
		case explicitLanguage || strings.HasPrefix(arg, "-"):
			out = append(out, arg)
		case extension == ".hip" || extension == ".cu":
			out = append(out, "-x", "c++", arg, "-x", "none")
		case extension == ".c":
			out = append(out, "-x", "c", arg, "-x", "none")
		default:
			out = append(out, arg)
		}
	}
	return withoutFinalLanguage(out)
}

func isReplacedLibrary(arg string) bool {
	name := filepath.Base(arg)
	return slices.ContainsFunc(replacedLibraries, func(library string) bool {
		return arg == "-l"+library || !strings.HasPrefix(arg, "-") && (name == "lib"+library+".a" || name == "lib"+library+".so")
	})
}

// withoutFinalLanguage drops a -x that no file follows, about which g++ would warn.
func withoutFinalLanguage(args []string) []string {
	for i := len(args) - 2; i >= 0; i-- {
		if args[i] != "-x" {
			continue
		}
		if args[i+1] == "none" && !slices.ContainsFunc(args[i+2:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
			return slices.Delete(args, i, i+2)
		}
		break
	}
	return args
}
