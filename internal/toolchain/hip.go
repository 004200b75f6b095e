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

// hipLibrary is the HIP runtime. rocSHMEM is headers on top of it.
var hipLibrary = &Library{
	Name:    "hip",
	Inputs:  []string{"internal/face/core/c", "internal/face/gpu/c", "internal/face/gpu/include/hip"},
	Sonames: []string{"libsimrun_hip.so.1"},
	Link:    []string{"-lsimrun_hip"},
	Headers: []string{"hip/", "rocshmem/", "roc_shmem"},
}

var hipExtensions = append([]string{".hip"}, cxxExtensions...)

// hipFlags make a large frame run into its stack's guard instead of past it.
var hipFlags = []string{
	"-D__HIPCC__", "-D__HIP__", "-D__HIP_PLATFORM_AMD__", "-pthread",
	"-fno-strict-aliasing", "-fstack-clash-protection", "-Wno-unknown-pragmas",
}

func init() {
	RegisterLibrary(hipLibrary)
	RegisterLanguage(&Language{Extensions: hipExtensions, With: append([]string{".c"}, hipExtensions...), Claims: isHIP, Build: buildHIP})
	RegisterDriver(&Driver{
		Name: "hipcc", Wrappers: []string{"hipcc"}, Compiler: cxxCompiler, Run: runHIPCompiler,
		Flags: func(*Kit) (Flags, error) { return Flags{Compile: append([]string{"-O2"}, hipFlags...)}, nil },
	})
}

var hipHeader = regexp.MustCompile(`\b(hip/hip_\w+\.h|roc_?shmem\.hpp)\b`)

// isHIP claims C++ that includes a header of HIP or rocSHMEM, itself or through headers of its own.
func isHIP(k *Kit, sources []string) bool {
	if slices.ContainsFunc(sources, func(name string) bool { return extension(name) == ".hip" }) {
		return true
	}
	// The system's headers are left unread, which is quick. Errors are for the real build to report.
	flags, _ := k.BaseFlags(cxxCompiler)
	extra, _ := ShellWords(os.Getenv(extraFlagsVariable))
	args := slices.Concat([]string{"-M", "-MG", "-nostdinc"}, flags.Compile, extra, []string{"-x", "c++"}, sources)
	rules, _ := cxxCompiler.Command(args...).Output()
	return hipHeader.Match(rules)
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

func buildHIP(c *Compilation) error {
	c.DependOnEmbedded("internal/face/gpu/hipcc")
	c.DependOnEmbedded("internal/face/gpu/gen")
	c.DependOnEmbedded("internal/face/gpu/include") // the compiler does not list what a system header includes
	rewriting, err := rewritingFlags()
	if err != nil {
		return err
	}
	var objects []string
	for _, source := range c.Sources {
		compiler, flags := cCompiler, []string{"-x", "c"}
		if c.isCxx(source) {
			compiler, flags = cxxCompiler, slices.Concat(hipFlags, rewriting, []string{"-x", "c++"})
		}
		object, err := c.Compile(compiler, source, flags...)
		if err != nil {
			return err
		}
		objects = append(objects, object)
	}
	return c.Link(cxxCompiler, objects...)
}

func runHIPCompiler(_ *Kit, flags Flags, args []string) error {
	rewriting, err := rewritingFlags()
	if err != nil {
		return err
	}
	return RunAttached(cxxCompiler.Command(slices.Concat(flags.Compile, rewriting, hipcc.Arguments(args), flags.Link)...))
}

// spinFlags put a call before each access to memory, and tell volatile ones apart. They go to the compiler
// proper only, so the calls reach simrun's hooks and no sanitizer is linked.
var (
	volatileFlags = []string{"--param=tsan-distinguish-volatile=1", "-Wno-tsan"}
	spinFlags     = append([]string{"-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"}, volatileFlags...)
)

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
			command = append(command, volatileFlags...)
		case spins && slices.ContainsFunc(command, sanitizesAddresses):
			fmt.Fprintln(os.Stderr, "simrun: warning: under -fsanitize=address, a kernel that spins on volatile memory never gives way")
		case spins:
			command = append(command, spinFlags...)
		}
	}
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
	return result.Spins, os.WriteFile(path, []byte(result.Source), 0o600)
}
