package trace

import (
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
	recent recent
	clock  cpuClock

	frames  []*frame
	lanes   []bool // of the host, in use
	totals  map[job.Site]*total
	flows   map[int32]*flow
	windows map[int64]*windowRecord
}

// A frame is a call that is under way, or room for one.
type frame struct {
	*openCall
	number  int    // of the call, or 0
	total   *total // nil for a call of simrun's own, which is not shown
	waits   int    // nested
	awaited job.ID // the last rank to have completed something during the wait
	shown   bool   // it began while the timeline had room
}

// Listen records a rank, if its job is recorded.
func Listen(r *job.Rank) {
	j, s := r.Job, storeOf(r.Job)
	if s == nil {
		return
	}
	r.On.Noted.Listen(s.keepNote)
	detail := Detail(j.Config.Settings[detailSetting])
	if detail == Notes || s.full() {
		return
	}
	began := now()
	record := add(s, &s.header.ranks, rankRecord{
		name: s.intern(j.Name(r.ID)), ordinal: int32(j.Ordinal(r.ID)), run: s.run(j),
		width: int32(groupWidth(j.Config.Size)), began: began, last: began,
	})
	o := &observer{
		store: s, rank: r, record: record, log: log{store: s, record: record, open: detail == Timeline},
		recent: recent{store: s, record: record, bytes: ringBytes(j.Config.Size)}, clock: newCPUClock(&j.Config),
		totals: map[job.Site]*total{}, flows: map[int32]*flow{}, windows: map[int64]*windowRecord{},
	}
	record.computingSince = o.clock.at(began)
	on := r.Watch()
	on.Entered.Listen(o.entered)
	on.StreamStarted.Listen(func(stream int) { o.begin(o.frameOf(r.CallNumber()), lane(-1-stream)) })
	on.Left.Listen(o.left)
	on.Waiting.Listen(o.waiting)
	on.Awaited.Listen(o.awaited)
	on.Sent.Listen(o.sent)
	on.Received.Listen(o.received)
	on.Collected.Listen(o.collected)
	on.Issued.Listen(o.issued)
	on.Epoch.Listen(o.epoch)
	on.Range.Listen(func(e job.Epoch) { o.epoch(job.Epoch{Window: -e.Window, Name: e.Name, Opens: e.Opens}) })
	on.Window.Listen(o.window)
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

// frameOf gives a free one for 0, or nil.
func (o *observer) frameOf(call int) *frame {
	if index := slices.IndexFunc(o.frames, func(f *frame) bool { return f.number == call }); index >= 0 {
		return o.frames[index]
	}
	return nil
}

// active is nil unless the current call is being recorded.
func (o *observer) active() *frame {
	if f := o.frameOf(o.rank.CallNumber()); f != nil && f.total != nil {
		return f
	}
	return nil
}

func (o *observer) currentTotal() *total { return o.totalOf(o.rank.Site()) }

func (o *observer) totalOf(site job.Site) *total {
	t := o.totals[site]
	if t == nil {
		call, place := o.rank.Job.Unresolved(site)
		t = add(o.store, &o.record.totals, total{site: o.intern(call + separator + place)})
		o.totals[site] = t
	}
	return t
}

func (o *observer) entered(call int) {
	f := o.frameOf(0)
	if f == nil {
		f = &frame{openCall: add(o.store, &o.record.calls, openCall{})}
		o.frames = append(o.frames, f)
	}
	if f.number = call; o.rank.CallName() != "" {
		if !slices.Contains(o.lanes, true) {
			o.record.computed += max(0, o.cpuTime()-o.record.computingSince)
		}
		free := slices.Index(o.lanes, false)
		if free < 0 {
			free, o.lanes = len(o.lanes), append(o.lanes, false)
		}
		o.lanes[free] = true
		o.begin(f, lane(free))
	}
}

func (o *observer) cpuTime() int64 {
	if !o.rank.Job.Config.Processes && !o.rank.Guest && o.rank.Threaded() { // the clock is that of one goroutine's thread
		o.clock.known = false
	}
	o.record.wallClock = !o.clock.known
	return o.clock.at(now())
}

func (o *observer) begin(f *frame, l lane) {
	f.total, f.shown = o.currentTotal(), o.open
	*f.openCall = openCall{began: o.tick(), site: f.total.site, lane: l}
}

func (o *observer) left(call int) {
	// A goroutine that unwinds from a wait when the job ends has not finished its call.
	f := o.frameOf(call)
	if f == nil || f.waits > 0 {
		return
	}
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
		e := event{kind: callEvent, time: began, value: ended, size: 1, text: f.site, lane: f.lane}
		if o.recent.add(e); f.shown {
			o.addCall(e)
		}
		o.recent.keepIfNoted()
		o.record.finalized = o.rank.Job.State(o.rank.ID) == job.Finalized
		if f.lane >= 0 {
			o.record.computingSince = o.cpuTime()
		}
	}
	f.number, f.total = 0, nil
}

