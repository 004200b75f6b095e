package device

import (
	"errors"
	"slices"
)

// How a capture can go wrong.
var (
	ErrInvalidated = errors.New("a call that cannot be captured was made during the capture")
	ErrUnmatched   = errors.New("the capture began in another stream")
	ErrUnjoined    = errors.New("a stream that took part in the capture has not been waited for")
)

// A Graph is work that was captured from streams, to be done any number of times.
type Graph struct {
	nodes []node
	sides []*Stream // stand for the streams that took part, but for the first
	last  Mark      // launches of one graph follow each other
}

// A node follows the previous one of its lane, and may follow one of another lane. Lane 0 is the capture's origin.
type node struct {
	call        Call
	run         func()
	lane, after int
}

const noNode = -1

type capture struct {
	nodes        []node
	lanes        []*Stream
	over, spoilt bool
}

// add also draws the stream into the capture.
func (c *capture) add(s *Stream, call Call, run func(), after int) int {
	if s.capture != c {
		s.capture, c.lanes = c, append(c.lanes, s)
	}
	c.nodes = append(c.nodes, node{call, run, slices.Index(c.lanes, s), after})
	return len(c.nodes) - 1
}

// joined reports whether the origin's end follows the end of every lane.
func (c *capture) joined() bool {
	followed := make([]int, len(c.lanes)) // in each lane, the nodes before this one
	followed[0] = len(c.nodes)
	for i, n := range slices.Backward(c.nodes) {
		switch {
		case i >= followed[n.lane] && n.run != nil:
			return false
		case i < followed[n.lane] && n.after != noNode:
			lane := c.nodes[n.after].lane
			followed[lane] = max(followed[lane], n.after+1)
		}
	}
	return true
}

// Capturing reports whether the stream's work goes into a graph.
func (s *Stream) Capturing() bool { return s.capture != nil }

// Captured reports whether the event is a point in a capture that is under way.
func (e Event) Captured() bool { return e.capture != nil && !e.capture.over }

// CanAwait reports whether the stream and the event are not of different captures, or one in and one outside.
func (s *Stream) CanAwait(e Event) bool {
	return !s.Capturing() || e.capture == s.capture || !e.Captured() && e.Done()
}

// BeginCapture diverts the work of the stream, and of those that come to wait for it.
func (s *Stream) BeginCapture() { s.capture = &capture{lanes: []*Stream{s}} }

// Spoil makes the stream's capture fail.
func (s *Stream) Spoil() { s.capture.spoilt = true }

// Spoilt reports whether the stream's capture will fail.
func (s *Stream) Spoilt() bool { return s.Capturing() && s.capture.spoilt }

// EndCapture gives the graph.
func (s *Stream) EndCapture() (*Graph, error) {
	c := s.capture
	if c.lanes[0] != s {
		return nil, ErrUnmatched
	}
	g := &Graph{nodes: c.nodes}
	for i, lane := range c.lanes {
		if lane.capture = nil; i > 0 {
			g.sides = append(g.sides, s.device.NewStreamOn(lane.Ordinal, false))
		}
	}
	switch c.over = true; {
	case c.spoilt:
		return nil, ErrInvalidated
	case !c.joined():
		return nil, ErrUnjoined
	}
	return g, nil
}

// Replay queues a graph's work.
func (s *Stream) Replay(call Call, g *Graph) {
	s.Enqueue(call, nil, g.last)
	lanes, ends := append([]*Stream{s}, g.sides...), make([]Event, len(g.nodes))
	if s.Capturing() { // whose lanes stay in the capture
		for i := range g.sides {
			lanes[i+1] = s.device.NewStreamOn(s.Ordinal, false)
		}
	}
	for i, n := range g.nodes {
		lane := lanes[n.lane]
		if n.after != noNode {
			lane.Await(n.call, ends[n.after])
		} else {
			lane.Enqueue(n.call, n.run)
		}
		if ends[i].Mark = lane.End(); lane.Capturing() {
			ends[i] = lane.Record(n.call)
		}
	}
	g.last = s.End()
}
