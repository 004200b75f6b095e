package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Program is ready to be started.
type Program struct {
	Path      string   // the absolute path of the executable
	Args      []string // with the program's name first
	Env       []string // NAME=VALUE, to add to the environment
	Go        bool     // a Go program that uses simrun's packages, whose ranks may be goroutines
	Libraries []string // names of the libraries that it may load
	Linked    bool     // it is linked to one of them, and so is a rank itself
	StaticTLS uint64   // bytes of thread-local storage that its libraries need at a fixed place
}

// Use adds libraries that the program may load.
func (p *Program) Use(used ...*Library) {
	for _, l := range used {
		p.Libraries = append(p.Libraries, l.Name)
	}
}

// setting is the value of a variable in the program's environment.
func (p *Program) setting(variable string) string {
	for _, setting := range slices.Backward(p.Env) {
		if value, ok := strings.CutPrefix(setting, variable+"="); ok {
			return value
		}
	}
	return os.Getenv(variable)
}

// PrependPath puts folders at the front of a search path in the program's environment.
func (p *Program) PrependPath(variable string, folders ...string) {
	if rest := p.setting(variable); rest != "" {
		folders = append(slices.Clone(folders), rest)
	}
	p.Env = append(p.Env, variable+"="+strings.Join(folders, ":"))
}

// setDefault adds a setting that any of the user's overrides.
func (p *Program) setDefault(variable, value string) {
	if _, set := os.LookupEnv(variable); !set {
		p.Env = append([]string{variable + "=" + value}, p.Env...)
	}
}

// useAll is for a program that may start or load anything.
func (p *Program) useAll() {
	p.Use(librariesWhere(func(l *Library) bool { return len(l.Sonames) > 0 && len(l.Tools) == 0 })...)
	p.Use(redirectLibrary)
}

var adapters []func(*Kit, *Program) error

// RegisterAdapter adds a step that sees every program but Go's, after it is built and before its
// libraries are provided. It suits an interpreter, which it knows by name.
func RegisterAdapter(adapt func(*Kit, *Program) error) { adapters = append(adapters, adapt) }

// Prepare readies a command for launch. It starts with an executable, a Go package folder, or source
// files; env holds settings that the user asked to add to its environment.
func (k *Kit) Prepare(command, env []string) (*Program, error) {
	p, err := k.locate(command)
	if err != nil {
		return nil, err
	}
	p.Env = slices.Concat(env, p.Env)
	if p.Go {
		return p, nil
	}
	if err := NeedsLinux("running a program that is not written in Go"); err != nil {
		return nil, err
	}
	for _, adapt := range adapters {
		if err := adapt(k, p); err != nil {
			return nil, err
		}
	}
	used := librariesWhere(func(l *Library) bool { return slices.Contains(p.Libraries, l.Name) })
	if len(used) > 0 {
		if err := k.Need(append(used, engine)...); err != nil {
			return nil, err
		}
		p.setDefault("GOMAXPROCS", "1") // a rank's Go runtime then starts in half the time
	}
	p.PrependPath("LD_LIBRARY_PATH", k.Folders("lib")...)
	if slices.Contains(used, redirectLibrary) {
		k.redirect(p)
		if os.Getenv("OMP_NUM_THREADS") == "" {
			p.setDefault("OPENBLAS_NUM_THREADS", "1") // its idle threads would take the ranks' cores, and hide a deadlock
		}
	}
	return p, nil
}

// IsGo tells, without building it, whether a program is written in Go.
func IsGo(name string) bool {
	path, _ := findExecutable(name)
	return isGoFolder(name) || extension(name) == ".go" || usesGoPackages(path)
}

func (k *Kit) locate(command []string) (*Program, error) {
	name := command[0]
	if sources := leadingSources(command); len(sources) > 0 {
		p, err := k.buildSources(sources)
		if err != nil {
			return nil, err
		}
		p.Args = slices.Concat(p.Args, command[len(sources):])
		return p, nil
	}
	path, err := findExecutable(name)
	if err != nil {
		return nil, cmp.Or(missingInterpreter(name), err)
	}
	p := &Program{Path: path, Args: slices.Clone(command)}
	return p, k.inspect(p)
}

// missingInterpreter says what to install, if the name is that of one that simrun knows.
func missingInterpreter(name string) error {
	for _, tool := range []*Tool{javaCommand, pythonCommand} {
		if slices.Contains(tool.Names, name) {
			return fmt.Errorf("cannot run %q: it is not on the path\n  Install %s", name, tool.Install)
		}
	}
	return nil
}

// findExecutable looks on the path and then, as mpiexec does, in the working folder.
func findExecutable(name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil || errors.Is(err, exec.ErrDot) {
		return filepath.Abs(path)
	}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (strings.Contains(name, "/") || isSource(name)):
		return "", fmt.Errorf("cannot run %s: no such file", name)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("cannot run %q: no such program on the path or in this folder", name)
	case err != nil:
		return "", fmt.Errorf("cannot run %s: %w", name, errors.Unwrap(err))
	case info.IsDir():
		return "", fmt.Errorf("cannot run %s: it is a folder, and holds no Go package", name)
	case info.Mode()&0o111 == 0:
		return "", fmt.Errorf("cannot run %s: it is neither executable nor a source file (%s)", name, strings.Join(sourceExtensions(), " "))
	}
	return filepath.Abs(name)
}
