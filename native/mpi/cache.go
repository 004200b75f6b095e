package mpi

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/datatype"
	"github.com/simrun-hpc/simrun/native/bridge"
	"github.com/simrun-hpc/simrun/shm"
)

// An answerCache lets the C face repeat an answer without a call into Go. It is C's memory, laid out as
// in c/mpi/cache.h. What an entry points to is kept alive by its owner, who withdraws the entry first.
// A nil cache takes nothing.
type answerCache struct {
	epoch       uint64
	wantsFrames uint64
	_           uint64 // C's own
	types       [256]cachedType
	comms       [256]cachedComm
	targets     [1024]cachedTarget
	attributes  [1 << 15]cachedAttribute
}

type cachedType struct {
	size    uint8
	integer bool
}

type cachedComm struct {
	handle               handle
	rank, size, topology int32
}

type cachedTarget struct {
	window     handle
	epoch      uint64
	base       address
	size, unit int
	atomics    address
	rank       int32
	passive    bool
}

type cachedAttribute struct {
	object   handle
	key      int32
	kind     uint8
	settable bool
	value    address
}

var offered, cache *answerCache

// usedRuns marks the runs of attributes that were ever filled, so that the rest need never be in memory.
var usedRuns [len(cache.attributes) / attributeRun]bool

const attributeRun = 128

func acceptCache(start, size, frames uint64) {
	framesOfCall = uintptr(frames)
	if uintptr(size) == unsafe.Sizeof(answerCache{}) {
		offered = (*answerCache)(shm.Address(uintptr(start)))
	}
}

// startCache is for a rank whose threads take turns.
func startCache() {
	if offered == nil || bridge.Rank().Watched() {
		return
	}
	cache = offered
	for code := range cache.types {
		if t := datatype.ByCode(datatype.Code(code)); t != nil && t.Size() == t.Extent() {
			kind := t.Kind()
			integer := kind == datatype.Signed || kind == datatype.Unsigned || kind == datatype.Integer
			cache.types[code] = cachedType{uint8(t.Size()), integer && t.Size() <= 8}
		}
	}
}

func stopCache() {
	if cache == nil {
		return
	}
	cache.forgetTargets()
	clear(cache.comms[:])
	for run, used := range usedRuns {
		if used {
			clear(cache.attributes[run*attributeRun:][:attributeRun])
		}
	}
	cache = nil
}

func cacheIndex(h handle, detail, entries int) uint32 {
	return (uint32(h^h>>24)*131 + uint32(detail)) & uint32(entries-1)
}

func (a *answerCache) rememberComm(cm *communicator) {
	if a != nil {
		a.comms[cacheIndex(cm.handle, 0, len(a.comms))] = cachedComm{cm.handle, int32(cm.Rank()), int32(cm.Size()), int32(cm.topologyKind())}
	}
}

func (a *answerCache) forgetComm(cm *communicator) {
	if a != nil {
		a.comms[cacheIndex(cm.handle, 0, len(a.comms))] = cachedComm{}
	}
}

// rememberTarget follows an operation, and passes its error on.
func (a *answerCache) rememberTarget(w *window, peer int, err error) error {
	if a == nil || err != nil {
		return err
	}
	if d, open := w.Direct(peer); open {
		a.targets[cacheIndex(w.handle, peer, len(a.targets))] = cachedTarget{
			w.handle, a.epoch, address(uintptr(d.Base)), d.Size, d.Unit, addressOf(d.Atomics), int32(peer), d.Passive,
		}
	}
	return nil
}

func (a *answerCache) forgetTargets() {
	if a != nil {
		a.epoch++
	}
}

func (a *answerCache) rememberAttribute(kind, object handle, key int, value *address, settable bool) {
	if a != nil {
		index := cacheIndex(object, key, len(a.attributes))
		a.attributes[index] = cachedAttribute{object, int32(key), uint8(kind), settable, addressOf(value)}
		usedRuns[index/attributeRun] = true
	}
}

func (a *answerCache) forgetAttribute(object handle, key int) {
	if a == nil {
		return
	}
	if index := cacheIndex(object, key, len(a.attributes)); usedRuns[index/attributeRun] {
		a.attributes[index] = cachedAttribute{}
	}
}
