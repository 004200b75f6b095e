package device

import (
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Program runs the threads of one launch. All its methods are called on the stream's goroutine.
type Program interface {
	// Begin comes before the first block.
	Begin(*Kernel)
	// Run runs a block until it ends, and reports that, or until it cannot go on. Then the block has
	// waits, or spins, or both. Each call starts without them: threads that waited look again.
	Run(*Block) (ended bool)
	// End comes last, also when the job ends first and blocks are left.
	End()
}

// A Kernel is one launch.
type Kernel struct {
	Name string
	Shape
	Stream *Stream // that runs it, which for a graph is not the one that it was given to

	device   *Device
	launch   Call
	program  Program
	started  int
	resident []*Block
	spin     spinWatch
	lastMove time.Time
	stalls   int // since then
	chance
}

// A Block is a block that has started.
type Block struct {
	Index Dim
	State any // the program's own; nil at the first Run

	waits       []wait
	spinner     *wait
	fingerprint uint64
}

type wait struct {
	thread int
	call   Call
	job.Condition
}

// Wait notes that a thread cannot go on until c is done.
func (b *Block) Wait(thread int, call Call, c job.Condition) {
	b.waits = append(b.waits, wait{thread, call, c})
}

func (b *Block) released() bool {
	return slices.ContainsFunc(b.waits, func(w wait) bool { return w.Done() })
}

// Launch queues a kernel, or refuses a shape that is past the limits.
func (s *Stream) Launch(launch Call, name string, shape Shape, program Program) error {
	if err := s.device.Check(shape); err != nil {
		return err
	}
	k := Kernel{Name: name, Shape: shape, device: s.device, launch: launch, program: program}
	s.Enqueue(k.call(launch.PC), func() {
		fresh := k // a graph runs it many times
		fresh.Stream = k.device.starting
		fresh.run()
	})
	return nil
}

// Site is that of the launch, under the kernel's name.
func (k *Kernel) Site() job.Site { return k.device.rank.SiteAt("kernel "+k.Name, k.launch.PC) }

func (k *Kernel) call(pc uintptr) Call { return Call{"kernel " + k.Name, pc} }

func (k *Kernel) run() {
	k.seed()
	k.program.Begin(k)
	defer k.program.End()
	for k.started < k.Grid.Count() || len(k.resident) > 0 {
		moved := k.sweep()
		if moved {
			k.moved()
		}
		if k.admit() || moved {
			k.spin.reset()
			k.device.rank.GiveWay()
		} else {
			k.stall()
		}
	}
}

// sweep runs each resident block that can run, and reports whether any did more than spin.
func (k *Kernel) sweep() (moved bool) {
	k.shuffleResident()
	k.resident = slices.DeleteFunc(k.resident, func(b *Block) bool {
		released := b.released()
		ended := (released || b.spinner != nil) && k.runBlock(b)
		moved = moved || released || ended
		return ended
	})
	return moved
}

func (k *Kernel) runBlock(b *Block) (ended bool) {
	b.waits, b.spinner = b.waits[:0], nil
	if !k.program.Run(b) {
		return false
	}
	d := k.device
	if d.resident--; d.ResidentBlocks > 0 {
		d.rank.Changed()
	}
	return true
}

// Past crowdedThreads resident threads, more start only once nothing has moved for crowdedPause. Blocks
// that wait briefly for another PE would otherwise fill the memory while that PE has no core.
const (
	crowdedThreads = 1 << 16
	crowdedPause   = 20 * time.Millisecond
	crowdedStalls  = 64 // the pause in a seeded run, where nothing may depend on time
)

func (k *Kernel) moved() { k.lastMove, k.stalls = time.Now(), 0 }

func (k *Kernel) hasMovedLately() bool {
	if k.random != nil {
		return k.stalls < crowdedStalls
	}
	return time.Since(k.lastMove) < crowdedPause
}

const blocksPerLook = 256 // between looks at whether the job has ended

func (k *Kernel) hasRoom() bool {
	d := k.device
	return k.started < k.Grid.Count() && (d.ResidentBlocks == 0 || d.resident < d.ResidentBlocks)
}

// admit starts blocks until as many more wait as did before, and reports whether it started any.
func (k *Kernel) admit() bool {
	if len(k.resident)*k.Block.Count() >= crowdedThreads && k.hasMovedLately() {
		return false
	}
	before, goal := k.started, max(1, 2*len(k.resident))
	var b *Block // the last one, if it has ended
	for k.hasRoom() && len(k.resident) < goal {
		if b == nil {
			b = new(Block)
		}
		*b = Block{Index: k.Grid.At(k.nextBlock())}
		k.started++
		k.device.resident++
		if !k.runBlock(b) {
			k.resident, b = append(k.resident, b), nil
		}
		if k.started%blocksPerLook == 0 {
			k.device.rank.GiveWay()
		}
	}
	if k.started > before {
		k.moved()
	}
	return k.started > before
}

// stall gives the core away while no block can move.
func (k *Kernel) stall() {
	r := k.device.rank
	k.stalls++
	spins := slices.ContainsFunc(k.resident, func(b *Block) bool { return b.spinner != nil })
	if len(k.resident) > 0 {
		call := k.call(k.resident[0].firstWait().call.PC)
		r.Rename(call.Name, call.PC)
	}
	if k.hasRoom() || spins && !k.spin.provenEndless(k) {
		r.Poll(func() bool { return false })
		return
	}
	r.WaitOnMemory(job.Until{Holds: k.canMove, Reason: k.describe})
	k.spin.reset()
}

func (k *Kernel) canMove() bool {
	return k.hasRoom() || k.spin.changed() || slices.ContainsFunc(k.resident, (*Block).released)
}

func (b *Block) firstWait() wait {
	if len(b.waits) > 0 {
		return b.waits[0]
	}
	return *b.spinner
}

func (k *Kernel) describe() job.Reason {
	k.spin.lookAgain(k.device)
	var reason job.Reason
	if len(k.resident) > 0 {
		b := k.resident[0]
		w := b.firstWait()
		reason = w.Describe()
		reason.Detail = fmt.Sprintf("block %v thread %v: %s %s", b.Index, k.Block.At(w.thread), w.call.Name, reason.Detail)
	}
	if left := k.Grid.Count() - k.started; left > 0 {
		reason.Detail = fmt.Sprintf("(%d of %s cannot start under -%s %d) %s", left,
			finding.Count(k.Grid.Count(), "block"), ResidentBlocksSetting, k.device.ResidentBlocks, reason.Detail)
	}
	return reason
}

// Delegate runs a call that blocks on a goroutine of its own, so that other blocks go on meanwhile.
// The condition is done once the call has returned.
func (k *Kernel) Delegate(call Call, run func()) job.Condition {
	d, r, done := k.device, k.device.rank, false
	order := key(uintptr(unsafe.Pointer(k)))
	d.release(order)
	d.spawn(func() {
		r.Enter(call.Name, call.PC)
		defer r.Leave()
		d.acquire(order)
		run()
		d.release(order)
		done = true
		r.Changed()
	})
	over := func() bool {
		if done {
			d.acquire(order)
		}
		return done
	}
	return job.Until{Holds: over, Reason: func() job.Reason { return job.Reason{} }}
}
