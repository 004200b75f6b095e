package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/mpiio"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// These bindings serve every function that reads or writes a file. The generator takes the kind from its name.

func mpiFileAccess(c *call, kind mpiio.Kind, f *file, b datatype.Buffer, s *status) error {
	return mpiFileAccessAt(c, kind, f, 0, b, s)
}

func mpiFileAccessAt(_ *call, kind mpiio.Kind, f *file, offset int, b datatype.Buffer, s *status) error {
	return s.recordTransfer(f.Do(mpiio.Access{Kind: kind, Offset: offset, Buffer: b}))
}

func mpiFileIaccess(c *call, kind mpiio.Kind, f *file, b datatype.Buffer) (*request, error) {
	return mpiFileIaccessAt(c, kind, f, 0, b)
}

func mpiFileIaccessAt(c *call, kind mpiio.Kind, f *file, offset int, b datatype.Buffer) (*request, error) {
	q, err := f.Start(mpiio.Access{Kind: kind, Offset: offset, Buffer: b})
	if used := c.rank.On.Used; used.Heard() && err == nil {
		used(job.Use{Site: c.rank.Site(), Buffer: b, Request: q.Attachments(), Write: kind&mpiio.Write == 0, Nonblocking: true})
	}
	return c.started(q, err)
}

func mpiFileAccessBegin(c *call, kind mpiio.Kind, f *file, b datatype.Buffer) error {
	return mpiFileAccessAtBegin(c, kind, f, 0, b)
}

func mpiFileAccessAtBegin(_ *call, kind mpiio.Kind, f *file, offset int, b datatype.Buffer) error {
	return f.Begin(mpiio.Access{Kind: kind, Offset: offset, Buffer: b})
}

func mpiFileAccessEnd(_ *call, kind mpiio.Kind, f *file, _ address, s *status) error {
	return s.recordTransfer(f.End(kind))
}

func (s *status) recordTransfer(size int, err error) error {
	s.fill(abi.MPI_ANY_SOURCE, abi.MPI_ANY_TAG, size)
	return err
}
