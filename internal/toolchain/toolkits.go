package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/simrun-hpc/simrun/internal/face/gpu/hipcc"
)

// The folders in a prefix that are laid out as the vendors' installations are, for build files that look into those.
const cudaToolkit, rocmToolkit = "cuda", "rocm"

// hipCompilerForCMake is a name for hipcc, which CMake refuses under its own.
const hipCompilerForCMake = "simrun-hip++"

const cmakeSources = faces + "gpu/cmake"

// cmakePackages gives the targets of each package that find_package finds.
var cmakePackages = map[string]map[string]string{
	cudaToolkit: {"NVSHMEM": "nvshmem::nvshmem nvshmem::nvshmem_host nvshmem::nvshmem_device", "NCCL": "NCCL::nccl", "CUB": "CUB::CUB"},
	rocmToolkit: {
		"hip": "hip::host hip::device hip::amdhip64", "hip-lang": "hip-lang::host hip-lang::device", "hipcub": "hip::hipcub",
		"rocshmem": "roc::rocshmem", "rccl": "rccl roc::rccl", "hsa-runtime64": "hsa-runtime64::hsa-runtime64",
	},
}

var cmakeVersions = map[string]string{"NVSHMEM": "3.4.5", "NCCL": "2.21.5", "CUB": "2.5.0", "hip": "6.4.0", "hipcub": "3.4.0", "rocshmem": "3.2.0", "rccl": "2.21.5"}

func (k *Kit) toolkitRoot(name string) string { return filepath.Join(k.prefix(), name) }

// toolkitFiles gives the links and the texts of both toolkits, by their paths in the prefix.
func (k *Kit) toolkitFiles() (links, texts map[string]string, err error) {
	templates, err := readSources(cmakeSources)
	if err != nil {
		return nil, nil, err
	}
	runtime := "lib/" + hipLibrary.Sonames[0]
	links = map[string]string{
		"cuda/include": k.File("include/" + cudaHeaders), "cuda/bin/nvcc": k.binary,
		"rocm/include": k.File("include"), "rocm/bin/hipcc": k.binary, "rocm/bin/" + hipCompilerForCMake: k.binary,
	}
	texts = map[string]string{
		"cuda/nvvm/libdevice/README":     "CMake knows a toolkit by this folder.\n",
		"rocm/bin/rocm_agent_enumerator": "#!/bin/sh\necho gfx90a\n",
		"rocm/bin/hipconfig":             strings.ReplaceAll(string(templates[cmakeSources+"/hipconfig.in"]), "@ROOT@", shellWord(k.toolkitRoot(rocmToolkit))),
	}
	for toolkit, packages := range cmakePackages {
		links[toolkit+"/lib64"] = "lib"
		for _, file := range []string{runtime, engineFile, "lib/" + mpiLibrary.Sonames[0]} { // each library looks for the engine beside itself
			links[toolkit+"/"+file] = k.File(file)
		}
		for _, name := range hipcc.ReplacedLibraries() {
			if name != "mpi" {
				links[toolkit+"/lib/lib"+name+".so"] = k.File(runtime)
			}
		}
		for name, targets := range packages {
			libraries := "${root}/" + runtime
			if name == "rocshmem" { // whose header includes MPI's
				libraries += ";${root}/lib/" + mpiLibrary.Sonames[0]
			}
			fill := strings.NewReplacer("@TARGETS@", targets, "@LIBRARIES@", libraries, "@VERSION@", cmp.Or(cmakeVersions[name], "1.0.0"))
			stem := fmt.Sprintf("%s/lib/cmake/%s/%[2]s-config", toolkit, strings.ToLower(name))
			texts[stem+".cmake"] = fill.Replace(string(templates[cmakeSources+"/package.cmake.in"])) + string(templates[cmakeSources+"/"+name+".cmake"])
			texts[stem+"-version.cmake"] = fill.Replace(string(templates[cmakeSources+"/version.cmake.in"]))
		}
	}
	return links, texts, nil
}

// toolkits fills both, and gives the shell lines that lead builds to them.
func (k *Kit) toolkits() (string, error) {
	if k.abi != nil || !cxxCompiler.found() { // a program for another ABI may have a real GPU
		return "", nil
	}
	links, texts, err := k.toolkitFiles()
	if err != nil {
		return "", err
	}
	err = k.locked(k.id, func() (err error) {
		for name, target := range links {
			err = errors.Join(err, replace(filepath.Join(k.prefix(), name), func(link string) error { return os.Symlink(target, link) }))
		}
		for name, text := range texts {
			err = errors.Join(err, writeFile(filepath.Join(k.prefix(), name), []byte(text), 0o755))
		}
		return err
	})
	return fmt.Sprintf(`export CUDA_HOME=%[1]s ROCM_PATH=%[2]s
export CUDA_PATH="$CUDA_HOME" NVSHMEM_HOME="$CUDA_HOME" NVSHMEM_PREFIX="$CUDA_HOME" NCCL_HOME="$CUDA_HOME" CUDACXX="$CUDA_HOME/bin/nvcc"
export HIP_PATH="$ROCM_PATH" HIPCXX="$ROCM_PATH/bin/%[3]s"
export PATH="$CUDA_HOME/bin:$ROCM_PATH/bin:$PATH" CMAKE_PREFIX_PATH="$CUDA_HOME:$ROCM_PATH${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
`, shellWord(k.toolkitRoot(cudaToolkit)), shellWord(k.toolkitRoot(rocmToolkit)), hipCompilerForCMake), err
}
