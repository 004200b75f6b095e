package shmem

import "github.com/simrun-hpc/simrun/internal/engine/symmetric"

// optionalContext is for the calls that take SHMEM_CTX_INVALID.
func (c call) optionalContext() (*symmetric.Context, error) {
	if c.ctx == defaultContext {
		return c.self.Default, nil
	}
	return c.contexts.get(c.State, c.ctx, "context")
}

func (c call) context() (*symmetric.Context, error) {
	if c.ctx == invalid {
		return nil, c.misuse("communicates on SHMEM_CTX_INVALID")
	}
	return c.optionalContext()
}

// createContext ignores the options, which are promises that only allow a library to be faster.
func (c call) createContext() (int, error) {
	*(*int)(c.newCtx) = invalid
	team, err := c.teamOf(c.team)
	if team == nil {
		return failed, err
	}
	*(*int)(c.newCtx) = c.shared.addContext(c.State, team.NewContext())
	return succeeded, nil
}

func (c call) destroyContext() (int, error) {
	context, err := c.optionalContext()
	if context == nil {
		return 0, err
	}
	c.shared.removeContext(c.State, c.ctx)
	return 0, context.Destroy()
}

func (c call) contextTeam() (int, error) {
	*(*int)(c.newTeam) = invalid
	context, err := c.optionalContext()
	if context == nil {
		return failed, err
	}
	for handle, team := range c.teams.live {
		if team == context.Team {
			*(*int)(c.newTeam) = handle
		}
	}
	return succeeded, nil
}
