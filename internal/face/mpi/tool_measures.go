package mpi

import (
	"sync/atomic"
	"time"

	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
)

// A measure is a performance variable of the tool interface. One with a level can only be read. One with
// a total counts while it is started, and each handle has a value of its own.
type measure struct {
	variable
	class int
	level func(*State) int
	total func(*totals) *atomic.Int64
}

const wideCount = abi.MPI_UNSIGNED_LONG_LONG

var measures = [...]measure{{
	variable: variable{label{"simrun_state", "Whether MPI is running in this rank."}, ofJob, abi.MPI_INT, stateEnumeration},
	class:    abi.MPI_T_PVAR_CLASS_STATE, level: (*State).stage,
}, {
	variable: variable{label{"simrun_posted_receives", "Receives that wait for a message."}, ofMessages, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_LEVEL, level: (*State).postedReceives,
}, {
	variable: variable{label{"simrun_unexpected_messages", "Messages that have arrived, and wait for a receive."}, ofMessages, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_LEVEL, level: (*State).unexpectedMessages,
}, {
	variable: variable{label{"simrun_messages_sent", "Point-to-point messages sent."}, ofMessages, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_COUNTER, total: func(t *totals) *atomic.Int64 { return &t.sent.count },
}, {
	variable: variable{label{"simrun_bytes_sent", "Bytes of point-to-point messages sent."}, ofMessages, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_AGGREGATE, total: func(t *totals) *atomic.Int64 { return &t.sent.bytes },
}, {
	variable: variable{label{"simrun_messages_received", "Point-to-point messages received."}, ofMessages, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_COUNTER, total: func(t *totals) *atomic.Int64 { return &t.received.count },
}, {
	variable: variable{label{"simrun_bytes_received", "Bytes of point-to-point messages received."}, ofMessages, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_AGGREGATE, total: func(t *totals) *atomic.Int64 { return &t.received.bytes },
}, {
	variable: variable{label{"simrun_one_sided_operations", "Puts, gets and atomic operations issued."}, ofTransfers, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_COUNTER, total: func(t *totals) *atomic.Int64 { return &t.transferred.count },
}, {
	variable: variable{label{"simrun_one_sided_bytes", "Bytes at the targets of one-sided operations issued."}, ofTransfers, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_AGGREGATE, total: func(t *totals) *atomic.Int64 { return &t.transferred.bytes },
}, {
	variable: variable{label{"simrun_waits", "Waits that were not over at once."}, ofWaits, wideCount, 0},
	class:    abi.MPI_T_PVAR_CLASS_COUNTER, total: func(t *totals) *atomic.Int64 { return &t.waits },
}, {
	variable: variable{label{"simrun_wait_time", "Seconds in which some thread of this rank waited."}, ofWaits, abi.MPI_DOUBLE, 0},
	class:    abi.MPI_T_PVAR_CLASS_TIMER, total: func(t *totals) *atomic.Int64 { return &t.waitTime },
}}

// stage is an item of stateEnumeration.
func (st *State) stage() int {
	if st.running() {
		return 1
	}
	return 2 * oneIf(st.joined.Load())
}

func (st *State) postedReceives() int {
	if !st.joined.Load() {
		return 0
	}
	return st.endpoint.PostedReceives()
}

func (st *State) unexpectedMessages() int {
	if !st.joined.Load() {
		return 0
	}
	return st.endpoint.UnexpectedMessages()
}

// A meter is what the handle of a performance variable stands for.
type meter struct {
	*measure
	state   *State
	started bool
	banked  int64 // its value when it was last started, stopped or written
	since   int64 // the total at that time
}

type toolSession map[int]*meter

// bank brings the value up to date.
func (m *meter) bank() {
	now := m.total(&m.state.totals).Load()
	if m.started {
		m.banked += now - m.since
	}
	m.since = now
}

func (m *meter) run(started bool) {
	if started {
		m.state.startTally()
	}
	m.bank()
	m.started = started
}

func (m *meter) set(value int64) {
	m.bank()
	m.banked = value
}

func (m *meter) read(out address) {
	if m.level != nil {
		ints{out, "buf", m.datatype != abi.MPI_INT}.set(m.level(m.state))
		return
	}
	if m.bank(); m.class == abi.MPI_T_PVAR_CLASS_TIMER {
		*at[float64](uint64(out), "buf") = time.Duration(m.banked).Seconds()
	} else {
		*at[int64](uint64(out), "buf") = m.banked
	}
}

func (st *State) toolSessionOf(h int) toolSession {
	s := st.tools.sessions[h]
	if s == nil {
		check(errSession)
	}
	return s
}

func (st *State) meterOf(session, h int) *meter {
	m := st.toolSessionOf(session)[h]
	if m == nil {
		check(errHandle)
	}
	return m
}

// counterOf is meterOf for a call that refuses a level with the given error.
func (st *State) counterOf(session, h int, refusal toolError) *meter {
	m := st.meterOf(session, h)
	if m.total == nil {
		check(refusal)
	}
	return m
}

// eachCounter is counterOf for a call that takes MPI_T_PVAR_ALL_HANDLES too, which leaves levels out.
func (st *State) eachCounter(session, h int, refusal toolError, act func(*meter)) error {
	if h != abi.MPI_T_PVAR_ALL_HANDLES {
		act(st.counterOf(session, h, refusal))
		return nil
	}
	for _, m := range st.toolSessionOf(session) {
		if m.total != nil {
			act(m)
		}
	}
	return nil
}

func mpiTPvarGetNum(*call) (int, error) { return len(measures), nil }

func mpiTPvarGetIndex(_ *call, name string, class int) (int, error) {
	return named(measures[:], func(v measure) bool { return v.name == name && v.class == class })
}

func mpiTPvarGetInfo(_ *call, index int, name chars, nameLength, verbosity, class ints, datatype address, enumeration ints,
	description chars, descriptionLength, binding, readOnly, continuous, isAtomic ints,
) error {
	v := numbered(measures[:], index)
	v.write(name, nameLength, description, descriptionLength)
	verbosity.offer(abi.MPI_T_VERBOSITY_USER_BASIC)
	class.offer(v.class)
	offerDatatype(datatype, v.datatype)
	enumeration.offer(v.enumeration)
	binding.offer(abi.MPI_T_BIND_NO_OBJECT)
	readOnly.offerFlag(v.total == nil)
	continuous.offerFlag(v.total == nil)
	isAtomic.offerFlag(v.total != nil)
	return nil
}

func mpiTPvarSessionCreate(c *call) (int, error) {
	h := c.newToolHandle()
	c.tools.sessions[h] = toolSession{}
	return h, nil
}

func mpiTPvarSessionFree(c *call, h int) (int, error) {
	c.toolSessionOf(h)
	delete(c.tools.sessions, h)
	return abi.MPI_T_PVAR_SESSION_NULL, nil
}

func mpiTPvarHandleAlloc(c *call, session, index int, _ address) (h, count int, err error) {
	s := c.toolSessionOf(session)
	h = c.newToolHandle()
	s[h] = &meter{state: c.State, measure: numbered(measures[:], index)}
	return h, 1, nil
}

func mpiTPvarHandleFree(c *call, session, h int) (int, error) {
	c.meterOf(session, h)
	delete(c.tools.sessions[session], h)
	return abi.MPI_T_PVAR_HANDLE_NULL, nil
}

func mpiTPvarStart(c *call, session, h int) error {
	return c.eachCounter(session, h, errNoStartStop, func(m *meter) { m.run(true) })
}

func mpiTPvarStop(c *call, session, h int) error {
	return c.eachCounter(session, h, errNoStartStop, func(m *meter) { m.run(false) })
}

func mpiTPvarReset(c *call, session, h int) error {
	return c.eachCounter(session, h, errNoWrite, func(m *meter) { m.set(0) })
}

func mpiTPvarRead(c *call, session, h int, out address) error {
	c.meterOf(session, h).read(out)
	return nil
}

func mpiTPvarReadreset(c *call, session, h int, out address) error {
	m := c.counterOf(session, h, errNoAtomic)
	m.read(out)
	m.banked = 0
	return nil
}

func mpiTPvarWrite(c *call, session, h int, in address) error {
	if m := c.counterOf(session, h, errNoWrite); m.class == abi.MPI_T_PVAR_CLASS_TIMER {
		m.set(int64(*at[float64](uint64(in), "buf") * float64(time.Second)))
	} else {
		m.set(*at[int64](uint64(in), "buf"))
	}
	return nil
}
