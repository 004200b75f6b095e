package comm

import (
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A partitioned transfer is one message, which goes when its last partition is ready.
type partitions struct {
	ready   []bool // nil for a receive
	count   int
	missing int
	send    func()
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
	p, tag := &partitions{ready: make([]bool, count), count: count}, c.channelTag(channel{dest, tag, true})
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
	return c.partitioned(&partitions{count: count}, func(q *Request) { c.receive(q, lanePartitioned, buffer, source, tag) }), nil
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
