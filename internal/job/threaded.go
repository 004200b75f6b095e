package job

// Threaded reports whether Enter and Leave do more than note the call. If not, a face may leave them
// out of a call that touches nothing of the engine's. It needs no Enter.
func (r *Rank) Threaded() bool { return r.threaded }
