package gpu

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
)

const ( //c:hip_h
	hipVersion       = 6*10_000_000 + 4*100_000 // = HIP_VERSION
	maxDynamicShared = 8                        // = hipFuncAttributeMaxDynamicSharedMemorySize
)

// hint is a call that only tunes hardware.
func (c *call) hint() status { return success }

func (c *call) hintOn(stream handle) status {
	_, result := c.findStream(stream)
	return result
}

func (c *call) answer(to *int32, value int32) status {
	*to = value
	return success
}

// checkDevice knows one device, since each rank has its own.
func (c *call) checkDevice(ordinal int) status {
	if ordinal != 0 {
		return invalidDevice
	}
	return success
}

func (c *call) answerFor(ordinal int, to *int32, value int32) status {
	*to = value
	return c.checkDevice(ordinal)
}

func (c *call) noPeer() status { return invalidDevice }

func (c *call) totalMemory(bytes *int, ordinal int) status {
	*bytes = int(device.MemoryBytes)
	return c.checkDevice(ordinal)
}

type limits struct{ waveSize, residentBlocks int } //c:runner

func (c *call) limits(to unsafe.Pointer) status {
	*(*limits)(to) = limits{c.gpu.WaveSize, c.gpu.ResidentBlocks}
	return success
}

func (c *call) synchronize() status {
	c.gpu.Synchronize()
	return success
}

func (c *call) reset() status {
	c.gpu.Synchronize()
	clear(c.streams)
	clear(c.events)
	for _, a := range c.gpu.Allocations() {
		if a.Kind != device.Symmetric {
			c.release(a)
		}
	}
	return success
}

func (c *call) kernelAttribute(attribute, value int) status {
	if attribute == maxDynamicShared && (value < 0 || value > device.MaxSharedBytes) {
		return invalidValue
	}
	return success
}
