package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

const attributeRun, handleSpread = 128, 131 //c:mpi

// resetCache empties the cache, and turns it on or off. It is for a rank whose threads take turns.
func (st *State) resetCache(struct{}) {
	st.withdraw(ofRank, 0, 0)
	if st.offered == nil || !st.running() || st.anyThread || st.rank.Watched() {
		st.cache = nil
	} else if st.cache == nil {
		st.startCache()
	}
}

func (st *State) startCache() {
	st.cache = st.offered
	st.cache.pace, st.cache.mail = addressOf(st.rank.Pace()), addressOf(&st.rank.Job.Mail(st.rank.ID).End)
	st.cache.eagerRing, st.cache.idle = address(uintptr(st.endpoint.EagerRing())), addressOf(st.endpoint.Idle())
	for code := range st.cache.types {
		if t := datatype.ByCode(datatype.Code(code)); t != nil && t.Size() == t.Extent() {
			st.cache.types[code] = cachedType{uint8(t.Size()), numberOf(t)}
		}
	}
}

func numberOf(t *datatype.Type) datatype.Kind {
	kind := t.Kind()
	if (t.Size() == 4 || t.Size() == 8) && (kind >= datatype.Signed && kind <= datatype.Integer || kind == datatype.Float) {
		return kind
	}
	return datatype.Opaque
}

// What answers can be about, beside the kinds of handle.
const (
	ofRank      = 1<<(32-kindShift) + iota // all but the layouts, which are of no use without a target
	ofEpoch                                // a window's permits
	ofAttribute                            // an object's value for one key
)

// withdraw is the one place that takes answers back. Others may go with those that it is asked for. It spoils only the
// word by which C finds an entry, so a call that another thread is in the middle of reads the rest whole.
func (st *State) withdraw(about, h handle, key int) {
	a := st.offered
	if a == nil {
		return
	}
	switch about {
	case ofRank:
		a.epoch++
		for i, used := range a.usedWindows {
			if used {
				a.windows[i].handle = 0
			}
		}
		for i, used := range a.usedComms {
			if used {
				a.comms[i].handle = 0
			}
		}
		for i := 0; a.usedPairs && i < len(a.pairs); i++ {
			a.pairs[i].handle = 0
		}
		for run, used := range st.usedRuns {
			for i := 0; used && i < attributeRun; i++ {
				a.attributes[run*attributeRun+i].kind = 0
			}
		}
	case ofComm:
		if index := cacheIndex(h, 0, len(a.comms)); a.usedComms[index] {
			a.comms[index].handle = 0
		}
	case ofDatatype:
		a.layouts[cacheIndex(h, 0, len(a.layouts))].handle = 0
	case ofWindow: // its last epoch has ended, and the user's attributes were deleted
		for key := abi.MPI_WIN_BASE; key <= abi.MPI_WIN_MODEL; key++ {
			st.withdraw(ofAttribute, h, key)
		}
	case ofEpoch:
		a.windows[cacheIndex(h, 0, len(a.windows))].handle = 0
		if st.cache != nil { // else there are none, and a count would hide that a loop repeats
			a.epoch++
		}
	case ofAttribute:
		if index := cacheIndex(h, key, len(a.attributes)); st.usedRuns[index/attributeRun] {
			a.attributes[index].kind = 0
		}
	}
}

func cacheIndex(h handle, detail, entries int) uint32 {
	return (uint32(h)*handleSpread + uint32(detail)) & uint32(entries-1)
}

func (a *answerCache) rememberComm(cm *communicator) {
	if a != nil {
		index := cacheIndex(cm.handle, 0, len(a.comms))
		a.usedComms[index] = true
		a.comms[index] = cachedComm{
			cm.handle, int32(cm.Rank()), int32(cm.Size()), int32(cm.topologyKind()), cm.Address(), cm.BarrierSlot(),
		}
	}
}

// rememberCollective comes before a collective of a kind that C can hold.
func (a *answerCache) rememberCollective(cm *communicator) {
	if a == nil {
		return
	}
	if known := &a.comms[cacheIndex(cm.handle, 0, len(a.comms))]; known.handle != cm.handle || known.slot == (comm.BarrierSlot{}) {
		cm.OpenFastBarrier()
		a.rememberComm(cm)
	}
}

// rememberSend follows a standard send, and passes its error on.
func (a *answerCache) rememberSend(c *call, cm *communicator, dest int, err error) error {
	if a == nil || err != nil || c.caller == 0 {
		return err
	}
	if route, open := cm.RouteTo(dest); open {
		a.routes[cacheIndex(handle(c.caller), dest, len(a.routes))] = cachedRoute{c.caller, dest, route}
		a.idle = addressOf(c.endpoint.Idle())
		a.rememberComm(cm)
	}
	return nil
}

// rememberReceive follows a blocking receive.
func (st *State) rememberReceive(cm *communicator) {
	if st.cache != nil {
		st.cache.idle = addressOf(st.endpoint.Idle())
		st.cache.rememberComm(cm)
	}
}

// rememberFence follows a fence, and passes its error on.
func (a *answerCache) rememberFence(w *window, err error) error {
	if a == nil || err != nil || w.freed != 0 {
		return err
	}
	if permit, given := w.FencePermit(); given {
		index := cacheIndex(w.handle, 0, len(a.windows))
		a.usedWindows[index], a.windows[index] = true, cachedWindow{w.handle, permit}
	}
	return nil
}

// rememberLayout follows a commit.
func (a *answerCache) rememberLayout(t *dtype) {
	if strides, strided := t.Strides(); a != nil && strided && !t.Predefined() && t.Element() != nil {
		a.layouts[cacheIndex(t.handle, 0, len(a.layouts))] = cachedLayout{t.handle, handle(t.Element().Code()), strides}
	}
}

// rememberTarget follows an operation, and passes its error on.
func (a *answerCache) rememberTarget(w *window, to rma.Target, err error) error {
	if a == nil || err != nil {
		return err
	}
	if w.operations++; w.operations == 1 && w.earlierOperations == 1 { // epochs of one operation have no use for a permit
		return nil
	}
	entry := &a.targets[cacheIndex(w.handle, to.Rank, len(a.targets))]
	if entry.window == w.handle && entry.epoch == a.epoch && entry.permit.Rank == to.Rank && entry.word == abi.MPI_DATATYPE_NULL+handle(to.Type.Code()) {
		return nil
	}
	d, open := w.Permit(to.Rank)
	if !open {
		return nil
	}
	target := cachedTarget{window: w.handle, epoch: a.epoch, permit: d}
	if size := int(a.types[to.Type.Code()].size); (size == 4 || size == 8) && size <= d.Size {
		target.word = abi.MPI_DATATYPE_NULL + handle(to.Type.Code())
		target.wordDisplacements, target.wordIsLong = (d.Size-size)/d.Unit+1, size == 8
		target.wordNumber = a.types[to.Type.Code()].number
	}
	*entry = target
	return nil
}

func (st *State) rememberAttribute(kind, object handle, key int, value *address, settable bool) {
	if st.cache != nil {
		index := cacheIndex(object, key, len(st.cache.attributes))
		st.cache.attributes[index] = cachedAttribute{object, int32(key), uint8(kind), settable, addressOf(value)}
		st.usedRuns[index/attributeRun] = true
	}
}
