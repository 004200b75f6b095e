package gpu

import (
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

const ( //c:hip_h
	nullStream      handle = iota // = NULL
	legacyStream                  // = hipStreamLegacy
	perThreadStream               // = hipStreamPerThread

	nonBlocking   = 0x1 // = hipStreamNonBlocking
	disableTiming = 0x2 // = hipEventDisableTiming
)

type event struct {
	device.Event
	timed   bool
	ordinal int
}

func (st *State) findStream(h handle) (*device.Stream, status) {
	if h >= firstHandle { // which spares asking for the thread's device
		return st.streamOn(0, h)
	}
	return st.streamOn(st.ordinal(), h)
}

// streamOn takes a predefined stream to be that of a device.
func (st *State) streamOn(ordinal int, h handle) (*device.Stream, status) {
	switch {
	case h == perThreadStream, h == nullStream && st.perThreadIsDefault:
		own := st.host()
		if own.streams[ordinal] == nil {
			own.streams[ordinal] = st.gpu.NewStreamOn(ordinal, true)
		}
		return own.streams[ordinal], success
	case h == nullStream, h == legacyStream:
		return st.gpu.NullOf(ordinal), success
	}
	if st.streams[h] == nil {
		return nil, invalidHandle
	}
	return st.streams[h], success
}

func (st *State) onStream(h handle, act func(*device.Stream) status) status {
	s, result := st.findStream(h)
	if result != success {
		return result
	}
	return act(s)
}

// onLiveStream is for a call that cannot be captured.
func (st *State) onLiveStream(h handle, act func(*device.Stream) status) status {
	return st.onStream(h, func(s *device.Stream) status {
		if s.Capturing() {
			s.Spoil()
			return notInCapture
		}
		return act(s)
	})
}

func (c *call) defaultToThreadStreams() status {
	c.perThreadIsDefault = true
	return success
}

func (st *State) onEvent(h handle, act func(*event) status) status {
	if st.events[h] == nil {
		return invalidHandle
	}
	return act(st.events[h])
}

func readiness(ready bool) status {
	if ready {
		return success
	}
	return notReady
}

func (c *call) createStream(result *handle, flags int) status {
	if flags&^nonBlocking != 0 {
		return invalidValue
	}
	*result = c.newHandle()
	c.streams[*result] = c.gpu.NewStreamOn(c.ordinal(), flags != nonBlocking)
	return success
}

func (c *call) priorityRange(bounds ...*int32) status {
	for _, bound := range bounds {
		if bound != nil {
			*bound = 0
		}
	}
	return success
}

// streamPriority knows one, to which any other is clamped.
func (c *call) streamPriority(stream handle, priority *int32) status {
	*priority = 0
	return c.hintOn(stream)
}

func (c *call) streamFlags(stream handle, flags *uint32) status {
	return c.onStream(stream, func(s *device.Stream) status {
		if *flags = 0; !s.Blocking {
			*flags = nonBlocking
		}
		return success
	})
}

func (c *call) destroyStream(stream handle) status {
	if c.streams[stream] == nil {
		return invalidHandle
	}
	delete(c.streams, stream)
	return success
}

func (c *call) synchronizeStream(stream handle) status {
	return c.onLiveStream(stream, func(s *device.Stream) status {
		s.Synchronize()
		return success
	})
}

func (c *call) queryStream(stream handle) status {
	return c.onLiveStream(stream, func(s *device.Stream) status { return readiness(s.Query()) })
}

func (c *call) awaitEvent(stream, h handle) status {
	return c.onStream(stream, func(s *device.Stream) status {
		return c.onEvent(h, func(e *event) status {
			if !s.CanAwait(e.Event) {
				s.Spoil()
				return captureIsolated
			}
			s.Await(c.Call, e.Event)
			return success
		})
	})
}

func (c *call) callLater(stream handle, function uintptr, args ...uintptr) status {
	return c.onStream(stream, func(s *device.Stream) status {
		if function == 0 {
			return invalidValue
		}
		st := c.State
		s.Enqueue(c.Call, func() { st.rank.Outside(func() { bridge.Call(function, args...) }) })
		return success
	})
}

func (c *call) createEvent(result *handle, flags int) status {
	*result = c.newHandle()
	c.events[*result] = &event{timed: flags&disableTiming == 0, ordinal: c.ordinal()}
	return success
}

func (c *call) destroyEvent(h handle) status {
	return c.onEvent(h, func(*event) status {
		delete(c.events, h)
		return success
	})
}

func (c *call) recordEvent(h, stream handle) status {
	return c.onStream(stream, func(s *device.Stream) status {
		return c.onEvent(h, func(e *event) status {
			e.Event = s.Record(c.Call)
			return success
		})
	})
}

func (c *call) synchronizeEvent(h handle) status {
	return c.onEvent(h, func(e *event) status {
		if e.Captured() {
			return capturedEvent
		}
		e.Synchronize()
		return success
	})
}

func (c *call) queryEvent(h handle) status {
	return c.onEvent(h, func(e *event) status {
		if e.Captured() {
			return capturedEvent
		}
		return readiness(e.Query())
	})
}

func (c *call) elapsed(milliseconds *float32, first, second handle) status {
	start, stop := c.events[first], c.events[second]
	switch {
	case start == nil || stop == nil || !start.timed || !stop.timed || !start.Recorded() || !stop.Recorded():
		return invalidHandle
	case !start.Done() || !stop.Done():
		return notReady
	}
	*milliseconds = float32(stop.Since(start.Event)) / float32(time.Millisecond)
	return success
}
