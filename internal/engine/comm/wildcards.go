package comm

import (
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
)

// In a directed run a wildcard receive stays posted until the director gives it a sender. Whatever it might
// take is meanwhile kept from later receives, so every message is first kept, and matched from there.

// A wildcard is the choice of a receive from any source.
type wildcard struct {
	step   search.Step
	peers  Group
	offers []search.Token // by source
}

func (c *Comm) newWildcard(q *Request) {
	q.wildcard = &wildcard{step: c.ep.Rank.NewStep(search.Match), peers: c.peers, offers: make([]search.Token, len(c.peers))}
	q.wildcard.step.Writes = true
}

// unclaimed gives a source's first message with the tag, unless one of the earlier receives could take it.
func (ep *Endpoint) unclaimed(key matchKey, tag int, earlier []*Request) *Message {
	m := ep.find(key, tag)
	if m == nil || slices.ContainsFunc(earlier, func(q *Request) bool {
		return (q.key == key || q.key == key.wildcard()) && tagMatches(q.tag, m.envelope.tag)
	}) {
		return nil
	}
	return m
}

// shownSource is the source whose message a probe has shown, and a wildcard must therefore match, or AnySource.
func (ep *Endpoint) shownSource(key matchKey, tag int, earlier []*Request) int {
	for _, m := range ep.queueOf(key).shown {
		if m == ep.unclaimed(m.envelope.key, tag, earlier) {
			return m.envelope.key.source()
		}
	}
	return AnySource
}

// resolve makes the matches that no choice can change, and offers the others.
func (ep *Endpoint) resolve() {
	if ep.messages == 0 {
		return
	}
	var waiting []*Request
	for _, q := range ep.postedInOrder() {
		if q.wildcard != nil {
			ep.offerSenders(q, waiting)
		} else if m := ep.unclaimed(q.key, q.tag, waiting); m != nil {
			ep.matchKept(q, m)
			continue
		}
		waiting = append(waiting, q)
	}
}

func (ep *Endpoint) matchKept(q *Request, m *Message) {
	ep.withdraw(q)
	ep.drop(m)
	m.envelope.claim.Store(0)
	if m.envelope.ready && q.order > m.order {
		ep.reportReady(m.envelope)
	}
	ep.deliver(q, m.at, m.envelope)
}

func (ep *Endpoint) offerSenders(q *Request, earlier []*Request) {
	r, w, shown := ep.Rank, q.wildcard, ep.shownSource(q.key, q.tag, earlier)
	for source, id := range w.peers {
		if w.offers[source] != 0 || shown != AnySource && source != shown {
			continue
		}
		m := ep.unclaimed(keyOf(q.key.context(), source), q.tag, earlier)
		if m == nil {
			continue
		}
		step := w.step
		step.Option, step.After = int32(r.Job.Ordinal(id)), r.Merge(step.After, m.envelope.sent)
		w.offers[source] = r.Offer(step, job.SpanOf(step), func(t search.Token) {
			if ep.retractSenders(q); shown == AnySource {
				ep.passOverSenders(q)
			}
			q.after = t
			ep.matchKept(q, m)
			ep.resolve()
		})
	}
}

func (ep *Endpoint) retractSenders(q *Request) {
	if q.wildcard != nil {
		for _, offer := range q.wildcard.offers {
			ep.Rank.Retract(offer)
		}
	}
}

func (ep *Endpoint) passOverSenders(q *Request) {
	for source, offer := range q.wildcard.offers {
		if offer == 0 {
			ep.Rank.PassOver(q.wildcard.step, ep.senderOption(q.wildcard.peers[source], keyOf(q.key.context(), source), q.tag))
		}
	}
	ep.Rank.Recheck()
}

func (ep *Endpoint) senderOption(sender job.ID, key matchKey, tag int) job.Option {
	outlook := func(m *Message) job.Outlook {
		if m == nil {
			return job.Outlook{}
		}
		return job.Outlook{Open: true, After: m.envelope.sent, Evidence: m.envelope.sent}
	}
	return job.Option{
		Number: ep.Rank.Job.Ordinal(sender), Subject: search.Mix(uint64(key), uint64(tag)),
		Look:  func() job.Outlook { return outlook(ep.unclaimed(key, tag, ep.postedInOrder())) },
		Watch: func() job.Outlook { return outlook(ep.find(key, tag)) },
	}
}

// selectMessage is a probe of a directed run. It gives the key of the message that is found.
func (c *Comm) selectMessage(p Probe) (key matchKey, found bool) {
	ep, source := c.ep, p.Source
	if ep.Advance(); source == AnySource {
		source = ep.shownSource(keyOf(c.context, source), p.Tag, ep.postedInOrder())
	}
	selection := job.Selection{Kind: search.Probe, Waits: p.Wait, Describe: func() job.Reason { return c.describeProbe(p) }}
	for peer, id := range c.peers {
		if source == AnySource || source == peer {
			selection.Options = append(selection.Options, ep.senderOption(id, keyOf(c.context, peer), p.Tag))
		}
	}
	if p.Wait && p.Source != AnySource {
		ep.Rank.WaitFor(func() bool { return selection.Options[0].Look().Open }, selection.Describe)
		return keyOf(c.context, source), true
	}
	sender := ep.Rank.Select(selection)
	source = slices.IndexFunc(c.peers, func(id job.ID) bool { return ep.Rank.Job.Ordinal(id) == sender })
	return keyOf(c.context, source), sender != search.Nothing
}

// noteProbe is for a run that notes its steps. The message may be nil.
func (ep *Endpoint) noteProbe(p Probe, m *Message) {
	if ep.Rank.Directed() {
		if m != nil && p.Take {
			ep.Rank.Progress()
		}
	} else if m == nil {
		ep.Rank.NoteSelection(search.Probe, search.Nothing)
	} else if !p.Wait || p.Source == AnySource {
		ep.Rank.NoteSelection(search.Probe, ep.Rank.Job.Ordinal(m.envelope.source.Owner))
	}
}

func (ep *Endpoint) noteMatch(q *Request, e *envelope) {
	if r := ep.Rank; r.Directed() {
		q.after = r.Merge(q.after, e.sent)
		q.evidence, e.sent = q.after, q.after
	} else if q.wildcard != nil {
		r.Took(q.wildcard.step.ID, r.Job.Ordinal(e.source.Owner))
	}
}
