package job

import (
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// Alloc takes zeroed memory for the engine's own records. Without it the job cannot go on.
func (r *Rank) Alloc(size int) shm.Offset { return r.must(r.Job.Segment.Alloc(size)) }

// AllocRaw is Alloc for bytes that the caller will overwrite.
func (r *Rank) AllocRaw(size int) shm.Offset { return r.must(r.Job.Segment.AllocRaw(size)) }

func (r *Rank) must(at shm.Offset, err error) shm.Offset {
	r.MustFit(err)
	return at
}

// MustFit ends the job if the segment had no room.
func (r *Rank) MustFit(err error) {
	if err != nil {
		r.Fail(fault.Failed(fault.NoMem, "%v", err))
	}
}

// Shared is the job's one T behind a root. It is zeroed, and made by the first rank to ask.
func Shared[T any](r *Rank, root Root) *T { return Behind[T](r, r.Job.Root(root)) }

// Behind is Shared for any word in the segment.
func Behind[T any](r *Rank, word *shm.Word) *T {
	return shm.At[T](r.Job.Segment, r.Install(word, shm.SizeOf[T](1)))
}

// Install gives the offset in a word. The first rank to ask sets it, to size zeroed bytes.
func (r *Rank) Install(word *shm.Word, size int) shm.Offset {
	if word.Load() == 0 {
		if at := r.Alloc(size); !word.CompareAndSwap(0, int64(at)) {
			r.Job.Segment.Free(at, size)
		}
	}
	return shm.Offset(word.Load())
}