func (o *observer) waiting(begins bool) {
	switch f := o.active(); {
	case f == nil:
	case begins:
		if f.waits++; f.waits == 1 {
			f.waitBegan, f.awaited = o.tick(), 0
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
	e := event{kind: waitEvent, time: began, value: ended, lane: f.lane, peer: Nobody}
	if f.awaited != 0 && f.awaited != o.rank.ID {
		e.peer = int32(o.rank.Job.Ordinal(f.awaited))
		o.record.delays.add(delay{f.site, e.peer, began, ended - began})
	}
	o.keep(e)
}

func (o *observer) awaited(peer job.ID) {
	if f := o.active(); f != nil {
		f.awaited = peer
	}
}

func (o *observer) keep(e event) {
	if o.recent.add(e); o.open {
		o.addEvent(e)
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
func (o *observer) moved(e event) {
	f := o.active()
	if f == nil {
		return
	}
	if e.kind != receiveEvent {
		f.total.bytes += e.size
	}
	if e.time, e.lane, e.text = o.tick(), f.lane, f.site; f.lane < 0 {
		e.text = o.currentTotal().site // the call of a kernel's thread
	}
	o.keep(e)
}

func (o *observer) sent(m job.Message) {
	o.moved(event{kind: sendEvent, value: m.Stamp, size: int64(m.Bytes), peer: o.count(Messages, m.Peer, m.Bytes, true)})
}

func (o *observer) received(m job.Message) {
	o.awaited(m.Peer)
	o.totalOf(m.Site).bytes += int64(m.Bytes)
	o.moved(event{kind: receiveEvent, value: m.Stamp, size: int64(m.Bytes), peer: int32(o.rank.Job.Ordinal(m.Peer))})
}

func (o *observer) collected(m job.Message) {
	if m.Peer == o.rank.ID || m.Bytes == 0 {
		return
	}
	o.count(Collectives, m.Peer, m.Bytes, false)
	o.totalOf(m.Site).bytes += int64(m.Bytes)
}

func (o *observer) issued(t *job.Transfer) {
	kind, bytes := readEvent, t.Target.Size()
	if t.Writes {
		kind = writeEvent
	}
	o.moved(event{kind: kind, size: int64(bytes), peer: o.count(OneSided, t.Place.Owner, bytes, t.Writes)})
}

func (o *observer) epoch(e job.Epoch) {
	if !o.open {
		return
	}
	kind := closeEvent
	if e.Opens {
		kind = openEvent
	}
	o.addEvent(event{kind: kind, time: o.tick(), value: e.Window, text: o.intern(e.Name)})
}

func (o *observer) window(e job.Window) {
	w := o.windows[e.Number]
	if w == nil {
		if len(o.windows) == MaxWindows {
			o.record.moreWindows = true
			return
		}
		w = add(o.store, &o.record.windows, windowRecord{id: e.Number, site: o.currentTotal().site})
		o.windows[e.Number] = w
	}
	var words []string
	for key, value := range e.Hints {
		words = append(words, key, value)
	}
	w.name, w.hints = o.intern(e.Name), o.intern(strings.Join(words, separator))
}

// separator joins the parts of a text.
const separator = "\x00"
