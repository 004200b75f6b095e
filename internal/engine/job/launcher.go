package job

import "os"

// LifelineVariable holds "FD:INODE" of a pipe that closes when the launcher ends.
const LifelineVariable = "SIMRUN_LIFELINE"

// Intact tells the launcher whether the words that never change still hold what Create wrote. It
// follows no list, so it ends whatever a rank has written over the segment.
func (j *Job) Intact() bool {
	first := j.First()
	if j.header.launcher != int64(os.Getpid()) || first.Size() != j.Config.Size {
		return false
	}
	for rank := range j.Config.Size {
		if r := j.record(first.ID(rank)); r.world != j.header.first || int(r.rank) != rank {
			return false
		}
	}
	return true
}
