package toolchain

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
)

// A Tool is an outside program, such as a compiler.
type Tool struct {
	What     string   // "a C compiler"
	Names    []string // looked for on the path, in this order
	Variable string   // the environment variable that names another
	Install  string   // what to install: "gcc (on Debian and Ubuntu: apt install gcc)"
}

var toolsByVariable = map[string]*Tool{}

// NewTool declares a tool.
func NewTool(t Tool) *Tool {
	toolsByVariable[t.Variable] = &t
	return &t
}

// The compilers are not taken from CC and CXX, which builds set to simrun's own wrappers.
var (
	cCompiler = NewTool(Tool{
		What: "a C compiler", Names: []string{"gcc", "cc", "clang"}, Variable: "SIMRUN_CC",
		Install: "gcc (on Debian and Ubuntu: apt install gcc)",
	})
	cxxCompiler = NewTool(Tool{
		What: "a C++ compiler", Names: []string{"g++", "c++", "clang++"}, Variable: "SIMRUN_CXX",
		Install: "g++ (on Debian and Ubuntu: apt install g++)",
	})
	goCommand = NewTool(Tool{
		What: "the go command", Names: []string{"go"}, Variable: "SIMRUN_GO",
		Install: "Go (C programs also run without it, from a release archive of simrun)",
	})
)

// Find gives the tool's path, or says what to install.
func (t *Tool) Find() (string, error) {
	if name := os.Getenv(t.Variable); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s does not name %s: %w", t.Variable, t.What, err)
		}
		return path, nil
	}
	for _, name := range t.Names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("this needs %s, and %s is not on the path\n  Install %s, or name it in %s", t.What, t.Names[0], t.Install, t.Variable)
}

func (t *Tool) found() bool {
	_, err := t.Find()
	return err == nil
}

// Command prepares a run of the tool. If it is missing, running the command says what to install.
func (t *Tool) Command(args ...string) *exec.Cmd {
	path, err := t.Find()
	return &exec.Cmd{Path: path, Args: append([]string{path}, args...), Err: err}
}

// isClang also holds for the vendors' compilers that are made from it.
func (t *Tool) isClang() bool {
	macros, _ := t.Command("-dM", "-E", "-x", "c", os.DevNull).Output()
	return bytes.Contains(macros, []byte("__clang__"))
}

// hasSysroot tells whether a compiler links against a C library of its own, as conda's do.
func (t *Tool) hasSysroot() bool {
	root, _ := t.Command("-print-sysroot").Output()
	return len(bytes.Trim(root, "/\n")) > 0
}

// identity changes when the tool is replaced or upgraded.
func (t *Tool) identity() string {
	if t == nil {
		return ""
	}
	path, _ := t.Find()
	return path + " " + fileStamp(path)
}
