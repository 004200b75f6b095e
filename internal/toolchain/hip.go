package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/face/gpu/hipcc"
)

// HIPStepName is the subcommand through which g++ runs each of its steps for a HIP source.
const HIPStepName = "hipcc-step"

// hipLibrary is the HIP and CUDA runtimes, with NCCL. rocSHMEM and NVSHMEM are headers on top of it.
var hipLibrary = &Library{
	Name:    "hip",
	Inputs:  []string{"internal/face/core/c", "internal/face/gpu/c", "internal/face/gpu/include"},
	Sonames: []string{"libsimrun_hip.so.1"},
	Link:    []string{"-lsimrun_hip"},
	Headers: []string{"hip/", "rocshmem/", "roc_shmem", "hipcub/", "rccl", "roctx", "roctracer/", "rocprofiler-sdk-roctx/", cudaHeaders},
}

var gpuExtensions = append([]string{".hip", ".cu", ".c"}, cxxExtensions...)

// kernelFlags make a large frame run into its stack's guard instead of past it.
var kernelFlags = []string{"-pthread", "-fno-strict-aliasing", "-fstack-clash-protection", "-Wno-unknown-pragmas"}

var (
	hipMacros = []string{"-D__HIPCC__", "-D__HIP__", "-D__HIP_PLATFORM_AMD__"}
	hipFlags  = slices.Concat(hipMacros, kernelFlags)
)

func init() {
	RegisterLibrary(hipLibrary)
	RegisterLanguage(&Language{Extensions: gpuExtensions, With: gpuExtensions, Claims: isForGPU, Build: buildForGPU})
	RegisterDriver(&Driver{
		Name: "hipcc", Wrappers: []string{"hipcc", hipCompilerForCMake}, Compiler: cxxCompiler, Run: runHIPCompiler,
		Flags: func(*Kit) (Flags, error) { return Flags{Compile: append([]string{"-O2"}, hipFlags...)}, nil },
	})
}

var (
	hipHeader  = regexp.MustCompile(`\b(hip/hip_\w+\.h|roc_?shmem\.hpp|hipcub/|rccl\.h|roctx\.h)`)
	cudaHeader = regexp.MustCompile(`[\s<"/](cuda_runtime(_api)?|nvshmemx?|nccl|nvToolsExt)\.h\b`)
)

func hasExtension(sources []string, wanted string) bool {
	return slices.ContainsFunc(sources, func(name string) bool { return extension(name) == wanted })
}

// includedBy names the headers of the sources: all those of C++ but the system's, and for C, which is spared a run of the
// compiler, those that it names itself. Errors are for the real build to report.
func includedBy(k *Kit, sources []string) (text []byte) {
	cxx := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return filepath.Ext(name) == ".c" })
	for _, name := range sources {
		if !slices.Contains(cxx, name) {
			text = append(text, includeLines(name)...)
		}
	}
	if len(cxx) == 0 {
		return text
	}
	flags, _ := k.BaseFlags(cxxCompiler)
	extra, _ := ShellWords(os.Getenv(extraFlagsVariable))
	rules, _ := cxxCompiler.Command(slices.Concat([]string{"-M", "-MG", "-nostdinc"}, flags.Compile, extra, []string{"-x", "c++"}, cxx)...).Output()
	return append(text, rules...)
}

var includeLine = regexp.MustCompile(`(?m)^\s*#\s*include.*\n`)

func includeLines(path string) []byte {
	source, _ := readRegularFile(path) // the compiler reports a file that cannot be read
	return slices.Concat(includeLine.FindAll([]byte(source), -1)...)
}

// isForGPU claims C and C++ that include a header of a GPU's library.
func isForGPU(k *Kit, sources []string) bool {
	if hasExtension(sources, ".hip") || hasExtension(sources, ".cu") {
		return true
	}
	included := includedBy(k, sources)
	return hipHeader.Match(included) || cudaHeader.Match(included)
}

// rewritingFlags have g++ preprocess in a step of its own, and run every step through this process's
// program. That is named by way of /proc, since -wrapper cannot take a path with a comma.
func rewritingFlags() ([]string, error) {
	if cxxCompiler.isClang() {
		return nil, fmt.Errorf("building a HIP program needs g++, and the C++ compiler is clang\n  Install g++, or name it in %s", cxxCompiler.Variable)
	}
	self, err := os.Readlink("/proc/self") // which may number processes otherwise than this PID namespace does
	return []string{"-no-integrated-cpp", "-wrapper", fmt.Sprintf("/proc/%s/exe,%s", self, HIPStepName)}, err
}

