package toolchain

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// A Library is a part of simrun that is built from the embedded sources when a program first needs it.
type Library struct {
	Name string // one word
	// Inputs are the files and folders that the build sees, written or generated, by their paths in the repository.
	// A library with a Build function also lists the Go file that declares it.
	Inputs []string
	// FindInputs gives further inputs that take work to list.
	FindInputs func() ([]string, error)
	// Needs are the libraries that this one links. Editing one of them rebuilds this one too.
	Needs []*Library
	// Tools are the user's compilers that the result is tied to, as Fortran modules are to gfortran.
	// Such a library is in no release archive, and is built only for a program that names it.
	Tools []*Tool

	// Sonames are the names by which programs load the library. Each is a file in the result's lib.
	Sonames []string
	// ABI names the ABI of MPI that the library has, if any. A process can hold only one.
	ABI string
	// Link holds the flags with which C and C++ programs link the library, if they all may.
	Link []string
	// Headers, if set, spare a source file that includes none of them the wait for this library.
	// An entry that ends in a slash stands for a folder.
	Headers []string

	// Flags go to the compiler and the linker in [Build.SharedLibrary].
	Flags Flags
	// Build makes the library. By default, the C and C++ files among the inputs become each soname.
	Build func(*Build) error
}

var libraries []*Library

// RegisterLibrary makes a library known to the drivers and to the launcher.
func RegisterLibrary(l *Library) { libraries = append(libraries, l) }

func librariesWhere(keep func(*Library) bool) []*Library {
	return slices.DeleteFunc(slices.Clone(libraries), func(l *Library) bool { return !keep(l) })
}

// Need provides libraries, and those that they need, in the kit's folders.
func (k *Kit) Need(wanted ...*Library) error {
	missing := slices.DeleteFunc(slices.Clone(wanted), k.provided)
	return inParallel(len(missing), func(i int) error {
		l := missing[i]
		if err := k.Need(l.Needs...); err != nil {
			return err
		}
		return k.locked(k.id+"-"+l.Name, func() error { return k.gather(l) })
	})
}

func (k *Kit) provided(l *Library) bool {
	if _, known := k.ready.Load(l); known {
		return true
	}
	if !k.shipped(l) && !k.gathered(l) || slices.ContainsFunc(l.Needs, func(needed *Library) bool { return !k.provided(needed) }) {
		return false
	}
	k.ready.Store(l, true)
	return true
}

func (l *Library) recordIn(prefix string) string {
	return filepath.Join(prefix, "lib", "simrun", l.Name+".json")
}

func (k *Kit) shipped(l *Library) bool {
	return k.release != "" && fileStamp(l.recordIn(k.release)) != ""
}

func (k *Kit) gathered(l *Library) bool {
	return k.holds(readRecord(l.recordIn(k.prefix())), k.prefix())
}

// gather links a library's files from the store into this build's prefix.
func (k *Kit) gather(l *Library) error {
	if k.gathered(l) { // by another simrun, while this one waited for the lock
		return nil
	}
	key, inputs, err := l.key()
	if err != nil {
		return err
	}
	entry := filepath.Join(k.cache, "store", l.Name+"-"+key)
	return k.locked(filepath.Base(entry), func() error {
		if !k.holds(readRecord(l.recordIn(entry)), entry) {
			if err := k.build(l, inputs, entry); err != nil {
				return err
			}
		}
		outputs := readRecord(l.recordIn(entry)).Facts
		for _, output := range outputs {
			if err := linkFile(filepath.Join(entry, output.Name), filepath.Join(k.prefix(), output.Name)); err != nil {
				return err
			}
		}
		var gathered record
		for _, output := range outputs {
			k.note(&gathered, outputFile, output.Name, k.prefix())
		}
		if k.release != "" { // a face looks for the engine beside itself
			link := func(path string) error { return os.Symlink(filepath.Join(k.release, engineFile), path) }
			if err := k.locked(k.id, func() error { return replace(filepath.Join(k.prefix(), engineFile), link) }); err != nil {
				return err
			}
			k.note(&gathered, outputFile, engineFile, k.prefix())
		}
		for _, tool := range l.Tools {
			k.note(&gathered, toolInUse, tool.Variable, "")
		}
		return gathered.write(l.recordIn(k.prefix()))
	})
}

