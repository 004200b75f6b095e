package gpu

import (
	"os"
	"strconv"

	"github.com/simrun-hpc/simrun/internal/engine/symmetric"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// defaultMaxTeams is rocSHMEM's own limit, the world team included.
const defaultMaxTeams = 40

// A team has one order of collectives for the host and another for kernels, as in rocSHMEM.
type team struct{ host, kernels *symmetric.Team }

// contextHandle is rocshmem_ctx_t.
type contextHandle struct{ context, team handle }

func (c *call) findTeam(h handle) team {
	c.pe()
	t, found := c.teams[h]
	if !found {
		c.fail(fault.New(fault.Arg, "%s is passed a team that is not valid, or was destroyed", c.Name))
	}
	return t
}

func (c *call) teamMyPE(h handle) uint64 {
	if h == invalidTeam {
		return c.number(symmetric.None)
	}
	return c.number(c.findTeam(h).host.Me())
}

func (c *call) teamSize(h handle) uint64 {
	if h == invalidTeam {
		return c.number(symmetric.None)
	}
	return c.number(c.findTeam(h).host.Size())
}

func (c *call) translate(from handle, pe int, to handle) uint64 {
	if from == invalidTeam || to == invalidTeam {
		return c.number(symmetric.None)
	}
	return c.number(c.findTeam(from).host.Translate(pe, c.findTeam(to).host))
}

func maxTeams() int {
	for _, name := range []string{"ROCSHMEM_MAX_NUM_TEAMS", "ROC_SHMEM_MAX_NUM_TEAMS"} {
		if limit, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return limit
		}
	}
	return defaultMaxTeams
}

const refused = -1

func (c *call) split(parent handle, start, stride, size int, result *handle) uint64 {
	*result = invalidTeam
	if parent == invalidTeam {
		return 0
	}
	made, valid, err := c.findTeam(parent).host.SplitStrided(start, stride, size)
	c.check(err)
	if !valid {
		return c.number(refused)
	}
	return c.keepTeam(made, result)
}

func (c *call) splitGrid(parent handle, width int, row, column *handle) uint64 {
	*row, *column = invalidTeam, invalidTeam
	if parent == invalidTeam {
		return 0
	}
	across, down, err := c.findTeam(parent).host.Split2D(width)
	c.check(err)
	if across == nil {
		return c.number(refused)
	}
	return c.keepTeam(across, row) | c.keepTeam(down, column)
}

func (c *call) keepTeam(made *symmetric.Team, result *handle) uint64 {
	if made == nil {
		return 0
	}
	h := c.newHandle()
	const uncounted = 1 // the shared team
	if c.teams[h] = (team{made, made.Duplicate()}); !c.isNVSHMEM() && len(c.teams)-uncounted > maxTeams() {
		c.destroyTeam(h)
		return c.number(refused)
	}
	*result = h
	return 0
}

// destroyTeam passes over the predefined teams, as rocSHMEM does.
func (c *call) destroyTeam(h handle) uint64 {
	if h > nodeTeam {
		t := c.findTeam(h)
		delete(c.teams, h)
		c.check(t.host.Destroy())
		c.check(t.kernels.Destroy())
	}
	return 0
}

func (c *call) context(h handle) *symmetric.Context {
	c.pe()
	if c.contexts[h] == nil {
		c.fail(fault.New(fault.Arg, "%s is passed a context that is not valid, or was destroyed", c.Name).
			Advise("A context that a block creates is given to its first thread only, so keep it in a __shared__ variable."))
	}
	return c.contexts[h]
}

func (c *call) createContext(of handle, result *contextHandle) uint64 {
	if of == invalidTeam {
		return c.number(refused)
	}
	*result = contextHandle{c.newHandle(), of}
	c.contexts[result.context] = c.findTeam(of).host.NewContext()
	return 0
}

func (c *call) destroyContext(h handle) uint64 {
	c.check(c.context(h).Destroy())
	delete(c.contexts, h)
	return 0
}
