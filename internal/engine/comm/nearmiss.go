package comm

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Miss is the one thing that keeps a message from a receive.
type Miss int

// The misses, the most telling first.
const (
	NoNearMiss Miss = iota
	MissesComm
	MissesTag
	MissesDestination
	MissesSource
)

// Misses compares a receive with a message.
func (receive Loose) Misses(message Loose) Miss {
	// A call that is given the world by mistake still has the numbers of the other communicator.
	if receive.Context != message.Context && (receive.Comm == worldName || message.Comm == worldName) && tagMatches(receive.Tag, message.Tag) &&
		(receive.From == message.From && receive.Dest == message.Dest || receive.To == message.To && receive.Source == message.Source) {
		return MissesComm
	}
	miss, count := NoNearMiss, 0
	for kind, differs := range [...]bool{
		MissesComm:        receive.Context != message.Context,
		MissesTag:         !tagMatches(receive.Tag, message.Tag),
		MissesDestination: receive.To != message.To,
		MissesSource:      receive.From != 0 && receive.From != message.From,
	} {
		if differs {
			miss, count = Miss(kind), count+1
		}
	}
	// A receive with two wildcards would be near to every message of another communicator.
	if count != 1 || miss == MissesComm && receive.From == 0 && receive.Tag == AnyTag {
		return NoNearMiss
	}
	return miss
}

// Word says how a receive misses a message.
func (m Miss) Word(j *job.Job, receive, message Loose) string {
	sender := j.Name(message.From)
	switch m {
	case MissesComm:
		if message.Comm == receive.Comm {
			message.Comm = "another one like it"
		}
		return fmt.Sprintf("%s receives on %s, but %s has sent on %s", j.Name(receive.To), receive.Comm, sender, message.Comm)
	case MissesTag:
		return fmt.Sprintf("%s receives tag %d, but %s has sent tag %d", j.Name(receive.To), receive.Tag, sender, message.Tag)
	case MissesDestination:
		return fmt.Sprintf("%s receives from %s, which has sent to %s instead", j.Name(receive.To), sender, j.Name(message.To))
	default:
		return fmt.Sprintf("%s receives from %s, but the message that it has is from %s", j.Name(receive.To), j.Name(receive.From), sender)
	}
}

// AsMessage words a message that was not received.
func (l Loose) AsMessage(j *job.Job) finding.Side {
	return j.Side(l.From, l.Site, fmt.Sprintf("to %s, tag %d, not received", j.Name(l.To), l.Tag))
}

// AsReceive words a receive that has got nothing.
func (l Loose) AsReceive(j *job.Job) finding.Side {
	source, tag := "any rank", "any tag"
	if l.From != 0 {
		source = j.NameAs(l.From, l.Source)
	}
	if l.Tag != AnyTag {
		tag = fmt.Sprintf("tag %d", l.Tag)
	}
	return j.Side(l.To, l.Site, fmt.Sprintf("from %s, %s, not matched", source, tag))
}

// leftoverRequest adds the message that an unfinished receive has nearly matched.
func (ep *Endpoint) leftoverRequest(q *Request) error {
	problem := fault.New(fault.Request, "a request was never completed").Advise("Wait for every request, or free it, before the rank finalizes.")
	problem.Parties = []finding.Side{q.side(), incidental(ep.Rank.Side(""))}
	if q.kind != kindReceive || q.done || !q.key.isPlain() {
		return problem
	}
	receive := q.loose()
	for _, message := range ep.unreceivedMessages() {
		if miss := receive.Misses(message); miss != NoNearMiss {
			problem.Message += ": " + miss.Word(ep.Rank.Job, receive, message)
			problem.Parties = slices.Insert(problem.Parties, 1, incidental(message.AsMessage(ep.Rank.Job)))
			break
		}
	}
	return problem
}

func incidental(side finding.Side) finding.Side {
	side.Incidental = true
	return side
}

// leftoverMessage leads with the send, and adds the receive that has nearly matched it.
func (ep *Endpoint) leftoverMessage(e *envelope) error {
	j, message := ep.Rank.Job, ep.loose(e)
	problem := fault.New(fault.Other, "a message was never received").Advise("Receive every message before the rank finalizes.")
	problem.Parties = []finding.Side{ep.senderSide(e)}
	if e.key.isPlain() {
		problem.Parties[0].What += ", on " + message.Comm
	}
	if more := int(ep.unexpectedCount) - 1; more > 0 {
		problem.Advice = fmt.Sprintf("It is one of %d that %s has left. %s", more+1, j.Name(message.To), problem.Advice)
	}
	for _, receive := range ep.postedReceives() {
		if miss := receive.Misses(message); miss != NoNearMiss && e.key.isPlain() {
			problem.Message += ": " + miss.Word(j, receive, message)
			problem.Parties = append(problem.Parties, incidental(receive.AsReceive(j)))
			break
		}
	}
	problem.Parties = append(problem.Parties, incidental(ep.Rank.Side("")))
	return problem
}

// truncation says why a message may have met a receive that is too small for it.
func (ep *Endpoint) truncation(q *Request, e *envelope) error {
	j, room := ep.Rank.Job, q.buffer.Size()
	problem := fault.New(fault.Truncate, "a message of %s does not fit a receive buffer of %d", finding.Count(e.size, "byte"), room).With(ep.senderSide(e))
	if q.listed {
		problem = problem.With(q.side())
	}
	// A program that handles this error may meet it for each message of a long queue.
	if !e.key.isPlain() || ep.postedCount+ep.unexpectedCount > maxStated {
		return problem
	}
	sent, expected := e.signature.Basic(), q.buffer.Signature().Basic()
	if sent != nil && expected != nil && sent != expected {
		return problem.Advise(fmt.Sprintf("The types differ too: %s sent, %s expected.", elements(e.size, sent), elements(room, expected)))
	}
	for _, message := range ep.unreceivedMessages() {
		if message.Bytes == room && message.Context == e.key.context() && message.Site != e.site && tagMatches(q.tag, message.Tag) && (q.peerID == 0 || q.peerID == message.From) {
			return problem.With(j.Side(message.From, message.Site, fmt.Sprintf("of %s, tag %d, which would fit", finding.Count(room, "byte"), message.Tag))).
				Advise("Both messages match this receive, which takes the first to arrive. If it is meant for the other, give them different tags.")
		}
	}
	for _, receive := range ep.postedReceives() {
		if receive.Bytes == e.size && receive.Context == e.key.context() && tagMatches(receive.Tag, e.tag) && (receive.From == 0 || receive.From == e.source.Owner) {
			return problem.With(j.Side(receive.To, receive.Site, "of "+finding.Count(e.size, "byte")+", posted later")).
				Advise("Both receives match this message, which goes to the first that was posted. If it is meant for the other, give them different tags.")
		}
	}
	advice := "A receive's count must be at least its message's. MPI_Probe and MPI_Get_count tell that beforehand."
	if sent != nil && sent == expected {
		advice = fmt.Sprintf("The send has %s, and the receive has room for %d. %s", elements(e.size, sent), room/sent.Size(), advice)
	}
	if q.tag == AnyTag {
		advice += " This receive takes any tag, so the message may be meant for another."
	}
	return problem.Advise(advice)
}

func elements(bytes int, t *datatype.Type) string {
	return fmt.Sprintf("%d %v", bytes/t.Size(), t.Signature(t.Size()))
}
