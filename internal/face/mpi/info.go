package mpi

import (
	"os"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type infoObject struct {
	object
	pairs *info.Info
	// unfinished marks MPI_INFO_ENV until it is first read, so that other programs do not pay for it.
	unfinished bool
}

// An infoTable is shared if the rank has threads but no lock. Any of them may still call the functions that
// are always safe, which then hold idleLock in place of the rank, beside another call.
type infoTable struct {
	table[*infoObject]
	spare  *infoObject // the last that was freed; fresh memory costs a short call more than its work does
	shared bool
	mutex  sync.Mutex
}

func (t *infoTable) lock() {
	if t.shared {
		t.mutex.Lock()
	}
}

func (t *infoTable) unlock() {
	if t.shared {
		t.mutex.Unlock()
	}
}

func (t *infoTable) get(h handle) *infoObject {
	if t.shared {
		t.mutex.Lock()
		defer t.mutex.Unlock()
	}
	return t.table.get(h)
}

func defineInfos() { infos.define(abi.MPI_INFO_ENV, &infoObject{pairs: info.New(), unfinished: true}) }

func (o *infoObject) contents() *info.Info {
	if o.unfinished {
		describeLaunch(o.pairs, os.Args)
		o.unfinished = false
	}
	return o.pairs
}

// hints returns an info argument, or nil for MPI_INFO_NULL.
func hints(h handle) *info.Info {
	if h == abi.MPI_INFO_NULL {
		return nil
	}
	return infos.get(h).contents()
}

// infoOf makes an info of keys and values in turn.
func infoOf(pairs ...string) *info.Info {
	in := info.New()
	for i := 0; i < len(pairs); i += 2 {
		check(in.Set(pairs[i], pairs[i+1]))
	}
	return in
}

// newInfoHandle hands the user an info object, which nothing else may keep.
func newInfoHandle(in *info.Info) handle {
	if in == nil {
		return abi.MPI_INFO_NULL
	}
	infos.lock()
	defer infos.unlock()
	o := infos.spare
	if infos.spare = nil; o == nil {
		o = new(infoObject)
	}
	o.pairs = in
	return infos.handleOf(o)
}

// infoKey is the user's own memory, and must not be kept.
func infoKey(key address) string {
	if key == 0 {
		refuse(fault.InfoKey, "the key is a null pointer")
	}
	text := bridge.View(key.pointer("key"))
	check(info.CheckKey(text))
	return text
}

func mpiInfoCreate(*call) (*info.Info, error) { return info.New(), nil }

func mpiInfoDup(_ *call, o *infoObject) (*info.Info, error) { return o.contents().Clone(), nil }

func mpiInfoFree(_ *call, o *infoObject) (*infoObject, error) {
	if o.isPredefined() {
		return nil, fault.New(fault.Info, "MPI_INFO_ENV is predefined, and cannot be freed")
	}
	infos.lock()
	infos.remove(o)
	o.pairs, infos.spare = nil, o
	infos.unlock()
	return nil, nil
}

func mpiInfoSet(_ *call, o *infoObject, key, value address) error {
	if value == 0 {
		return fault.New(fault.InfoValue, "the value is a null pointer")
	}
	in, name := o.contents(), infoKey(key)
	if _, known := in.Get(name); !known { // the info keeps only a key that is new
		name = strings.Clone(name)
	}
	return in.Set(name, readString(value, "value"))
}

func mpiInfoDelete(_ *call, o *infoObject, key address) error {
	return o.contents().Delete(infoKey(key))
}

func mpiInfoGet(_ *call, o *infoObject, key address, longest int, out chars) (bool, error) {
	checkLength(longest, "valuelen")
	value, found := o.contents().Get(infoKey(key))
	if found {
		out.write(value, longest+1)
	}
	return found, nil
}

func mpiInfoGetString(_ *call, o *infoObject, key address, capacity int, out chars) (needed int, found bool, err error) {
	checkLength(capacity, "buflen")
	value, found := o.contents().Get(infoKey(key))
	if !found {
		return capacity, false, nil
	}
	out.write(value, capacity)
	return len(value) + 1, true, nil
}

func mpiInfoGetValuelen(_ *call, o *infoObject, key address, length, flag ints) error {
	length.required()
	value, found := o.contents().Get(infoKey(key))
	if flag.setFlag(found); found {
		length.set(len(value))
	}
	return nil
}

func mpiInfoGetNkeys(_ *call, o *infoObject) (int, error) { return o.contents().Len(), nil }

func mpiInfoGetNthkey(_ *call, o *infoObject, n int, out chars) error {
	key, found := o.contents().Key(n)
	if !found {
		return fault.New(fault.Arg, "there is no key number %d among %d", n, o.pairs.Len())
	}
	out.write(key, abi.MPI_MAX_INFO_KEY)
	return nil
}
