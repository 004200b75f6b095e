package gpu

import (
	"errors"

	"github.com/simrun-hpc/simrun/internal/engine/device"
)

const ( //c:hip_h
	notCapturing    = 0 // = hipStreamCaptureStatusNone
	capturing       = 1 // = hipStreamCaptureStatusActive
	capturingInVain = 2 // = hipStreamCaptureStatusInvalidated
)

func (c *call) beginCapture(stream handle) status {
	return c.onStream(stream, func(s *device.Stream) status {
		switch {
		case s == c.gpu.NullOf(s.Ordinal):
			return notInCapture
		case s.Capturing():
			return illegalState
		}
		s.BeginCapture()
		return success
	})
}

func (c *call) endCapture(stream handle, result *handle) status {
	*result = 0
	return c.onStream(stream, func(s *device.Stream) status {
		if !s.Capturing() {
			return illegalState
		}
		g, err := s.EndCapture()
		switch {
		case errors.Is(err, device.ErrUnmatched):
			return captureUnmatched
		case errors.Is(err, device.ErrUnjoined):
			return captureUnjoined
		case err != nil:
			return captureSpoilt
		}
		*result = c.newHandle()
		c.graphs[*result] = g
		return success
	})
}

func (c *call) captureState(stream handle, state *int32) status {
	return c.onStream(stream, func(s *device.Stream) status {
		switch {
		case s.Spoilt():
			return c.answer(state, capturingInVain)
		case s.Capturing():
			return c.answer(state, capturing)
		}
		return c.answer(state, notCapturing)
	})
}

func (st *State) onGraph(h handle, act func(*device.Graph) status) status {
	if st.graphs[h] == nil {
		return invalidValue
	}
	return act(st.graphs[h])
}

// copyGraph gives a graph another handle, since none is ever changed.
func (c *call) copyGraph(result *handle, graph handle) status {
	return c.onGraph(graph, func(g *device.Graph) status {
		*result = c.newHandle()
		c.graphs[*result] = g
		return success
	})
}

func (c *call) uploadGraph(graph, stream handle) status {
	return c.onGraph(graph, func(*device.Graph) status { return c.hintOn(stream) })
}

func (c *call) launchGraph(graph, stream handle) status {
	return c.onGraph(graph, func(g *device.Graph) status {
		return c.onStream(stream, func(s *device.Stream) status {
			s.Replay(c.Call, g)
			return success
		})
	})
}

func (c *call) destroyGraph(graph handle) status {
	return c.onGraph(graph, func(*device.Graph) status {
		delete(c.graphs, graph)
		return success
	})
}
