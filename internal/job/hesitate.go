package job

// Hesitate may let the other ranks of a seeded run go first. It goes with the taking of a lock, since
// a rank that never waits would be done with its locks before any other asked for one.
func (r *Rank) Hesitate() {
	if r.Choose(ChooseUnbuffered, 2) == 1 {
		r.giveWay(1)
	}
}
