package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Compilation is the making of one program from the user's source files.
type Compilation struct {
	Kit     *Kit
	Sources []string // absolute paths
	Dir     string   // an empty folder that is kept with the program
	Program Program

	record  record
	objects []string
	started time.Time
	stale   bool // a file changed while it was being compiled
}

// buildSettings are the environment variables that change what a compiler makes.
var buildSettings = []string{
	"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "CLASSPATH", extraFlagsVariable,
	"GOFLAGS", "GOEXPERIMENT", "GOTOOLCHAIN", "GOWORK", "GOAMD64", "CGO_ENABLED", "CGO_CFLAGS", "CGO_LDFLAGS",
}

func (k *Kit) buildSources(names []string) (*Program, error) {
	c := &Compilation{Kit: k}
	for _, name := range names {
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		c.Sources = append(c.Sources, path)
	}
	parts := append([]string{runtime.GOARCH, fmt.Sprint(k.Race, k.Debug)}, c.Sources...)
	for _, variable := range buildSettings {
		parts = append(parts, os.Getenv(variable))
	}
	entry := filepath.Join(k.cache, "programs", digest(parts...))
	if p := k.cachedProgram(entry); p != nil {
		return p, nil
	}
	var p *Program
	err := k.locked(filepath.Base(entry), func() error {
		if p = k.cachedProgram(entry); p != nil {
			return nil
		}
		p = &c.Program
		return c.build(entry)
	})
	return p, err
}

const programRecord = "program.json"

func (k *Kit) cachedProgram(entry string) *Program {
	r := readRecord(filepath.Join(entry, programRecord))
	if slices.ContainsFunc(r.Facts, func(f fact) bool { return f.Kind == kitFile }) && k.Need(headers) != nil {
		return nil
	}
	if !k.holds(r, entry) {
		return nil
	}
	return r.Program
}

// build makes each version in a folder of its own, since a running job may still start the last.
func (c *Compilation) build(entry string) (err error) {
	language, err := c.Kit.languageOf(c.Sources)
	if err != nil {
		return err
	}
	removeOldVersions(entry)
	c.started = time.Now()
	version := fmt.Sprint(c.started.UnixNano())
	c.Dir = filepath.Join(entry, version)
	if err := emptyFolder(c.Dir); err != nil {
		return err
	}
	if err := language.Build(c); err != nil {
		return errors.Join(err, os.RemoveAll(c.Dir))
	}
	c.Depend(c.Sources...)
	c.DependOnEmbedded("internal/toolchain")
	if err := c.Kit.noteOutputs(&c.record, entry, version); err != nil || c.stale {
		return err
	}
	c.record.Program = &c.Program
	return c.record.write(filepath.Join(entry, programRecord))
}

func removeOldVersions(entry string) {
	const longestJob = 24 * time.Hour
	versions, _ := os.ReadDir(entry)
	for _, version := range versions {
		if info, err := version.Info(); err == nil && time.Since(info.ModTime()) > longestJob {
			_ = os.RemoveAll(filepath.Join(entry, version.Name()))
		}
	}
}

// Depend has the program rebuilt when one of these files changes. The sources need no mention.
func (c *Compilation) Depend(paths ...string) {
	for _, path := range paths {
		if name, ours := c.Kit.relative(path); ours {
			c.note(kitFile, name)
			continue
		}
		if info, err := os.Stat(path); err == nil && info.ModTime().After(c.started) && info.ModTime().Before(time.Now()) {
			c.stale = true
		}
		c.note(userFile, path)
	}
}

// DependOnEmbedded has the program rebuilt by a simrun in which these embedded sources differ.
func (c *Compilation) DependOnEmbedded(path string) { c.note(embeddedDir, path) }

func (c *Compilation) note(kind factKind, name string) {
	if !slices.ContainsFunc(c.record.Facts, func(f fact) bool { return f.Kind == kind && f.Name == name }) {
		c.Kit.note(&c.record, kind, name, "")
	}
}

// relative gives the name of a file within the kit's prefixes, if it lies there.
func (k *Kit) relative(path string) (string, bool) {
	for _, folder := range []string{"include", "lib"} {
		for _, dir := range k.Folders(folder) {
			if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
				return filepath.Join(folder, rest), true
			}
		}
	}
	return "", false
}

// Command prepares a run of a tool, and has the program rebuilt when the tool changes.
func (c *Compilation) Command(tool *Tool, args ...string) *exec.Cmd {
	c.note(toolInUse, tool.Variable)
	return tool.Command(args...)
}

// Run runs one step of the build and shows its messages, warnings included.
func (c *Compilation) Run(cmd *exec.Cmd) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	cmd.Stderr = c.Kit.messages
	if cmd.Stdout == nil {
		cmd.Stdout = c.Kit.messages
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("cannot build %s: %s: %v", filepath.Base(c.Sources[0]), filepath.Base(cmd.Path), err)
	}
	return nil
}

// Executable names the file to link, and makes it the program.
func (c *Compilation) Executable() string {
	name := filepath.Base(c.Sources[0])
	c.Program.Path = filepath.Join(c.Dir, strings.TrimSuffix(name, filepath.Ext(name)))
	c.Program.Args = []string{c.Program.Path}
	return c.Program.Path
}

// newObject names a file for the compiler to write, which Link removes.
func (c *Compilation) newObject() string {
	object := filepath.Join(c.Dir, fmt.Sprintf("%d.o", len(c.objects)))
	c.objects = append(c.objects, object)
	return object
}
