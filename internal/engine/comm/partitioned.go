package comm

import (
	"fmt"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A partitioned transfer is one message, which goes when its last partition is ready.
type partitions struct {
	ready   []bool // nil for a receive
	count   int
	missing int
	send    func()
	buffer  datatype.Buffer
	marks   []mark // of a send in a strict job, until they are verified
}

// A mark is a partition as it was when it was marked ready.
type mark struct {
	index int
	site  job.Site
	sum   uint64
}

// A channel is what partitioned requests are matched by, in the order in which they were made.
type channel struct {
	peer, tag int
	sending   bool
}

// channelTag is a tag that only the nth send and the nth receive of a channel share.
func (c *Comm) channelTag(ch channel) int {
	if c.channels == nil {
		c.channels = map[channel]int64{}
	}
	c.channels[ch]++
	return int(c.channels[ch])<<32 | ch.tag
}

func (c *Comm) checkPartitioned(count, peer, tag int) error {
	if count < 0 {
		return fault.New(fault.Arg, "the number of partitions is %d", count)
	}
	return c.checkSend(datatype.Buffer{}, peer, tag, Standard)
}

// PsendInit makes a partitioned send of the whole buffer.
func (c *Comm) PsendInit(buffer datatype.Buffer, count, dest, tag int) (*Request, error) {
	if err := c.checkPartitioned(count, dest, tag); err != nil {
		return nil, err
	}
	p, tag := &partitions{ready: make([]bool, count), count: count, buffer: buffer}, c.channelTag(channel{dest, tag, true})
	return c.partitioned(p, func(q *Request) {
		clear(p.ready)
		p.missing, p.send = count, func() { c.send(q, lanePartitioned, buffer, dest, tag, Standard) }
		if count == 0 {
			p.send()
		}
	}), nil
}

// PrecvInit makes a partitioned receive into the whole buffer.
func (c *Comm) PrecvInit(buffer datatype.Buffer, count, source, tag int) (*Request, error) {
	if err := c.checkPartitioned(count, source, tag); err != nil {
		return nil, err
	}
	tag = c.channelTag(channel{source, tag, false})
	return c.partitioned(&partitions{count: count, buffer: buffer}, func(q *Request) { c.receive(q, lanePartitioned, buffer, source, tag) }), nil
}

func (c *Comm) partitioned(p *partitions, begin func(*Request)) *Request {
	c.users++
	q := c.ep.Persistent(func() (*Request, error) {
		part := c.ep.NewRequest()
		begin(part)
		return part, nil
	}, c.Free)
	q.restart.partitions = p
	return q
}

func (q *Request) partition(index int, sending bool) (*partitions, error) {
	if q.restart == nil || q.restart.partitions == nil || (q.restart.partitions.ready != nil) != sending {
		return nil, fault.New(fault.Request, "the request is not a partitioned one of the right direction")
	}
	p := q.restart.partitions
	if index < 0 || index >= p.count {
		return nil, fault.New(fault.Other, "there is no partition %d among %d", index, p.count)
	}
	return p, nil
}

// MarkReady hands one partition of a started send over.
func (q *Request) MarkReady(index int) error {
	p, err := q.partition(index, true)
	switch {
	case err != nil:
		return err
	case !q.Active():
		return fault.New(fault.Request, "the request has not been started")
	case p.ready[index]:
		return fault.New(fault.Other, "partition %d was already marked ready", index)
	}
	p.ready[index] = true
	if r := q.ep.Rank; r.Job.Strict() {
		p.marks = append(p.marks, mark{index, r.Site(), p.part(index).Checksum()})
	}
	on, key := &q.ep.Rank.On, uint64(q.site)
	on.KeyReleased.Announce(key) // to the thread that will send all the partitions
	if p.missing--; p.missing == 0 {
		on.KeyAcquired.Announce(key)
		p.send()
		q.ep.Rank.Changed()
	}
	return nil
}

// Arrived reports whether one partition of a receive may be read.
func (q *Request) Arrived(index int) (bool, error) {
	if _, err := q.partition(index, false); err != nil {
		return false, err
	}
	if !q.Test() {
		return false, nil
	}
	_, _ = q.Peek() // the buffer is the program's again; an error is for the wait to give
	return true, nil
}

// activePartitions is nil but for a partitioned request that has been started.
func (q *Request) activePartitions() *partitions {
	if q.restart == nil || !q.restart.active {
		return nil
	}
	return q.restart.partitions
}

func (p *partitions) part(index int) datatype.Buffer {
	blocks := Blocks{First: p.buffer}
	blocks.First.Count /= p.count
	return blocks.block(index)
}

func (p *partitions) describeMissing(q *Request) job.Reason {
	_, place := q.ep.Rank.Job.Describe(q.site)
	return job.Reason{Detail: fmt.Sprintf("for MPI_Pready on partition %d of %d (%s)", slices.Index(p.ready, false), p.count, finding.BaseName(place))}
}

// verify is for a round that is done.
func (p *partitions) verify(q *Request) {
	r, message := q.ep.Rank, q.parts[0]
	for _, m := range p.marks {
		if p.part(m.index).Checksum() != m.sum {
			r.BufferChanged(m.site)
		}
	}
	p.marks = p.marks[:0]
	if got := message.status.Bytes; message.kind == kindReceive && message.err == nil && !message.status.Cancelled && got < p.buffer.Size() {
		r.Survivable("size-mismatch", func() error {
			return fault.New(fault.Count, "a partitioned receive of %d bytes is matched with a send of %d", p.buffer.Size(), got).With(q.side()).
				Advise("Both buffers must have the same size, however they are partitioned.")
		})
	}
}

func (q *Request) requireNoPartitions(action string) {
	if q.activePartitions() != nil {
		q.ep.Rank.Survivable("request", func() error {
			return fault.New(fault.Request, "an active partitioned request cannot be %s", action).With(q.side()).Advise("Wait for it first.")
		})
	}
}
