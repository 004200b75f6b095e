package race

import (
	"cmp"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// A Lane says which threads of a kernel make an access. It is zero for the host.
type Lane struct {
	Kernel           job.Site // the launch
	Block, BlockSize device.Dim
	Thread           int
	Each             uint64 // the bytes of each thread from Thread on; 0 if it makes all, or Several
	Several          bool   // they are of one wave, in no such order
}

// A laneRun is the Lane of some bytes.
type laneRun struct {
	Lane
	bytes span
}

// A record keeps its first mostRuns. Only their kernel is known for the rest of its bytes.
const mostRuns = 1024

type laneRuns struct {
	at          shm.Offset
	count, room int
}

// SetLane names who makes the accesses and calls that follow.
func (c *Checker) SetLane(lane Lane) { c.actor().lane = lane }

// Minds reports whether the checker has any use for the accesses to some memory.
func (c *Checker) Minds(memory Range) bool {
	bytes := span{memory.Start, memory.End}
	if c.regions.Last(uintptr(bytes.start), uintptr(bytes.end)) != nil || c.mappingAt(bytes.start) != nil {
		return true
	}
	for i := range c.inFlight {
		if hull := c.inFlight[i].hull; hull.start < bytes.end && bytes.start < hull.end {
			return true
		}
	}
	return false
}

// MappingAt gives the memory around an address that several ranks load and store.
func (c *Checker) MappingAt(address uint64) (memory Range, found bool) {
	if m := c.mappingAt(address); m != nil {
		return Range{m.start, m.end}, true
	}
	return memory, false
}

// ObjectAt gives the rank's own window or symmetric allocation around an address. The name is empty if there is none.
func (c *Checker) ObjectAt(address uint64) (memory Range, name string) {
	if r, _ := c.regionAt(address); r != nil && r.name != nil {
		name, _ = r.name(int(address - r.start))
		memory = Range{r.start, r.end}
	}
	return memory, name
}

// PlainAt is Plain for an instruction whose site is known.
func (c *Checker) PlainAt(site job.Site, write bool, ranges []Range) {
	c.touch(source{rank: c.rank.ID, site: site, manner: plain | mannerOf(write)}, c.listOf(ranges))
}

// runOf gives that of one of the current access's spans.
func (c *Checker) runOf(spans []span, i int) laneRun {
	run := laneRun{c.actor().lane, spans[i]}
	run.Several = run.Several || run.Each > 0 && len(spans) > 1
	return run
}

func (c *Checker) runsOf(r *record) []laneRun {
	return shm.Slice[laneRun](c.segment, r.by.at, r.by.count)
}

func (c *Checker) noteLanes(r *record, spans []span) {
	for i := 0; i < len(spans) && r.by.count < mostRuns && c.actor().lane.Kernel != 0; i++ {
		c.addRun(r, c.runOf(spans, i))
	}
}

func (c *Checker) addRun(r *record, run laneRun) {
	if r.by.count > 0 && c.runsOf(r)[r.by.count-1].extend(run) || r.by.count == mostRuns {
		return
	}
	if r.by.count == r.by.room {
		grown := laneRuns{count: r.by.count, room: max(2*r.by.room, 1)}
		grown.at = c.rank.AllocRaw(shm.SizeOf[laneRun](grown.room))
		copy(shm.Slice[laneRun](c.segment, grown.at, grown.count), c.runsOf(r))
		c.freeRuns(r)
		r.by = grown
	}
	r.by.count++
	c.runsOf(r)[r.by.count-1] = run
}

// extend adds a run that goes on with the next threads and the next bytes.
func (r *laneRun) extend(next laneRun) bool {
	size := r.bytes.end - r.bytes.start
	each := cmp.Or(r.Each, size)
	if r.Several || next.Several || next.Kernel != r.Kernel || next.Block != r.Block || next.bytes.start != r.bytes.end ||
		cmp.Or(next.Each, next.bytes.end-next.bytes.start) != each || next.Thread != r.Thread+int(size/each) {
		return false
	}
	r.Each, r.bytes.end = each, next.bytes.end
	return true
}

func (c *Checker) freeRuns(r *record) {
	if r.by.room > 0 {
		c.segment.Free(r.by.at, shm.SizeOf[laneRun](r.by.room))
	}
}

// runAt finds the latest that holds a position, or else any.
func (c *Checker) runAt(r *record, position uint64) (found laneRun) {
	for _, run := range c.runsOf(r) {
		if found.Kernel == 0 || run.bytes.start <= position && position < run.bytes.end {
			found = run
		}
	}
	return found
}

// side words the access that touches a position.
func (c *Checker) side(from source, by laneRun, position uint64, detail string) finding.Side {
	j := c.rank.Job
	side := j.Side(from.rank, from.site, detail)
	if by.Kernel == 0 {
		return side
	}
	kernel, _ := j.Unresolved(by.Kernel)
	side.What += " in " + kernel
	if position < by.bytes.start || position >= by.bytes.end {
		return side
	}
	thread := by.Thread
	if by.Each > 0 && !by.Several {
		thread += int((position - by.bytes.start) / by.Each)
	}
	side.Who = device.Who(j.WorldRank(from.rank), by.Block, by.BlockSize.At(thread))
	if by.Several {
		side.What += " (or a later thread of its wave)"
	}
	return side
}
