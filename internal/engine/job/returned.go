package job

import (
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A returnedError is the latest misuse that a handler has given back to the program.
type returnedError struct {
	site   Site
	length int
	text   [240]byte
}

// Returned keeps misuse in a strict job, since mpi4py and its like turn it into an exception that ends the rank.
func (r *Rank) Returned(err error) {
	if !r.strict {
		return
	}
	if r.record.returned == 0 {
		r.record.returned = r.Alloc(shm.SizeOf[returnedError](1))
	}
	last := shm.At[returnedError](r.Job.Segment, r.record.returned)
	last.site, last.length = r.Site(), copy(last.text[:], err.Error())
}

// AddReturned gives the failure of a rank the misuse that may have led to it.
func (j *Job) AddReturned(f *finding.Finding, id ID) {
	if at := j.record(id).returned; at != 0 {
		last := shm.At[returnedError](j.Segment, at)
		f.Sides = append(f.Sides, j.Side(id, last.site, "had returned an error"))
		f.Advice = append(f.Advice, "That error was: "+string(last.text[:last.length])+".")
	}
}
