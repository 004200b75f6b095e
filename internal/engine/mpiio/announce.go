package mpiio

import (
	"cmp"
	"path/filepath"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

func (f *File) events() *job.Events { return &f.comm.Endpoint().Rank.On }

// announceOpened passes over a device, such as /dev/null.
func (f *File) announceOpened() {
	status, err := f.system.Stat()
	if err != nil || !status.Mode().IsRegular() {
		return
	}
	path, _ := filepath.EvalSymlinks(f.path)
	isEmpty := func() bool {
		now, err := f.system.Stat()
		return err == nil && now.Size() == 0
	}
	f.events().FileOpened(job.File{Handle: &f.attached, Path: cmp.Or(path, f.path), Opening: f.comm.Context(), IsEmpty: isEmpty})
}

// announceAccess takes the number of bytes of the buffer that were moved.
func (f *File) announceAccess(a Access, view View, position, size int) {
	if size == a.Buffer.Size() {
		size = view.sizeInFile(a.Buffer)
	} else if view.Representation == External32 {
		return
	}
	f.events().FileAccessed(job.FileAccess{
		Handle: &f.attached, Runs: view.runs(position*view.Unit.Size(), size), Buffer: a.Buffer, Write: a.Kind.has(Write), Atomic: f.atomic,
	})
}
