package mpi

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A keyval is an attribute key. In an attr.Set, the owner is the object's handle and the value an *address.
type keyval struct {
	object
	*attr.Key
	serves  handle // the kind of object
	deletes bool   // it has a delete callback
}

func createKeyval(serves handle, copyFunction, deleteFunction, state address) (int, error) {
	k := &keyval{serves: serves, deletes: deleteFunction != abi.MPI_COMM_NULL_DELETE_FN}
	callbacks := attr.Callbacks{Release: func() { keyvals.remove(k) }}
	switch copyFunction {
	case abi.MPI_COMM_NULL_COPY_FN:
	case abi.MPI_COMM_DUP_FN:
		callbacks.Copy = func(_, value any) (any, bool, error) { return new(*value.(*address)), true, nil }
	default:
		callbacks.Copy = func(owner, value any) (any, bool, error) {
			var copied address
			var keep int32
			err := callUser(copyFunction, uintptr(owner.(handle)), uintptr(k.handle), uintptr(state),
				uintptr(*value.(*address)), uintptr(unsafe.Pointer(&copied)), uintptr(unsafe.Pointer(&keep)))
			return &copied, keep != 0, err
		}
	}
	callbacks.Delete = func(owner, value any) error {
		defer cache.forgetAttribute(owner.(handle), int(k.handle))
		if !k.deletes {
			return nil
		}
		return callUser(deleteFunction, uintptr(owner.(handle)), uintptr(k.handle), uintptr(*value.(*address)), uintptr(state))
	}
	k.Key = attr.NewKey(callbacks)
	return int(keyvals.handleOf(k)), nil
}

func userKey(number int, serves handle) *keyval {
	if number >= abi.MPI_TAG_UB && number <= abi.MPI_UNIVERSE_SIZE || number >= abi.MPI_WIN_BASE && number <= abi.MPI_WIN_MODEL {
		refuse(fault.Keyval, "a predefined attribute can only be read, and only from its own kind of object")
	}
	k := keyvals.get(handle(number))
	if k.serves != serves {
		refuse(fault.Keyval, "the attribute key was made for another kind of object")
	}
	return k
}

func freeKeyval(number int, serves handle) (int, error) {
	if err := userKey(number, serves).Free(); err != nil { // its attributes have kept it alive
		rank.Survivable("freed-key", func() error { return err })
	}
	return abi.MPI_KEYVAL_INVALID, nil
}

func (k *keyval) get(set *attr.Set, owner handle, out address) (bool, error) {
	place := at[address](uint64(out), "attribute_val")
	value, found := set.Get(k.Key)
	if found {
		*place = *value.(*address)
		cache.rememberAttribute(k.serves, owner, int(k.handle), value.(*address), !k.deletes)
	}
	return found, nil
}

func (k *keyval) set(set *attr.Set, owner handle, value address) error {
	cache.forgetAttribute(owner, int(k.handle))
	err := set.Set(owner, k.Key, &value)
	if err == nil && !k.deletes {
		cache.rememberAttribute(k.serves, owner, int(k.handle), &value, true)
	}
	return err
}

// giveAttribute answers with a predefined attribute.
func giveAttribute(value, out address) (bool, error) {
	*at[address](uint64(out), "attribute_val") = value
	return true, nil
}

func mpiCommCreateKeyval(_ *call, copyFunction, deleteFunction, state address) (int, error) {
	return createKeyval(communicators.kind, copyFunction, deleteFunction, state)
}

func mpiWinCreateKeyval(_ *call, copyFunction, deleteFunction, state address) (int, error) {
	return createKeyval(windows.kind, copyFunction, deleteFunction, state)
}

func mpiTypeCreateKeyval(_ *call, copyFunction, deleteFunction, state address) (int, error) {
	return createKeyval(datatypes.kind, copyFunction, deleteFunction, state)
}

func mpiCommFreeKeyval(_ *call, key int) (int, error) { return freeKeyval(key, communicators.kind) }

func mpiWinFreeKeyval(_ *call, key int) (int, error) { return freeKeyval(key, windows.kind) }

