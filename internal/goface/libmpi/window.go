//go:build mpi

package libmpi

/*
#include "calls.h"

static bool is_separate(MPI_Win win) {
    int *model, found;
    return MPI_Win_get_attr(win, MPI_WIN_MODEL, &model, &found) == MPI_SUCCESS && found && *model == MPI_WIN_SEPARATE;
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/rma"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A Window is a window.
type Window struct {
	Holder rma.Holder // is given no permits

	ep         *Endpoint
	handle     C.MPI_Win
	name       string
	flavor     rma.Flavor
	base       unsafe.Pointer
	rank, unit int
	sizes      []int // of all parts, since libraries let a transfer run past their end
	exposed    map[unsafe.Pointer]*runtime.Pinner
	epochs
	requesting **Request
	latest     rma.Target // of a fetch
}

func Create(c *Comm, base unsafe.Pointer, size, unit int, hints *info.Info) (*Window, error) {
	w := &Window{flavor: rma.FlavorCreate, base: base, unit: unit, exposed: map[unsafe.Pointer]*runtime.Pinner{base: pin(base)}}
	return w, w.open(c, size, hints, func(given C.MPI_Info) C.int {
		return C.create_window((*C.char)(base), C.MPI_Aint(size), C.int(unit), given, c.handle, &w.handle)
	})
}

func CreateDynamic(c *Comm, hints *info.Info) (*Window, error) {
	w := &Window{flavor: rma.FlavorDynamic, unit: 1, exposed: map[unsafe.Pointer]*runtime.Pinner{}}
	return w, w.open(c, 0, hints, func(given C.MPI_Info) C.int { return C.MPI_Win_create_dynamic(given, c.handle, &w.handle) })
}

func Allocate(c *Comm, size, unit int, hints *info.Info) (*Window, error) {
	return allocate(c, rma.FlavorAllocate, size, unit, hints)
}

func AllocateShared(c *Comm, size, unit int, hints *info.Info) (*Window, error) {
	return allocate(c, rma.FlavorShared, size, unit, hints)
}

func allocate(c *Comm, flavor rma.Flavor, size, unit int, hints *info.Info) (*Window, error) {
	const alignment = 16 // MPICH 4 misplaces the parts that follow one of another size
	w, base := &Window{flavor: flavor, unit: unit}, new(unsafe.Pointer)
	if size > c.ep.Rank.Job.Capacity() {
		size = -size
	}
	err := w.open(c, size, hints, func(given C.MPI_Info) C.int {
		if flavor == rma.FlavorShared {
			return C.MPI_Win_allocate_shared(C.MPI_Aint(size), C.int(unit), given, c.handle, unsafe.Pointer(base), &w.handle)
		}
		return C.MPI_Win_allocate(C.MPI_Aint(size+-size&(alignment-1)), C.int(unit), given, c.handle, unsafe.Pointer(base), &w.handle)
	})
	if err != nil {
		return nil, blameless(err)
	}
	w.base = *base
	clear(unsafe.Slice((*byte)(w.base), size))
	return w, c.Do(comm.Collective{Kind: comm.Barrier})
}

// open takes a size that is negative if the rank has no room for it.
func (w *Window) open(c *Comm, size int, hints *info.Info, construct func(C.MPI_Info) C.int) (err error) {
	if c.inter {
		return fault.New(fault.Comm, "a window cannot be made of an intercommunicator")
	}
	if w.sizes, err = c.gather(size); err != nil {
		return err
	}
	if rank := slices.IndexFunc(w.sizes, func(size int) bool { return size < 0 }); rank >= 0 {
		return fault.Failed(fault.NoMem, "there is no memory for a window in which rank %d asks for %d bytes", rank, -w.sizes[rank])
	}
	if err := c.ep.withInfo(hints, construct); err != nil {
		return err
	}
	w.ep, w.rank, w.lent, w.locked = c.ep, c.rank, make([]loans, c.size), map[int]bool{}
	w.ep.windows = append(w.ep.windows, w)
	return w.ep.call(func() C.int { return C.MPI_Win_set_errhandler(w.handle, C.MPI_ERRORS_RETURN) })
}

// gather gives every rank's value.
func (c *Comm) gather(value int) ([]int, error) {
	all := make([]int, c.size)
	all[c.rank] = value
	return all, c.Do(comm.Collective{Kind: comm.Allgather, Recv: comm.Blocks{First: datatype.Slice(all[:1], datatype.Int64)}, InPlace: true})
}

func pin(memory unsafe.Pointer) *runtime.Pinner {
	pinner := new(runtime.Pinner)
	pinner.Pin(memory)
	return pinner
}

func (w *Window) Attach(base unsafe.Pointer, size int) error {
	if size == 0 || w.flavor != rma.FlavorDynamic {
		return w.requireDynamic()
	}
	if w.exposed[base] != nil {
		return fault.New(fault.RMAAttach, "the memory is already attached to %s", w)
	}
	w.exposed[base] = pin(base)
	return w.ep.call(func() C.int { return C.attach(w.handle, (*C.char)(base), C.MPI_Aint(size)) })
}

func (w *Window) Detach(base unsafe.Pointer) error {
	pinner := w.exposed[base]
	if pinner == nil || w.flavor != rma.FlavorDynamic {
		return w.requireDynamic()
	}
	defer pinner.Unpin()
	delete(w.exposed, base)
	return w.ep.call(func() C.int { return C.detach(w.handle, (*C.char)(base)) })
}

func (w *Window) requireDynamic() error {
	if w.flavor != rma.FlavorDynamic {
		return fault.New(fault.RMAFlavor, "%s is not dynamic", w)
	}
	return nil
}

func (w *Window) CheckFree() error {
	if len(w.locked) > 0 {
		return fault.New(fault.RMASync, "%s cannot be freed while it is locked", w)
	}
	return nil
}

func (w *Window) Free() error {
	if err := w.ep.block(func() C.int { return C.MPI_Win_free(&w.handle) }); err != nil {
		return err
	}
	w.ep.windows = slices.DeleteFunc(w.ep.windows, func(other *Window) bool { return other == w })
	for _, pinner := range w.exposed {
		pinner.Unpin()
	}
	for target := range w.lent {
		w.lent[target].Unpin()
	}
	w.idle.Unpin()
	return nil
}

// close is Free for a window that may still be locked.
func (w *Window) close() (err error) {
	for target := range w.locked {
		if target == allRanks {
			err = cmp.Or(err, w.UnlockAll())
		} else {
			err = cmp.Or(err, w.Unlock(target))
		}
	}
	return cmp.Or(err, w.Free())
}

func (w *Window) Flavor() rma.Flavor { return w.flavor }
func (w *Window) Local() (base unsafe.Pointer, size, unit int) {
	return w.base, w.sizes[w.rank], w.unit
}
func (w *Window) Separate() bool                { return bool(C.is_separate(w.handle)) }
func (w *Window) Permit(int) (rma.Permit, bool) { return rma.Permit{}, false }

func (w *Window) SetName(name string) {
	w.name = name
	w.ep.must(w.ep.call(func() C.int {
		return C.MPI_Win_set_name(w.handle, text(name[:min(len(name), C.MPI_MAX_OBJECT_NAME-1)]))
	}))
}

func (w *Window) String() string {
	if w.name == "" {
		return "a window"
	}
	return fmt.Sprintf("window %q", w.name)
}

func (w *Window) checkRank(rank int) error {
	if uint(rank) >= uint(len(w.sizes)) {
		return fault.New(fault.Rank, "the target is %d, but the ranks of %s are 0 to %d", rank, w, len(w.sizes)-1)
	}
	return nil
}

func (w *Window) SharedQuery(rank int) (base unsafe.Pointer, size, unit int, err error) {
	if rank == comm.ProcNull {
		rank = max(slices.IndexFunc(w.sizes, func(size int) bool { return size > 0 }), 0)
	}
	switch err = w.checkRank(rank); {
	case rank == w.rank:
		return w.base, w.sizes[rank], w.unit, nil
	case err != nil || w.exposed != nil:
		return nil, 0, w.unit, err
	}
	var reached C.MPI_Aint
	var theirUnit C.int
	theirs := new(unsafe.Pointer)
	// Before MPI 4.1 the call refuses a window that is not a shared one.
	if w.ep.call(func() C.int {
		return C.MPI_Win_shared_query(w.handle, C.int(rank), &reached, &theirUnit, unsafe.Pointer(theirs))
	}) != nil || *theirs == nil {
		return nil, 0, w.unit, nil
	}
	return *theirs, min(int(reached), w.sizes[rank]), w.unit, nil
}

// withInfo is block for a call that takes hints, which may be nil.
func (ep *Endpoint) withInfo(hints *info.Info, f func(C.MPI_Info) C.int) error {
	return ep.block(func() C.int {
		var given C.MPI_Info
		C.MPI_Info_create(&given)
		defer C.MPI_Info_free(&given)
		for key, value := range hints.All() {
			C.MPI_Info_set(given, text(key), text(value)) // one that is too long for the library is dropped, as an unknown one is
		}
		return f(given)
	})
}

func (w *Window) SetHints(hints *info.Info) {
	w.ep.must(w.ep.withInfo(hints, func(given C.MPI_Info) C.int { return C.MPI_Win_set_info(w.handle, given) }))
}

func (w *Window) Hints() *info.Info {
	hints := info.New()
	w.ep.must(w.ep.call(func() C.int {
		var used C.MPI_Info
		var count, found C.int
		var key [C.MPI_MAX_INFO_KEY + 1]C.char
		var value [C.MPI_MAX_INFO_VAL + 1]C.char
		if code := C.MPI_Win_get_info(w.handle, &used); code != C.MPI_SUCCESS {
			return code
		}
		C.MPI_Info_get_nkeys(used, &count)
		for i := range count {
			C.MPI_Info_get_nthkey(used, i, &key[0])
			C.MPI_Info_get(used, &key[0], C.MPI_MAX_INFO_VAL, &value[0], &found)
			_ = hints.Set(C.GoString(&key[0]), C.GoString(&value[0])) // no library's limits are above those of info
		}
		return C.MPI_Info_free(&used)
	}))
	return hints
}
