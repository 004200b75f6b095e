package toolchain

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	installMPI4Py = "Install conda-forge's, which is built for MPICH: conda install -c conda-forge mpi4py mpich"
	redirectName  = "libsimrun_redirect.so"
)

var pythonCommand = NewTool(Tool{
	What: "Python", Names: []string{"python3", "python"}, Variable: "SIMRUN_PYTHON",
	Install: "Python with mpi4py (conda install -c conda-forge mpi4py mpich)",
})

// redirectLibrary makes the dynamic linker give mpi4py simrun's MPI.
var redirectLibrary = &Library{
	Name:   "redirect",
	Inputs: []string{"internal/toolchain/python.go", "native/c/redirect"},
	Flags:  Flags{Compile: []string{"-fno-stack-protector"}},
	Build: func(b *Build) error {
		objects, err := b.Compile(b.Library.Inputs...)
		if err != nil {
			return err
		}
		return b.Run(cCompiler.Command(append(objects, "-shared", "-nostdlib", "-o", filepath.Join(b.Out, "lib", redirectName))...))
	},
}

func init() {
	RegisterLibrary(redirectLibrary)
	RegisterLanguage(&Language{Extensions: []string{".py"}, Build: choosePython})
	RegisterAdapter(adaptPython)
}

// choosePython runs a script through mpi4py's own starter, which ends the job on an uncaught exception.
func choosePython(c *Compilation) error {
	cmd := c.Command(pythonCommand, c.Sources[0])
	if mentions(c.Sources[0], "mpi4py") {
		cmd = pythonCommand.Command("-m", "mpi4py", c.Sources[0])
	}
	path, err := filepath.Abs(cmd.Path)
	c.Program.Path, c.Program.Args = path, append([]string{path}, cmd.Args[1:]...)
	return cmp.Or(cmd.Err, err)
}

func adaptPython(k *Kit, p *Program) error {
	direct := isPython(p.Path)
	if !direct && !mayStartPython(p) {
		return nil
	}
	if direct && asksForMPI4Py(p.Args[1:]) {
		if err := checkMPI4Py(p); err != nil {
			return err
		}
	}
	p.Use(mpichLibrary, redirectLibrary)
	p.PrependPath("LD_AUDIT", redirectName)
	p.setDefault("MPI4PY_MPIABI", "mpich") // a wheel holds a module for each ABI
	p.setDefault("PYTHONUNBUFFERED", "1")  // or a job that is ended would lose its output
	if os.Getenv("OMP_NUM_THREADS") == "" {
		p.setDefault("OPENBLAS_NUM_THREADS", "1") // NumPy's idle threads would hide a deadlock
	}
	return nil
}

// setDefault adds a setting that any of the user's overrides.
func (p *Program) setDefault(variable, value string) {
	if _, set := os.LookupEnv(variable); !set {
		p.Env = append([]string{variable + "=" + value}, p.Env...)
	}
}

// isLinkedRank tells a program that uses some of simrun's libraries from one that may start anything,
// and so gets them all.
func (p *Program) isLinkedRank() bool {
	return len(p.Libraries) > 0 && (!slices.Contains(p.Libraries, mpichLibrary.Name) || !slices.Contains(p.Libraries, mpiLibrary.Name))
}

func isPython(word string) bool {
	matched, _ := regexp.MatchString(`^python[0-9.]*t?$`, filepath.Base(word))
	return matched
}

// mayStartPython recognises a script such as pytest, and a command that is handed to a shell or to env.
func mayStartPython(p *Program) bool {
	if p.isLinkedRank() {
		return false
	}
	words := append(strings.Fields(strings.Join(p.Args[1:], " ")), p.Path)
	return slices.ContainsFunc(words, func(word string) bool {
		if isPython(word) || extension(word) == ".py" {
			return true
		}
		path, _ := findExecutable(word)
		text := head(cmp.Or(path, word))
		return (bytes.HasPrefix(text, []byte("#!")) || extension(word) == ".sh") && (bytes.Contains(text, []byte("python")) || bytes.Contains(text, []byte(".py")))
	})
}

// head is the start of a plain file, or empty.
func head(path string) []byte {
	const limit = 64 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return text
}

func mentions(script, module string) bool {
	matched, _ := regexp.Match(`(?m)^(from|import) +`+module+`\b`, head(script))
	return matched
}

func asksForMPI4Py(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return arg == "mpi4py" || strings.HasPrefix(arg, "mpi4py.") || strings.Contains(arg, " mpi4py") || mentions(arg, "mpi4py")
	})
}

// findMPI4Py prints the folder of the package, or nothing. It imports little, since it delays every run.
const findMPI4Py = `
import sys
for finder in sys.meta_path:
    spec = hasattr(finder, "find_spec") and finder.find_spec("mpi4py", None)
    if spec and spec.submodule_search_locations:
        print(list(spec.submodule_search_locations)[0], end="")
        break
`

// checkMPI4Py says once what would otherwise be a traceback from every rank, or a job for each.
func checkMPI4Py(p *Program) error {
	cmd := exec.Command(p.Path, "-c", findMPI4Py)
	cmd.Env = append(os.Environ(), p.Env...)
	folder, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(failed.Stderr))
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot run %s: %w", p.Path, err)
	case len(folder) == 0:
		return fmt.Errorf("this needs mpi4py, and %s has none\n  %s", p.Path, installMPI4Py)
	}
	var foreign error
	files, _ := os.ReadDir(string(folder))
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), "MPI.") || extension(file.Name()) != ".so" {
			continue
		}
		if inspectLinks(&Program{}, filepath.Join(string(folder), file.Name())) == nil {
			return nil
		}
		foreign = fmt.Errorf("the mpi4py in %s is built for an MPI library that simrun does not replace\n  %s", folder, installMPI4Py)
	}
	return foreign
}
