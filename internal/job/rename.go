package job

// Rename changes the call that this thread is reported to be in. A stream needs it, since it makes the
// calls of many kernel threads without letting go of the rank.
func (r *Rank) Rename(name string, pc uintptr) { r.call = call{name, pc} }
