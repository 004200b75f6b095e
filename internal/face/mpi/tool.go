package mpi

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// The tool interface never takes the rank, so that any thread may call it at any time. This file has what
// all its functions share, and its enumerations and categories.

// tools is guarded by its lock, which every function of the interface holds.
type tools struct {
	sync.Mutex
	users      int // calls of MPI_T_init_thread that are not finalized yet
	lastHandle int
	controls   map[int]*control
	sessions   map[int]toolSession
}

// A toolError is returned as it is, for the interface has no error handlers.
type toolError int

const (
	errNotInitialized toolError = abi.MPI_T_ERR_NOT_INITIALIZED
	errInvalid        toolError = abi.MPI_T_ERR_INVALID
	errIndex          toolError = abi.MPI_T_ERR_INVALID_INDEX
	errSession        toolError = abi.MPI_T_ERR_INVALID_SESSION
	errHandle         toolError = abi.MPI_T_ERR_INVALID_HANDLE
	errName           toolError = abi.MPI_T_ERR_INVALID_NAME
	errNeverSet       toolError = abi.MPI_T_ERR_CVAR_SET_NEVER
	errNoWrite        toolError = abi.MPI_T_ERR_PVAR_NO_WRITE
	errNoStartStop    toolError = abi.MPI_T_ERR_PVAR_NO_STARTSTOP
	errNoAtomic       toolError = abi.MPI_T_ERR_PVAR_NO_ATOMIC
)

var toolErrorTexts = [...]string{
	"MPI_T_ERR_CANNOT_INIT: the tool interface cannot be initialised",
	"MPI_T_ERR_NOT_ACCESSIBLE: the function cannot be used now",
	"MPI_T_ERR_NOT_INITIALIZED: MPI_T_init_thread has not been called",
	"MPI_T_ERR_NOT_SUPPORTED: the function is not supported",
	"MPI_T_ERR_MEMORY: there is no memory left",
	"MPI_T_ERR_INVALID: an argument is not valid",
	"MPI_T_ERR_INVALID_INDEX: nothing has this index",
	"MPI_T_ERR_INVALID_ITEM: the enumeration has no such item",
	"MPI_T_ERR_INVALID_SESSION: the session is not valid",
	"MPI_T_ERR_INVALID_HANDLE: the handle is not valid",
	"MPI_T_ERR_INVALID_NAME: nothing has this name",
	"MPI_T_ERR_OUT_OF_HANDLES: there are no handles left",
	"MPI_T_ERR_OUT_OF_SESSIONS: there are no sessions left",
	"MPI_T_ERR_CVAR_SET_NOT_NOW: the variable cannot be set now",
	"MPI_T_ERR_CVAR_SET_NEVER: the variable can never be set",
	"MPI_T_ERR_PVAR_NO_WRITE: the variable cannot be written or reset",
	"MPI_T_ERR_PVAR_NO_STARTSTOP: the variable cannot be started or stopped",
	"MPI_T_ERR_PVAR_NO_ATOMIC: the variable cannot be read and reset at once",
}

func (e toolError) Error() string { return toolErrorTexts[e-abi.MPI_T_ERR_CANNOT_INIT] }

func (f *function) isTool() bool { return strings.HasPrefix(f.name, "MPI_T_") }

func (c *call) completeTool(f *function, args *arguments) uint64 {
	c.tools.Lock()
	defer c.tools.Unlock()
	if c.tools.users == 0 && f.name != "MPI_T_init_thread" {
		return uint64(errNotInitialized)
	}
	err := c.attempt(f, args)
	if code, ok := errors.AsType[toolError](err); ok {
		return uint64(code)
	} else if err != nil { // a null pointer or a negative length
		return uint64(errInvalid)
	}
	return abi.MPI_SUCCESS
}

func mpiTInitThread(c *call, level int) (int, error) {
	if !isThreadLevel(level) {
		return 0, errInvalid
	}
	if c.tools.users++; c.tools.users == 1 {
		c.tools.controls, c.tools.sessions = map[int]*control{}, map[int]toolSession{}
	}
	return level, nil
}

func mpiTFinalize(c *call) error {
	c.tools.users--
	return nil
}

// newToolHandle is unlike every constant of any ABI, and every handle that was freed.
func (st *State) newToolHandle() int {
	st.tools.lastHandle = max(st.tools.lastHandle, firstPage) + 1
	return st.tools.lastHandle
}

// A label names and explains a variable or a category.
type label struct{ name, description string }

func (l label) write(name chars, nameLength ints, description chars, descriptionLength ints) {
	name.offer(l.name, nameLength)
	description.offer(l.description, descriptionLength)
}

