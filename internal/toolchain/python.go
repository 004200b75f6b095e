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

const installMPI4Py = "Install it, for MPICH or Open MPI: conda install -c conda-forge mpi4py mpich"

var pythonCommand = NewTool(Tool{
	What: "Python", Names: []string{"python3", "python"}, Variable: "SIMRUN_PYTHON",
	Install: "Python with mpi4py (conda install -c conda-forge mpi4py mpich)",
})

func init() {
	RegisterLanguage(&Language{Extensions: []string{".py"}, Build: choosePython})
	RegisterAdapter(adaptPython)
}

// choosePython runs a script through mpi4py's own starter, which ends the job on an uncaught exception.
func choosePython(c *Compilation) error {
	cmd := c.Command(pythonCommand, c.Sources[0])
	if importsMPI4Py(head(c.Sources[0])) {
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
	p.useAll()
	p.setDefault("PYTHONUNBUFFERED", "1") // or a job that is ended would lose its output
	return nil
}

func isPython(word string) bool {
	matched, _ := regexp.MatchString(`^python[0-9.]*t?$`, filepath.Base(word))
	return matched
}

// mayStartPython recognises a script such as pytest, and a command that is handed to a shell or to env.
func mayStartPython(p *Program) bool {
	if p.Linked {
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

// importsMPI4Py leaves out an import that may be optional, or that the program finds its own way to.
func importsMPI4Py(program []byte) bool {
	matched, _ := regexp.Match(`(?m)^(from|import) +mpi4py\b`, program)
	return matched && !bytes.Contains(program, []byte("sys.path"))
}

// asksForMPI4Py tells whether the interpreter's arguments are sure to import mpi4py from its usual path.
func asksForMPI4Py(args []string) bool {
	for i, arg := range args {
		switch {
		case i > 0 && args[i-1] == "-m":
			return strings.HasPrefix(arg, "mpi4py")
		case i > 0 && args[i-1] == "-c":
			return importsMPI4Py([]byte(arg))
		case extension(arg) == ".py":
			return importsMPI4Py(head(arg))
		}
	}
	return false
}

// findMPI4Py prints the package's first file, or nothing. It imports little, since it delays every run.
const findMPI4Py = `
import os, sys
sys.path += [os.path.dirname(arg) for arg in sys.argv[1:] if arg.endswith(".py")]
for finder in sys.meta_path:
    spec = hasattr(finder, "find_spec") and finder.find_spec("mpi4py", None)
    if spec and spec.origin:  # any folder of that name has a spec, but no origin
        print(spec.origin, end="")
        break
`

// checkMPI4Py says once what would otherwise be a traceback from every rank, or a job for each.
func checkMPI4Py(p *Program) error {
	cmd := exec.Command(p.Path, append([]string{"-c", findMPI4Py}, p.Args[1:]...)...)
	cmd.Env = append(os.Environ(), p.Env...)
	origin, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(failed.Stderr))
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot run %s: %w", p.Path, err)
	case len(origin) == 0:
		return fmt.Errorf("this needs mpi4py, and %s has none\n  %s", p.Path, installMPI4Py)
	}
	var foreign error
	folder := filepath.Dir(string(origin))
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), "MPI.") || extension(file.Name()) != ".so" {
			continue
		}
		if inspectLinks(&Program{}, filepath.Join(folder, file.Name())) == nil {
			return nil
		}
		foreign = fmt.Errorf("the mpi4py in %s is built for an MPI library that simrun does not replace\n  %s", folder, installMPI4Py)
	}
	return foreign
}
