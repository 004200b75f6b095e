package mpi

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/attr"
	"github.com/simrun-hpc/simrun/internal/engine/hint"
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

func (st *State) createKeyval(serves handle, copyFunction, deleteFunction, state address) (int, error) {
	k := &keyval{serves: serves, deletes: deleteFunction != abi.MPI_COMM_NULL_DELETE_FN}
	callbacks := attr.Callbacks{Release: func() { st.keyvals.remove(k) }}
	switch copyFunction {
	case abi.MPI_COMM_NULL_COPY_FN:
	case abi.MPI_COMM_DUP_FN:
		callbacks.Copy = func(_, value any) (any, bool, error) { return new(*value.(*address)), true, nil }
	default:
		callbacks.Copy = func(owner, value any) (any, bool, error) {
			var copied address
			var keep int32
			err := st.callUser(copyFunction, uintptr(owner.(handle)), uintptr(k.handle), uintptr(state),
				uintptr(*value.(*address)), uintptr(unsafe.Pointer(&copied)), uintptr(unsafe.Pointer(&keep)))
			return &copied, keep != 0, err
		}
	}
	callbacks.Delete = func(owner, value any) error {
		defer st.withdraw(ofAttribute, owner.(handle), int(k.handle))
		if !k.deletes {
			return nil
		}
		return st.callUser(deleteFunction, uintptr(owner.(handle)), uintptr(k.handle), uintptr(*value.(*address)), uintptr(state))
	}
	k.Key = attr.NewKey(callbacks)
	return int(st.keyvals.handleOf(k)), nil
}

func (st *State) userKey(number int, serves handle) *keyval {
	if number >= abi.MPI_TAG_UB && number <= abi.MPI_UNIVERSE_SIZE || number >= abi.MPI_WIN_BASE && number <= abi.MPI_WIN_MODEL {
		refuse(fault.Keyval, "a predefined attribute can only be read, and only from its own kind of object")
	}
	k := st.keyvals.get(handle(number))
	if k.serves != serves {
		refuse(fault.Keyval, "the attribute key was made for another kind of object")
	}
	return k
}

func (st *State) freeKeyval(number int, serves handle) (int, error) {
	if err := st.userKey(number, serves).Free(); err != nil { // its attributes have kept it alive
		st.rank.Survivable("freed-key", func() error { return err })
	}
	return abi.MPI_KEYVAL_INVALID, nil
}

func (st *State) getAttribute(k *keyval, set *attr.Set, owner handle, out address) (bool, error) {
	place := at[address](uint64(out), "attribute_val")
	value, found := set.Get(k.Key)
	if found {
		*place = *value.(*address)
		st.rememberAttribute(k.serves, owner, int(k.handle), value.(*address), !k.deletes)
	}
	return found, nil
}

func (st *State) setAttribute(k *keyval, set *attr.Set, owner handle, value address) error {
	err := set.Set(owner, k.Key, &value)
	if err == nil {
		st.rememberAttribute(k.serves, owner, int(k.handle), &value, !k.deletes)
	}
	return err
}

// giveAttribute answers with a predefined attribute.
func giveAttribute(value, out address) (bool, error) {
	*at[address](uint64(out), "attribute_val") = value
	return true, nil
}

func mpiCommCreateKeyval(c *call, copyFunction, deleteFunction, state address) (int, error) {
	return c.createKeyval(c.communicators.kind, copyFunction, deleteFunction, state)
}

func mpiWinCreateKeyval(c *call, copyFunction, deleteFunction, state address) (int, error) {
	return c.createKeyval(c.windows.kind, copyFunction, deleteFunction, state)
}

func mpiTypeCreateKeyval(c *call, copyFunction, deleteFunction, state address) (int, error) {
	return c.createKeyval(c.datatypes.kind, copyFunction, deleteFunction, state)
}

func mpiCommFreeKeyval(c *call, key int) (int, error) { return c.freeKeyval(key, c.communicators.kind) }

func mpiWinFreeKeyval(c *call, key int) (int, error) { return c.freeKeyval(key, c.windows.kind) }

func mpiTypeFreeKeyval(c *call, key int) (int, error) { return c.freeKeyval(key, c.datatypes.kind) }

func mpiCommSetAttr(c *call, comm *communicator, key int, value address) error {
	return c.setAttribute(c.userKey(key, c.communicators.kind), &comm.attributes, comm.handle, value)
}

func mpiWinSetAttr(c *call, w *window, key int, value address) error {
	return c.setAttribute(c.userKey(key, c.windows.kind), &w.attributes, w.handle, value)
}

func mpiTypeSetAttr(c *call, t *dtype, key int, value address) error {
	return c.setAttribute(c.userKey(key, c.datatypes.kind), &t.attributes, t.handle, value)
}

func mpiCommDeleteAttr(c *call, comm *communicator, key int) error {
	return comm.attributes.Delete(comm.handle, c.userKey(key, c.communicators.kind).Key)
}

func mpiWinDeleteAttr(c *call, w *window, key int) error {
	return w.attributes.Delete(w.handle, c.userKey(key, c.windows.kind).Key)
}

func mpiTypeDeleteAttr(c *call, t *dtype, key int) error {
	return t.attributes.Delete(t.handle, c.userKey(key, c.datatypes.kind).Key)
}

// An environment holds the values that the predefined attributes point to.
type environment struct{ tagLimit, io, host, clocksAgree, appNumber, universe, lastUsedCode int32 }

func mpiCommGetAttr(c *call, cm *communicator, key int, out address) (bool, error) {
	var value *int32
	switch key {
	case abi.MPI_TAG_UB:
		value = &c.environment.tagLimit
		c.endpoint.TagBoundAsked()
	case abi.MPI_IO:
		value = &c.environment.io
	case abi.MPI_HOST:
		value = &c.environment.host
	case abi.MPI_WTIME_IS_GLOBAL:
		value = &c.environment.clocksAgree
	case abi.MPI_APPNUM:
		value, c.environment.appNumber = &c.environment.appNumber, int32(c.appNumber())
	case abi.MPI_LASTUSEDCODE:
		value, c.environment.lastUsedCode = &c.environment.lastUsedCode, int32(c.lastUsedCode())
	case abi.MPI_UNIVERSE_SIZE:
		if value, c.environment.universe = &c.environment.universe, int32(c.rank.Job.Config.Universe); c.environment.universe == 0 {
			return false, nil
		}
	default:
		return c.getAttribute(c.userKey(key, c.communicators.kind), &cm.attributes, cm.handle, out)
	}
	return giveAttribute(addressOf(value), out)
}

func (st *State) appNumber() int {
	if asked, valid := hint.Int(st.native.Launch().Keys[hint.AppNumber]); valid {
		return asked
	}
	return st.rank.Command()
}

func mpiWinGetAttr(c *call, w *window, key int, out address) (bool, error) {
	if key < abi.MPI_WIN_BASE || key > abi.MPI_WIN_MODEL {
		return c.getAttribute(c.userKey(key, c.windows.kind), &w.attributes, w.handle, out)
	}
	value := &w.predefined[key-abi.MPI_WIN_BASE]
	c.rememberAttribute(c.windows.kind, w.handle, key, value, false)
	return giveAttribute(*value, out)
}

func mpiTypeGetAttr(c *call, t *dtype, key int, out address) (bool, error) {
	return c.getAttribute(c.userKey(key, c.datatypes.kind), &t.attributes, t.handle, out)
}
