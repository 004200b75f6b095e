package trace

import (
	"iter"
	"slices"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// An observer records one rank.
type observer struct {
	*store
	log
	rank   *job.Rank
	record *rankRecord

	frames  []*frame // a call's token is its index plus one
	lanes   []bool   // of the host, in use
	totals  map[job.Site]*total
	flows   map[int32]*flow
	windows map[int64]*windowRecord
}

// A frame is a call that is under way, or room for one.
type frame struct {
	*openCall
	taken bool
	total *total // nil for a call of simrun's own, which is not shown
	waits int    // nested
	shown bool   // it began while the timeline had room
}

func newObserver(r *job.Rank) job.Observer {
	j := r.Job
	detail := Detail(j.Config.Settings[detailSetting])
	if detail == Notes {
		return nil
	}
	s := storeOf(j)
	if s == nil || s.full() {
		return nil
	}
	began := now()
	record := add(s, &s.header.ranks, rankRecord{
		name: s.intern(j.Name(r.ID)), ordinal: int32(j.Ordinal(r.ID)), run: s.run(j),
		width: int32(groupWidth(j.Config.Size)), began: began, last: began,
	})
	return &observer{
		store: s, rank: r, record: record, log: log{store: s, record: record, open: detail == Timeline},
		totals: map[job.Site]*total{}, flows: map[int32]*flow{}, windows: map[int64]*windowRecord{},
	}
}

// groupWidth is a power of two, so that narrow groups always fit into wider ones.
func groupWidth(ranks int) int {
	width := 1
	for ranks > width*MaxGroups {
		width *= 2
	}
	return width
}

// tick is the time. No two are equal or adjacent, so that rounding cannot reorder the ends of slices.
func (o *observer) tick() int64 {
	o.record.last = max(now(), o.record.last+2)
	return o.record.last
}

// active is nil unless the token is of a call that is being recorded.
func (o *observer) active(call int) *frame {
	if call == 0 || o.frames[call-1].total == nil {
		return nil
	}
	return o.frames[call-1]
}

func (o *observer) currentTotal() *total {
	site := o.rank.Site()
	t := o.totals[site]
	if t == nil {
		call, place := o.rank.Job.Unresolved(site)
		t = add(o.store, &o.record.totals, total{site: o.intern(call + separator + place)})
		o.totals[site] = t
	}
	return t
}

func (o *observer) Entered() int {
	index := slices.IndexFunc(o.frames, func(f *frame) bool { return !f.taken })
	if index < 0 {
		index, o.frames = len(o.frames), append(o.frames, &frame{openCall: add(o.store, &o.record.calls, openCall{})})
	}
	f := o.frames[index]
	if f.taken = true; o.rank.CallName() != "" {
		free := slices.Index(o.lanes, false)
		if free < 0 {
			free, o.lanes = len(o.lanes), append(o.lanes, false)
		}
		o.lanes[free] = true
		o.begin(f, lane(free))
	}
	return index + 1
}

func (o *observer) Streamed(call, stream int) { o.begin(o.frames[call-1], lane(-1-stream)) }

func (o *observer) begin(f *frame, l lane) {
	f.total, f.shown = o.currentTotal(), o.open
	*f.openCall = openCall{began: o.tick(), site: f.total.site, lane: l}
}

func (o *observer) Left(call int) {
	// A goroutine that unwinds from a wait when the job ends has not finished its call.
	if call == 0 || o.frames[call-1].waits > 0 {
		return
	}
	f := o.frames[call-1]
	if t := f.total; t != nil {
		began, ended := f.began, o.tick()
		f.began = 0
		t.calls, t.time, t.longest = t.calls+1, t.time+ended-began, max(t.longest, ended-began)
		if f.lane == 0 {
			o.record.busy += ended - began
		}
		if f.lane >= 0 {
			o.lanes[f.lane] = false
		}
		if f.shown {
			o.addCall(event{kind: callEvent, time: began, value: ended, size: 1, text: f.site, lane: f.lane})
		}
	}
	f.taken, f.total = false, nil
}

func (o *observer) Waiting(call int, begins bool) {
	switch f := o.active(call); {
	case f == nil:
	case begins:
		if f.waits++; f.waits == 1 {
			f.waitBegan = o.tick()
		}
	default:
		if f.waits--; f.waits == 0 {
			o.endWait(f)
		}
	}
}

func (o *observer) endWait(f *frame) {
	began, ended := f.waitBegan, o.tick()
	f.waitBegan = 0
	f.total.waited += ended - began
	if f.lane == 0 {
		o.record.waited += ended - began
	}
	if o.open {
		o.addEvent(event{kind: waitEvent, time: began, value: ended, lane: f.lane})
	}
}

// count adds to the traffic with a peer, and gives that peer's ordinal.
func (o *observer) count(route Route, peer job.ID, bytes int, outward bool) int32 {
	ordinal := int32(o.rank.Job.Ordinal(peer))
	group := ordinal / o.record.width
	key := group*int32(Routes) + int32(route)
	f := o.flows[key]
	if f == nil {
		f = add(o.store, &o.record.flows, flow{group: group, route: int32(route)})
		o.flows[key] = f
	}
	if outward {
		f.out.Add(Amount{1, int64(bytes)})
	} else {
		f.in.Add(Amount{1, int64(bytes)})
	}
	return ordinal
}

// moved notes one end of an arrow.
func (o *observer) moved(call int, e event) {
	f := o.active(call)
	if f == nil {
		return
	}
	if e.kind != receiveEvent { // which happens in whatever call comes next
		f.total.bytes += e.size
	}
	if o.open {
		if e.time, e.lane, e.text = o.tick(), f.lane, f.site; f.lane < 0 {
			e.text = o.currentTotal().site // the call of a kernel's thread
		}
		o.addEvent(e)
	}
}

func (o *observer) Sent(call int, to job.ID, bytes int, stamp int64) {
	o.moved(call, event{kind: sendEvent, value: stamp, size: int64(bytes), peer: o.count(Messages, to, bytes, true)})
}

func (o *observer) Received(call int, _ job.ID, bytes int, stamp int64) {
	o.moved(call, event{kind: receiveEvent, value: stamp, size: int64(bytes)})
}

func (o *observer) Collected(call int, from job.ID, bytes int) {
	if from == o.rank.ID || bytes == 0 {
		return
	}
	o.count(Collectives, from, bytes, false)
	if f := o.active(call); f != nil {
		f.total.bytes += int64(bytes)
	}
}

func (o *observer) Transferred(call int, target job.ID, bytes int, writes bool) {
	kind := readEvent
	if writes {
		kind = writeEvent
	}
	o.moved(call, event{kind: kind, size: int64(bytes), peer: o.count(OneSided, target, bytes, writes)})
}

func (o *observer) Epoch(window int64, epoch string, opens bool) {
	if !o.open {
		return
	}
	kind := closeEvent
	if opens {
		kind = openEvent
	}
	o.addEvent(event{kind: kind, time: o.tick(), value: window, text: o.intern(epoch)})
}

func (o *observer) Window(window int64, name string, hints iter.Seq2[string, string]) {
	w := o.windows[window]
	if w == nil {
		if len(o.windows) == MaxWindows {
			o.record.moreWindows = true
			return
		}
		w = add(o.store, &o.record.windows, windowRecord{id: window, site: o.currentTotal().site})
		o.windows[window] = w
	}
	var words []string
	for key, value := range hints {
		words = append(words, key, value)
	}
	w.name, w.hints = o.intern(name), o.intern(strings.Join(words, separator))
}

// separator joins the parts of a text.
const separator = "\x00"
