package bridge

// The subject of an event in shared memory.
const ( //c:race
	sharedFences = 1 << iota // it is not relaxed
	sharedAlone              // the rank has one thread
)

func (f *raceFeed) share(start, end uintptr, delta int) {
	countGranules(&f.link.shared, start, end, delta)
	if f.link.flagAllowance = 0; f.checker.Shares() {
		f.link.flagAllowance = int32(32 + 2*f.rank.Job.Config.Size) // enough for a few flags in each rank
	}
	f.link.flagsLeft = f.link.flagAllowance
}

// shared takes what orders ranks through the memory that they share.
func (f *raceFeed) shared(e raceEvent) {
	switch e.kind {
	case eventFlagStore:
		f.announce(raceEvent{kind: eventStore, subject: e.subject, start: e.start, end: e.end})
		f.checker.FlagStore(uintptr(e.subject), e.bytes())
		return
	case eventSharedRelease:
		f.checker.ReleaseShared(e.bytes(), e.subject&sharedFences != 0)
		return
	case eventSharedAcquire:
		f.checker.AcquireShared(e.bytes(), e.subject&sharedFences != 0)
	case eventFence:
		f.checker.Fence()
	}
	f.spins = e.subject&sharedAlone != 0
}

// drain serves a thread that cannot wait for its next call.
func (f *raceFeed) drain() {
	f.spins = false
	if f.read(""); f.spins {
		f.rank.Step()
	}
}
