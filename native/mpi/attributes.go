package mpi

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/attr"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/native/bridge"
	"github.com/simrun-hpc/simrun/native/internal/abi"
)

// A keyval is an attribute key. In an attr.Set, the owner is the object's handle and the value an address.
type keyval struct {
	object
	*attr.Key
	serves fault.Class // the kind of object
}

// callUser runs a callback that returns an error code.
//
//go:uintptrescapes
func callUser(function address, args ...uintptr) error {
	var result uintptr
	rank.Outside(func() { result = bridge.Call(uintptr(function), args...) })
	return callbackError(result)
}

func createKeyval(serves fault.Class, copyFunction, deleteFunction, state address) (int, error) {
	k := &keyval{serves: serves}
	callbacks := attr.Callbacks{Release: func() { keyvals.remove(k) }}
	switch copyFunction {
	case abi.MPI_COMM_NULL_COPY_FN:
	case abi.MPI_COMM_DUP_FN:
		callbacks.Copy = func(_, value any) (any, bool, error) { return value, true, nil }
	default:
		callbacks.Copy = func(owner, value any) (any, bool, error) {
			var copied address
			var keep int32
			err := callUser(copyFunction, uintptr(owner.(handle)), uintptr(k.handle), uintptr(state),
				uintptr(value.(address)), uintptr(unsafe.Pointer(&copied)), uintptr(unsafe.Pointer(&keep)))
			return copied, keep != 0, err
		}
	}
	if deleteFunction != abi.MPI_COMM_NULL_DELETE_FN {
		callbacks.Delete = func(owner, value any) error {
			return callUser(deleteFunction, uintptr(owner.(handle)), uintptr(k.handle), uintptr(value.(address)), uintptr(state))
		}
	}
	k.Key = attr.NewKey(callbacks)
	return int(keyvals.handleOf(k)), nil
}

func userKey(number int, serves fault.Class) *attr.Key {
	if number >= abi.MPI_TAG_UB && number <= abi.MPI_UNIVERSE_SIZE || number >= abi.MPI_WIN_BASE && number <= abi.MPI_WIN_MODEL {
		refuse(fault.Keyval, "a predefined attribute can only be read, and only from its own kind of object")
	}
	k := keyvals.get(handle(number))
	if k.serves != serves {
		refuse(fault.Keyval, "the attribute key was made for another kind of object")
	}
	return k.Key
}

func freeKeyval(number int, serves fault.Class) (int, error) {
	return abi.MPI_KEYVAL_INVALID, userKey(number, serves).Free()
}

func getAttribute(set *attr.Set, key *attr.Key, out address) (bool, error) {
	place := at[address](uint64(out), "attribute_val")
	value, found := set.Get(key)
	if found {
		*place = value.(address)
	}
	return found, nil
}

// giveAttribute answers with a predefined attribute.
func giveAttribute(value, out address) (bool, error) {
	*at[address](uint64(out), "attribute_val") = value
	return true, nil
}

// addressOf is for Go's memory that C may read while its owner lives. Go's heap does not move.
func addressOf[T any](p *T) address { return address(uintptr(unsafe.Pointer(p))) }

func mpiCommCreateKeyval(_ *call, copyFunction, deleteFunction, state address) (int, error) {
	return createKeyval(fault.Comm, copyFunction, deleteFunction, state)
}

func mpiWinCreateKeyval(_ *call, copyFunction, deleteFunction, state address) (int, error) {
	return createKeyval(fault.Win, copyFunction, deleteFunction, state)
}

func mpiTypeCreateKeyval(_ *call, copyFunction, deleteFunction, state address) (int, error) {
	return createKeyval(fault.Type, copyFunction, deleteFunction, state)
}

func mpiCommFreeKeyval(_ *call, key int) (int, error) { return freeKeyval(key, fault.Comm) }

func mpiWinFreeKeyval(_ *call, key int) (int, error) { return freeKeyval(key, fault.Win) }

func mpiTypeFreeKeyval(_ *call, key int) (int, error) { return freeKeyval(key, fault.Type) }

func mpiCommSetAttr(_ *call, comm *communicator, key int, value address) error {
	return comm.attributes.Set(comm.handle, userKey(key, fault.Comm), value)
}

func mpiWinSetAttr(_ *call, w *window, key int, value address) error {
	return w.attributes.Set(w.handle, userKey(key, fault.Win), value)
}

func mpiTypeSetAttr(_ *call, t *dtype, key int, value address) error {
	return t.attributes.Set(t.handle, userKey(key, fault.Type), value)
}

func mpiCommDeleteAttr(_ *call, comm *communicator, key int) error {
	return comm.attributes.Delete(comm.handle, userKey(key, fault.Comm))
}

func mpiWinDeleteAttr(_ *call, w *window, key int) error {
	return w.attributes.Delete(w.handle, userKey(key, fault.Win))
}

func mpiTypeDeleteAttr(_ *call, t *dtype, key int) error {
	return t.attributes.Delete(t.handle, userKey(key, fault.Type))
}

func mpiTypeGetAttr(_ *call, t *dtype, key int, out address) (bool, error) {
	return getAttribute(&t.attributes, userKey(key, fault.Type), out)
}
