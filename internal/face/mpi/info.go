package mpi

import (
	"os"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type infoObject struct {
	object
	pairs  *info.Info
	cached []*cachedPair // some of which may be another's by now
	// launch is set in MPI_INFO_ENV until that is first read, so that other programs do not pay for it.
	launch func() job.Launch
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

// sparePairs gives an Info to overwrite.
func (t *infoTable) sparePairs() (pairs *info.Info) {
	if t.shared || t.spare == nil || t.spare.pairs == nil {
		return info.New()
	}
	pairs, t.spare.pairs = t.spare.pairs, nil
	return pairs
}

func (st *State) defineInfos() {
	st.infos.define(abi.MPI_INFO_ENV, &infoObject{pairs: info.New(), launch: st.native.Launch})
}

func (o *infoObject) contents() *info.Info {
	if o.launch != nil {
		o.fill()
	}
	if len(o.cached) > 0 {
		o.takeChanges()
	}
	return o.pairs
}

func (o *infoObject) fill() {
	describeLaunch(o.pairs, o.launch(), os.Args)
	o.launch = nil
}

// hints returns an info argument, or nil for MPI_INFO_NULL.
func (st *State) hints(h handle) *info.Info {
	if h == abi.MPI_INFO_NULL {
		return nil
	}
	return st.infos.get(h).contents()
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
func (st *State) newInfoHandle(in *info.Info) handle {
	if in == nil {
		return abi.MPI_INFO_NULL
	}
	st.infos.lock()
	defer st.infos.unlock()
	o := st.infos.spare
	if st.infos.spare = nil; o == nil {
		o = new(infoObject)
	}
	o.pairs = in
	return st.infos.handleOf(o)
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

func mpiInfoFree(c *call, o *infoObject) (*infoObject, error) {
	if o.isPredefined() {
		return nil, fault.New(fault.Info, "MPI_INFO_ENV is predefined, and cannot be freed")
	}
	if len(o.cached) > 0 {
		o.forget("")
	}
	c.infos.lock()
	c.infos.remove(o)
	c.infos.spare = o
	c.infos.unlock()
	return nil, nil
}

func mpiInfoSet(c *call, o *infoObject, key, value address) error {
	if value == 0 {
		return fault.New(fault.InfoValue, "the value is a null pointer")
	}
	in, name, text := o.contents(), infoKey(key), readString(value, "value")
	if _, known := in.Get(name); !known { // the info keeps only a key that is new
		return in.Set(strings.Clone(name), text)
	}
	check(in.Set(name, text))
	o.forget(name)
	c.rememberPair(o, name, text)
	return nil
}

func mpiInfoDelete(_ *call, o *infoObject, key address) error {
	in, name := o.contents(), infoKey(key)
	o.forget(name)
	return in.Delete(name)
}

func (st *State) lookUp(o *infoObject, key address) (value string, found bool) {
	name := infoKey(key)
	if value, found = o.contents().Get(name); found {
		st.rememberPair(o, name, value)
	}
	return value, found
}

func mpiInfoGet(c *call, o *infoObject, key address, longest int, out chars) (bool, error) {
	checkLength(longest, "valuelen")
	value, found := c.lookUp(o, key)
	if found {
		out.write(value, longest+1)
	}
	return found, nil
}

func mpiInfoGetString(c *call, o *infoObject, key address, capacity int, out chars) (needed int, found bool, err error) {
	checkLength(capacity, "buflen")
	value, found := c.lookUp(o, key)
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
