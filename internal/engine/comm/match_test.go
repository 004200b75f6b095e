package comm_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/goface"
	et "github.com/simrun-hpc/simrun/internal/testkit/enginetest"
)

// An address is where a message is from, or what a receive asks for.
type address struct{ Context, Source, Tag int }

func (a address) accepts(message address) bool {
	return a.Context == message.Context && (a.Source == comm.AnySource || a.Source == message.Source) && (a.Tag == comm.AnyTag || a.Tag == message.Tag)
}

// A step of a script is one of rank 0's calls, or a send to it.
type step struct {
	Call string
	address
	Long bool // too long to be sent eagerly
}

var steps = rapid.Custom(func(t *rapid.T) step {
	s := step{Call: rapid.SampledFrom([]string{"send", "receive", "send", "receive", "probe", "cancel"}).Draw(t, "call")}
	sources, tags := []int{1, 2, 0}, []int{0, 1}
	if s.Call == "send" {
		s.Long = rapid.IntRange(0, 7).Draw(t, "long") == 7
	} else {
		sources, tags = append([]int{comm.AnySource}, sources...), append([]int{comm.AnyTag}, tags...)
	}
	s.address = address{rapid.IntRange(0, 3).Draw(t, "context") / 3, rapid.SampledFrom(sources).Draw(t, "source"), rapid.SampledFrom(tags).Draw(t, "tag")}
	return s
})

// queues is the standard's rules for matching, over the numbers of a script's steps.
type queues struct {
	script             []step
	posted, unexpected []int
}

// arrive gives the earliest receive that accepts a message, or keeps the message and gives -1.
func (q *queues) arrive(send int) int {
	for i, receive := range q.posted {
		if q.script[receive].accepts(q.script[send].address) {
			q.posted = slices.Delete(q.posted, i, i+1)
			return receive
		}
	}
	q.unexpected = append(q.unexpected, send)
	return -1
}

// offers gives the messages that a receive may take: of each sender, only the earliest that it accepts.
func (q *queues) offers(wanted address) (sends []int) {
	for _, send := range q.unexpected {
		overtakes := func(earlier int) bool { return q.script[earlier].Source == q.script[send].Source }
		if wanted.accepts(q.script[send].address) && !slices.ContainsFunc(sends, overtakes) {
			sends = append(sends, send)
		}
	}
	return sends
}

const longWords = comm.EagerLimit/8 + 1

// A receiver is rank 0, which holds the engine to the rules after each step. A message holds its step's number.
type receiver struct {
	queues
	contexts []*comm.Comm
	requests map[int]*comm.Request
	data     map[int][]int64
}

func (r *receiver) finish(receive int, oneOf ...int) (send int) {
	et.Equal(fmt.Sprint("receive ", receive, " is done"), r.requests[receive].Done(), true)
	status, send := et.Must(r.requests[receive].Finish()), int(r.data[receive][0])
	et.Equal(fmt.Sprint("receive ", receive, " took ", send, ", which is one of ", oneOf), slices.Contains(oneOf, send), true)
	et.Equal("status", status, r.script[send].status())
	return send
}

func (s step) status() comm.Status {
	if s.Long {
		return comm.Status{Source: s.Source, Tag: s.Tag, Bytes: 8 * longWords}
	}
	return comm.Status{Source: s.Source, Tag: s.Tag, Bytes: 8}
}

func (r *receiver) receive(number int, wanted address) {
	r.data[number] = make([]int64, longWords)
	r.requests[number] = et.Must(r.contexts[wanted.Context].Irecv(et.Words(r.data[number]), wanted.Source, wanted.Tag))
	if offers := r.offers(wanted); len(offers) > 0 {
		taken := slices.Index(r.unexpected, r.finish(number, offers...))
		r.unexpected = slices.Delete(r.unexpected, taken, taken+1)
	} else {
		r.posted = append(r.posted, number)
	}
}

func (r *receiver) cancel(index int) {
	request := r.requests[r.posted[index]]
	et.Check(request.Cancel())
	et.Equal("cancelled", et.Must(request.Wait()).Cancelled, true)
	r.posted = slices.Delete(r.posted, index, index+1)
}

