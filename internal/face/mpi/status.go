package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// status is MPI_Status. Its size is split because the whole is aligned only as an int.
type status struct { //c:status standard_status
	source, tag, errorCode int32
	sizeLow, sizeHigh      uint32 // in packed bytes
	cancelled              int32
	_                      [2]int32
}

func optionalStatus(word uint64) *status {
	if word == abi.MPI_STATUS_IGNORE {
		return nil
	}
	return at[status](word, "status")
}

func optionalStatuses(word uint64, length int) []status {
	if word == abi.MPI_STATUSES_IGNORE {
		return nil
	}
	return array[status](address(word), "array_of_statuses", length)
}

func (s *status) size() int { return int(s.sizeHigh)<<32 | int(s.sizeLow) }

func (s *status) setSize(size int) { s.sizeLow, s.sizeHigh = uint32(size), uint32(size>>32) }

// fill describes a transfer, unless the status is ignored. The error field is not a single call's to set.
func (s *status) fill(source, tag, size int) {
	if s != nil {
		s.source, s.tag, s.cancelled = int32(source), int32(tag), 0
		s.setSize(size)
	}
}

// fillEmpty gives the status of a null or inactive request.
func (s *status) fillEmpty() {
	if s != nil {
		*s = status{source: abi.MPI_ANY_SOURCE, tag: abi.MPI_ANY_TAG}
	}
}

// record stores an outcome in a status that may be ignored, and passes its error on.
func (s *status) record(outcome comm.Status, err error) error {
	s.fill(outcome.Source, outcome.Tag, outcome.Bytes)
	if s != nil && outcome.Cancelled {
		s.cancelled = 1
	}
	return err
}

func (s *status) await(q *comm.Request, err error) error {
	if err != nil {
		return err
	}
	err = s.record(q.Wait())
	q.Recycle()
	return err
}

func mpiGetCount(_ *call, s *status, t *dtype) (int, error) {
	switch {
	case s.size() == 0:
		return 0, nil
	case t.Size() == 0 || s.size()%t.Size() != 0:
		return abi.MPI_UNDEFINED, nil
	}
	return s.size() / t.Size(), nil
}

func mpiGetElements(_ *call, s *status, t *dtype) (int, error) {
	if n, whole := t.Elements(s.size()); whole {
		return n, nil
	}
	return abi.MPI_UNDEFINED, nil
}

func mpiStatusSetElements(_ *call, s *status, t *dtype, count int) error {
	s.setSize(t.SizeOfElements(checkCount(count, "count")))
	return nil
}

func mpiStatusGetSource(_ *call, s *status) (int, error) { return int(s.source), nil }

func mpiStatusGetTag(_ *call, s *status) (int, error) { return int(s.tag), nil }

func mpiStatusGetError(_ *call, s *status) (int, error) { return int(s.errorCode), nil }

func mpiTestCancelled(_ *call, s *status) (bool, error) { return s.cancelled != 0, nil }

func mpiStatusSetSource(_ *call, s *status, source int) error {
	s.source = int32(source)
	return nil
}

func mpiStatusSetTag(_ *call, s *status, tag int) error {
	s.tag = int32(tag)
	return nil
}

func mpiStatusSetError(_ *call, s *status, code int) error {
	s.errorCode = int32(code)
	return nil
}

func mpiStatusSetCancelled(_ *call, s *status, cancelled int) error {
	s.cancelled = int32(cancelled)
	return nil
}