func mpiTypeFreeKeyval(_ *call, key int) (int, error) { return freeKeyval(key, datatypes.kind) }

func mpiCommSetAttr(_ *call, comm *communicator, key int, value address) error {
	return userKey(key, communicators.kind).set(&comm.attributes, comm.handle, value)
}

func mpiWinSetAttr(_ *call, w *window, key int, value address) error {
	return userKey(key, windows.kind).set(&w.attributes, w.handle, value)
}

func mpiTypeSetAttr(_ *call, t *dtype, key int, value address) error {
	return userKey(key, datatypes.kind).set(&t.attributes, t.handle, value)
}

func mpiCommDeleteAttr(_ *call, comm *communicator, key int) error {
	return comm.attributes.Delete(comm.handle, userKey(key, communicators.kind).Key)
}

func mpiWinDeleteAttr(_ *call, w *window, key int) error {
	return w.attributes.Delete(w.handle, userKey(key, windows.kind).Key)
}

func mpiTypeDeleteAttr(_ *call, t *dtype, key int) error {
	return t.attributes.Delete(t.handle, userKey(key, datatypes.kind).Key)
}

// environment holds the values that the predefined attributes point to.
var environment = struct{ tagLimit, io, host, clocksAgree, appNumber, universe, lastUsedCode int32 }{
	tagLimit: comm.MaxTag, io: abi.MPI_ANY_SOURCE, host: abi.MPI_PROC_NULL, clocksAgree: 1,
}

func mpiCommGetAttr(_ *call, cm *communicator, key int, out address) (bool, error) {
	var value *int32
	switch key {
	case abi.MPI_TAG_UB:
		value = &environment.tagLimit
	case abi.MPI_IO:
		value = &environment.io
	case abi.MPI_HOST:
		value = &environment.host
	case abi.MPI_WTIME_IS_GLOBAL:
		value = &environment.clocksAgree
	case abi.MPI_APPNUM:
		value, environment.appNumber = &environment.appNumber, int32(appNumber())
	case abi.MPI_LASTUSEDCODE:
		value, environment.lastUsedCode = &environment.lastUsedCode, int32(lastUsedCode())
	case abi.MPI_UNIVERSE_SIZE:
		if value, environment.universe = &environment.universe, int32(rank.Job.Config.Universe); environment.universe == 0 {
			return false, nil
		}
	default:
		return userKey(key, communicators.kind).get(&cm.attributes, cm.handle, out)
	}
	return giveAttribute(addressOf(value), out)
}

func appNumber() int {
	if asked, valid := hint.Int(bridge.Launch().Keys[hint.AppNumber]); valid {
		return asked
	}
	return rank.Command()
}

func mpiWinGetAttr(_ *call, w *window, key int, out address) (bool, error) {
	if key < abi.MPI_WIN_BASE || key > abi.MPI_WIN_MODEL {
		return userKey(key, windows.kind).get(&w.attributes, w.handle, out)
	}
	value := &w.predefined[key-abi.MPI_WIN_BASE]
	cache.rememberAttribute(windows.kind, w.handle, key, value, false)
	return giveAttribute(*value, out)
}

func mpiTypeGetAttr(_ *call, t *dtype, key int, out address) (bool, error) {
	return userKey(key, datatypes.kind).get(&t.attributes, t.handle, out)
}

// The names of MPI 1.

func mpiAttrGet(c *call, cm *communicator, key int, out address) (bool, error) {
	return mpiCommGetAttr(c, cm, key, out)
}

func mpiAttrPut(c *call, cm *communicator, key int, value address) error {
	return mpiCommSetAttr(c, cm, key, value)
}

func mpiAttrDelete(c *call, cm *communicator, key int) error { return mpiCommDeleteAttr(c, cm, key) }

func mpiKeyvalCreate(c *call, copyFunction, deleteFunction, state address) (int, error) {
	return mpiCommCreateKeyval(c, copyFunction, deleteFunction, state)
}

func mpiKeyvalFree(c *call, key int) (int, error) { return mpiCommFreeKeyval(c, key) }