// offer returns a string as the tool interface does. The length of one that is cut is that of what was
// written, as in MPICH, so that a tool which passes the length again stays within its buffer.
func (c chars) offer(text string, length ints) {
	switch {
	case length.address == 0:
	case c.address == 0 || length.get() == 0:
		length.set(len(text) + 1)
	default:
		length.set(c.write(text, length.get()) + 1)
	}
}

// offer stores a value unless the tool has passed a null pointer.
func (n ints) offer(value int) {
	if n.address != 0 {
		n.set(value)
	}
}

func (n ints) offerFlag(flag bool) {
	if n.address != 0 {
		n.setFlag(flag)
	}
}

func offerDatatype(out address, t handle) { ints{out, "datatype", true}.offer(int(t)) }

// numbered gives an entry of one of the interface's lists, or refuses the call.
func numbered[T any](list []T, index int) *T {
	if index < 0 || index >= len(list) {
		check(errIndex)
	}
	return &list[index]
}

func named[T any](list []T, matches func(T) bool) (int, error) {
	if index := slices.IndexFunc(list, matches); index >= 0 {
		return index, nil
	}
	return 0, errName
}

// An enumeration's items have their indices for values.
type enumeration struct {
	name  string
	items []string
}

// The handles of the enumerations.
const (
	flagEnumeration = 1 + iota
	stateEnumeration
)

var enumerations = [...]enumeration{
	flagEnumeration:  {"simrun_flag", []string{"off", "on"}},
	stateEnumeration: {"simrun_state", []string{"not started", "running", "finalized"}},
}

func enumerationOf(h int) enumeration {
	if h <= abi.MPI_T_ENUM_NULL || h >= len(enumerations) {
		check(errHandle)
	}
	return enumerations[h]
}

func mpiTEnumGetInfo(_ *call, h int, count ints, name chars, nameLength ints) error {
	e := enumerationOf(h)
	count.offer(len(e.items))
	name.offer(e.name, nameLength)
	return nil
}

func mpiTEnumGetItem(_ *call, h, index int, value ints, name chars, nameLength ints) error {
	name.offer(*numbered(enumerationOf(h).items, index), nameLength)
	value.offer(index)
	return nil
}

// A category holds variables, and no other categories.
type category int

const (
	ofJob category = iota
	ofChecks
	ofMessages
	ofTransfers
	ofWaits
)

var categories = [...]label{
	ofJob:       {"simrun_job", "How the job was started, and how far this rank has come."},
	ofChecks:    {"simrun_checks", "What simrun looks for."},
	ofMessages:  {"simrun_messages", "Point-to-point messages and collectives."},
	ofTransfers: {"simrun_one_sided", "One-sided operations."},
	ofWaits:     {"simrun_waits", "Waiting for other ranks."},
}

// A variable is what control and performance variables have in common.
type variable struct {
	label
	category    category
	datatype    handle
	enumeration int
}

func (v variable) isIn(c category) bool { return v.category == c }

// membersOf lists the indices of a category's variables of one kind.
func membersOf[T interface{ isIn(category) bool }](index int, variables []T) (members []int) {
	numbered(categories[:], index)
	for i, v := range variables {
		if v.isIn(category(index)) {
			members = append(members, i)
		}
	}
	return members
}

func mpiTCategoryGetNum(*call) (int, error) { return len(categories), nil }

// The categories never change.
func mpiTCategoryChanged(*call) (int, error) { return 0, nil }

func mpiTCategoryGetIndex(_ *call, name string) (int, error) {
	return named(categories[:], func(l label) bool { return l.name == name })
}

func mpiTCategoryGetInfo(_ *call, index int, name chars, nameLength ints, description chars, descriptionLength ints,
	controlCount, measureCount, categoryCount ints,
) error {
	numbered(categories[:], index).write(name, nameLength, description, descriptionLength)
	controlCount.offer(len(membersOf(index, controls[:])))
	measureCount.offer(len(membersOf(index, measures[:])))
	categoryCount.offer(0)
	return nil
}

func mpiTCategoryGetCvars(_ *call, index, room int, out ints) error {
	out.writeFirst(room, membersOf(index, controls[:]))
	return nil
}

func mpiTCategoryGetPvars(_ *call, index, room int, out ints) error {
	out.writeFirst(room, membersOf(index, measures[:]))
	return nil
}

func mpiTCategoryGetCategories(_ *call, index, _ int, _ ints) error {
	numbered(categories[:], index)
	return nil
}