func buildForGPU(c *Compilation) error {
	c.DependOnEmbedded("internal/face/gpu/hipcc")
	c.DependOnEmbedded("internal/face/gpu/gen")
	c.DependOnEmbedded("internal/face/gpu/include") // the compiler does not list what a system header includes
	c.Program.Libraries = append(c.Program.Libraries, hipLibrary.Name)
	own, ownInC, linker := hipFlags, []string(nil), cCompiler
	if !hasExtension(c.Sources, ".hip") && !hipHeader.Match(includedBy(c.Kit, c.Sources)) {
		own, ownInC = append(c.Kit.cudaFlags(), hipcc.MarkRelocatable), c.Kit.cudaIncludes("-I")
	}
	var objects []string
	for _, source := range c.Sources {
		compiler, flags := cCompiler, append(ownInC, "-x", "c")
		if c.isCxx(source) {
			rewriting, err := rewritingFlags()
			if err != nil {
				return err
			}
			compiler, linker, flags = cxxCompiler, cxxCompiler, slices.Concat(own, rewriting, []string{"-x", "c++"})
		}
		object, err := c.Compile(compiler, source, flags...)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	return c.Link(linker, objects...)
}

func runHIPCompiler(_ *Kit, flags Flags, args []string) error {
	rewriting, err := rewritingFlags()
	if err != nil {
		return err
	}
	args, archive := hipcc.CutArchive(hipcc.Arguments(args))
	line := slices.Concat(flags.Compile, rewriting, args)
	switch {
	case archive != "":
		return makeArchive(archive, line)
	case linksProgram(parseArguments(args)): // device code is found in an archive wherever that is named
		line = slices.Concat(flags.Compile, rewriting, []string{"-Wl,--start-group"}, args, []string{"-Wl,--end-group"}, flags.Link)
	}
	return RunAttached(cxxCompiler.Command(line...))
}

// makeArchive makes a static library of one object, which holds all that the command line names.
func makeArchive(archive string, line []string) error {
	dir, err := os.MkdirTemp("", "simrun-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	object := filepath.Join(dir, filepath.Base(archive)+".o")
	if err := RunAttached(cxxCompiler.Command(append(line, "-r", "-nostdlib", "-o", object)...)); err != nil {
		return err
	}
	return RunAttached(exec.Command("ar", "rcs", archive, object))
}

// spinFlags put a call before each access to memory, and tell volatile ones apart. They go to the compiler
// proper only, so the calls reach simrun's hooks and no sanitizer is linked.
var (
	volatileFlags = []string{"--param=tsan-distinguish-volatile=1", "-Wno-tsan"}
	spinFlags     = append([]string{"-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"}, volatileFlags...)
)

// faithfulFlags keep the optimizer from loading what a thread would not, which would be reported as its doing.
var faithfulFlags = []string{"-fno-hoist-adjacent-loads", "-fno-tree-loop-im"}

// HIPStep becomes one step of g++. Before the step that compiles, it rewrites the preprocessed file.
func HIPStep(command []string) error {
	if len(command) == 0 {
		return errors.New(HIPStepName + " is for simrun hipcc to run")
	}
	if i := slices.Index(command, "-fpreprocessed"); filepath.Base(command[0]) == "cc1plus" && i > 0 && i+1 < len(command) {
		spins, err := rewriteHIP(command[i+1])
		if err != nil {
			return err
		}
		sanitizesAddresses := func(flag string) bool {
			return strings.HasPrefix(flag, "-fsanitize=") && strings.Contains(flag, "address")
		}
		switch {
		case slices.Contains(command, "-fsanitize=thread"): // as under -race
			command = slices.Concat(command, volatileFlags, faithfulFlags)
		case spins && slices.ContainsFunc(command, sanitizesAddresses):
			fmt.Fprintln(os.Stderr, "simrun: warning: under -fsanitize=address, a kernel that spins on volatile memory never gives way")
		case spins:
			command = append(command, spinFlags...)
		}
	}
	command = markCUDA(command)
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}

func rewriteHIP(path string) (spins bool, err error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}
	result := hipcc.Rewrite(string(source))
	for _, place := range result.TestsOfTheGPU(readRegularFile) {
		fmt.Fprintf(os.Stderr, "simrun: warning: %s: device code tests a macro that only a GPU's compiler pass defines, so what it guards is left out\n", place)
	}
	return result.Spins, os.WriteFile(path, []byte(result.Source), 0o600)
}
