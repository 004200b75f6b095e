//go:build mpi

package libmpi

// #include "calls.h"
import "C"

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/shm"
)

// An Endpoint is what a rank holds of the library during one job.
type Endpoint struct {
	Rank *job.Rank

	world       *Comm
	comms       map[*Comm]struct{}
	windows     []*Window // in the order of their making, in which all their ranks can free them
	requests    map[*Request]struct{}
	known       C.MPI_Group // every process that a group has named, the world's first
	preemptible bool        // goroutines hold the signal off for each call, not for good
	types
}

// Join makes a job of the first processes that the launcher has started. All call it, and then Close.
// The others get an Endpoint without a World.
func Join(size int) (*Endpoint, error) {
	if err := start(); err != nil {
		return nil, err
	}
	if err := Greatest(nil); err != nil {
		return nil, err
	}
	C.set_between_jobs(false)
	holdPreemption()
	defer allowPreemption()
	ep := &Endpoint{comms: map[*Comm]struct{}{}, requests: map[*Request]struct{}{}}
	colour := C.int(0)
	if library.rank >= size {
		colour = C.MPI_UNDEFINED
	}
	var world C.MPI_Comm
	if err := errorOf(C.MPI_Comm_split(C.MPI_COMM_WORLD, colour, 0, &world)); err != nil {
		return nil, err
	}
	C.MPI_Comm_group(C.MPI_COMM_WORLD, &ep.known)
	ep.world = ep.adopt(world)
	return ep, nil
}

// Bind gives the endpoint to the calling goroutine, as the one rank of a local job.
func (ep *Endpoint) Bind(r *job.Rank) *Endpoint {
	holdPreemption()
	r.StandFor(library.rank, library.node)
	ep.Rank = r
	return ep
}

// call makes a call that waits for no other rank. Holding the signal off costs two system calls, so a rank's goroutine
// holds it for good, until it has others that may need it preempted.
func (ep *Endpoint) call(f func() C.int) error {
	if ep.preemptible {
		holdPreemption()
		defer allowPreemption()
	}
	return errorOf(f())
}

// block makes a call that may wait, and lets the rank's other goroutines make theirs meanwhile.
func (ep *Endpoint) block(f func() C.int) (err error) {
	if !ep.preemptible {
		return errorOf(f())
	}
	ep.Rank.Outside(func() { err = ep.call(f) })
	return err
}

// must is for the error of a call whose counterpart in the engine has none.
func (ep *Endpoint) must(err error) {
	if err != nil {
		ep.Rank.Fail(err)
	}
}

// AllowThreads comes before the rank's first further goroutine.
func (ep *Endpoint) AllowThreads() {
	if ep.Rank.AllowThreads(); !ep.preemptible {
		ep.preemptible = true
		allowPreemption()
	}
}

// pause is for a loop that polls. It lets other goroutines and processes run.
func (ep *Endpoint) pause() {
	if ep.preemptible {
		ep.Rank.Outside(runtime.Gosched)
	}
	shm.Yield()
}

func (ep *Endpoint) World() *Comm { return ep.world }

func (ep *Endpoint) Self() *Comm {
	var self C.MPI_Comm
	ep.must(ep.call(func() C.int { return C.MPI_Comm_dup(C.MPI_COMM_SELF, &self) }))
	return ep.adopt(self)
}

// Finalize leaves all to Close, which a rank that has stopped reaches too.
func (ep *Endpoint) Finalize() {}

// unfinished keeps the buffers of requests that their job has left open, since the library may still use them.
var unfinished []map[*Request]struct{}

// Close waits for every process that has called Join, and frees what the job has left. It gives the greatest of all
// processes' values, one by one.
func (ep *Endpoint) Close(values []int64) error {
	holdPreemption()
	defer allowPreemption()
	if err := Greatest(values); err != nil {
		return err
	}
	if len(ep.requests) > 0 {
		unfinished = append(unfinished, ep.requests)
	}
	ep.preemptible = false
	for _, w := range slices.Backward(slices.Clone(ep.windows)) {
		if err := w.close(); err != nil {
			return err
		}
	}
	for c := range ep.comms {
		C.MPI_Comm_free(&c.handle)
	}
	C.MPI_Group_free(&ep.known)
	ep.free()
	C.set_between_jobs(true)
	return nil
}

// Greatest is a roll call, which replaces each value by the greatest that any process has in its place.
// It gives its core away while it waits.
func Greatest(values []int64) error {
	holdPreemption()
	defer allowPreemption()
	roll := &[C.ROLL_LENGTH]int64{C.ROLL_STAYS: 1}
	copy(roll[C.ROLL_VALUES:], values)
	defer pin(unsafe.Pointer(roll)).Unpin()
	data := C.struct_buffer{(*C.char)(unsafe.Pointer(roll)), C.ROLL_LENGTH, C.number_of(C.MPI_INT64_T)}
	s := C.collective(C.ALLREDUCE, data, data, true, C.MPI_MAX, 0, C.everybody, false)
	o := C.struct_outcome{code: s.code}
	for ; o.code == C.MPI_SUCCESS && o.found == 0; o = C.complete(s.request, false) {
		shm.Yield()
	}
	if copy(values, roll[C.ROLL_VALUES:]); roll[C.ROLL_EXITS] != 0 {
		return errors.New("another of the launcher's processes has exited; all must run the same jobs")
	}
	return errorOf(o.code)
}

// groupOf takes a group of the library's. A process is named by its place among the known ones, counted so that
// the caller has its own ID.
func (ep *Endpoint) groupOf(get func(*C.MPI_Group) C.int) (group comm.Group, err error) {
	err = ep.call(func() C.int {
		var given, known C.MPI_Group
		var size C.int
		if code := get(&given); code != C.MPI_SUCCESS {
			return code
		}
		defer C.MPI_Group_free(&given)
		C.MPI_Group_size(given, &size)
		C.MPI_Group_union(ep.known, given, &known)
		C.MPI_Group_free(&ep.known)
		ep.known = known
		ranks, places := make([]C.int, size), make([]C.int, size)
		for rank := range size {
			ranks[rank] = rank
		}
		code := C.MPI_Group_translate_ranks(given, size, &ranks[0], known, &places[0])
		for _, place := range places {
			group = append(group, ep.Rank.ID+job.ID(int(place)-library.rank))
		}
		return code
	})
	return group, err
}

// withGroup is block for a call that takes part of a group. origin is the ID of the first in that.
func (ep *Endpoint) withGroup(all C.MPI_Group, origin job.ID, members comm.Group, f func(C.MPI_Group) C.int) error {
	places := make([]C.int, len(members), len(members)+1)
	for i, id := range members {
		places[i] = C.int(id - origin)
	}
	var group C.MPI_Group
	if err := ep.call(func() C.int { return C.MPI_Group_incl(all, C.int(len(places)), unsafe.SliceData(places), &group) }); err != nil {
		return err
	}
	return ep.block(func() C.int {
		defer C.MPI_Group_free(&group)
		return f(group)
	})
}
