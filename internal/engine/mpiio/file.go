// Package mpiio is MPI's file I/O on local files. Every rank opens the file itself and reads and writes
// it directly, so ranks synchronize only to agree on arguments, errors and the shared pointer.
package mpiio

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// record is what the ranks that opened a file share.
type record struct {
	pointer shm.Word
	access  shm.Mutex // held for each access in atomic mode
}

// A File is one rank's handle on a file that a communicator has opened.
type File struct {
	comm     *comm.Comm
	system   *os.File
	path     string // absolute, since the program may change its directory before it closes the file
	mode     Mode
	view     View
	position int
	atomic   bool
	pending  *splitAccess
	hints    info.Info // those that were given and taken
	at       shm.Offset
	record   *record
	attached job.Attachments
}

// Open is collective. It fails in every rank or in none.
func Open(c *comm.Comm, name string, mode Mode, hints *info.Info) (*File, error) {
	if err := c.RequireIntra(); err != nil {
		return nil, err
	}
	name = withoutPrefix(name)
	f := &File{comm: c.Private("open a file"), mode: mode, view: View{0, datatype.Byte, datatype.Byte, Native}}
	if err := f.open(name, f.permissions(hints)); err != nil {
		_ = f.system.Close() // it may not have been opened, and nothing was written
		f.comm.Free()
		return nil, err
	}
	f.TakeHints(hints)
	if f.events().FileOpened.Heard() {
		f.announceOpened()
	}
	return f, nil
}

// withoutPrefix drops the name of a file system, with which MPICH lets a path begin.
func withoutPrefix(name string) string {
	system, path, found := strings.Cut(name, ":")
	if found && slices.Contains([]string{"ufs", "nfs", "xfs", "gpfs", "lustre", "panfs", "pvfs2"}, strings.ToLower(system)) {
		return path
	}
	return name
}

func (f *File) permissions(hints *info.Info) fs.FileMode {
	text := hint.Word(hints, "file_perm")
	if mode, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 8, 9); err == nil {
		_ = f.hints.Set("file_perm", text)
		return fs.FileMode(mode)
	}
	return 0o666
}

func (f *File) open(name string, permissions fs.FileMode) error {
	open := func() (err error) {
		if f.system, err = os.OpenFile(name, f.mode.systemFlags(f.comm.Rank() == 0), permissions); err != nil {
			return systemFault(err)
		}
		status, err := f.system.Stat()
		switch {
		case err != nil:
			return systemFault(err)
		case status.IsDir():
			return systemFault(&fs.PathError{Op: "open", Path: name, Err: syscall.EISDIR})
		case f.mode.has(Append):
			f.position = int(status.Size())
		}
		f.path, err = filepath.Abs(name)
		return systemFault(err)
	}
	err := f.once("the mode", int(f.mode), func() error {
		if err := f.mode.check(); err != nil {
			return err
		}
		return open()
	})
	if err != nil {
		return err
	}
	if f.comm.Rank() != 0 {
		err = open()
	}
	if err = f.comm.Agree("open", err); err != nil {
		return err
	}
	rank := f.comm.Endpoint().Rank
	f.at = shm.Offset(f.decide("share", func() int {
		at := rank.Alloc(shm.SizeOf[record](1))
		shm.At[record](rank.Job.Segment, at).pointer.Store(int64(f.position))
		return int(at)
	}))
	f.record = shm.At[record](rank.Job.Segment, f.at)
	return nil
}

// Close is collective. The file is closed even if it fails.
func (f *File) Close() error {
	f.events().FileClosing.Announce(&f.attached)
	err := f.comm.Agree("close", cmp.Or(systemFault(f.system.Close()), f.requireIdle()))
	if f.mode.has(DeleteOnClose) {
		var removal error
		if f.comm.Rank() == 0 {
			removal = os.Remove(f.path)
		}
		if errors.Is(removal, fs.ErrNotExist) { // another communicator had it open too
			removal = nil
		}
		err = cmp.Or(err, f.comm.Agree("delete", systemFault(removal)))
	}
	if f.comm.Rank() == 0 {
		f.comm.Endpoint().Rank.Job.Segment.Free(f.at, shm.SizeOf[record](1))
	}
	f.comm.Free()
	return err
}

// Delete removes a file, but not a directory.
func Delete(name string) error {
	if err := syscall.Unlink(withoutPrefix(name)); err != nil {
		return systemFault(&fs.PathError{Op: "delete", Path: name, Err: err})
	}
	return nil
}

// Mode is what the file was opened with.
func (f *File) Mode() Mode { return f.mode }

// Group is the ranks that opened the file.
func (f *File) Group() comm.Group { return f.comm.Group() }

// Hints gives the hints in effect.
func (f *File) Hints() *info.Info {
	hints := f.hints.Clone()
	_ = hints.Set("filename", f.system.Name()) // left out if it is too long for a value
	_ = hints.Set(hint.MemoryKinds, hint.DefaultMemoryKinds)
	return hints
}

// TakeHints takes the one hint that can change once a file is open.
func (f *File) TakeHints(given *info.Info) {
	if kinds, set := given.Get(hint.AssertedMemoryKinds); set && hint.SupportsKinds(kinds) {
		_ = f.hints.Set(hint.AssertedMemoryKinds, kinds)
	}
}

// SetHints is TakeHints as a collective.
func (f *File) SetHints(given *info.Info) error {
	f.TakeHints(given)
	return f.comm.Agree("set hints", nil)
}

// Atomic reports whether accesses exclude each other.
func (f *File) Atomic() bool { return f.atomic }

// SetAtomic is collective.
func (f *File) SetAtomic(atomic bool) error {
	flag := 0
	if atomic {
		flag = 1
	}
	err := f.requireSame("the atomicity", flag)
	if err == nil {
		f.atomic = atomic
	}
	return err
}

// Sync is collective, and waits for the storage device.
func (f *File) Sync() error {
	var err error
	if !f.mode.has(ReadOnly) {
		f.comm.Endpoint().Rank.Outside(func() { err = f.system.Sync() })
	}
	if errors.Is(err, syscall.EINVAL) { // a device such as /dev/null has nothing to write back
		err = nil
	}
	defer f.events().FileSynced.Announce(&f.attached)
	return f.comm.AgreeIfAllCome("sync", cmp.Or(systemFault(err), f.requireIdle()))
}

// Size is the length of the file in bytes.
func (f *File) Size() (int, error) {
	status, err := f.system.Stat()
	if err != nil {
		return 0, systemFault(err)
	}
	return int(status.Size()), nil
}

// SetSize is collective.
func (f *File) SetSize(size int) error {
	return f.resize(size, func() error { return systemFault(f.system.Truncate(int64(size))) })
}

// Preallocate is collective. It fills a shorter file up with zeros, so that a lack of space shows now.
func (f *File) Preallocate(size int) error {
	return f.resize(size, func() error {
		at, err := f.Size()
		for zeros := make([]byte, stageSize); at < size && err == nil; at += len(zeros) {
			_, err = f.system.WriteAt(zeros[:min(len(zeros), size-at)], int64(at))
		}
		return systemFault(err)
	})
}

func (f *File) resize(size int, action func() error) error {
	if size < 0 {
		return fault.New(fault.Arg, "the size is negative (%d)", size)
	}
	if err := cmp.Or(f.requireWritable(), f.requireSeekable(), f.requireIdle()); err != nil {
		return err
	}
	return f.once("the size", size, action)
}
