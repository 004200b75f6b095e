package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/simrun-hpc/simrun/internal/cache"
)

// digest gives a short key for a list of texts.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d %s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:10])
}

// locked runs work while no other simrun works on the same entry of the cache.
func (k *Kit) locked(entry string, work func() error) error {
	dir := filepath.Join(k.cache, "locks")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return &cacheError{k.cache, err}
	}
	lock, err := os.OpenFile(filepath.Join(dir, entry), os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return k.blameCache(err)
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return k.blameCache(err)
	}
	return k.blameCache(work())
}

// blameCache adds the way out to an error that comes from a full or read-only cache.
func (k *Kit) blameCache(err error) error {
	if _, done := errors.AsType[*cacheError](err); done {
		return err
	}
	for _, cause := range []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EACCES, syscall.ENOTDIR, syscall.ENOLCK} {
		if errors.Is(err, cause) {
			return &cacheError{k.cache, err}
		}
	}
	return err
}

type cacheError struct {
	cache string
	cause error
}

func (e *cacheError) Error() string {
	return fmt.Sprintf("cannot write to the cache %s: %v\n  Make room there, or set %s to a folder that you can write.", e.cache, e.cause, cache.Variable)
}

// emptyFolder makes a folder that holds nothing, whatever an interrupted build left there.
func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o755)
}

// replace puts a new file at path in one step, so that a running job never sees half of it.
// The caller holds the lock for path.
func replace(path string, create func(temporary string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary := path + ".new"
	_ = os.Remove(temporary)
	defer func() { _ = os.Remove(temporary) }() // renaming one link of a file onto another keeps both
	if err := create(temporary); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

func writeFile(path string, data []byte, mode fs.FileMode) error {
	return replace(path, func(temporary string) error { return os.WriteFile(temporary, data, mode) })
}

// A record says what an entry of the cache was made from and what it holds. It is written last, so
// an entry without one that still holds is built again.
type record struct {
	Facts   []fact
	Program *Program `json:",omitempty"`
}

// A fact is the state in which something was found when a record was written.
type fact struct {
	Kind  factKind
	Name  string
	State string
}

type factKind string

const (
	outputFile  factKind = "output"   // size and time of a file, relative to the entry
	userFile    factKind = "file"     // contents
	goFolder    factKind = "folder"   // names of the source files in it
	kitFile     factKind = "kit"      // contents of a file in whichever build is running
	embeddedDir factKind = "embedded" // contents of embedded sources
	toolInUse   factKind = "tool"     // which compiler is on the path
	simrunBuild factKind = "build"
)

// state looks at what a fact is about. What is missing or unreadable has the empty state.
func (k *Kit) state(kind factKind, name, entry string) string {
	switch kind {
	case outputFile:
		return fileStamp(filepath.Join(entry, name))
	case userFile:
		return hashFile(name)
	case goFolder:
		return hashGoFileNames(name)
	case kitFile:
		return hashFile(k.File(name))
	case embeddedDir:
		hash, _ := hashEmbedded(name)
		return hash
	case toolInUse:
		return toolsByVariable[name].identity()
	case simrunBuild:
		return k.id
	}
	return ""
}

func fileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func hashFile(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return digest(string(data))
}

func (k *Kit) note(r *record, kind factKind, name, entry string) {
	r.Facts = append(r.Facts, fact{kind, name, k.state(kind, name, entry)})
}

// noteOutputs adds every file below the folder sub of entry.
func (k *Kit) noteOutputs(r *record, entry, sub string) error {
	return fs.WalkDir(os.DirFS(entry), sub, func(name string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			k.note(r, outputFile, name, entry)
		}
		return err
	})
}

func (k *Kit) holds(r *record, entry string) bool {
	for _, f := range r.Facts {
		if k.state(f.Kind, f.Name, entry) != f.State {
			return false
		}
	}
	return len(r.Facts) > 0
}

// readRecord gives an empty record, which never holds, for one that is missing or damaged.
func readRecord(path string) *record {
	var r record
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &r) != nil {
		return &record{}
	}
	return &r
}

func (r *record) write(path string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return writeFile(path, data, 0o644)
}
