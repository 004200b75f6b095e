package mpi

import (
	"cmp"
	"errors"
	"strings"

	"github.com/simrun-hpc/simrun/internal/engine/hint"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// Bits of a call's result.
const ( //c:mpi_call SIMRUN_
	callHandler = 1 << 32 // the first argument word now holds an error handler, and the second its object
	thenSucceed = 1 << 33 // the handler gets the code, and the user gets MPI_SUCCESS
)

type errhandler struct {
	object
	function address     // 0 for a predefined one
	serves   fault.Class // the kind of object that it was made for
	copies   int         // of its handle that the user holds
}

// An errorOwner is an object with an error handler: a communicator, window, file or session.
type errorOwner struct {
	object
	errhandler *errhandler // nil until one is set
	session    *session    // that it is derived from; nil in the world model
}

func (st *State) defineErrhandlers() {
	st.errhandlers.define(abi.MPI_ERRORS_ARE_FATAL, &st.fatalHandler)
	st.errhandlers.define(abi.MPI_ERRORS_ABORT, &errhandler{})
	st.fileErrors = errorOwner{object: object{handle: abi.MPI_FILE_NULL}, errhandler: &errhandler{}}
	st.errhandlers.define(abi.MPI_ERRORS_RETURN, st.fileErrors.errhandler)
}

func (h *errhandler) isFatal() bool { return h.function == 0 && h.handle != abi.MPI_ERRORS_RETURN }

// answerable finds the object whose handler gets an error of this call, or nil if the error is fatal by
// default. For a call without an object that is MPI_COMM_SELF, or as in MPICH MPI_COMM_WORLD if only
// that has a handler set. In a plain run they also stand in for an object that has none, as in MPICH.
func (c *call) answerable() *errorOwner {
	switch {
	case c.owner != nil && c.owner.errhandler != nil:
		return c.owner
	case c.owner != nil && c.rank.Job.Strict():
		return nil
	}
	for _, h := range [...]handle{abi.MPI_COMM_SELF, abi.MPI_COMM_WORLD} {
		if cm := c.communicators.find(h); cm != nil && cm.errhandler != nil {
			return &cm.errorOwner
		}
	}
	if h := c.initialHandler(); h != nil {
		return &errorOwner{errhandler: h}
	}
	return nil
}

// initialHandler is the one that the launcher or the spawn was asked for, or nil.
func (st *State) initialHandler() *errhandler {
	switch st.native.Launch().Keys[hint.InitialHandler] {
	case hint.ErrorsReturn:
		return st.errhandlers.find(abi.MPI_ERRORS_RETURN)
	case hint.ErrorsAbort:
		return st.errhandlers.find(abi.MPI_ERRORS_ABORT)
	}
	return nil
}

func (c *call) errorsAreFatal() bool {
	owner := c.answerable()
	return owner == nil || owner.errhandler.isFatal()
}

// SeesErrorsOfMPICH makes a call a job.Handler.
func (c *call) SeesErrorsOfMPICH() bool { return !c.builtForOpenMPI && !c.errorsAreFatal() }

// A codeError is an error code that the user's program supplied.
type codeError struct {
	state       *State
	code        int
	thenSucceed bool // only the handler is to see it
}

func (e codeError) Error() string { return "the program raised an error: " + e.state.errorText(e.code) }

// raise turns an error into what its handler calls for: a finding, a call from C, or just its code.
func (c *call) raise(err error, args *arguments) uint64 {
	if f, isFinding := errors.AsType[*finding.Finding](err); isFinding || c.errorsAreFatal() {
		c.enter()
		if !isFinding {
			f = c.rank.Finding(classified(err))
		}
		c.rank.Fail(f)
	}
	result := uint64(uint32(codeOf(err)))
	if e, ok := errors.AsType[codeError](err); !ok {
		c.lastDetails.Store(int(result), c.name+": "+err.Error())
	} else if e.thenSucceed {
		result |= thenSucceed
	}
	owner := c.answerable()
	if c.owner != nil && c.owner != owner {
		c.rank.Warn("handler", func() error {
			return fault.New(fault.Errhandler, "%v", err).
				Advise("The object has no error handler set, so the standard makes this error fatal. Here, as in MPICH, it is returned.")
		})
	}
	if c.entered && !fault.Of(err).Blameless {
		c.returnMisuse(err)
	}
	if function := owner.errhandler.function; function != 0 {
		args[0], args[1] = uint64(function), uint64(owner.handle)
		result |= callHandler
	}
	return result
}

func (c *call) returnMisuse(err error) {
	c.rank.Returned(err)
	if !c.choseFileHandler && strings.HasPrefix(c.name, "MPI_File_") {
		c.rank.Warn("handler", func() error {
			return fault.New(fault.Errhandler, "%v", err).
				Advise("Errors on files are returned by default. Check the call's result, or call MPI_File_set_errhandler.")
		})
	}
}

func createErrhandler(function address, serves fault.Class) (*errhandler, error) {
	function.pointer("errhandler_fn")
	return &errhandler{function: function, serves: serves, copies: 1}, nil
}

// fit returns h, if it may be set on an object of the given kind.
func (h *errhandler) fit(kind fault.Class) *errhandler {
	if h.function != 0 && h.serves != kind {
		refuse(fault.Errhandler, "the error handler was made for another kind of object")
	}
	return h
}

// forNew makes a stand-in for an object that a call has yet to make, so that h gets the call's errors.
func (h *errhandler) forNew(kind fault.Class, null handle) *errorOwner {
	return &errorOwner{object: object{handle: null}, errhandler: h.fit(kind)}
}

// currentHandler hands out a copy of the handle of o's handler.
func (st *State) currentHandler(o *errorOwner) (*errhandler, error) {
	h := cmp.Or(o.errhandler, &st.fatalHandler)
	h.copies++
	return h, nil
}

func mpiErrhandlerFree(c *call, h *errhandler) (*errhandler, error) {
	if h.copies--; h.copies == 0 && !h.isPredefined() {
		c.errhandlers.remove(h)
	}
	return nil, nil
}

func mpiCommCreateErrhandler(_ *call, function address) (*errhandler, error) {
	return createErrhandler(function, fault.Comm)
}

func mpiWinCreateErrhandler(_ *call, function address) (*errhandler, error) {
	return createErrhandler(function, fault.Win)
}

func mpiFileCreateErrhandler(_ *call, function address) (*errhandler, error) {
	return createErrhandler(function, fault.File)
}

func mpiSessionCreateErrhandler(_ *call, function address) (*errhandler, error) {
	return createErrhandler(function, fault.Session)
}

// mpi4py sets the handler before MPI_Comm_idup has completed, which other libraries allow.
func mpiCommSetErrhandler(c *call, h, handler handle) error {
	cm := c.communicators.find(h)
	if cm == nil {
		cm = c.communicators.get(h) // refuses
	}
	c.owner = &cm.errorOwner
	cm.errhandler = c.errhandlers.get(handler).fit(fault.Comm)
	return nil
}

func mpiWinSetErrhandler(_ *call, w *window, h *errhandler) error {
	w.errhandler = h.fit(fault.Win)
	return nil
}

func mpiFileSetErrhandler(c *call, f handle, h handle) error {
	c.fileOrDefault(f).errhandler = c.errhandlers.get(h).fit(fault.File)
	c.choseFileHandler = true
	return nil
}

func mpiSessionSetErrhandler(_ *call, s *session, h *errhandler) error {
	s.errhandler = h.fit(fault.Session)
	return nil
}

func (c *call) fileOrDefault(h handle) *errorOwner {
	if h != abi.MPI_FILE_NULL {
		c.owner = &c.files.get(h).errorOwner
	}
	return c.owner
}

func mpiCommGetErrhandler(c *call, comm *communicator) (*errhandler, error) {
	return c.currentHandler(&comm.errorOwner)
}

func mpiWinGetErrhandler(c *call, w *window) (*errhandler, error) {
	return c.currentHandler(&w.errorOwner)
}

func mpiFileGetErrhandler(c *call, f handle) (*errhandler, error) {
	return c.currentHandler(c.fileOrDefault(f))
}

func mpiSessionGetErrhandler(c *call, s *session) (*errhandler, error) {
	return c.currentHandler(&s.errorOwner)
}

func mpiCommCallErrhandler(c *call, _ *communicator, code int) error {
	return codeError{c.State, code, true}
}

func mpiWinCallErrhandler(c *call, _ *window, code int) error { return codeError{c.State, code, true} }

func mpiSessionCallErrhandler(c *call, _ *session, code int) error {
	return codeError{c.State, code, true}
}

func mpiFileCallErrhandler(c *call, f handle, code int) error {
	c.fileOrDefault(f)
	return codeError{c.State, code, true}
}
