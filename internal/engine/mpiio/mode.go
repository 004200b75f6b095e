package mpiio

import (
	"math/bits"
	"os"

	"github.com/simrun-hpc/simrun/internal/fault"
)

// A Mode is a set of flags for Open.
type Mode int

// The flags, numbered as in the standard ABI.
const ( //c:mpi
	Append        Mode = 1 << iota // = MPI_MODE_APPEND
	Create                         // = MPI_MODE_CREATE
	DeleteOnClose                  // = MPI_MODE_DELETE_ON_CLOSE
	Exclusive                      // = MPI_MODE_EXCL
	ReadOnly                       // = MPI_MODE_RDONLY
	ReadWrite                      // = MPI_MODE_RDWR
	Sequential                     // = MPI_MODE_SEQUENTIAL
	UniqueOpen                     // = MPI_MODE_UNIQUE_OPEN
	WriteOnly                      // = MPI_MODE_WRONLY
)

const everyFlag = 2*WriteOnly - 1

func (m Mode) has(flags Mode) bool { return m&flags != 0 }

func (m Mode) check() error {
	switch {
	case m.has(^everyFlag) || bits.OnesCount(uint(m&(ReadOnly|ReadWrite|WriteOnly))) != 1:
		return fault.New(fault.Amode, "the mode is %d, and must have exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY", m)
	case m.has(ReadOnly) && m.has(Create|Exclusive):
		return fault.New(fault.Amode, "MPI_MODE_RDONLY does not go with MPI_MODE_CREATE or MPI_MODE_EXCL")
	case m.has(ReadWrite) && m.has(Sequential):
		return fault.New(fault.Amode, "MPI_MODE_RDWR does not go with MPI_MODE_SEQUENTIAL")
	}
	return nil
}

func (m Mode) systemFlags(first bool) int {
	flags := os.O_RDONLY
	if m.has(ReadWrite) {
		flags = os.O_RDWR
	} else if m.has(WriteOnly) {
		flags = os.O_WRONLY
	}
	if first && m.has(Create) {
		flags |= os.O_CREATE
		if m.has(Exclusive) {
			flags |= os.O_EXCL
		}
	}
	return flags
}

func (f *File) requireWritable() error {
	if f.mode.has(ReadOnly) {
		return fault.New(fault.ReadOnly, "%s was opened with MPI_MODE_RDONLY", f.system.Name())
	}
	return nil
}

func (f *File) requireSeekable() error {
	if f.mode.has(Sequential) {
		return fault.New(fault.UnsupportedOperation, "%s was opened with MPI_MODE_SEQUENTIAL", f.system.Name()).
			Advise("Such a file can be used only through its shared pointer.")
	}
	return nil
}
