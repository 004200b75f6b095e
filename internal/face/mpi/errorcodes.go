package mpi

import (
	"errors"
	"fmt"

	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/topology"
)

// A userCode is an error class or code that the program has added. A predefined code is its own class.
type userCode struct {
	class int
	text  string
	codes int // that belong to it, if it is a class
}

var plainErrors = []struct {
	err   error
	class fault.Class
}{
	{info.ErrKey, fault.InfoKey}, {info.ErrValue, fault.InfoValue}, {info.ErrNoKey, fault.InfoNoKey},
	{topology.ErrDims, fault.Dims}, {topology.ErrRank, fault.Rank}, {topology.ErrArg, fault.Arg},
}

// classified gives a class to the errors of the packages that know nothing of MPI.
func classified(err error) *fault.Error {
	for _, plain := range plainErrors {
		if errors.Is(err, plain.err) {
			return fault.New(plain.class, "%v", err)
		}
	}
	return fault.Of(err)
}

func codeOf(err error) int {
	if err == nil {
		return abi.MPI_SUCCESS
	}
	if e, ok := errors.AsType[codeError](err); ok {
		return e.code
	}
	return int(classified(err).Class)
}

// callbackError is the error for what a callback of the user's returned, which is a C int.
func (st *State) callbackError(result uintptr) error {
	if code := int(int32(result)); code != abi.MPI_SUCCESS {
		return codeError{state: st, code: code}
	}
	return nil
}

func isPredefinedCode(code int) bool { return code >= abi.MPI_SUCCESS && code <= abi.MPI_ERR_ABI }

func isToolCode(code int) bool {
	return code >= abi.MPI_T_ERR_CANNOT_INIT && code <= abi.MPI_T_ERR_PVAR_NO_ATOMIC
}

func (st *State) errorText(code int) string {
	switch added := st.userCodes[code]; {
	case added != nil:
		return added.text
	case isToolCode(code):
		return toolError(code).Error()
	case !isPredefinedCode(code):
		return fmt.Sprintf("unknown error code %d", code)
	}
	if details, seen := st.lastDetails.Load(code); seen {
		return fmt.Sprintf("%v (last seen in %s)", fault.Class(code), details)
	}
	return fault.Class(code).String()
}

func mpiErrorString(c *call, code int, text chars) (int, error) {
	return c.writeText(text, c.errorText(code), abi.MPI_MAX_ERROR_STRING), nil
}

func mpiErrorClass(c *call, code int) (int, error) {
	switch added := c.userCodes[code]; {
	case added != nil:
		return added.class, nil
	case isPredefinedCode(code) || isToolCode(code) || code == abi.MPI_ERR_LASTCODE:
		return code, nil
	default: // a callback may return anything
		return abi.MPI_ERR_UNKNOWN, nil
	}
}

func (st *State) addCode(added *userCode) int {
	for st.userCodes[st.firstVacancy] != nil {
		st.firstVacancy++
	}
	st.userCodes[st.firstVacancy] = added
	return st.firstVacancy
}

func (st *State) removeCode(code int) {
	delete(st.userCodes, code)
	st.firstVacancy = min(st.firstVacancy, code)
}

// lastUsedCode is the value of MPI_LASTUSEDCODE.
func (st *State) lastUsedCode() int {
	last := abi.MPI_ERR_LASTCODE
	for code := range st.userCodes {
		last = max(last, code)
	}
	return last
}

func (st *State) addedCode(code int) *userCode {
	added := st.userCodes[code]
	if added == nil {
		refuse(fault.Arg, "%d is not an error class or code that the program has added", code)
	}
	return added
}

func mpiAddErrorClass(c *call) (int, error) {
	added := &userCode{}
	added.class = c.addCode(added)
	return added.class, nil
}

func mpiAddErrorCode(c *call, class int) (int, error) {
	if !isPredefinedCode(class) {
		added := c.addedCode(class)
		if added.class != class {
			return 0, fault.New(fault.Arg, "%d is an error code, not a class", class)
		}
		added.codes++
	}
	return c.addCode(&userCode{class: class}), nil
}

func mpiAddErrorString(c *call, code int, text string) error {
	if len(text) >= abi.MPI_MAX_ERROR_STRING {
		return fault.New(fault.Arg, "an error string of %d characters does not fit MPI_MAX_ERROR_STRING", len(text))
	}
	c.addedCode(code).text = text
	return nil
}

func mpiRemoveErrorString(c *call, code int) error {
	c.addedCode(code).text = ""
	return nil
}

func mpiRemoveErrorCode(c *call, code int) error {
	switch added := c.addedCode(code); {
	case added.class == code:
		return fault.New(fault.Arg, "%d is an error class, not a code", code)
	case added.text != "":
		return fault.New(fault.Other, "error code %d still has a string", code)
	case !isPredefinedCode(added.class):
		c.userCodes[added.class].codes--
	}
	c.removeCode(code)
	return nil
}

func mpiRemoveErrorClass(c *call, class int) error {
	switch added := c.addedCode(class); {
	case added.class != class:
		return fault.New(fault.Arg, "%d is an error code, not a class", class)
	case added.text != "" || added.codes > 0:
		return fault.New(fault.Other, "error class %d still has a string or codes", class)
	}
	c.removeCode(class)
	return nil
}
