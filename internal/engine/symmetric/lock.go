package symmetric

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// A lock is a queue of PEs, kept in the 8 symmetric bytes that the program gives. The first half, on
// PE 0, is the last PE in the queue. The second half, on each PE, is its own link. A PE waits on its own
// memory, PEs get the lock in order, and a free lock is all zeros again. PEs are stored as their number plus 1.
type lock struct {
	pe         *PE
	tail, link unsafe.Pointer
}

// The bits of a link.
const (
	queued    = 1 << 31
	granted   = 1 << 30
	successor = granted - 1
)

func (p *PE) lockAt(address unsafe.Pointer) (lock, error) {
	if p.locks == nil {
		p.locks = p.World.NewContext()
		p.locks.queue.InLock = true
	}
	_, err := p.checkWords(wordAt(address, datatype.Int64), asLock)
	if err != nil {
		return lock{}, err
	}
	return lock{p, address, unsafe.Add(address, 4)}, nil
}

// change is an atomic operation that has happened when it returns.
func (l lock) change(half unsafe.Pointer, pe int, op *reduce.Op, value, compare int) (int, error) {
	old, err := l.pe.locks.Fetch(Atomic{Target: half, Type: datatype.Uint32, PE: pe, Op: op, Value: uint64(value), Compare: uint64(compare)})
	if err == nil {
		err = l.pe.locks.Quiet()
	}
	return int(old), err
}

func (l lock) ownLink() int { return int(l.pe.load(l.link, 4)) }

func (l lock) setLink(value int) error {
	_, err := l.change(l.link, l.pe.Me(), reduce.Replace, value, 0)
	return err
}

func (l lock) notZeroed() error {
	return l.pe.misuse(fault.Arg, "uses a lock that was not zero at first, or that something else has written").
		Advise("Set a lock to 0 on every PE before its first use, and then leave it to the lock calls.")
}

// join enters the queue, or for a nil op only an empty one. It gives the PE that was last, or None.
func (l lock) join(op *reduce.Op) (int, error) {
	p := l.pe
	switch link := l.ownLink(); {
	case link&queued != 0 && link&successor <= p.Size():
		return 0, p.misuse(fault.Arg, "asks for a lock that it already holds or waits for").
			Advise("A lock belongs to a PE, not to a thread, and cannot be taken twice.")
	case link != 0:
		return 0, l.notZeroed()
	}
	if err := l.setLink(queued); err != nil {
		return 0, err
	}
	last, err := l.change(l.tail, 0, op, p.Me()+1, 0)
	if err == nil && (last > p.Size() || last == p.Me()+1) {
		err = l.notZeroed()
	}
	return last - 1, err
}

// Lock waits for the lock at a symmetric address.
func (p *PE) Lock(address unsafe.Pointer) error {
	l, err := p.lockAt(address)
	if err != nil {
		return err
	}
	if p.Rank.Hesitate(); p.Rank.NotesSteps() {
		defer l.awaitTurn()()
	}
	ahead, err := l.join(reduce.Replace)
	if err != nil || ahead == None {
		return err
	}
	if _, err := l.change(l.link, ahead, reduce.Bor, p.Me()+1, 0); err != nil {
		return err
	}
	l.await(granted, l.behind(ahead))
	return nil
}

func (l lock) behind(ahead int) job.Reason {
	peer := l.pe.World.comm.Peer(ahead)
	return job.Reason{Detail: "behind " + l.pe.Rank.Job.Name(peer), Peer: peer}
}

func (l lock) await(bits int, reason job.Reason) {
	holds := func() bool { return l.ownLink()&bits != 0 }
	until := job.Until{Holds: holds, Reason: func() job.Reason { return reason }}
	if l.pe.Rank.Directed() {
		l.pe.waitInSteps(wordAt(l.link, datatype.Uint32), until, holds)
	} else {
		l.pe.Rank.WaitOnMemory(until)
	}
}

// TryLock takes the lock if it is free, and reports whether it did.
func (p *PE) TryLock(address unsafe.Pointer) (bool, error) {
	l, err := p.lockAt(address)
	if err != nil || l.ownLink()&queued != 0 {
		return false, err
	}
	if p.Rank.Job.Strict() || p.Rank.UnderInquiry() { // a try that is sure to fail then changes nothing, and so counts as a poll
		last, err := l.change(l.tail, 0, reduce.NoOp, 0, 0)
		if err != nil || last > 0 && last <= p.Size() && last != p.Me()+1 && l.ownLink() == 0 {
			return err == nil && p.Rank.Poll(func() bool { return false }), err
		}
	}
	ahead, err := l.join(nil)
	if err == nil && ahead != None {
		err = l.setLink(0)
	}
	return err == nil && p.Rank.Poll(func() bool { return ahead == None }), err
}

// Unlock completes the operations of the default context, and passes the lock on.
func (p *PE) Unlock(address unsafe.Pointer) error {
	l, err := p.lockAt(address)
	if err != nil {
		return err
	}
	if l.ownLink()&queued == 0 {
		return p.misuse(fault.Arg, "releases a lock that it does not hold")
	}
	if err := p.Default.Quiet(); err != nil {
		return err
	}
	if p.Rank.Directed() {
		defer l.endTurn()
	}
	if l.ownLink()&successor == 0 {
		last, err := l.change(l.tail, 0, nil, 0, p.Me()+1)
		switch {
		case err != nil:
			return err
		case last == p.Me()+1:
			return l.setLink(0)
		}
		l.await(successor, job.Reason{Detail: "for the next PE in the lock's queue"})
	}
	next := l.ownLink()&successor - 1
	if err := l.setLink(0); err != nil {
		return err
	}
	_, err = l.change(l.link, next, reduce.Bor, granted, 0)
	return err
}
