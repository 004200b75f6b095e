package kernel

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// What copies, fills, communication and the host's own code do to the device's memory.

// A caller is a kernel's thread in a library's call, whose buffers count as its own accesses.
type caller struct {
	block  *block
	thread int
}

// Calling begins a thread's call of a library.
func (l *Launch) Calling(of *device.Block, thread int) {
	b := l.blockOf(of)
	l.strands.Enter(l.strandOf(b, thread))
	l.callers[l.rank.Thread] = &caller{b, thread}
	l.races.SetLane(l.laneOf(b, thread))
}

// Returned ends it.
func (l *Launch) Returned() {
	l.races.SetLane(race.Lane{})
	delete(l.callers, l.rank.Thread)
	l.strands.Leave()
}

// Publish is for a call that fences and signals, as the start of a collective does.
func (c *Checker) Publish() {
	if by := c.callers[c.rank.Thread]; by != nil {
		by.block.launch.fence(by.block, by.thread, System)
		by.block.launch.signal(by.block, by.thread, System)
	}
}

// Learn is for a call that has waited for others.
func (c *Checker) Learn() {
	if by := c.callers[c.rank.Thread]; by != nil {
		by.block.launch.hear(by.block, by.thread)
	}
}

func (c *Checker) fenceCaller() {
	if by := c.callers[c.rank.Thread]; by != nil {
		by.block.launch.fence(by.block, by.thread, System)
	}
}

func (c *Checker) listenToCalls(on *job.Events) {
	c.races.BufferAccessed.Listen(func(a race.BufferAccess) { c.use(a.Site, a.Buffer, a.Size, a.Write) })
	on.Issued.Listen(c.issued)
	on.Fenced.Listen(func(*job.Attachments) { c.fenceCaller() })
	on.Completed.Listen(func(job.Completion) { c.fenceCaller() })
	on.FlagRead.Listen(func(job.Flag) { c.Learn() })
	on.KeyReleased.Listen(func(key uint64) {
		if r := c.regionAt(uintptr(key)); r != nil && !c.announcing {
			r.hostAtomics = true
		}
	})
	on.Accessed.Listen(func(a job.Access) {
		if r := c.regionAt(uintptr(a.Start)); !a.Flag && r.isOpenToHost() {
			c.touch(byHost, c.rank.SiteAt(a.Name, a.PC), uintptr(a.Start), uintptr(a.End), a.Name == actNames[Store])
		}
	})
}

func (c *Checker) issued(t *job.Transfer) {
	site := c.rank.Site()
	c.use(site, t.Origin, t.Origin.Size(), false)
	c.use(site, t.Result, t.Result.Size(), true)
	if by := c.callers[c.rank.Thread]; by != nil && t.Writes && t.Place.Owner != c.rank.ID { // which no other wave of this PE sees
		by.block.launch.fence(by.block, by.thread, System)
		by.block.launch.publish(by.block, by.thread, System)
	} else if t.Writes {
		c.Publish()
	}
	if t.Result.Count > 0 && t.Result.Size() <= 8 { // which may be a flag
		c.Learn()
	}
}

func (c *Checker) use(site job.Site, b datatype.Buffer, size int, write bool) {
	if size == 0 {
		return
	}
	for offset, length := range b.RunsAt(0, size) {
		start := uintptr(b.Base) + uintptr(offset)
		c.touch(byCall, site, start, start+uintptr(length), write)
	}
}

func (c *Checker) touch(kind hostKind, at job.Site, start, end uintptr, write bool) {
	key := siteKey{where: uint64(at), host: kind}
	if write {
		key.act = Store
	}
	if by := c.callers[c.rank.Thread]; by != nil && kind == byCall {
		key.host = byThread
		by.block.launch.touchInCall(by, c.siteWith(key), start, end)
		return
	}
	for listed := range c.live.Overlapping(start, end) {
		if r := *listed; r.shadow != nil {
			s := c.siteWith(key)
			s.region = r
			from := max(start, r.Start)
			c.enter(&access{site: s, stamp: c.hostStamp(s)}, r.shadow, from-r.Start, min(end, r.end())-from)
		}
	}
}

// hostStamp gives a site its last stamp again, unless its thread has synchronized since.
func (c *Checker) hostStamp(s *site) stamp {
	now := context{site: s, moment: c.races.Now()}
	if last := s.stamp.context(); last >= len(c.contexts) || c.contexts[last] != now {
		c.addWork(work{started: c.now(), moment: now.moment})
		s.stamp = c.newStamp(now)
	}
	return s.stamp
}

// touchInCall lets pass what lies in no region: a call's values are on simrun's own heap.
func (l *Launch) touchInCall(by *caller, s *site, start, end uintptr) {
	r, in := l.find(by.block, start)
	if r == nil || in == nil || start < r.Start || start >= r.end() {
		return
	}
	s.region = r
	now := access{site: s, block: by.block, stamp: l.newStamp(context{site: s, block: by.block}) | stamp(by.thread)}
	l.enter(&now, in, start-r.Start, min(end, r.end())-start)
}
