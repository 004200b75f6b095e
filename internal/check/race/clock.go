package race

import (
	"slices"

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

func (c Clock) knows(e epoch) bool { return e.tick != 0 && e.entry < len(c) && c[e.entry] >= e.tick }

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
}

func (a *actor) now() epoch    { return epoch{a.entry, a.clock[a.entry]} }
func (a *actor) fenced() epoch { return epoch{a.entry + 1, a.clock[a.entry]} }
func (a *actor) tick()         { a.clock[a.entry]++ }

// A Cell is a clock in the segment, through which ranks synchronize. The zero Cell is empty.
type Cell struct {
	lock shm.Mutex
	at   shm.Offset
	size int
}

func (c *Checker) contents(cell *Cell) Clock { return shm.Slice[int64](c.segment, cell.at, cell.size) }

// Release makes all that this thread has completed known to whoever later acquires the cell.
func (c *Checker) Release(cell *Cell) {
	a := c.actor()
	c.publish(cell, a.clock)
	a.tick()
}

func (c *Checker) publish(cell *Cell, clock Clock) {
	cell.lock.Lock()
	defer cell.lock.Unlock()
	if len(clock) > cell.size {
		at := c.rank.Alloc(shm.SizeOf[int64](len(clock)))
		copy(shm.Slice[int64](c.segment, at, len(clock)), c.contents(cell))
		c.Free(cell)
		cell.at, cell.size = at, len(clock)
	}
	c.contents(cell).joined(clock)
}

// Acquire is the other half of Release.
func (c *Checker) Acquire(cell *Cell) { c.acquireInto(c.actor(), cell) }

func (c *Checker) acquireInto(a *actor, cell *Cell) {
	cell.lock.Lock()
	defer cell.lock.Unlock()
	a.clock = a.clock.joined(c.contents(cell))
}

// Read copies a cell, for a thread that will Learn it later.
func (c *Checker) Read(cell *Cell) Clock {
	cell.lock.Lock()
	defer cell.lock.Unlock()
	return slices.Clone(c.contents(cell))
}

// Learn is Acquire of what was Read.
func (c *Checker) Learn(clock Clock) {
	a := c.actor()
	a.clock = a.clock.joined(clock)
}

// Free empties a cell that nobody else is using.
func (c *Checker) Free(cell *Cell) {
	if cell.size > 0 {
		c.segment.Free(cell.at, shm.SizeOf[int64](cell.size))
	}
	cell.at, cell.size = 0, 0
}
