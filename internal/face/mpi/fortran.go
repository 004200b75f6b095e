package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A fortranQuestion is what the Fortran face must know to translate a call.
// Asking through the MPI functions would report a bad argument twice, and under the wrong name.
type fortranQuestion struct { //c:fortran question_details
	name     address `c:"const char *"` // of the user's call
	subject  handle  // the object that the call is on, which may be invalid
	section  address `c:"const struct section *"`
	count    int
	datatype handle
	answer   int
}

// The states of a request.
const ( //c:fortran
	requestGone = iota
	requestUnderWay
	requestAtRest
)

// The questions.
const ( //c:fortran
	askPeers = iota
	askDestinations
	askSources
	askOwnRank
	askRequestState
	askCheckSection
	askSectionDatatype
	askRefuseSection
)

var fortranAnswers = []func(*State, *fortranQuestion) int{
	askPeers:           func(st *State, q *fortranQuestion) int { return st.role(q, comm.Alltoallw).Sends },
	askDestinations:    func(st *State, q *fortranQuestion) int { return st.role(q, comm.NeighborAlltoallw).Sends },
	askSources:         func(st *State, q *fortranQuestion) int { return st.role(q, comm.NeighborAlltoallw).Receives },
	askOwnRank:         (*State).ownRank,
	askRequestState:    (*State).requestState,
	askCheckSection:    (*State).checkSection,
	askSectionDatatype: (*State).sectionDatatype,
	askRefuseSection:   (*State).refuseSection,
}

// Fortran is the Go half of the Fortran face.
type Fortran struct{ *State }

// Serve answers a question. Its result is that of [State.Serve].
func (st Fortran) Serve(number int, caller uintptr, args *bridge.Args) uint64 {
	q := at[fortranQuestion](args[0], "question")
	f := function{name: readString(q.name, "name"), anytime: true, run: func(c *call, _ *arguments) error {
		c.owner = c.subjectOwner(q)
		q.answer = fortranAnswers[number](c.State, q)
		return nil
	}}
	return st.callWithoutRank(&f, &call{State: st.State, name: f.name, caller: caller, prepares: true}, args)
}

func (st *State) subjectOwner(q *fortranQuestion) *errorOwner {
	if cm := st.communicators.find(q.subject); cm != nil {
		return &cm.errorOwner
	}
	if w := st.windows.find(q.subject); w != nil {
		return &w.errorOwner
	}
	if f := st.files.find(q.subject); f != nil {
		return &f.errorOwner
	}
	return nil
}

// role has no blocks if the call itself is going to fail.
func (st *State) role(q *fortranQuestion, kind comm.Kind) comm.Role {
	if cm := st.communicators.find(q.subject); cm != nil && cm.Ready() {
		if role, err := cm.Role(kind, 0); err == nil {
			return role
		}
	}
	return comm.Role{}
}

func (st *State) ownRank(q *fortranQuestion) int {
	if cm := st.communicators.find(q.subject); cm != nil && cm.Ready() {
		return cm.Rank()
	}
	return -1
}

func (st *State) requestState(q *fortranQuestion) int {
	switch r := st.requests.find(q.subject); {
	case r == nil:
		return requestGone
	case r.Active() && !r.Done():
		return requestUnderWay
	}
	return requestAtRest
}

// checkSection refuses a count and datatype that reach outside the section. Any other fault in them
// is left to the call.
func (st *State) checkSection(q *fortranQuestion) int {
	if t := st.datatypes.find(q.datatype); t != nil && q.count > 0 && t.Fits(q.count) {
		at[section](uint64(q.section), "section").mustHold(q.count, t.Type)
	}
	return 0
}

func (st *State) sectionDatatype(q *fortranQuestion) int {
	t := st.committed(q.datatype)
	if !t.Fits(checkCount(q.count, "the count")) {
		refuseTooMany(q.count, t)
	}
	spread := at[section](uint64(q.section), "section").spread(q.count, t)
	return int(st.datatypes.handleOf(&dtype{Type: spread, committed: true}))
}

func (*State) refuseSection(*fortranQuestion) int {
	check(fault.New(fault.Buffer, "the buffer is an array section with gaps").Advise("This call needs a contiguous array."))
	return 0
}
