package mpi

import (
	"fmt"
	"os"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/core/bridge"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

type arguments = bridge.Args

type function struct {
	name               string
	anytime, anyThread bool
	run                func(*call, *arguments) error // nil if it is not implemented
}

// A call is one thread's visit to a rank's state. It is reused, so nothing that outlives the visit may keep it.
type call struct {
	*State
	name     string
	caller   uintptr
	large    bool        // this is the _c form
	owner    *errorOwner // whose handler gets an error; nil for the default
	entered  bool        // it holds the rank
	prepares bool        // it only leads up to the call that it is named for

	requestList []*comm.Request // scratch, as is the next
	collective  readCollective
}

// Function numbers beside the table's.
const ( //c:mpi_call SIMRUN_
	missingFunction = -1 // says that the function that the first word names is not implemented
	offerCache      = -2 // the words are an answerCache and simrun_for_open_mpi
	advance         = -3 // moves requests on, within the function that the first word names
)

// Serve runs a function of the table. Its result is an error code, perhaps with callHandler.
// The usual call leaves a refusal to the bridge, since even a recover that finds nothing is a cost to a short one.
func (st *State) Serve(number int, caller uintptr, args *bridge.Args) uint64 {
	if uint(number) >= uint(len(functions)) || !st.running() || !st.joined.Load() {
		return st.serveInFull(number, caller, args)
	}
	c, f, r := &st.usualCall, &functions[number], st.rank
	if f.anyThread || f.anytime && st.infos.shared || !r.Unobserved() {
		return st.serveInFull(number, caller, args)
	}
	if c.entered || f.run == nil || st.tallyDue.Load() {
		return st.serveInFull(number, caller, args)
	}
	c.name, c.caller, c.large, c.owner, c.entered = f.name, caller, number&1 != 0, nil, true
	r.Rename(f.name, caller)
	r.Handler = c
	if err := f.run(c, args); err != nil || !r.Unobserved() || st.tallyDue.Load() {
		return c.end(err, args)
	}
	r.Handler, c.entered = nil, false
	return abi.MPI_SUCCESS
}

// Recover ends the usual call, if that has panicked with a refusal.
func (st *State) Recover(cause any, args *bridge.Args) (result uint64, recovered bool) {
	if refusal, ok := cause.(refusal); ok && st.usualCall.entered {
		return st.usualCall.end(refusal.refused(), args), true
	}
	return 0, false
}

// end is for the usual call, when something unusual has happened.
func (c *call) end(err error, args *arguments) (result uint64) {
	if err != nil {
		result = c.raise(err, args)
	}
	c.rank.Handler, c.entered = nil, false
	c.beginTallyIfDue()
	c.rank.Leave()
	return result
}

func (st *State) serveInFull(number int, caller uintptr, args *bridge.Args) uint64 {
	var f *function
	switch number {
	case offerCache:
		st.offered, st.builtForOpenMPI = at[answerCache](args[0], "cache"), args[1] != 0
		return 0
	case missingFunction:
		f = &function{name: readString(address(args[0]), "name")}
	case advance:
		st.rank.Enter(bridge.View(address(args[0]).pointer("name")), caller) // a constant of the face's
		st.rank.Advance()
		st.rank.Leave()
		return 0
	default:
		f = &functions[number]
	}
	large := number%2 == 1
	if f.anyThread || !st.joined.Load() || st.infos.shared && f.isAlwaysSafe() {
		return st.callWithoutRank(f, &call{State: st, name: f.name, caller: caller, large: large}, args)
	}
	st.rank.Enter(f.name, caller)
	if st.checksThreads {
		st.checkThread(f)
	}
	var c *call
	if n := len(st.spareCalls); n > 0 {
		c, st.spareCalls = st.spareCalls[n-1], st.spareCalls[:n-1]
	} else {
		c = &call{State: st}
	}
	c.name, c.caller, c.large, c.owner, c.entered = f.name, caller, large, nil, true
	st.beginTallyIfDue()
	st.rank.Handler = c
	result := c.complete(f, args)
	st.rank.Handler = nil
	st.beginTallyIfDue() // the call may have given C answers since
	st.spareCalls = append(st.spareCalls, c)
	st.rank.Leave()
	return result
}

func (st *State) callWithoutRank(f *function, c *call, args *arguments) uint64 {
	st.predefined.Do(st.predefine)
	if f.isTool() {
		return c.completeTool(f, args)
	}
	if !f.anyThread {
		st.idleLock.Lock()
		if st.joined.Load() && (!st.infos.shared || !f.isAlwaysSafe()) { // another thread has started MPI meanwhile
			st.idleLock.Unlock()
			c.enter()
		} else {
			defer st.idleLock.Unlock()
		}
	}
	result := c.complete(f, args)
	if c.entered {
		st.rank.Leave()
	}
	return result
}

// enter joins the job and takes the rank, for a call that began without it.
func (c *call) enter() {
	if c.entered {
		return
	}
	if c.rank == nil {
		c.rank = c.native.Join()
	}
	if c.prepares {
		c.rank.Enter("", 0)
		c.rank.Rename(c.name, c.caller)
	} else {
		c.rank.Enter(c.name, c.caller)
	}
	c.entered = true
}

func (c *call) complete(f *function, args *arguments) uint64 {
	var err error
	switch {
	case f.run == nil:
		err = c.unsupported(f.name + " is not implemented")
	case !f.anytime && !c.running():
		err = c.notRunning(f.name)
	default:
		err = c.attempt(f, args)
	}
	if err == nil {
		return abi.MPI_SUCCESS
	}
	return c.raise(err, args)
}

// A refusal is a panic that carries an error from the check of an argument up to attempt.
type refusal interface{ refused() error }

type refusedWith struct{ err error }

func (r refusedWith) refused() error { return r.err }

func refuse(class fault.Class, format string, args ...any) {
	panic(refusedWith{fault.New(class, format, args...)})
}

// check refuses the call if err is not nil.
func check(err error) {
	if err != nil {
		panic(refusedWith{err})
	}
}

// forgive refuses the call, unless a real library would survive the error.
func (st *State) forgive(err error) { check(st.rank.Forgive(err)) }

// refusalOf runs checks in a place that a refusal must not unwind through, such as the engine.
func refusalOf(checks func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			refused, ok := cause.(refusal)
			if !ok {
				panic(cause)
			}
			err = refused.refused()
		}
	}()
	checks()
	return nil
}

