package race

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// A Clock is what a thread knows of every actor. It has two entries for each: the tick up to which the
// actor's completed accesses are known, and the tick up to which its merely fenced ones are.
type Clock []int64

// An epoch is a tick of one entry of a clock. The zero epoch has not come yet.
type epoch struct {
	entry int
	tick  int64
}

func (e epoch) moment() job.Moment { return job.Moment{Entry: e.entry, Tick: e.tick} }

func (c Clock) knows(e epoch) bool { return job.Knowledge(c).Has(e.moment()) }

func (c Clock) joined(other Clock) Clock {
	if len(other) > len(c) {
		c = append(c, make(Clock, len(other)-len(c))...)
	}
	for i, tick := range other {
		c[i] = max(c[i], tick)
	}
	return c
}

// An actor is a thread of a rank. It ticks only when it releases, so that accesses which nobody else
// could tell apart end alike, and merge.
type actor struct {
	entry int
	clock Clock

	isDevice, isStrand bool // a GPU stream; some waves of its kernel
	lane               Lane
	held               []held
}

func (a *actor) now() epoch    { return epoch{a.entry, a.clock[a.entry]} }
func (a *actor) fenced() epoch { return epoch{a.entry + 1, a.clock[a.entry]} }
func (a *actor) tick()         { a.clock[a.entry]++ }

func (c *Checker) contents(cell *job.SyncVar) Clock {
	return shm.Slice[int64](c.segment, cell.At, cell.Size)
}

// release makes all that this thread has completed known to whoever later acquires the cell.
func (c *Checker) release(cell *job.SyncVar) {
	a := c.actor()
	c.publish(cell, a.clock)
	a.tick()
}

func (c *Checker) publish(cell *job.SyncVar, clock Clock) {
	cell.Lock.Lock()
	defer cell.Lock.Unlock()
	if len(clock) > cell.Size {
		at := c.rank.Alloc(shm.SizeOf[int64](len(clock)))
		copy(shm.Slice[int64](c.segment, at, len(clock)), c.contents(cell))
		c.empty(cell)
		cell.At, cell.Size = at, len(clock)
	}
	c.contents(cell).joined(clock)
}

func (c *Checker) acquire(cell *job.SyncVar) { c.acquireInto(c.actor(), cell) }

func (c *Checker) acquireInto(a *actor, cell *job.SyncVar) {
	cell.Lock.Lock()
	defer cell.Lock.Unlock()
	a.clock = a.clock.joined(c.contents(cell))
}

func (c *Checker) learn(clock Clock) {
	a := c.actor()
	a.clock = a.clock.joined(clock)
}

// empty is for a cell that nobody else is using.
func (c *Checker) empty(cell *job.SyncVar) {
	if cell.Size > 0 {
		c.segment.Free(cell.At, shm.SizeOf[int64](cell.Size))
	}
	cell.At, cell.Size = 0, 0
}
