package cause

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// atFault reports whether a wait may be where the trouble is. One that only waits for a rank which is itself stuck
// on a third is not: whatever it has nearly matched may be for later.
func (q *inquest) atFault(w *witness) bool {
	peer := q.of[w.peer]
	if peer == nil || peer.Finalizing {
		return true
	}
	for range len(q.of) {
		if peer.id == w.id {
			return true
		}
		if peer.Meeting != nil {
			return slices.Contains(q.absent(*peer.Meeting), w.id)
		}
		if peer = q.of[peer.peer]; peer == nil {
			break
		}
	}
	return false
}

type nearMiss struct {
	miss             comm.Miss
	waiter           *witness
	receive, message comm.Loose
}

var missAdvice = map[comm.Miss]string{
	comm.MissesComm:        "Ranks and tag agree, but a message matches only a receive on its own communicator. Check which one each call is given.",
	comm.MissesTag:         "Only the tag differs. Check both tags, or else the order of the calls, if that message is meant for a later receive.",
	comm.MissesDestination: "Tag and communicator agree, and nothing receives that message where it went. Check the send's destination and the receive's source.",
}

// nearMiss finds the message and the receive that differ in the most telling way.
func (q *inquest) nearMiss() *cause {
	sentBy := map[job.ID][]comm.Loose{}
	for _, w := range q.witnesses {
		for _, message := range w.Unreceived {
			if q.of[w.id] == w {
				sentBy[message.From] = append(sentBy[message.From], message)
			}
		}
	}
	var best *nearMiss
	for _, w := range q.witnesses {
		for _, m := range q.missesOf(w, sentBy) {
			if (best == nil || m.miss < best.miss) && q.atFault(w) {
				best = &m
			}
		}
	}
	if best == nil {
		return nil
	}
	c := &cause{rank: best.waiter.id, headline: best.miss.Word(q.Job, best.receive, best.message), advice: missAdvice[best.miss]}
	if to := q.of[best.message.To]; best.waiter.Sending != nil && to.Sending != nil {
		c.advice = "Both ranks wait in a send. If the receive for this message is posted later, the code relies on buffering. Otherwise: " + c.advice
	}
	if sender := q.of[best.message.From]; sender == nil || sender.Sending == nil || sender.Sending.Site != best.message.Site {
		c.sides = append(c.sides, best.message.AsMessage(q.Job))
	}
	if best.waiter.Awaited == nil {
		c.sides = append(c.sides, best.receive.AsReceive(q.Job))
	}
	return c
}

func (q *inquest) missesOf(w *witness, sentBy map[job.ID][]comm.Loose) (misses []nearMiss) {
	if w.Sending != nil && q.of[w.Sending.To] != nil {
		// A receive from any source that nobody waits for is likely to stand by for something else.
		for _, receive := range q.of[w.Sending.To].Posted {
			if miss := receive.Misses(*w.Sending); receive.From == w.id && miss != comm.NoNearMiss {
				misses = append(misses, nearMiss{miss, w, receive, *w.Sending})
			}
		}
	}
	if w.Awaited == nil {
		return misses
	}
	for _, message := range slices.Concat(w.Unreceived, sentBy[w.Awaited.From]) {
		if miss := w.Awaited.Misses(message); miss != comm.NoNearMiss && miss != comm.MissesSource && (message.To == w.id || q.isStray(message)) {
			misses = append(misses, nearMiss{miss, w, *w.Awaited, message})
		}
	}
	return misses
}

// isStray reports whether a message's destination has left, or is itself at fault in waiting for its like.
func (q *inquest) isStray(message comm.Loose) bool {
	to := q.of[message.To]
	return to.Finalizing || to.Awaited != nil && to.Awaited.Tag == message.Tag && q.atFault(to)
}

// partnerElsewhere finds a send or receive whose other end has left, or waits for it in a collective.
func (q *inquest) partnerElsewhere() *cause {
	var inCollective *cause
	for _, w := range q.witnesses {
		without, advice := "sending what %s waits for", "Look for a branch, an early return or a loop bound by which %s sends less than is received."
		if w.Sending != nil {
			without, advice = "receiving what %s sends", "Look for a branch, an early return or a loop bound by which %s receives less than is sent."
		} else if w.Awaited == nil || w.peer == 0 {
			continue
		}
		c := &cause{rank: w.peer, advice: fmt.Sprintf(advice, q.Name(w.peer))}
		without = " without " + fmt.Sprintf(without, q.Name(w.id))
		if q.hasLeft(w.peer) {
			c.headline, c.sides = q.left(w.peer)+without, q.otherSource(w)
			return c
		}
		if peer := q.of[w.peer]; inCollective == nil && peer != nil && peer.Meeting != nil && slices.Contains(q.absent(*peer.Meeting), w.id) {
			call, _ := q.Describe(peer.site)
			c.rank, c.headline, c.sides = w.id, fmt.Sprintf("%s waits in %s%s", q.Name(w.peer), call, without), q.otherSource(w)
			c.advice = "Either the message or the collective must come first on both ranks, or one end of the message is missing."
			inCollective = c
		}
	}
	return inCollective
}

// otherSource shows the message that a receive would match but for its source, if there is just one such source.
// That is as likely to be early as astray, so it does not lead.
func (q *inquest) otherSource(w *witness) (sides []finding.Side) {
	var from job.ID
	for _, message := range w.Unreceived {
		switch {
		case w.Awaited == nil || w.Awaited.Misses(message) != comm.MissesSource || message.From == from:
		case from != 0:
			return nil
		default:
			from, sides = message.From, append(sides, message.AsMessage(q.Job))
		}
	}
	return sides
}
