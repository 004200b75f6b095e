package shmem

import (
	"math"

	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

// collective runs on the call's team or active set.
func (c call) collective(run func(*symmetric.Team) error) (int, error) {
	team, err := c.teamOf(c.team)
	switch {
	case c.activeSet != 0:
		set := symmetric.ActiveSet{Start: c.peStart, LogStride: c.logPeStride, Size: c.peSize, Sync: c.psync}
		team, err = c.self.Team(set, c.threadLevel == threadMultiple)
	case c.team == invalid:
		err = c.misuse("enters a collective on SHMEM_TEAM_INVALID").Advise("Only the members of a team take part in its collectives.")
	}
	if err != nil {
		return failed, err
	}
	return succeeded, run(team)
}

func (c call) barrier() (int, error) { return c.collective((*symmetric.Team).Barrier) }

func (c call) synchronize() (int, error) { return c.collective((*symmetric.Team).Sync) }

// broadcast leaves the root's destination alone on an active set, and fills it on a team.
func (c call) broadcast() (int, error) {
	return c.collective(func(team *symmetric.Team) error {
		return team.Broadcast(c.elements(c.dest), c.elements(c.source), c.peRoot, c.activeSet == 0)
	})
}

func (c call) collect() (int, error) {
	return c.collective(func(team *symmetric.Team) error {
		dest := c.elements(c.dest)
		dest.Count = math.MaxInt // only its object bounds it
		_, err := team.Collect(dest, c.elements(c.source), c.equal != 0)
		return err
	})
}

func (c call) allToAll() (int, error) {
	return c.collective(func(team *symmetric.Team) error {
		dest, source, err := c.strided()
		if err != nil {
			return err
		}
		return team.AllToAll(dest, source)
	})
}

func (c call) combine() (int, error) {
	return c.collective(func(team *symmetric.Team) error {
		return team.Reduce(c.elements(c.dest), c.elements(c.source), reduce.ByCode(uint32(c.op)))
	})
}
