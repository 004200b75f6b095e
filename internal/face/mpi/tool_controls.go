package mpi

import (
	"strings"
	"sync/atomic"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// A control is a control variable of the tool interface. It has a number, a text or a setting.
type control struct {
	variable
	scope   int
	number  func(job.Config) int
	text    func(job.Config) string
	setting func(*State) *atomic.Int32 // which the program may change
}

var controls = [...]control{{
	variable: variable{label{"simrun_nodes", "The number of pretend nodes (-nodes)."}, ofJob, abi.MPI_INT, 0},
	scope:    abi.MPI_T_SCOPE_READONLY, number: func(c job.Config) int { return max(c.Nodes, 1) },
}, {
	variable: variable{label{"simrun_no_dynamics", "Why spawn, connect and accept are refused, or empty (-no-dynamics)."}, ofJob, abi.MPI_CHAR, 0},
	scope:    abi.MPI_T_SCOPE_READONLY, text: func(c job.Config) string { return c.NoDynamics },
}, {
	variable: variable{label{"simrun_race", "Whether the job looks for data races (-race)."}, ofChecks, abi.MPI_INT, flagEnumeration},
	scope:    abi.MPI_T_SCOPE_READONLY, number: func(c job.Config) int { return oneIf(c.Race) },
}, {
	variable: variable{label{"simrun_seeded", "Whether the job runs a hostile schedule (-seed or -explore)."}, ofChecks, abi.MPI_INT, flagEnumeration},
	scope:    abi.MPI_T_SCOPE_READONLY, number: func(c job.Config) int { return oneIf(c.Seeded) },
}, {
	variable: variable{label{"simrun_seed", "The seed of the schedule, if the job is seeded."}, ofChecks, abi.MPI_UNSIGNED_LONG_LONG, 0},
	scope:    abi.MPI_T_SCOPE_READONLY, number: func(c job.Config) int { return int(c.Seed) },
}, {
	variable: variable{label{"simrun_allow", "The kinds of finding that the job goes on past, between commas (-allow)."}, ofChecks, abi.MPI_CHAR, 0},
	scope:    abi.MPI_T_SCOPE_READONLY, text: func(c job.Config) string { return strings.Join(c.Allow, ",") },
}, {
	variable: variable{label{"simrun_quiet_leaks", "Unless it is 0, this rank does not warn of objects that it never frees."}, ofChecks, abi.MPI_INT, flagEnumeration},
	scope:    abi.MPI_T_SCOPE_LOCAL, setting: func(st *State) *atomic.Int32 { return &st.quietLeaks },
}, {
	variable: variable{label{"simrun_eager_limit", "The bytes of the largest standard send that need not wait for its receive."}, ofMessages, abi.MPI_INT, 0},
	scope:    abi.MPI_T_SCOPE_CONSTANT, number: func(job.Config) int { return comm.EagerLimit },
}}

func oneIf(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

func (st *State) controlOf(h int) *control {
	v := st.tools.controls[h]
	if v == nil {
		check(errHandle)
	}
	return v
}

func mpiTCvarGetNum(*call) (int, error) { return len(controls), nil }

func mpiTCvarGetIndex(_ *call, name string) (int, error) {
	return named(controls[:], func(v control) bool { return v.name == name })
}

func mpiTCvarGetInfo(_ *call, index int, name chars, nameLength, verbosity ints, datatype address, enumeration ints,
	description chars, descriptionLength, binding, scope ints,
) error {
	v := numbered(controls[:], index)
	v.write(name, nameLength, description, descriptionLength)
	verbosity.offer(abi.MPI_T_VERBOSITY_USER_BASIC)
	offerDatatype(datatype, v.datatype)
	enumeration.offer(v.enumeration)
	binding.offer(abi.MPI_T_BIND_NO_OBJECT)
	scope.offer(v.scope)
	return nil
}

func mpiTCvarHandleAlloc(c *call, index int, _ address) (h, count int, err error) {
	v := numbered(controls[:], index)
	h, count = c.newToolHandle(), 1
	if v.text != nil {
		count += len(v.text(c.native.Launch().Config))
	}
	c.tools.controls[h] = v
	return h, count, nil
}

func mpiTCvarHandleFree(c *call, h int) (int, error) {
	c.controlOf(h)
	delete(c.tools.controls, h)
	return abi.MPI_T_CVAR_HANDLE_NULL, nil
}

func mpiTCvarRead(c *call, h int, out address) error {
	v := c.controlOf(h)
	switch number := (ints{out, "buf", v.datatype != abi.MPI_INT}); {
	case v.setting != nil:
		number.set(int(v.setting(c.State).Load()))
	case v.number != nil:
		number.set(v.number(c.native.Launch().Config))
	default:
		text := v.text(c.native.Launch().Config)
		chars{out, "buf"}.write(text, len(text)+1)
	}
	return nil
}

func mpiTCvarWrite(c *call, h int, in address) error {
	v := c.controlOf(h)
	if v.setting == nil {
		return errNeverSet
	}
	v.setting(c.State).Store(*at[int32](uint64(in), "buf"))
	return nil
}
