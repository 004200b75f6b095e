package comm

import (
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// maxStated bounds each list of a statement.
const maxStated = 64

// A Statement is what a thread tells an inquest about its wait, and about what its rank has left unmatched.
type Statement struct {
	Finalizing bool
	Meeting    *Meeting // the collective that it waits in
	Awaited    *Loose   // the receive or probe that it waits in
	Sending    *Loose   // the send that it waits in
	Posted     []Loose
	Unreceived []Loose // oldest first
}

// A Loose is a message or a receive that nothing has matched.
type Loose struct {
	Context      int64
	Comm         string
	From, To     job.ID // From is 0 for any source
	Source, Dest int    // in the communicator
	Tag, Bytes   int
	Site         job.Site
}

// probing words what a probe waits for.
type probing func() Loose

func (ep *Endpoint) testify(reason job.Reason) any {
	s := Statement{Posted: ep.postedReceives(), Unreceived: ep.unreceivedMessages()}
	s.Finalizing = strings.HasSuffix(strings.ToLower(ep.Rank.CallName()), "_finalize")
	switch about := reason.About.(type) {
	case probing:
		s.Awaited = new(about())
	case *Request:
		switch loose := about.loose(); {
		case about.kind == kindCollective:
			s.Meeting = new(about.participant.meeting())
			s.Finalizing = s.Finalizing || about.participant.own().purpose.name == nameHash(finalizeName, true)
		case !about.key.isPlain():
		case about.kind == kindSend:
			s.Sending = &loose
		case about.kind == kindReceive:
			s.Awaited = &loose
		}
	}
	return s
}

// isPlain tells ordinary messages from the engine's and from partitions, whose tags are not the program's.
func (k matchKey) isPlain() bool { return k.context() != 0 && k.context()%lanes == laneUser }

func (q *Request) loose() Loose {
	l := q.ep.incoming(q.key, q.peerID, q.tag, q.buffer.Size(), q.site)
	if q.kind == kindSend {
		l.From, l.To, l.Dest = l.To, l.From, q.peer
	}
	return l
}

func (ep *Endpoint) loose(e *envelope) Loose {
	return ep.incoming(e.key, e.source.Owner, e.tag, e.size, e.site)
}

func (ep *Endpoint) incoming(key matchKey, from job.ID, tag, bytes int, site job.Site) Loose {
	l := Loose{key.context(), "another communicator", from, ep.Rank.ID, key.source(), Undefined, tag, bytes, site}
	for c := ep.comms; c != nil; c = c.older {
		if c.context == l.Context {
			l.Comm, l.Dest = c.title(), c.rank
		}
	}
	return l
}

func (ep *Endpoint) postedReceives() (list []Loose) {
	for _, q := range ep.postedInOrder() {
		if q.key.isPlain() && len(list) < maxStated {
			list = append(list, q.loose())
		}
	}
	return list
}

func (ep *Endpoint) unreceivedMessages() (list []Loose) {
	for _, m := range ep.unreceived() {
		if m.envelope.key.isPlain() && len(list) < maxStated {
			list = append(list, ep.loose(m.envelope))
		}
	}
	return list
}

// title tells a communicator from the rank's others.
func (c *Comm) title() string {
	if c.Name != "" || c.record.made == 0 {
		return c.String()
	}
	return "the communicator from " + c.ep.Rank.Job.Side(c.ep.Rank.ID, c.record.made, "").Mention()
}
