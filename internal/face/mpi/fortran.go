package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A fortranQuestion is what the Fortran face must know to translate a call, as in c/call.h.
// Asking through the MPI functions would report a bad argument twice, and under the wrong name.
type fortranQuestion struct {
	name     address // of the user's call
	subject  handle  // the object that the call is on, which may be invalid
	section  address
	count    int
	datatype handle
	answer   int
}

// The states of a request.
const (
	requestGone = iota
	requestUnderWay
	requestAtRest
)

// fortranAnswers is in the order of enum question.
var fortranAnswers = []func(*fortranQuestion) int{
	func(q *fortranQuestion) int { return q.role(comm.Alltoallw).Sends },
	func(q *fortranQuestion) int { return q.role(comm.NeighborAlltoallw).Sends },
	func(q *fortranQuestion) int { return q.role(comm.NeighborAlltoallw).Receives },
	(*fortranQuestion).ownRank,
	(*fortranQuestion).requestState,
	(*fortranQuestion).checkSection,
	(*fortranQuestion).sectionDatatype,
	(*fortranQuestion).refuseSection,
}

// ServeFortran answers a question from the Fortran face. Its result is that of [Call].
func ServeFortran(number int, caller uintptr, args *bridge.Args) uint64 {
	q := at[fortranQuestion](args[0], "question")
	f := function{name: readString(q.name, "name"), anytime: true, run: func(c *call, _ *arguments) error {
		c.owner = q.errorOwner()
		q.answer = fortranAnswers[number](q)
		return nil
	}}
	return callWithoutRank(&f, &call{name: f.name, caller: caller}, args)
}

func (q *fortranQuestion) errorOwner() *errorOwner {
	if cm := communicators.find(q.subject); cm != nil {
		return &cm.errorOwner
	}
	if w := windows.find(q.subject); w != nil {
		return &w.errorOwner
	}
	if f := files.find(q.subject); f != nil {
		return &f.errorOwner
	}
	return nil
}

// role has no blocks if the call itself is going to fail.
func (q *fortranQuestion) role(kind comm.Kind) comm.Role {
	if cm := communicators.find(q.subject); cm != nil && cm.Ready() {
		if role, err := cm.Role(kind, 0); err == nil {
			return role
		}
	}
	return comm.Role{}
}

func (q *fortranQuestion) ownRank() int {
	if cm := communicators.find(q.subject); cm != nil && cm.Ready() {
		return cm.Rank()
	}
	return -1
}

func (q *fortranQuestion) requestState() int {
	switch r := requests.find(q.subject); {
	case r == nil:
		return requestGone
	case r.Active() && !r.Done():
		return requestUnderWay
	}
	return requestAtRest
}

// checkSection refuses a count and datatype that reach outside the section. Any other fault in them
// is left to the call.
func (q *fortranQuestion) checkSection() int {
	if t := datatypes.find(q.datatype); t != nil && q.count > 0 && t.Fits(q.count) {
		at[section](uint64(q.section), "section").mustHold(q.count, t.Type)
	}
	return 0
}

func (q *fortranQuestion) sectionDatatype() int {
	t := committed(q.datatype)
	if !t.Fits(checkCount(q.count, "the count")) {
		refuseTooMany(q.count, t)
	}
	spread := at[section](uint64(q.section), "section").spread(q.count, t)
	return int(datatypes.handleOf(&dtype{Type: spread, committed: true}))
}

func (q *fortranQuestion) refuseSection() int {
	check(fault.New(fault.Buffer, "the buffer is an array section with gaps").Advise("This call needs a contiguous array."))
	return 0
}
