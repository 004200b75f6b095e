package symmetric

import (
	"fmt"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// An ActiveSet is how collectives named their PEs before there were teams.
type ActiveSet struct {
	Start, LogStride, Size int
	Sync                   unsafe.Pointer // must be symmetric, but is never written
}

// Team gives the team of an active set, which all its PEs must ask for together the first time.
// If threads may be in several collectives at once, each Sync array has a team of its own.
func (p *PE) Team(set ActiveSet, threads bool) (*Team, error) {
	const maxLogStride = 30
	world := p.World
	if !world.has(set.Start) || !world.has(set.Size-1) || uint(set.LogStride) > maxLogStride || !world.has(set.Start+(set.Size-1)<<set.LogStride) {
		return nil, p.misuse(fault.Rank, "names an active set with start %d, log stride %d and size %d, but the PEs are 0 to %d", set.Start, set.LogStride, set.Size, p.Size()-1)
	}
	if distance := p.Me() - set.Start; distance < 0 || distance&(1<<set.LogStride-1) != 0 || distance>>set.LogStride >= set.Size {
		return nil, p.misuse(fault.Rank, "is not in the active set that it names, with start %d, log stride %d and size %d", set.Start, set.LogStride, set.Size)
	}
	o, err := p.check(wordAt(set.Sync, datatype.Int64), asWorkArray)
	if err != nil {
		return nil, err
	}
	tag := o.at + offsetIn(o, set.Sync)
	if !threads {
		if set.Sync, tag = nil, 0; set.Size == p.Size() {
			return world, nil
		}
	}
	if t := p.activeSets[set]; t != nil {
		return t, nil
	}
	group := make(comm.Group, set.Size)
	for i := range group {
		group[i] = world.comm.Peer(set.Start + i<<set.LogStride)
	}
	c := world.comm.Endpoint().FromGroup(group, fmt.Sprint("active set ", set.LogStride, tag))
	t := p.newTeam(c, "an active set of "+finding.Count(set.Size, "PE"))
	if p.activeSets == nil {
		p.activeSets = map[ActiveSet]*Team{}
	}
	p.activeSets[set] = t
	return t, nil
}
