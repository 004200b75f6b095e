package gpu

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
)

// The named stretches of time that NVTX and ROCTx mark for the trace.

func (c *call) startRange(name unsafe.Pointer, id *int) status {
	h, text := c.newHandle(), ""
	if name != nil {
		text = bridge.String(name)
	}
	*id, c.ranges[h] = int(h), text
	c.rank.On.Range.Announce(job.Epoch{Window: int64(h), Name: text, Opens: true})
	return success
}

// endRange passes over a range that is not open, as the real libraries do.
func (c *call) endRange(id int) status {
	if name, open := c.ranges[handle(id)]; open {
		delete(c.ranges, handle(id))
		c.rank.On.Range.Announce(job.Epoch{Window: int64(id), Name: name})
	}
	return success
}

func (c *call) pushRange(name unsafe.Pointer, depth *int32) status {
	own, id := c.host(), 0
	c.startRange(name, &id)
	own.ranges = append(own.ranges, handle(id))
	return c.answer(depth, len(own.ranges)-1)
}

func (c *call) popRange(depth *int32) status {
	own := c.host()
	last := len(own.ranges) - 1
	if last >= 0 {
		c.endRange(int(own.ranges[last]))
		own.ranges = own.ranges[:last]
	}
	return c.answer(depth, last)
}