func (c *call) attempt(f *function, args *arguments) (err error) {
	returned := false
	defer func() {
		if !returned {
			err = c.refusedFor(recover())
		}
	}()
	err = f.run(c, args)
	returned = true
	return err
}

// refusedFor gives the error of a refusal, and lets any other panic go on.
func (c *call) refusedFor(cause any) error {
	switch cause := cause.(type) {
	case nil:
		return nil
	case refusal:
		return cause.refused()
	default:
		c.enter() // so that the report can name the call
		panic(cause)
	}
}

// callUser runs a callback that returns an error code.
//
//go:uintptrescapes
func (st *State) callUser(function address, args ...uintptr) error {
	var result uintptr
	st.rank.Outside(func() { result = st.native.Call(uintptr(function), args...) })
	return st.callbackError(result)
}

// unsupported is the error for something that simrun will not do. The user hears of it whatever the handler.
func (c *call) unsupported(message string) error {
	if !c.errorsAreFatal() {
		c.sayOnce(message)
	}
	return fault.Failed(fault.UnsupportedOperation, "%s", message)
}

// sayOnce prints a warning once in the job, or once in the rank if that has not joined.
func (st *State) sayOnce(message string) {
	if _, repeated := st.said.LoadOrStore(message, true); !repeated && (st.rank == nil || st.rank.Job.FirstTime(message)) {
		fmt.Fprintln(os.Stderr, "simrun: warning:", message)
	}
}
