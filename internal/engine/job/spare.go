package job

import "github.com/simrun-hpc/simrun/shm"

// A Spare hands the segment of one small job of goroutines on to the next, which saves a third of such a job's time.
type Spare struct{ segment *shm.Segment }

func (s *Spare) take(rootSize int) (*shm.Segment, error) {
	if s == nil || s.segment == nil {
		return shm.Create(layout, rootSize)
	}
	segment := s.segment
	s.segment = nil
	return segment, nil
}

// Close frees what the last job has left.
func (s *Spare) Close() {
	if s.segment != nil {
		_ = s.segment.Close() // nothing was stored, so nothing can be lost
	}
}

// Recycle is Close for a job whose ranks have all ended. It must return before the next job with the same Spare is made.
func (j *Job) Recycle() {
	j.release()
	if spare := j.Config.Spare; spare != nil && spare.segment == nil && j.Segment.Reset(shm.SizeOf[header](1)) {
		spare.segment = j.Segment
	} else {
		_ = j.Segment.Close() // as above
	}
}
