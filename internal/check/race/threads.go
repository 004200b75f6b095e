package race

// syncBuckets bounds the clocks kept for a program's mutexes and the like. Keys that share one hide races.
const syncBuckets = 4093

// A thread that takes an ended one's place in the clocks seems to follow it, so the latest few keep theirs.
const keptApart = 8

// threads is what orders the threads of one rank. A face that cannot tell them apart leaves
// job.Rank.Thread at 0, and the rank is then one actor.
type threads struct {
	byThread      map[int]*actor
	current       *actor
	currentThread int
	actors        []*actor
	retired       []*actor
	syncs         map[uint64]Clock
}

func (c *Checker) actor() *actor {
	if c.current == nil || c.currentThread != c.rank.Thread {
		c.current, c.currentThread = c.findActor(), c.rank.Thread
	}
	return c.current
}

func (c *Checker) findActor() *actor {
	if a := c.byThread[c.rank.Thread]; a != nil {
		return a
	}
	var a *actor
	if len(c.retired) > keptApart && c.rank.Thread >= 0 {
		a, c.retired = c.retired[0], c.retired[1:]
	} else {
		entry := 2 * int(c.shared.actors.Add(1)-1)
		a = &actor{entry: entry, clock: make(Clock, entry+2)}
		c.actors = append(c.actors, a)
	}
	a.tick()
	if c.byThread == nil {
		c.byThread, c.syncs = map[int]*actor{}, map[uint64]Clock{}
	}
	c.byThread[c.rank.Thread] = a
	return a
}

// releaseKey is release on something that only this rank's threads use, such as a mutex.
func (c *Checker) releaseKey(key uint64) {
	a := c.actor()
	c.syncs[key%syncBuckets] = c.syncs[key%syncBuckets].joined(a.clock)
	a.tick()
}

func (c *Checker) acquireKey(key uint64) { c.learn(c.syncs[key%syncBuckets]) }

// EndThread lets a later thread take the current one's place in the clocks.
func (c *Checker) EndThread() {
	if a := c.actor(); !a.isDevice {
		c.retired = append(c.retired, a)
	}
	delete(c.byThread, c.rank.Thread)
	c.current = nil
}

// outgoing is the clock that a transfer takes to its target, where it arrives behind all that this
// rank is known to have fenced.
func (c *Checker) outgoing(a *actor, reuse Clock) Clock {
	clock := append(reuse[:0], a.clock...)
	for _, own := range c.actors {
		if own.entry < len(clock) {
			clock[own.entry+1] = clock[own.entry]
		}
	}
	return clock
}
