package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/mpiio"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

const (
	atAll   = mpiio.At | mpiio.Collective
	ordered = mpiio.Shared | mpiio.Collective
)

func (f *file) do(kind mpiio.Kind, offset int, b datatype.Buffer, s *status) error {
	size, err := f.Do(mpiio.Access{Kind: kind, Offset: offset, Buffer: b})
	s.fillTransfer(size)
	return err
}

func (f *file) start(kind mpiio.Kind, offset int, b datatype.Buffer) (*request, error) {
	started, err := f.Start(mpiio.Access{Kind: kind, Offset: offset, Buffer: b})
	check(err)
	return &request{Request: started, owner: &f.errorOwner}, nil
}

func (f *file) begin(kind mpiio.Kind, offset int, b datatype.Buffer) error {
	return f.Begin(mpiio.Access{Kind: kind, Offset: offset, Buffer: b})
}

func (f *file) end(kind mpiio.Kind, s *status) error {
	size, err := f.End(kind)
	s.fillTransfer(size)
	return err
}

func (s *status) fillTransfer(size int) { s.fill(abi.MPI_ANY_SOURCE, abi.MPI_ANY_TAG, size) }

func mpiFileRead(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Read, 0, b, s)
}

func mpiFileIread(_ *call, f *file, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Read, 0, b)
}

func mpiFileReadAt(_ *call, f *file, offset int, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Read|mpiio.At, offset, b, s)
}

func mpiFileIreadAt(_ *call, f *file, offset int, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Read|mpiio.At, offset, b)
}

func mpiFileReadAll(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Read|mpiio.Collective, 0, b, s)
}

func mpiFileIreadAll(_ *call, f *file, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Read|mpiio.Collective, 0, b)
}

func mpiFileReadAllBegin(_ *call, f *file, b datatype.Buffer) error {
	return f.begin(mpiio.Read|mpiio.Collective, 0, b)
}

func mpiFileReadAllEnd(_ *call, f *file, _ address, s *status) error {
	return f.end(mpiio.Read|mpiio.Collective, s)
}

func mpiFileReadAtAll(_ *call, f *file, offset int, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Read|atAll, offset, b, s)
}

func mpiFileIreadAtAll(_ *call, f *file, offset int, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Read|atAll, offset, b)
}

func mpiFileReadAtAllBegin(_ *call, f *file, offset int, b datatype.Buffer) error {
	return f.begin(mpiio.Read|atAll, offset, b)
}

func mpiFileReadAtAllEnd(_ *call, f *file, _ address, s *status) error {
	return f.end(mpiio.Read|atAll, s)
}

func mpiFileReadShared(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Read|mpiio.Shared, 0, b, s)
}

func mpiFileIreadShared(_ *call, f *file, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Read|mpiio.Shared, 0, b)
}

func mpiFileReadOrdered(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Read|ordered, 0, b, s)
}

func mpiFileReadOrderedBegin(_ *call, f *file, b datatype.Buffer) error {
	return f.begin(mpiio.Read|ordered, 0, b)
}

func mpiFileReadOrderedEnd(_ *call, f *file, _ address, s *status) error {
	return f.end(mpiio.Read|ordered, s)
}

func mpiFileWrite(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Write, 0, b, s)
}

func mpiFileIwrite(_ *call, f *file, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Write, 0, b)
}

func mpiFileWriteAt(_ *call, f *file, offset int, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Write|mpiio.At, offset, b, s)
}

func mpiFileIwriteAt(_ *call, f *file, offset int, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Write|mpiio.At, offset, b)
}

func mpiFileWriteAll(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Write|mpiio.Collective, 0, b, s)
}

func mpiFileIwriteAll(_ *call, f *file, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Write|mpiio.Collective, 0, b)
}

func mpiFileWriteAllBegin(_ *call, f *file, b datatype.Buffer) error {
	return f.begin(mpiio.Write|mpiio.Collective, 0, b)
}

func mpiFileWriteAllEnd(_ *call, f *file, _ address, s *status) error {
	return f.end(mpiio.Write|mpiio.Collective, s)
}

func mpiFileWriteAtAll(_ *call, f *file, offset int, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Write|atAll, offset, b, s)
}

func mpiFileIwriteAtAll(_ *call, f *file, offset int, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Write|atAll, offset, b)
}

func mpiFileWriteAtAllBegin(_ *call, f *file, offset int, b datatype.Buffer) error {
	return f.begin(mpiio.Write|atAll, offset, b)
}

func mpiFileWriteAtAllEnd(_ *call, f *file, _ address, s *status) error {
	return f.end(mpiio.Write|atAll, s)
}

func mpiFileWriteShared(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Write|mpiio.Shared, 0, b, s)
}

func mpiFileIwriteShared(_ *call, f *file, b datatype.Buffer) (*request, error) {
	return f.start(mpiio.Write|mpiio.Shared, 0, b)
}

func mpiFileWriteOrdered(_ *call, f *file, b datatype.Buffer, s *status) error {
	return f.do(mpiio.Write|ordered, 0, b, s)
}

func mpiFileWriteOrderedBegin(_ *call, f *file, b datatype.Buffer) error {
	return f.begin(mpiio.Write|ordered, 0, b)
}

func mpiFileWriteOrderedEnd(_ *call, f *file, _ address, s *status) error {
	return f.end(mpiio.Write|ordered, s)
}
