package shmem

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
)

const numContexts = 1 // SHMEM_TEAM_NUM_CONTEXTS

func (st *State) teamOf(handle int) (*symmetric.Team, error) { return st.teams.get(st, handle, "team") }

func (c call) teamPE() (int, error) {
	team, err := c.teamOf(c.team)
	if team == nil {
		return symmetric.None, err
	}
	return team.Me(), nil
}

func (c call) teamSize() (int, error) {
	team, err := c.teamOf(c.team)
	if team == nil {
		return symmetric.None, err
	}
	return team.Size(), nil
}

func (c call) translate() (int, error) {
	from, err := c.teamOf(c.team)
	if from == nil {
		return symmetric.None, err
	}
	to, err := c.teamOf(c.destTeam)
	if to == nil {
		return symmetric.None, err
	}
	return from.Translate(c.pe, to), nil
}

func (c call) teamConfig() (int, error) {
	team, err := c.teamOf(c.team)
	if team == nil || !validConfig(c.config, c.configMask) {
		return failed, err
	}
	if c.configMask != 0 {
		*(*int32)(c.config) = int32(team.Contexts)
	}
	return succeeded, nil
}

func validConfig(config unsafe.Pointer, mask int) bool {
	return mask == 0 || mask == numContexts && config != nil
}

// handOver gives the program a new team, or the invalid one for nil.
func (st *State) handOver(team *symmetric.Team, config unsafe.Pointer, mask int, handle unsafe.Pointer) {
	if team != nil && mask != 0 {
		team.Contexts = int(*(*int32)(config))
	}
	*(*int)(handle) = st.teams.add(team)
}

func (c call) splitStrided() (int, error) {
	var made *symmetric.Team
	parent, err := c.teamOf(c.team)
	valid := parent != nil && validConfig(c.config, c.configMask)
	if valid {
		made, valid, err = parent.SplitStrided(c.start, c.stride, c.size)
	}
	c.handOver(made, c.config, c.configMask, c.newTeam)
	return truth(!valid), err
}

func (c call) split2D() (int, error) {
	var row, column *symmetric.Team
	parent, err := c.teamOf(c.team)
	if parent != nil && validConfig(c.config, c.configMask) && validConfig(c.yaxisConfig, c.yaxisMask) {
		row, column, err = parent.Split2D(c.size)
	}
	c.handOver(row, c.config, c.configMask, c.newTeam)
	c.handOver(column, c.yaxisConfig, c.yaxisMask, c.yaxisTeam)
	return truth(row == nil), err
}

func (c call) destroyTeam() (int, error) {
	team, err := c.teamOf(c.team)
	if team == nil {
		return 0, err
	}
	delete(c.teams.live, c.team)
	for handle, context := range c.contexts.live {
		if context.Team == team {
			c.shared.removeContext(c.State, handle)
		}
	}
	return 0, team.Destroy()
}
