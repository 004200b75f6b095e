// Package memory checks the memory around a native program's calls: that a buffer stays within its variable or block,
// has the type that the call names, outlives its operation, and has been set. What it cannot be sure of, it lets pass.
package memory

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Program shows a rank's process to the checker.
type Program interface {
	// Stack gives this thread's frames, from the user's call outward. It is empty in a thread of simrun's.
	Stack() Stack
	// Registers gives those of the frames of Stack, by DWARF's numbers. It is slow.
	Registers() func(frame, number int) (uint64, bool)
	// Module finds the executable or library that holds an address. The path is empty if none does.
	Module(address uintptr) (path string, offset uintptr)
	// Block looks for an address in the heap, and adds to the watchers of a live block.
	Block(address uintptr, watchers int) (Block, HeapState)
	// TakeFree gives the oldest free of a watched block that has not been taken. It lasts until the next.
	TakeFree() (*Free, bool)
}

// A Stack is frames, innermost first. Each runs on at its return address, and ends where the next has its bottom.
type Stack struct{ ReturnAddresses, Bottoms []uintptr }

// A Block is what the allocator has handed out.
type Block struct { //c:heap
	start, size uintptr
	caller      uintptr // of the function that gave it, or for a freed one, that took it back
	Level       uint32
	Watchers    int32
}

// A HeapState is what the allocator knows of an address.
type HeapState uintptr

const ( //c:heap
	heapElsewhere HeapState = iota
	heapLive
	heapFreed
	heapGap // in the heap, and in no block
)

// A Free is the end of a watched block.
type Free struct { //c:heap heap_free
	block   Block
	Thread  uintptr
	resized bool
	depth   uint32
	callers [32]uintptr
}

type checker struct {
	rank    *job.Rank
	program Program
	objects
	leases
	typed   map[typeCheck]string // the mismatch that is suspected, if any
	suspect suspect
	unset   unsetMemory
}

// maxRemembered bounds each cache, which is emptied when it is full.
const maxRemembered = 1 << 12

func remember[K comparable, V any](cache *map[K]V, key K, value V) V {
	if *cache == nil || len(*cache) == maxRemembered {
		*cache = map[K]V{}
	}
	(*cache)[key] = value
	return value
}

// Listen checks a native rank of a strict job. A Go program has no Program, and needs none: its buffers are slices.
func Listen(r *job.Rank, program Program) {
	if program == nil || !r.Job.Strict() {
		return
	}
	c, on := &checker{rank: r, program: program}, r.Watch()
	on.Passed.Listen(c.passed)
	on.Used.Listen(c.confirm)
	on.Issued.Listen(c.issued)
	on.Allocated.Listen(c.allocated)
	on.Deallocated.Listen(c.deallocated)
	c.listenForLifetimes(on)
	if !r.Job.Allowed(finding.UnsetCheck) {
		c.listenForUnset(on)
	}
}

func (c *checker) passed(a job.Argument) {
	if a.Buffer.Size() == 0 {
		return
	}
	o := c.objectAt(firstByte(a.Buffer))
	c.checkType(a.Buffer, o)
	c.checkBounds(a, o)
}

func (c *checker) issued(t *job.Transfer) {
	c.latest = c.latest[:0]
	for i, b := range [...]datatype.Buffer{t.Origin, t.Compare, t.Result} {
		if b.Size() == 0 {
			continue
		}
		o := c.objectAt(firstByte(b))
		c.checkBounds(job.Argument{Buffer: b}, o)
		if written := i == 2; !t.Blocking && (written || !t.Leading) {
			c.lendToQueue(t, b, o, written)
		}
	}
}

func addressOf(p unsafe.Pointer) uintptr { return uintptr(p) }

func firstByte(b datatype.Buffer) uintptr {
	lowest, _ := b.Span()
	return addressOf(b.Base) + uintptr(lowest)
}
