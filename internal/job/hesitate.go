package job

// Hesitate may let the other ranks of a seeded run go first. It comes before a lock is taken, since a
// rank that never waits would take all of its locks before any other had one.
func (r *Rank) Hesitate() {
	if r.Choose(ChooseUnbuffered, 2) == 1 {
		r.giveWay(1)
	}
}
