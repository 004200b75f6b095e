package mpi

import "github.com/simrun-hpc/simrun/internal/fault"

// A lineage is the first object that a call was given, of those that derive from a session or from the world model.
type lineage struct {
	call    int
	session *session
	noun    string
}

// keepSessionsApart has each call's objects compared, from the first session on.
func (st *State) keepSessionsApart() {
	st.communicators.forgetRecent()
	st.windows.forgetRecent()
	st.groups.forgetRecent()
	st.requests.forgetRecent()
	st.communicators.vet = func(cm *communicator) { st.derivesFrom(cm.session, "communicator") }
	st.windows.vet = func(w *window) { st.derivesFrom(w.session, "window") }
	st.groups.vet = func(g *group) {
		if !g.isPredefined() {
			st.derivesFrom(g.session, "group")
		}
	}
	st.requests.vet = func(q *request) {
		if q.generalized == nil && q.owner != nil && q.owner.handle != 0 && q.owner.handle>>kindShift != st.sessions.kind {
			st.derivesFrom(q.owner.session, "request")
		}
	}
}

func (st *State) derivesFrom(s *session, noun string) {
	first := st.lineage
	switch {
	case first.call != st.rank.CallNumber():
		st.lineage = lineage{st.rank.CallNumber(), s, noun}
	case first.session != s:
		st.rank.Survivable("session", func() error {
			sources := [...]string{"one session", "another"}
			if first.session == nil {
				sources = [...]string{"the world model", "a session"}
			} else if s == nil {
				sources = [...]string{"a session", "the world model"}
			}
			return fault.New(fault.Session, "one call is given a %s from %s and a %s from %s", first.noun, sources[0], noun, sources[1]).
				Advise("All the objects of a call must derive from the same session, or all from MPI_Init.")
		})
	}
}
