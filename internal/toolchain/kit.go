// Package toolchain turns what a user names into something that can be started: it builds simrun's
// native libraries when they are first needed, builds and caches source files, and drives compilers.
//
// A face or a language joins in a file of its own, by declaring a [Library], a [Language] or a
// [Driver] and registering it from an init function.
//
// The cache holds:
//
//	store/NAME-KEY/   one library, keyed by the hash of its own inputs
//	builds/ID/        a prefix (bin, include, lib) that gathers the libraries of one build of simrun
//	programs/KEY/     users' source files, built
//	go/               the go command's own files, where there is no home for them
//
// A release archive is such a prefix around the binary, and is looked at first.
package toolchain

import (
	"debug/elf"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/internal/cache"
)

// releaseMark is the file in a release's prefix that holds the ID of the build it belongs to.
const releaseMark = "lib/simrun/build"

// A Kit is one build of simrun's libraries and headers.
type Kit struct {
	// Race asks for programs that report their plain loads and stores.
	Race bool
	// Checked asks for programs that are started with the hooks of their allocator.
	Checked bool
	// Debug asks for source files to be built without optimisation.
	Debug bool

	abi      *ABI // what the drivers build for; nil for the standard ABI
	messages io.Writer
	binary   string
	id       string
	release  string // the prefix around the binary, or empty
	cache    string
	ready    sync.Map // of the libraries known to be in place

	announced sync.Once
}

// Open finds the libraries of the running binary. Progress and compilers' messages go to messages.
func Open(messages io.Writer) (*Kit, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	k := &Kit{messages: messages, binary: binary}
	if k.id, err = buildID(binary); err != nil {
		return nil, err
	}
	if k.cache, err = cacheFolder(); err != nil {
		return nil, err
	}
	around := filepath.Dir(filepath.Dir(binary))
	if id, err := os.ReadFile(filepath.Join(around, releaseMark)); err == nil {
		if string(id) != k.id {
			return nil, fmt.Errorf("the libraries in %s come from another build of simrun; unpack the whole release archive again", around)
		}
		k.release = around
	}
	return k, nil
}

// buildID names this build. The linker's note is far quicker to read than the sources are to hash.
func buildID(binary string) (string, error) {
	if file, err := elf.Open(binary); err == nil {
		defer func() { _ = file.Close() }()
		const shortestHash = 40 // a packager may set the ID to nothing, or to a word
		if note := file.Section(".note.go.buildid"); note != nil && note.Size > shortestHash {
			id, err := note.Data()
			return digest(string(id)), err
		}
	}
	return hashEmbedded(".")
}

func cacheFolder() (string, error) {
	dir := cache.Folder()
	if strings.ContainsAny(dir, ":;,") {
		return "", fmt.Errorf("the linker cannot search the cache %s, whose path holds one of : ; , (set %s to another folder)", dir, cache.Variable)
	}
	return filepath.Abs(dir)
}

// prefix is where this build's libraries are gathered in the cache.
func (k *Kit) prefix() string { return filepath.Join(k.cache, "builds", k.id) }

// Folders lists the folders of this name ("lib", "include") in the order to search them.
func (k *Kit) Folders(name string) []string {
	if k.release == "" {
		return []string{filepath.Join(k.prefix(), name)}
	}
	return []string{filepath.Join(k.release, name), filepath.Join(k.prefix(), name)}
}

// File finds a file of a library that [Kit.Need] has provided, such as "lib/mpi.jar".
func (k *Kit) File(name string) string {
	places := k.Folders(name)
	if _, err := os.Stat(places[0]); err == nil {
		return places[0]
	}
	return places[len(places)-1]
}

// Flags are arguments for a compiler.
type Flags struct{ Compile, Link []string }

// Plus gives the flags of both.
func (f Flags) Plus(more Flags) Flags {
	return Flags{slices.Concat(f.Compile, more.Compile), slices.Concat(f.Link, more.Link)}
}

func prefixEach(flag string, values []string) []string {
	flags := make([]string, len(values))
	for i, value := range values {
		flags[i] = flag + value
	}
	return flags
}

// NeedsLinux says why something cannot be done on this system, or is nil on Linux.
func NeedsLinux(what string) error {
	if runtime.GOOS == "linux" {
		return nil
	}
	return fmt.Errorf("%s needs Linux; on %s, simrun runs Go programs with -mode goroutine", what, runtime.GOOS)
}
