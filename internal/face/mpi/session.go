package mpi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

const (
	worldSet = "mpi://WORLD"
	selfSet  = "mpi://SELF"
)

var processSets = [...]string{worldSet, selfSet}

type session struct {
	errorOwner
	buffer comm.SendBuffer
	kinds  string // of memory
}

// withKinds gives the hints of an object the kinds of memory of its session, which is nil in the world model.
func (st *State) withKinds(s *session, hints *info.Info) *info.Info {
	kinds := st.worldKinds()
	if s != nil {
		kinds = s.kinds
	}
	if kinds != hint.DefaultMemoryKinds {
		check(hints.Set(hint.MemoryKinds, kinds))
	}
	return hints
}

var threadLevels = []string{"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"}

// Every session gets the highest thread level, since two of them may belong to different threads.
func mpiSessionInit(c *call, given *info.Info, handler *errhandler) (*session, error) {
	if level := hint.Word(given, "thread_level"); level != "" && !slices.Contains(threadLevels, level) {
		return nil, fault.New(fault.Arg, "%q is not a thread level", level)
	}
	c.open(abi.MPI_THREAD_MULTIPLE)
	c.keepSessionsApart()
	s := &session{errorOwner: errorOwner{errhandler: handler}, kinds: c.worldKinds()}
	if requested, set := given.Get(hint.MemoryKinds); set {
		s.kinds = hint.GrantKinds(requested)
	}
	return s, nil
}

func mpiSessionFinalize(c *call, s *session) (*session, error) {
	if c.openings.Load() == 1 {
		c.endpoint.Leave()
	}
	c.sessions.remove(s)
	c.shareBuffers()
	c.shut()
	return nil, nil
}

func mpiSessionGetInfo(_ *call, s *session) (*info.Info, error) {
	return infoOf("thread_level", "MPI_THREAD_MULTIPLE", hint.MemoryKinds, s.kinds), nil
}

func mpiSessionGetNumPsets(*call, *session, *info.Info) (int, error) { return len(processSets), nil }

func mpiSessionGetNthPset(_ *call, _ *session, _ *info.Info, n, capacity int, name chars) (int, error) {
	if n < 0 || n >= len(processSets) {
		return 0, fault.New(fault.Arg, "there is no process set %d among %d", n, len(processSets))
	}
	name.write(processSets[n], capacity)
	return len(processSets[n]) + 1, nil
}

func (st *State) processSet(name string) comm.Group {
	if strings.EqualFold(name, selfSet) {
		return st.endpoint.Self().Group()
	}
	if !strings.EqualFold(name, worldSet) {
		refuse(fault.Arg, "there is no process set %q", name)
	}
	return st.endpoint.World().Group()
}

func mpiSessionGetPsetInfo(c *call, _ *session, name string) (*info.Info, error) {
	return infoOf("mpi_size", strconv.Itoa(len(c.processSet(name)))), nil
}

func mpiGroupFromSessionPset(c *call, s *session, name string) (*group, error) {
	return c.newGroup(c.processSet(name), s), nil
}

func checkStringTag(tag string) string {
	if len(tag) >= abi.MPI_MAX_STRINGTAG_LEN {
		refuse(fault.Arg, "a tag of %d characters does not fit MPI_MAX_STRINGTAG_LEN", len(tag))
	}
	return tag
}

func mpiCommCreateFromGroup(c *call, members *group, tag string, given *info.Info, handler *errhandler) (*communicator, error) {
	return c.newCommunicator(c.endpoint.FromGroup(members.Group, checkStringTag(tag)), handler).in(members.session).with(given), nil
}

func mpiIntercommCreateFromGroups(c *call, local *group, leader int, remote handle, remoteLeader int,
	tag string, given *info.Info, handler *errhandler,
) (*communicator, error) {
	var others comm.Group
	if local.RankOf(c.rank.ID) == leader {
		others = c.groups.get(remote).Group
	}
	made, err := c.endpoint.InterFromGroups(local.Group, leader, others, remoteLeader, checkStringTag(tag))
	return c.newCommunicator(made, handler).in(local.session).with(given), err
}
