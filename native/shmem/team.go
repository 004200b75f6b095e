package shmem

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/symmetric"
)

// As in shmem.h. The predefined handles are the first that each table gives out.
const (
	invalid        = 0
	defaultContext = 1
	numContexts    = 1 // in a configuration's mask
)

// A handleTable never gives a handle out twice, so one that was destroyed stays recognisable.
type handleTable[T any] struct {
	live map[int]*T
	last int
}

var (
	teams    handleTable[symmetric.Team]
	contexts handleTable[symmetric.Context]
)

func (t *handleTable[T]) add(object *T) int {
	if object == nil {
		return invalid
	}
	if t.live == nil {
		t.live = map[int]*T{}
	}
	t.last++
	t.live[t.last] = object
	return t.last
}

// get gives nil and no error for the invalid handle.
func (t *handleTable[T]) get(handle int, noun string) (*T, error) {
	switch object := t.live[handle]; {
	case object != nil || handle == invalid:
		return object, nil
	case handle > 0 && handle <= t.last:
		return nil, misuse("uses a %s that was destroyed", noun)
	}
	return nil, misuse("passes %#x as a %s, which was never made", handle, noun)
}

func teamOf(handle int) (*symmetric.Team, error) { return teams.get(handle, "team") }

// optionalContext is for the calls that take SHMEM_CTX_INVALID.
func (c *call) optionalContext() (*symmetric.Context, error) {
	if c.ctx == defaultContext {
		return self.Default, nil
	}
	return contexts.get(c.ctx, "context")
}

func (c *call) context() (*symmetric.Context, error) {
	if c.ctx == invalid {
		return nil, misuse("communicates on SHMEM_CTX_INVALID")
	}
	return c.optionalContext()
}

func (c *call) teamPE() (int, error) {
	team, err := teamOf(c.team)
	if team == nil {
		return symmetric.None, err
	}
	return team.Me(), nil
}

func (c *call) teamSize() (int, error) {
	team, err := teamOf(c.team)
	if team == nil {
		return symmetric.None, err
	}
	return team.Size(), nil
}

func (c *call) translate() (int, error) {
	from, err := teamOf(c.team)
	if from == nil {
		return symmetric.None, err
	}
	to, err := teamOf(c.destTeam)
	if to == nil {
		return symmetric.None, err
	}
	return from.Translate(c.pe, to), nil
}

func (c *call) teamConfig() (int, error) {
	team, err := teamOf(c.team)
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
func handOver(team *symmetric.Team, config unsafe.Pointer, mask int, handle unsafe.Pointer) {
	if team != nil && mask != 0 {
		team.Contexts = int(*(*int32)(config))
	}
	*(*int)(handle) = teams.add(team)
}

func (c *call) splitStrided() (int, error) {
	var made *symmetric.Team
	parent, err := teamOf(c.team)
	valid := parent != nil && validConfig(c.config, c.configMask)
	if valid {
		made, valid, err = parent.SplitStrided(c.start, c.stride, c.size)
	}
	handOver(made, c.config, c.configMask, c.newTeam)
	return truth(!valid), err
}

func (c *call) split2D() (int, error) {
	var row, column *symmetric.Team
	parent, err := teamOf(c.team)
	if parent != nil && validConfig(c.config, c.configMask) && validConfig(c.yaxisConfig, c.yaxisMask) {
		row, column, err = parent.Split2D(c.size)
	}
	handOver(row, c.config, c.configMask, c.newTeam)
	handOver(column, c.yaxisConfig, c.yaxisMask, c.yaxisTeam)
	return truth(row == nil), err
}

func (c *call) destroyTeam() (int, error) {
	team, err := teamOf(c.team)
	if team == nil {
		return 0, err
	}
	delete(teams.live, c.team)
	for handle, context := range contexts.live {
		if context.Team == team {
			c.shared.removeContext(handle)
		}
	}
	return 0, team.Destroy()
}

// createContext ignores the options, which are promises that only allow a library to be faster.
func (c *call) createContext() (int, error) {
	*(*int)(c.newCtx) = invalid
	team, err := teamOf(c.team)
	if team == nil {
		return failed, err
	}
	*(*int)(c.newCtx) = c.shared.addContext(team.NewContext())
	return succeeded, nil
}

func (c *call) destroyContext() (int, error) {
	context, err := c.optionalContext()
	if context == nil {
		return 0, err
	}
	c.shared.removeContext(c.ctx)
	return 0, context.Destroy()
}

func (c *call) contextTeam() (int, error) {
	*(*int)(c.newTeam) = invalid
	context, err := c.optionalContext()
	if context == nil {
		return failed, err
	}
	for handle, team := range teams.live {
		if team == context.Team {
			*(*int)(c.newTeam) = handle
		}
	}
	return succeeded, nil
}
