package race

import (
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Lane says which threads of a kernel make an access. It is zero for the host.
type Lane struct {
	Kernel           job.Site // the launch
	Block, BlockSize device.Dim
	Thread           int
	Each             uint64 // the bytes of each thread from Thread on; 0 if it makes all, or Several
	Several          bool   // they are of one wave, in no such order
}

// A laneRecord is the Lane of a record's first bytes. Only its kernel holds for the rest.
type laneRecord struct {
	Lane
	bytes span
}

// SetLane names who makes the accesses and calls that follow.
func (c *Checker) SetLane(lane Lane) { c.actor().lane = lane }

// Minds reports whether the checker has any use for the accesses to some memory.
func (c *Checker) Minds(memory Range) bool {
	bytes := span{memory.Start, memory.End}
	if r, next := c.regionAt(bytes.start); r != nil || next < bytes.end || c.mappingAt(bytes.start) != nil {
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

func (c *Checker) laneOf(spans []span) laneRecord {
	lane := c.actor().lane
	if lane.Kernel == 0 {
		return laneRecord{}
	}
	lane.Several = lane.Several || lane.Each > 0 && len(spans) > 1
	return laneRecord{lane, span{spans[0].start, spans[len(spans)-1].end}}
}

// side words the access that touches a position.
func (c *Checker) side(from source, by laneRecord, position uint64, detail string) finding.Side {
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
