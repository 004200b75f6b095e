package job

import (
	"runtime"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A Place says where a rank's memory is, in a form that can be put in the segment.
type Place struct {
	Owner   ID
	Address uintptr    // in the owner's address space
	Offset  shm.Offset // 0 unless the memory lies in the segment
}

// A Pin keeps Go memory alive and in one place while other ranks know its address.
type Pin struct{ pinner runtime.Pinner }

// Expose lets other ranks reach size bytes at p, until Withdraw.
func (r *Rank) Expose(p unsafe.Pointer, size int) (Place, *Pin) {
	j := r.Job
	place := Place{Owner: r.ID, Address: uintptr(p)}
	if size == 0 {
		return place, nil
	}
	var shared bool
	if place.Offset, shared = j.Segment.Find(p, size); shared {
		return place, nil
	}
	r.AllowAccess()
	pin := new(Pin)
	pin.pinner.Pin(p)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.pins[pin] = struct{}{}
	return place, pin
}

// AllowAccess lets other processes reach this one's memory by its addresses.
func (r *Rank) AllowAccess() {
	if j := r.Job; j.Config.Processes && !r.accessible {
		r.MustFit(j.Segment.OpenDoor(&r.record.door, int(j.header.launcher)))
		r.accessible = true
		j.allowParallel(2)
	}
}

// Withdraw undoes Expose.
func (r *Rank) Withdraw(pin *Pin) {
	if pin == nil {
		return
	}
	pin.pinner.Unpin()
	r.Job.mutex.Lock()
	defer r.Job.mutex.Unlock()
	delete(r.Job.pins, pin)
}

// Reach gives a pointer to a place, unless it is private to another process.
func (r *Rank) Reach(place Place) (p unsafe.Pointer, ok bool) {
	switch {
	case place.Offset != 0:
		return r.Job.Segment.Pointer(place.Offset), true
	case place.Owner == r.ID || !r.Job.Config.Processes:
		return shm.Address(place.Address), true
	default:
		return nil, false
	}
}

// ReadPrivate fills dst from spans of another process's exposed memory.
func (r *Rank) ReadPrivate(owner ID, dst []byte, spans []shm.Span) error {
	return r.Accessed(owner, r.Job.Segment.Read(r.Job.Door(owner), dst, spans))
}

// WritePrivate is the reverse of ReadPrivate.
func (r *Rank) WritePrivate(owner ID, src []byte, spans []shm.Span) error {
	return r.Accessed(owner, r.Job.Segment.Write(r.Job.Door(owner), src, spans))
}

// Door is nil where ranks share a process.
func (j *Job) Door(owner ID) *shm.Door {
	if !j.Config.Processes {
		return nil
	}
	return &j.record(owner).door
}

// Accessed words the outcome of an access to a rank's memory.
func (r *Rank) Accessed(owner ID, err error) error {
	switch err {
	case nil:
		return nil
	case shm.ErrNotMapped:
		return fault.New(fault.Buffer, "a buffer here, or memory that %s has exposed, is not mapped", r.Job.Name(owner)).
			Advise("Memory must stay allocated until its window is freed or its request is complete.")
	}
	// The owner has died. The launcher will say how, and that is the failure that the user needs.
	r.WaitFor(func() bool { return false }, func() Reason { return Reason{Detail: "on memory of a rank that has ended", Peer: owner} })
	return err
}
