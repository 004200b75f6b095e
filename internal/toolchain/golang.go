package toolchain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var goLanguage = &Language{Extensions: []string{".go"}, With: []string{".go"}, Build: buildGo}

// module is simrun's own source, against which a Go file outside any module is built.
var module = &Library{
	Name:   "module",
	Inputs: []string{"."},
	Tools:  []*Tool{goCommand},
	Build:  func(b *Build) error { return os.Rename(b.Dir, filepath.Join(b.Out, "module")) },
}

func init() { RegisterLanguage(goLanguage) }

// goEnvironment lets the go command keep its files in simrun's cache, for a user who cannot write to a home.
func (k *Kit) goEnvironment() []string {
	home, err := os.UserHomeDir()
	if err == nil && unix.Access(home, unix.W_OK) == nil {
		return os.Environ()
	}
	defaults := []string{"GOCACHE=" + filepath.Join(k.cache, "go", "build")}
	if err != nil || fileStamp(filepath.Join(home, "go")) == "" {
		defaults = append(defaults, "GOPATH="+filepath.Join(k.cache, "go"), "GOFLAGS=-modcacherw")
	}
	return append(defaults, os.Environ()...)
}

func goFilesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

func isGoFolder(name string) bool { return len(goFilesIn(name)) > 0 }

func hashGoFileNames(dir string) string { return digest(goFilesIn(dir)...) }

func buildGo(c *Compilation) error {
	dir, targets := filepath.Dir(c.Sources[0]), c.Sources
	folder := isGoFolder(c.Sources[0])
	if folder {
		dir, targets = c.Sources[0], []string{"."}
		c.note(goFolder, dir)
	}
	env := c.Kit.goEnvironment()
	if !c.dependOnModule(dir) {
		if err := c.Kit.Need(module); err != nil {
			return err
		}
		if folder {
			targets = goFilesIn(dir)
		}
		dir, env = c.Kit.File("module"), append(env, "GOWORK=off")
		c.note(simrunBuild, "")
	}
	goRun := func(args ...string) *exec.Cmd {
		cmd := c.Command(goCommand, append(args, targets...)...)
		cmd.Dir, cmd.Env = dir, append(env, "PWD="+dir)
		return cmd
	}
	if err := c.Run(goRun("build", "-buildvcs=false", "-o", c.Executable())); err != nil {
		return err
	}
	var listing bytes.Buffer
	list := goRun("list", "-buildvcs=false", "-deps", "-json=Name,ImportPath,Dir,Standard,Module,GoFiles,CgoFiles,CFiles,HFiles,SFiles,EmbedFiles")
	list.Stdout = &listing
	if err := c.Run(list); err != nil {
		return err
	}
	return c.dependOnPackages(json.NewDecoder(&listing))
}

// dependOnModule notes the files that decide which module a folder is in, and tells whether it is in one.
func (c *Compilation) dependOnModule(dir string) (inModule bool) {
	for ; ; dir = filepath.Dir(dir) {
		c.Depend(filepath.Join(dir, "go.mod"), filepath.Join(dir, "go.work"))
		inModule = inModule || fileStamp(filepath.Join(dir, "go.mod")) != ""
		if dir == filepath.Dir(dir) {
			return inModule
		}
	}
}

// A goPackage is what "go list" says of one.
type goPackage struct {
	Name, ImportPath, Dir                                 string
	Standard                                              bool
	Module                                                *goModule
	GoFiles, CgoFiles, CFiles, HFiles, SFiles, EmbedFiles []string
}

type goModule struct {
	Version string
	GoMod   string
	Replace *goModule
}

// editable tells whether the package's files can change while go.mod stays the same.
func (p *goPackage) editable() bool {
	m := p.Module
	return !p.Standard && (m == nil || m.Version == "" || m.Replace != nil && m.Replace.Version == "")
}

func (c *Compilation) dependOnPackages(listing *json.Decoder) error {
	var p goPackage
	for listing.More() {
		p = goPackage{}
		if err := listing.Decode(&p); err != nil {
			return err
		}
		c.Program.Go = c.Program.Go || p.ImportPath == modulePath+"/internal/engine/job"
		if !p.editable() || strings.HasPrefix(p.Dir, c.Kit.prefix()) {
			continue
		}
		if p.ImportPath != "command-line-arguments" {
			c.note(goFolder, p.Dir)
		}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.HFiles, p.SFiles, p.EmbedFiles) {
			c.Depend(filepath.Join(p.Dir, name))
		}
		if p.Module != nil && p.Module.GoMod != "" {
			c.Depend(p.Module.GoMod)
		}
	}
	if p.Name != "main" { // the program's own package comes last
		return fmt.Errorf("cannot run %s: it is package %s, not package main", c.Sources[0], p.Name)
	}
	return nil
}
