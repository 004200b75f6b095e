// Package kernel checks the accesses of a GPU's threads: against each other, against copies, calls and the host, and
// against the bounds and the contents of the memory.
//
// A face shows it each thread's actions. Each word of memory keeps stamps of its latest accesses, and a new access
// races with one of those that it does not follow. Within a launch the order is that of barriers, fences and flags;
// beyond it, that of the race checker's clocks. Wherever it must approximate, it errs towards missing a race.
package kernel

import (
	"github.com/simrun-hpc/simrun/internal/check/race"
	"github.com/simrun-hpc/simrun/internal/engine/device"
	"github.com/simrun-hpc/simrun/internal/engine/job"
)

// A Program is the face's side of a checker.
type Program interface {
	// Stack gives the pcs of an action, innermost first.
	Stack(where uint64) []uintptr
	// Identify says what lies at an address that is in no allocation. It gives false for the host's own memory,
	// no size for what may be something else next time, and for the gap after a variable, that variable.
	Identify(address uintptr) (Memory, bool)
	// IsOfDevice reports whether the program may have declared a variable for the device.
	IsOfDevice(variable Memory) bool
	// Spell turns HIP's names in a text into those that the program uses.
	Spell(text string) string
}

// A Checker is that of one rank. Its methods run between the rank's Enter and Leave.
type Checker struct {
	rank    *job.Rank
	races   *race.Checker
	program Program
	history
	sites
	regions
	recentWork
	shortcuts [256]shortcut

	crossesStreams bool            // the order of the host's threads is known
	announcing     bool            // a kernel's flag, which is not to be taken for the host's
	callers        map[int]*caller // by job.Rank.Thread, the kernel threads that are in a call
	reported       map[[2]*site]bool
}

// Listen gives a device its checker, or nil if the job does not look for races.
func Listen(r *job.Rank, d *device.Device, program Program) *Checker {
	races, found := r.Clocks.(*race.Checker)
	if !found {
		return nil
	}
	c := &Checker{rank: r, races: races, program: program, crossesStreams: races.SeesThreads(), callers: map[int]*caller{}, reported: map[[2]*site]bool{}}
	c.earlier = map[int]int64{}
	c.forgetHistory()
	d.Tracked.Listen(c.tracked)
	d.Forgotten.Listen(c.forgotten)
	on := r.Watch()
	on.Withdrawn.Listen(c.withdrawn)
	c.listenToCalls(on)
	return c
}

// A Launch follows one kernel.
type Launch struct {
	*Checker
	kernel *device.Kernel
	Setup

	begin, end       job.Moment
	started, settled tick // as in a horizon
	over             bool
	knownTo          *Launch      // the latest that has been seen to follow it
	learnt           []job.Moment // of copies whose flags it has read
	polls            bool         // it waits on memory that the host can write

	blocks    map[*device.Block]*block
	current   *block
	variables []*region // its shared memory
	doubts    []conflict
	forwarding
}

// A Setup is what a face knows of a launch.
type Setup struct {
	WaveSize  int
	Lockstep  bool // as on AMD's waves
	IsGo      bool // its flags are not seen, and the language keeps its bounds
	Arguments []Argument
	Callers   job.Site // the stack that has launched it, if that is known
	// Flagged takes a strong read, which may be a wait for another PE.
	Flagged func(address uintptr, size int)
	// SharedAt gives the shared variable that an address lies in or near. Go has Share instead.
	SharedAt func(address uintptr) (Memory, bool)
}

// An Argument is a pointer that a kernel was passed.
type Argument struct {
	Name    string
	Address uintptr
}

// Begin comes before a kernel's first block.
func (c *Checker) Begin(k *device.Kernel, setup Setup) *Launch {
	l := &Launch{Checker: c, kernel: k, Setup: setup, begin: c.races.Now(), blocks: map[*device.Block]*block{}}
	l.started, l.settled = c.now(), c.settledFor(c.races.Known(), c.now())
	c.addWork(work{started: l.started, launch: l})
	if l.launchSite = k.Site(); !l.IsGo {
		l.strands = c.races.Fork(k.Stream.Number())
	}
	return l
}

// End follows its last.
func (l *Launch) End() {
	l.Conclude()
	l.strands.Join()
	l.end, l.over = l.races.Now(), true
	l.blocks, l.current, l.variables, l.forwarding = nil, nil, nil, forwarding{}
}

// Conclude reports what has been in doubt, since the kernel may get no further.
func (l *Launch) Conclude() {
	l.settleDoubts()
	for _, b := range l.blocks {
		l.reportUnset(b)
	}
}

func (l *Launch) blockOf(of *device.Block) *block {
	if l.current == nil || l.current.of != of {
		if l.current = l.blocks[of]; l.current == nil {
			l.current = &block{launch: l, of: of, index: of.Index}
			l.blocks[of] = l.current
		}
	}
	return l.current
}

// Retire follows the last action of a block.
func (l *Launch) Retire(of *device.Block) {
	b := l.blockOf(of)
	l.reportUnset(b)
	l.releaseShared(b)
	b.retire()
	delete(l.blocks, of)
	l.current = nil
}

// Saw takes the next actions of a block's threads.
func (l *Launch) Saw(of *device.Block, actions []Action) {
	b, c := l.blockOf(of), l.Checker
	c.epoch++ // open requests may have changed what has to be forwarded
	c.turnTo(b)
	for i := c.enterQuickly(actions, 0); i < len(actions); i = c.enterQuickly(actions, i+1) {
		if a := &actions[i]; a.Act > AtomicWrite {
			l.synchronize(b, a)
		} else {
			l.access(b, a, actions[:i])
		}
	}
	l.flush()
	l.strands.Leave()
}

func (l *Launch) access(b *block, a *Action, before []Action) {
	s := l.recent[slotOf(a)]
	if s == nil || s.where != a.Where || s.act != a.Act || s.scope != a.Marks.scope() {
		s = l.siteOf(a)
	}
	if offset := a.Address - s.start; s.epoch != l.epoch || offset >= s.size || offset+uintptr(a.Size) > s.size {
		if !l.resolve(b, s, a) {
			return
		}
		l.addShortcut(b, s, a)
	}
	if s.forwards {
		l.forward(b, s, a)
	}
	if s.shadow != nil {
		now := access{site: s, block: b, stamp: s.stamp | stamp(a.Thread), marks: a.Marks}
		if l.enter(&now, s.shadow, a.Address-s.start, uintptr(a.Size)); a.Marks&unset != 0 {
			l.metPattern(&now, a)
		}
	}
	if a.Act.isStrong() {
		l.strong(b, s, a, before)
	}
}
