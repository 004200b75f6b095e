package kernel

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A site is an instruction of a kernel with its callers, or a call or an instruction of the host.
type site struct {
	siteKey
	named job.Site // 0 until a kernel's is needed

	// What holds until the checker's epoch changes.
	epoch       uint64
	start, size uintptr
	region      *region
	shadow      *shadow // nil if the memory is not checked here
	forwards    bool

	period uint64
	stamp  stamp // without its thread

	ranges []race.Range // that have yet to be forwarded
	lane   race.Lane

	habits
	excused bool // what it reaches has been reported, and allowed
}

type siteKey struct {
	where uint64 // or for the host, the job.Site
	act   Act
	scope Scope
	host  hostKind
}

type hostKind uint8

const (
	inKernel hostKind = iota
	byCall
	byHost   // a load or a store
	byThread // a call in a kernel
)

type sites struct {
	recent [1 << slotBits]*site
	all    map[siteKey]*site
}

const slotBits = 10

func slotOf(a *Action) uint64 {
	return (a.Where + uint64(a.Act)) * 0x9e3779b97f4a7c15 >> (64 - slotBits)
}

func (c *Checker) siteOf(a *Action) *site {
	s := c.siteWith(siteKey{where: a.Where, act: a.Act, scope: a.Marks.scope()})
	c.recent[slotOf(a)] = s
	return s
}

func (c *Checker) siteWith(key siteKey) *site {
	if c.all == nil {
		c.all = map[siteKey]*site{}
	}
	if c.all[key] == nil {
		c.all[key] = &site{siteKey: key}
	}
	return c.all[key]
}

var actNames = [...]string{Load: "load", Store: "store", VolatileLoad: "volatile load", VolatileStore: "volatile store", AtomicLoad: "atomic", AtomicWrite: "atomic"}

func (c *Checker) name(s *site) job.Site {
	if s.host != inKernel {
		return job.Site(s.where)
	}
	if s.named == 0 {
		s.named = c.rank.SiteAt(actNames[s.act], c.program.Stack(s.where)...)
	}
	return s.named
}
