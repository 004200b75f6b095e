package mpi

import (
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A handle fits an int32. One that is not predefined holds its table's kind, a slot, and a generation
// that tells it from the slot's earlier handles. The kinds' numbers keep it apart from the predefined
// handles of MPICH's ABI too, so that face need not translate it.
type handle uint64

const (
	slotBits       = 22
	generationBits = 5
	slotMask       = 1<<slotBits - 1
	generationMask = (1<<generationBits - 1) << slotBits
	kindShift      = slotBits + generationBits
)

// An object is the part of everything that has a handle.
type object struct {
	handle handle   // 0 until the user is given one
	origin job.Site // the call that made it, if it is a leak not to free it
	held   bool     // in a real library, another object would keep it alive
}

func (o *object) base() *object { return o }

// isPredefined reports whether the object's handle is a constant of the ABI.
func (o *object) isPredefined() bool { return o.handle != 0 && o.handle <= slotMask }

type hasHandle interface {
	comparable
	base() *object
}

// A table maps one kind of handle to its objects.
type table[T hasHandle] struct {
	state    *State
	kind     handle
	noun     string
	class    fault.Class
	null     handle
	nullName string
	tracked  bool    // its objects are to be freed before the end
	lingers  bool    // its objects work for a while after they are freed
	vet      func(T) // if set, refuses an object that cannot be used now
	admit    func(T) // likewise, but one that it has passed stays fit
	recent   slot[T] // the last that was asked for, unless each use is vetted

	// builtIn, if set, makes a predefined object at its first use, or gives nil. A job may have thousands of ranks.
	builtIn func(handle) T

	predefined []T // by distance from the null handle
	slots      []slot[T]
	former     []slot[T] // what each slot held before, if objects linger
	vacant     []handle  // the last handles of empty slots
}

type slot[T any] struct {
	handle handle
	object T
}

type tables struct {
	communicators table[*communicator]
	datatypes     table[*dtype]
	operators     table[*operator]
	errhandlers   table[*errhandler]
	infos         infoTable
	groups        table[*group]
	windows       table[*window]
	requests      table[*request]
	messages      table[*message]
	files         table[*file]
	sessions      table[*session]
	keyvals       table[*keyval]
}

func newTables(st *State) tables {
	return tables{
		communicators: table[*communicator]{state: st, kind: ofComm, noun: "communicator", class: fault.Comm, null: abi.MPI_COMM_NULL, nullName: "MPI_COMM_NULL", tracked: true, admit: requireReady},
		datatypes:     table[*dtype]{state: st, kind: ofDatatype, noun: "datatype", class: fault.Type, null: abi.MPI_DATATYPE_NULL, nullName: "MPI_DATATYPE_NULL", tracked: true, lingers: true, builtIn: builtInDatatype},
		operators:     table[*operator]{state: st, kind: 3, noun: "operation", class: fault.Op, null: abi.MPI_OP_NULL, nullName: "MPI_OP_NULL", tracked: true, builtIn: builtInOperator},
		errhandlers:   table[*errhandler]{state: st, kind: 4, noun: "error handler", class: fault.Errhandler, null: abi.MPI_ERRHANDLER_NULL, nullName: "MPI_ERRHANDLER_NULL"},
		infos:         infoTable{table: table[*infoObject]{state: st, kind: 5, noun: "info object", class: fault.Info, null: abi.MPI_INFO_NULL, nullName: "MPI_INFO_NULL"}},
		groups:        table[*group]{state: st, kind: 6, noun: "group", class: fault.Group, null: abi.MPI_GROUP_NULL, nullName: "MPI_GROUP_NULL", tracked: true, lingers: true},
		windows:       table[*window]{state: st, kind: ofWindow, noun: "window", class: fault.Win, null: abi.MPI_WIN_NULL, nullName: "MPI_WIN_NULL", tracked: true},
		requests:      table[*request]{state: st, kind: 8, noun: "request", class: fault.Request, null: abi.MPI_REQUEST_NULL, nullName: "MPI_REQUEST_NULL"},
		messages:      table[*message]{state: st, kind: 9, noun: "message", class: fault.Request, null: abi.MPI_MESSAGE_NULL, nullName: "MPI_MESSAGE_NULL"},
		files:         table[*file]{state: st, kind: 10, noun: "file", class: fault.File, null: abi.MPI_FILE_NULL, nullName: "MPI_FILE_NULL", tracked: true},
		sessions:      table[*session]{state: st, kind: 11, noun: "session", class: fault.Session, null: abi.MPI_SESSION_NULL, nullName: "MPI_SESSION_NULL"},
		keyvals:       table[*keyval]{state: st, kind: 14, noun: "attribute key", class: fault.Keyval, null: abi.MPI_KEYVAL_INVALID, nullName: "MPI_KEYVAL_INVALID"},
	}
}

// define gives an object a predefined handle.
func (t *table[T]) define(h handle, o T) {
	at := int(h - t.null)
	if missing := at + 1 - len(t.predefined); missing > 0 {
		t.predefined = append(t.predefined, make([]T, missing)...)
	}
	t.forgetRecent()
	t.predefined[at], o.base().handle = o, h
}

// find returns the object behind a handle, or nil.
func (t *table[T]) find(h handle) T {
	var none T
	o := t.findMade(h)
	if o == none && t.builtIn != nil {
		if o = t.builtIn(h); o != none {
			t.define(h, o)
		}
	}
	return o
}

func (t *table[T]) findMade(h handle) (o T) {
	if at := h - t.null; at < handle(len(t.predefined)) {
		return t.predefined[at]
	}
	if at := h & slotMask; at < handle(len(t.slots)) && t.slots[at].handle == h {
		return t.slots[at].object
	}
	return o
}

// get returns the object behind a handle, or refuses the call.
func (t *table[T]) get(h handle) T {
	if h == t.recent.handle && h != 0 {
		return t.recent.object
	}
	return t.lookUp(h)
}

func (t *table[T]) lookUp(h handle) T {
	var none T
	o := t.findMade(h)
	if o == none {
		return t.getRare(h)
	}
	if t.admit != nil {
		t.admit(o)
	}
	if t.vet != nil {
		t.vet(o)
	} else {
		t.recent = slot[T]{h, o}
	}
	return o
}

func (t *table[T]) forgetRecent() { t.recent.handle = 0 }

// findFreed returns the object that a handle had until lately, or nil.
func (t *table[T]) findFreed(h handle) (o T) {
	if at := h & slotMask; at < handle(len(t.former)) && t.former[at].handle == h {
		return t.former[at].object
	}
	return o
}

// getRare is for an object that is yet to be made, or has been freed.
func (t *table[T]) getRare(h handle) T {
	var none T
	if o := t.find(h); o != none {
		return o
	}
	o := t.findFreed(h)
	if o == none || !t.lingers {
		t.refuse(h)
	}
	t.forgiveFreed(o.base().held)
	return o
}

// wasFreed is for a handle that has no object.
func (t *table[T]) wasFreed(h handle) bool {
	return h>>kindShift == t.kind && h&slotMask < handle(len(t.slots))
}

func (t *table[T]) freedError() *fault.Error {
	return fault.New(t.class, "the %s was already freed", t.noun)
}

// forgiveFreed is for the use of a freed handle. MPICH notices that, unless the object is held.
func (t *table[T]) forgiveFreed(held bool) {
	survivor := fault.OpenMPI
	if held {
		survivor = fault.MPICH
	}
	t.state.forgive(t.freedError().SurvivedBy(survivor, "freed-handle"))
}

// checkFreeable refuses to free an object again if nothing holds it, which no library survives.
func (t *table[T]) checkFreeable(o T) {
	if base := o.base(); base.handle == 0 && !base.held {
		check(t.freedError())
	}
}

func (t *table[T]) refuse(h handle) {
	switch {
	case h == t.null:
		refuse(t.class, "the %s is %s", t.noun, t.nullName)
	case t.wasFreed(h):
		check(t.freedError())
	case h == abi.MPI_COMM_WORLD && t.class == fault.Comm:
		refuse(t.class, "MPI_COMM_WORLD exists only between MPI_Init and MPI_Finalize")
	default:
		refuse(t.class, "%#x is not a valid %s", uint64(h), t.noun)
	}
}

func (t *table[T]) getAll(handles []handle) []T {
	objects := beginCopy[T](len(handles))
	for _, h := range handles {
		objects = append(objects, t.get(h))
	}
	return objects
}

// handleOf returns an object's handle, and gives it one if it has none.
func (t *table[T]) handleOf(o T) handle {
	var none T
	if o == none {
		return t.null
	}
	base := o.base()
	if base.handle == 0 {
		base.handle = t.newHandle()
		t.slots[base.handle&slotMask] = slot[T]{base.handle, o}
		if t.tracked {
			base.origin = t.state.rank.Site()
		}
	}
	return base.handle
}

func (t *table[T]) newHandle() handle {
	if n := len(t.vacant); n > 0 {
		last := t.vacant[n-1]
		t.vacant = t.vacant[:n-1]
		return last&^generationMask | (last+1<<slotBits)&generationMask
	}
	at := max(len(t.slots), 1) // slot 0 would give the null handles of MPICH's ABI
	if at > slotMask {
		check(fault.Failed(fault.NoMem, "a rank can hold at most %d %s handles", slotMask, t.noun))
	}
	t.slots = append(t.slots, make([]slot[T], at+1-len(t.slots))...)
	t.former = append(t.former, make([]slot[T], at+1-len(t.former))...)
	return t.kind<<kindShift | handle(at)
}

// remove makes an object's handle invalid.
func (t *table[T]) remove(o T) {
	var none T
	if t.kind <= ofDatatype || t.kind == ofWindow { // C keeps no other kind by its handle alone
		t.state.withdraw(t.kind, o.base().handle, 0)
	}
	t.forgetRecent()
	switch base := o.base(); {
	case base.isPredefined():
		t.predefined[base.handle-t.null] = none
	case base.handle != 0:
		at := base.handle & slotMask
		if t.lingers {
			t.former[at] = t.slots[at]
		}
		t.slots[at] = slot[T]{}
		t.vacant = append(t.vacant, base.handle)
		base.handle = 0
	}
}

// vacate is remove for a handle that has a slot, in a table whose objects neither linger nor are known to C.
func (t *table[T]) vacate(h handle) {
	t.slots[h&slotMask], t.vacant, t.recent.handle = slot[T]{}, append(t.vacant, h), 0
}

// count is the number of objects that the user has made and not freed.
func (t *table[T]) count() int { return max(len(t.slots)-1, 0) - len(t.vacant) }

// all yields the objects that the user has made and not freed.
func (t *table[T]) all(yield func(T) bool) {
	for _, s := range t.slots {
		if s.handle != 0 && !yield(s.object) {
			return
		}
	}
}

// output is where a call puts a new handle. It holds the null handle in case the call fails.
func (t *table[T]) output(word uint64, name string) *handle {
	out := at[handle](word, name)
	*out = t.null
	return out
}
