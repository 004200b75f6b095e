package race

// A rule is what a write needs, besides order, for a later access to see it.
type rule struct {
	check  string
	advice []string
}

var (
	writerMustSync = &rule{"window-sync", []string{
		"A barrier or a message orders the ranks, but not their memory: the first has not synchronized the window after its store.",
		"Call MPI_Win_sync before the barrier or message, and again in the other rank after it. A fence does all three, and so do atomics that release and acquire.",
	}}
	readerMustSync = &rule{"window-sync", []string{
		"A barrier or a message orders the ranks, but not their memory: the second has not synchronized the window since.",
		"Call MPI_Win_sync after the barrier or message too. A fence does all three.",
	}}
)

// visibility gives the rule that an access breaks if it overlaps one that is ordered before it.
func (c *Checker) visibility(old *record, added *access) *rule {
	switch {
	case inOtherCopy(old, added) && old.isRemote():
		return ownerMustRefresh
	case inOtherCopy(old, added):
		return ownerMustPublish
	case !c.isStale(old, &added.source):
		return nil
	case added.clock.knows(old.whenFenced()):
		return readerMustSync
	default:
		return writerMustSync
	}
}
