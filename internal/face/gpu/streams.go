package gpu

import (
	"syscall"
	"time"

	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

// As in hip_runtime_api.h.
const (
	nullStream handle = iota
	legacyStream
	perThreadStream

	nonBlocking   = 0x1
	disableTiming = 0x2
)

type event struct {
	device.Event
	timed bool
}

var (
	streams       = map[handle]*device.Stream{}
	threadStreams = map[int]*device.Stream{}
	events        = map[handle]*event{}
)

func findStream(h handle) (*device.Stream, status) {
	switch h {
	case nullStream, legacyStream:
		return gpu.Null, success
	case perThreadStream:
		id := syscall.Gettid() // a goroutine stays on its thread for the length of a call from C
		if threadStreams[id] == nil {
			threadStreams[id] = gpu.NewStream(true)
		}
		return threadStreams[id], success
	}
	if streams[h] == nil {
		return nil, invalidHandle
	}
	return streams[h], success
}

func onStream(h handle, act func(*device.Stream) status) status {
	s, result := findStream(h)
	if result != success {
		return result
	}
	return act(s)
}

func onEvent(h handle, act func(*event) status) status {
	if events[h] == nil {
		return invalidHandle
	}
	return act(events[h])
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
	*result = newHandle()
	streams[*result] = gpu.NewStream(flags != nonBlocking)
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

func (c *call) streamFlags(stream handle, flags *uint32) status {
	return onStream(stream, func(s *device.Stream) status {
		if *flags = 0; !s.Blocking {
			*flags = nonBlocking
		}
		return success
	})
}

func (c *call) destroyStream(stream handle) status {
	if streams[stream] == nil {
		return invalidHandle
	}
	delete(streams, stream)
	return success
}

func (c *call) synchronizeStream(stream handle) status {
	return onStream(stream, func(s *device.Stream) status {
		s.Synchronize()
		return success
	})
}

func (c *call) queryStream(stream handle) status {
	return onStream(stream, func(s *device.Stream) status { return readiness(s.Query()) })
}

func (c *call) awaitEvent(stream, h handle) status {
	return onStream(stream, func(s *device.Stream) status {
		return onEvent(h, func(e *event) status {
			s.Await(c.Call, e.Event)
			return success
		})
	})
}

func (c *call) callLater(stream handle, function uintptr, args ...uintptr) status {
	return onStream(stream, func(s *device.Stream) status {
		if function == 0 {
			return invalidValue
		}
		s.Enqueue(c.Call, func() { rank.Outside(func() { bridge.Call(function, args...) }) })
		return success
	})
}

func (c *call) createEvent(result *handle, flags int) status {
	*result = newHandle()
	events[*result] = &event{timed: flags&disableTiming == 0}
	return success
}

func (c *call) destroyEvent(h handle) status {
	return onEvent(h, func(*event) status {
		delete(events, h)
		return success
	})
}

func (c *call) recordEvent(h, stream handle) status {
	return onStream(stream, func(s *device.Stream) status {
		return onEvent(h, func(e *event) status {
			e.Event = s.Record(c.Call)
			return success
		})
	})
}

func (c *call) synchronizeEvent(h handle) status {
	return onEvent(h, func(e *event) status {
		e.Synchronize()
		return success
	})
}

func (c *call) queryEvent(h handle) status {
	return onEvent(h, func(e *event) status { return readiness(e.Query()) })
}

func (c *call) elapsed(milliseconds *float32, first, second handle) status {
	start, stop := events[first], events[second]
	switch {
	case start == nil || stop == nil || !start.timed || !stop.timed || !start.Recorded() || !stop.Recorded():
		return invalidHandle
	case !start.Done() || !stop.Done():
		return notReady
	}
	*milliseconds = float32(stop.Since(start.Event)) / float32(time.Millisecond)
	return success
}