func (r *receiver) probe(wanted address) {
	offers := r.offers(wanted)
	status, _, found, err := r.contexts[wanted.Context].Probe(comm.Probe{Source: wanted.Source, Tag: wanted.Tag, Wait: len(offers) > 0})
	et.Equal("found", et.Must(found, err), len(offers) > 0)
	et.Equal("the probe shows an offer", slices.ContainsFunc(offers, func(send int) bool { return r.script[send].status() == status }), found)
}

func (r *receiver) follow(number int, s step) {
	switch s.Call {
	case "send":
		if receive := r.arrive(number); receive >= 0 {
			r.finish(receive, number)
		}
	case "receive":
		r.receive(number, s.address)
	case "probe":
		r.probe(s.address)
	case "cancel":
		if len(r.posted) > 0 {
			r.cancel(number % len(r.posted))
		}
	}
	for _, receive := range r.posted {
		et.Equal(fmt.Sprint("receive ", receive, " is done"), r.requests[receive].Done(), false)
	}
	endpoint := r.contexts[0].Endpoint()
	et.Equal("queues", [2]int{endpoint.PostedReceives(), endpoint.UnexpectedMessages()}, [2]int{len(r.posted), len(r.unexpected)})
}

func (r *receiver) drain() {
	for len(r.posted) > 0 {
		r.cancel(0)
	}
	for len(r.unexpected) > 0 {
		r.receive(-1, r.script[r.unexpected[0]].address)
	}
}

func TestMatchingFollowsTheStandard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := rapid.SliceOfN(steps, 10, 60).Draw(t, "script")
		et.Run(t, 3, et.Seed(t), func(_ *goface.Rank, world *comm.Comm) {
			r := receiver{queues{script: script}, []*comm.Comm{world, world.Dup()}, map[int]*comm.Request{}, map[int][]int64{}}
			var sends []*comm.Request
			for number, s := range script {
				if s.Call == "send" && s.Source == world.Rank() {
					data := make([]int64, s.status().Bytes/8)
					data[0] = int64(number)
					sends = append(sends, et.Must(r.contexts[s.Context].Isend(et.Words(data), 0, s.Tag, comm.Standard)))
				}
				if et.Barrier(world); world.Rank() == 0 {
					r.follow(number, s)
				}
				et.Barrier(world)
			}
			r.drain()
			for _, send := range sends {
				et.Must(send.Wait())
			}
		})
	})
}

func TestWhenASendIsCompleteWithoutItsReceive(t *testing.T) {
	et.Run(t, 1, et.Plain, func(_ *goface.Rank, world *comm.Comm) {
		et.Check(world.Buffer.Attach(0, 8*longWords, false))
		for _, c := range []struct {
			mode     comm.Mode
			words    int
			complete bool
		}{{comm.Standard, longWords - 1, true}, {comm.Standard, longWords, false}, {comm.Synchronous, 0, false}, {comm.Buffered, longWords, true}} {
			send := et.Must(world.Isend(et.Words(make([]int64, c.words)), 0, 0, c.mode))
			et.Equal(fmt.Sprint(c), send.Test(), c.complete)
			et.Must(world.Recv(et.Words(make([]int64, c.words)), 0, 0))
			et.Must(send.Wait())
		}
	})
}

func TestBufferedSendTakesRoomUntilItIsReceivedOrFlushed(t *testing.T) {
	et.Run(t, 1, et.Plain, func(_ *goface.Rank, world *comm.Comm) {
		data := et.Words(make([]int64, longWords))
		send := func() error { return world.Send(data, 0, 0, comm.Buffered) }
		et.Check(world.Buffer.Attach(0, data.Size(), false))
		et.Check(send())
		et.Equal("a second message", fault.Of(send()).Class, fault.Buffer)
		et.Must(world.Recv(data, 0, 0))
		et.Check(send())
		world.Buffer.Flush()
		et.Check(send())
		et.Must(world.Recv(data, 0, 0))
		et.Must(world.Recv(data, 0, 0))
	})
}