// linkFile shares a file's storage where the file system can, and copies it elsewhere.
func linkFile(from, to string) error { return placeFile(from, to, true) }

// copyFile is for tar, which gives up on a file that anyone links to while it is read.
func copyFile(from, to string) error { return placeFile(from, to, false) }

func placeFile(from, to string, shared bool) error {
	return replace(to, func(temporary string) error {
		if target, err := os.Readlink(from); err == nil {
			return os.Symlink(target, temporary)
		}
		if shared && os.Link(from, temporary) == nil {
			return nil
		}
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(temporary, data, 0o755)
	})
}

// key hashes all that the library is made from.
func (l *Library) key() (key string, inputs sources, err error) {
	var found []string
	if l.FindInputs != nil {
		if found, err = l.FindInputs(); err != nil {
			return "", nil, err
		}
	}
	if inputs, err = readSources(slices.Concat([]string{"internal/toolchain/shared_library.go"}, l.Inputs, found)...); err != nil {
		return "", nil, err
	}
	// Machines of several kinds may share a home.
	parts := []string{runtime.GOARCH, inputs.hash(), fmt.Sprintf("%q", [][]string{l.Sonames, l.Flags.Compile, l.Flags.Link})}
	for _, needed := range l.Needs {
		neededKey, _, err := needed.key()
		if err != nil {
			return "", nil, err
		}
		parts = append(parts, neededKey)
	}
	for _, tool := range l.Tools {
		if _, err := tool.Find(); err != nil {
			return "", nil, err
		}
		parts = append(parts, tool.identity())
	}
	return digest(parts...), inputs, nil
}

// A Build is the making of one library.
type Build struct {
	Kit     *Kit
	Library *Library
	Dir     string // holds the inputs, laid out as in the repository; commands run here
	Out     string // takes the result, in lib, include and so on

	inputs sources
}

func (k *Kit) build(l *Library, inputs sources, entry string) (err error) {
	b := &Build{Kit: k, Library: l, Dir: entry + ".work", Out: entry, inputs: inputs}
	defer func() {
		_ = os.RemoveAll(b.Dir)
		if err != nil {
			_ = os.RemoveAll(b.Out)
		}
	}()
	if err := errors.Join(emptyFolder(b.Dir), emptyFolder(b.Out), os.Mkdir(filepath.Join(b.Out, "lib"), 0o755)); err != nil {
		return err
	}
	if err := inputs.extract(b.Dir); err != nil {
		return err
	}
	if l.Build == nil {
		err = b.everySoname()
	} else {
		err = l.Build(b)
	}
	if err != nil {
		return err
	}
	var built record
	if err := k.noteOutputs(&built, entry, "."); err != nil {
		return err
	}
	return built.write(l.recordIn(entry))
}

// Run runs one step of the build. Its messages are shown only if it fails.
func (b *Build) Run(cmd *exec.Cmd) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	b.Kit.announce()
	cmd.Dir = b.Dir
	output, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	if bytes.Contains(bytes.ToLower(output), []byte(syscall.ENOSPC.Error())) {
		err = syscall.ENOSPC
	}
	return fmt.Errorf("cannot build simrun's %s library: %s: %w\n%s",
		b.Library.Name, filepath.Base(cmd.Path), err, strings.TrimSpace(string(output)))
}

// announce explains the wait, once.
func (k *Kit) announce() {
	k.announced.Do(func() {
		_, _ = fmt.Fprintf(k.messages, "simrun: building the native libraries into %s (only once)\n", k.cache)
	})
}
