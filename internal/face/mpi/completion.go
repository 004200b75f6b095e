package mpi

import (
	"cmp"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// An ending is what a call does with a request that is done: finish or peek.
type ending func(c *call, h *handle, s *status) error

// activeRequest is nil for a null or inactive request.
func (st *State) activeRequest(h handle) *request {
	if h == abi.MPI_REQUEST_NULL {
		return nil
	}
	q := st.requests.findMade(h)
	if q == nil {
		st.forgiveCompleted(h)
	} else if q.Active() {
		return q
	}
	return nil
}

// forgiveCompleted is for a copy of the handle of a request that is complete. MPICH gives every short send
// the same handle, which stays valid.
func (st *State) forgiveCompleted(h handle) {
	if !st.requests.wasFreed(h) {
		st.requests.refuse(h)
	}
	at := int(h & slotMask)
	st.requests.forgiveFreed(at < len(st.completedSends) && st.completedSends[at] == h)
}

func (st *State) noteCompletedSend(h handle) {
	at := int(h & slotMask)
	if missing := at + 1 - len(st.completedSends); missing > 0 {
		st.completedSends = append(st.completedSends, make([]handle, missing)...)
	}
	st.completedSends[at] = h
}

func finish(c *call, h *handle, s *status) error {
	q := c.requests.findMade(*h)
	if q == nil {
		return finishInFull(c, h, s)
	}
	sends := q.IsSend()
	outcome, retired := q.Retire()
	if !retired {
		return finishInFull(c, h, s)
	}
	if sends {
		c.noteCompletedSend(*h)
	}
	c.requests.vacate(*h)
	*h, q.handle, c.spareRequests = abi.MPI_REQUEST_NULL, 0, append(c.spareRequests, q)
	return s.record(outcome, nil)
}

func finishInFull(c *call, h *handle, s *status) error {
	q := c.activeRequest(*h)
	if q == nil {
		if c.requests.find(*h) == nil {
			*h = abi.MPI_REQUEST_NULL
		}
		s.fillEmpty()
		return nil
	}
	err := s.record(c.on(q).Finish())
	if q.generalized != nil {
		err = c.queryStatus(q.generalized, s)
	}
	if q.IsPersistent() {
		return err
	}
	if q.IsSend() {
		c.noteCompletedSend(*h)
	}
	*h = abi.MPI_REQUEST_NULL
	if q.generalized != nil {
		return cmp.Or(err, c.discard(q))
	}
	c.requests.remove(q)
	c.recycle(q)
	return err
}

func peek(c *call, h *handle, s *status) error {
	switch q := c.activeRequest(*h); {
	case q == nil:
		s.fillEmpty()
		return nil
	case q.generalized != nil:
		return c.queryStatus(q.generalized, s)
	default:
		return s.record(c.on(q).Peek())
	}
}

// engineRequests gives a list that lasts until the end of the call.
func (c *call) engineRequests(handles []handle) []*comm.Request {
	announceArray(c.State, "an array of requests", handles)
	list, slots := c.requestList[:0], c.requests.slots
	for _, h := range handles {
		var active *comm.Request
		if at := int(h & slotMask); at < len(slots) && slots[at].handle == h && h != 0 && !slots[at].object.IsPersistent() {
			active = slots[at].object.Request
		} else if q := c.activeRequest(h); q != nil {
			active = q.Request
		}
		list = append(list, active)
	}
	c.requestList = list
	return list
}

// firstDone spares a plain run the list, if some request is done and every handle is good. Otherwise it gives -1.
func (st *State) firstDone(handles []handle) int {
	first, slots := -1, st.requests.slots
	if st.rank.Watched() {
		return -1
	}
	for i, h := range handles {
		switch at := int(h & slotMask); {
		case h == abi.MPI_REQUEST_NULL:
		case at >= len(slots) || slots[at].handle != h || h == 0:
			return -1
		case first < 0 && slots[at].object.Done() && slots[at].object.Active():
			first = i
		}
	}
	return first
}

// endMany ends count requests, the first unless some are picked. Statuses get error codes only if one has failed.
func (c *call) endMany(end ending, handles []handle, count int, picked []int, statuses []status) error {
	announceArray(c.State, "an array of statuses", statuses[:min(count, len(statuses))])
	var first error
	var owner *errorOwner
	for i := range count {
		var s *status
		if statuses != nil {
			s = &statuses[i]
		}
		which := i
		if picked != nil {
			which = picked[i]
		}
		err := end(c, &handles[which], s)
		if err != nil && first == nil {
			first, owner = err, c.owner
			for earlier := range min(i, len(statuses)) {
				statuses[earlier].errorCode = abi.MPI_SUCCESS
			}
		}
		if first != nil && s != nil {
			s.errorCode = int32(codeOf(err))
		}
	}
	if c.owner = owner; first == nil || c.errorsAreFatal() {
		return first
	}
	return fault.New(fault.InStatus, "%v", first)
}

func (c *call) endAll(end ending, handles []handle, statuses []status) error {
	return c.endMany(end, handles, len(handles), nil, statuses)
}

// endSome gives its outputs itself, since the user needs them most when a request has failed.
func (c *call) endSome(end ending, handles []handle, done []int, active bool, count, indices ints, statuses []status) error {
	if !active {
		count.set(abi.MPI_UNDEFINED)
		return nil
	}
	count.set(len(done))
	indices.write(done)
	return c.endMany(end, handles, len(done), done, statuses)
}

func (c *call) endAny(end ending, handles []handle, done int, index ints, s *status) error {
	if index.set(done); done == abi.MPI_UNDEFINED {
		s.fillEmpty()
		return nil
	}
	return end(c, &handles[done], s)
}

func mpiWait(c *call, h *handle, s *status) error {
	c.claim(unsafe.Slice(h, 1))
	if q := c.activeRequest(*h); q != nil {
		q.Await()
	}
	return finish(c, h, s)
}

func mpiWaitall(c *call, _ int, handles []handle, statuses []status) error {
	c.claim(handles)
	c.endpoint.WaitAll(c.engineRequests(handles))
	return c.endAll(finish, handles, statuses)
}

func mpiWaitany(c *call, _ int, handles []handle, index ints, s *status) error {
	c.claim(handles)
	index.required()
	which := c.firstDone(handles)
	if which < 0 {
		which = c.endpoint.WaitAny(c.engineRequests(handles))
	}
	return c.endAny(finish, handles, which, index, s)
}

func mpiWaitsome(c *call, _ int, handles []handle, count, indices ints, statuses []status) error {
	c.claim(handles)
	count.required()
	done := c.endpoint.WaitSome(c.engineRequests(handles))
	return c.endSome(finish, handles, done, done != nil, count, indices, statuses)
}

func (c *call) test(end ending, h *handle, flag ints, s *status) error {
	q := c.activeRequest(*h)
	done := q == nil || q.Test()
	if flag.setFlag(done); !done {
		return nil
	}
	return end(c, h, s)
}

func (c *call) testAll(end ending, handles []handle, flag ints, statuses []status) error {
	done := c.endpoint.TestAll(c.engineRequests(handles))
	if flag.setFlag(done); !done {
		return nil
	}
	return c.endAll(end, handles, statuses)
}

func (c *call) testAny(end ending, handles []handle, index, flag ints, s *status) error {
	which, done := c.firstDone(handles), true
	if which < 0 {
		which, done = c.endpoint.TestAny(c.engineRequests(handles))
	}
	if flag.setFlag(done); !done {
		index.set(abi.MPI_UNDEFINED)
		return nil
	}
	return c.endAny(end, handles, which, index, s)
}

func (c *call) testSome(end ending, handles []handle, count, indices ints, statuses []status) error {
	done, active := c.endpoint.TestSome(c.engineRequests(handles))
	return c.endSome(end, handles, done, active, count, indices, statuses)
}

func mpiTest(c *call, h *handle, flag ints, s *status) error {
	c.claim(unsafe.Slice(h, 1))
	return c.test(finish, h, flag, s)
}

func mpiTestall(c *call, _ int, handles []handle, flag ints, statuses []status) error {
	c.claim(handles)
	return c.testAll(finish, handles, flag, statuses)
}

func mpiTestany(c *call, _ int, handles []handle, index, flag ints, s *status) error {
	c.claim(handles)
	return c.testAny(finish, handles, index, flag, s)
}

func mpiTestsome(c *call, _ int, handles []handle, count, indices ints, statuses []status) error {
	c.claim(handles)
	return c.testSome(finish, handles, count, indices, statuses)
}

func mpiRequestGetStatus(c *call, h handle, flag ints, s *status) error {
	return c.test(peek, &h, flag, s)
}

func mpiRequestGetStatusAll(c *call, _ int, handles []handle, flag ints, statuses []status) error {
	return c.testAll(peek, handles, flag, statuses)
}

func mpiRequestGetStatusAny(c *call, _ int, handles []handle, index, flag ints, s *status) error {
	return c.testAny(peek, handles, index, flag, s)
}

func mpiRequestGetStatusSome(c *call, _ int, handles []handle, count, indices ints, statuses []status) error {
	return c.testSome(peek, handles, count, indices, statuses)
}
