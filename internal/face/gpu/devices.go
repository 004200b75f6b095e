package gpu

import (
	"cmp"
	"maps"
	"slices"
	"syscall"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/device"
)

const ( //c:hip_h
	hipVersion       = 6*10_000_000 + 4*100_000 // = HIP_VERSION
	maxDynamicShared = 8                        // = hipFuncAttributeMaxDynamicSharedMemorySize
	stackLimit       = 0                        // = hipLimitStackSize
	heapLimit        = 2                        // = hipLimitMallocHeapSize
)

// cudaVersion is the release of CUDA whose interface simrun follows.
const cudaVersion = 12060

// A host is what the libraries keep for one thread of the program.
type host struct {
	ordinal   int
	hasChosen bool
	streams   map[int]*device.Stream // its own on each device
	ranges    []handle
	group     group
}

// host counts on a goroutine to stay on its thread for the length of a call from C.
func (st *State) host() *host {
	id := syscall.Gettid()
	if st.hosts[id] == nil {
		st.hosts[id] = &host{streams: map[int]*device.Stream{}}
	}
	return st.hosts[id]
}

// ordinal is the calling thread's device.
func (st *State) ordinal() int {
	if st.gpu.Count == 1 {
		return 0
	}
	return st.host().ordinal
}

// hint is a call that only tunes hardware.
func (c *call) hint() status { return success }

func (c *call) hintOn(stream handle) status {
	_, result := c.findStream(stream)
	return result
}

func (c *call) answer(to *int32, value int) status {
	*to = int32(value)
	return success
}

func (c *call) version(to *int32) status {
	if c.isCUDA {
		return c.answer(to, cudaVersion)
	}
	return c.answer(to, hipVersion)
}

func (c *call) checkDevice(ordinal int) status {
	if ordinal < 0 || ordinal >= c.gpu.Count {
		return invalidDevice
	}
	return success
}

func (c *call) setDevice(ordinal int) status {
	result := c.checkDevice(ordinal)
	if result == success {
		own := c.host()
		own.ordinal, own.hasChosen = ordinal, true
	}
	return result
}

func (c *call) answerFor(ordinal int, to *int32, value int) status {
	return cmp.Or(c.answer(to, value), c.checkDevice(ordinal))
}

func (c *call) canAccessPeer(can *int32, ordinal, peer int) status {
	result := cmp.Or(c.checkDevice(ordinal), c.checkDevice(peer))
	if *can = 0; result == success && ordinal != peer {
		*can = 1
	}
	return result
}

func (c *call) setPeerAccess(peer int, enabled bool) status {
	pair := [2]int{c.ordinal(), peer}
	switch {
	case c.checkDevice(peer) != success || peer == pair[0]:
		return invalidDevice
	case enabled && c.peers[pair]:
		return peerEnabled
	case !enabled && !c.peers[pair]:
		return peerNotEnabled
	}
	if c.peers[pair] = enabled; enabled {
		c.outwaitSetupOf(peer)
	}
	return success
}

// outwaitSetupOf stands for the many milliseconds that hardware takes to enable access. Programs with a thread for each device
// count on those for the peer's thread to have allocated, so a plain run waits, for a bounded time, until that has come as far.
func (c *call) outwaitSetupOf(peer int) {
	hasThread := slices.ContainsFunc(slices.Collect(maps.Values(c.hosts)), func(h *host) bool { return h.ordinal == peer && h.hasChosen })
	isBehind := func() bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(c.peers)), func(pair [2]int) bool { return pair[0] == peer })
	}
	for until := time.Now().Add(headStartLimit); hasThread && !c.rank.Job.Strict() && isBehind() && time.Now().Before(until); {
		c.rank.Outside(func() { time.Sleep(time.Millisecond) })
	}
}

func (c *call) totalMemory(bytes *int, ordinal int) status {
	*bytes = int(device.MemoryBytes)
	return c.checkDevice(ordinal)
}

type limits struct{ waveSize, residentBlocks, devices int } //c:runner

func (c *call) limits(to unsafe.Pointer) status {
	*(*limits)(to) = limits{c.gpu.WaveSize, c.gpu.ResidentBlocks, c.gpu.Count}
	return success
}

// setLimit only keeps the value: a kernel's printf and malloc are the host's, and its stack is of one size.
func (c *call) setLimit(limit, value int) status {
	switch {
	case limit < stackLimit || limit > heapLimit:
		return unsupportedLimit
	case limit == stackLimit && uint(value) > stackBytes:
		return invalidValue
	}
	c.limitValues[limit] = value
	return success
}

func (c *call) getLimit(value *int, limit int) status {
	if limit < stackLimit || limit > heapLimit {
		return unsupportedLimit
	}
	*value = cmp.Or(c.limitValues[limit], [...]int{stackBytes, 1 << 20, 8 << 20}[limit])
	return success
}

func (c *call) synchronize() status {
	c.gpu.SynchronizeOn(c.ordinal())
	return success
}

func (c *call) reset() status {
	ordinal := c.ordinal()
	c.gpu.SynchronizeOn(ordinal)
	maps.DeleteFunc(c.streams, func(_ handle, s *device.Stream) bool { return s.Ordinal == ordinal })
	maps.DeleteFunc(c.events, func(_ handle, e *event) bool { return e.ordinal == ordinal })
	maps.DeleteFunc(c.peers, func(pair [2]int, _ bool) bool { return pair[0] == ordinal })
	for _, a := range c.gpu.Allocations() {
		if a.Kind != device.Symmetric && a.Ordinal == ordinal && c.virtual.mappings[a.Base] == nil {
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
