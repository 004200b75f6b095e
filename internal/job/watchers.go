package job

import "github.com/simrun-hpc/simrun/shm"

// Watchers locates, for a face in C, the word of each rank that says whether Touched has anything to do.
func (w World) Watchers() (first *shm.Word, stride int) {
	return &w.job.record(w.ID(0)).watchers, shm.SizeOf[record](1)
}
