package memory

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/ordered"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/internal/source"
	"github.com/simrun-hpc/simrun/shm"
)

type storage uint8

const (
	unknown   storage = iota
	gap               // in the heap, between blocks
	freed             // a heap block that is no more
	unnamed           // in a frame, and in no variable that is known
	heap              // from malloc, new or allocate
	allocated         // by MPI or SHMEM
	static
	local
)

// An object is the variable or the block around an address.
type object struct {
	storage
	start, end uintptr
	limit      uintptr // an overrun is certain only past this
	name       string
	caller     uintptr  // that allocated or freed a heap block
	site       job.Site // that allocated any other

	frame  int      // of what is on the stack
	owners []placed // the variables there that are in scope
}

type placed struct {
	*source.Variable
	start uintptr
}

func (v placed) end() uintptr { return v.start + uintptr(v.Type.Size) }

func (o *object) bounded() bool { return o.storage >= heap }

func (o *object) holds(address uintptr) bool { return o.start <= address && address < o.end }

func (o *object) String() string {
	if o.name != "" {
		return fmt.Sprintf("%q", o.name)
	}
	return "a block of " + finding.Count(int(o.end-o.start), "byte")
}

type objects struct {
	allocations ordered.Tree[object]
	statics     []object
	nowhere     map[uintptr]bool
	locals      map[slot]object
	code        map[uintptr]code
}

type slot struct{ returnAddress, top, address uintptr }

// code is what is known of a return address.
type code struct {
	*source.Function // nil without debug information
	path             string
	offset, bias     uint64
}

func (c *checker) codeAt(returnAddress uintptr) code {
	if known, ok := c.code[returnAddress]; ok {
		return known
	}
	path, offset := c.program.Module(returnAddress)
	return remember(&c.code, returnAddress, code{source.FunctionAt(path, uint64(offset)), path, uint64(offset), uint64(returnAddress - offset)})
}

func (c *checker) objectAt(address uintptr) object {
	if o := c.allocations.Holding(address); o != nil {
		return *o
	}
	stack := c.program.Stack()
	for frame := range len(stack.Bottoms) - 1 {
		// A signal's frame or a coroutine's may lie anywhere, so the order of two says nothing of what is between.
		const largestFrame = 1 << 30
		if bottom, top := stack.Bottoms[frame], stack.Bottoms[frame+1]; bottom <= address && address < top && top-bottom < largestFrame {
			return c.localAt(stack, frame, address)
		}
	}
	switch block, state := c.program.Block(address, 0); state {
	case heapLive, heapFreed:
		o := object{storage: heap, start: block.start, end: block.start + block.size, limit: block.start + block.size, caller: block.caller}
		if state == heapFreed {
			o.storage = freed
		}
		return o
	case heapGap:
		return object{storage: gap}
	}
	return c.staticAt(address)
}

func (c *checker) allocated(a job.Allocation) {
	if start := addressOf(a.Base); a.Size > 0 && !a.Part {
		end := start + uintptr(a.Size)
		c.allocations.Insert(start, end, object{storage: allocated, start: start, end: end, limit: end, site: c.rank.Site()})
	}
}

func (c *checker) deallocated(a job.Allocation) { c.allocations.Delete(addressOf(a.Base)) }

func (c *checker) staticAt(address uintptr) object {
	if i := slices.IndexFunc(c.statics, func(o object) bool { return o.holds(address) }); i >= 0 {
		return c.statics[i]
	}
	if !c.nowhere[address] {
		path, offset := c.program.Module(address)
		if symbol := source.SymbolAt(path, uint64(offset)); symbol.Size > 0 {
			start := address - offset + uintptr(symbol.Start)
			end := start + uintptr(symbol.Size)
			c.statics = append(c.statics, object{storage: static, start: start, end: end, limit: end, name: symbol.Name})
			return c.statics[len(c.statics)-1]
		}
		remember(&c.nowhere, address, true)
	}
	return object{}
}

func (c *checker) localAt(stack Stack, frame int, address uintptr) object {
	key := slot{stack.ReturnAddresses[frame], stack.Bottoms[frame+1], address}
	o, known := c.locals[key]
	if !known {
		o = remember(&c.locals, key, c.readLocal(&frames{c, stack, nil}, frame, address))
	}
	o.frame = frame
	return o
}

func (c *checker) readLocal(all *frames, frame int, address uintptr) object {
	in, machine := all.at(frame)
	if in.Function == nil {
		return object{storage: unnamed}
	}
	var slots []placed
	for _, v := range in.Variables {
		if v.Fixed() && !v.Static() && (!in.OwnSlots || v.Scope.Holds(in.offset)) {
			if start, ok := v.Locate(machine).Address(); ok {
				slots = append(slots, placed{v, uintptr(start)})
			}
		}
	}
	for _, v := range in.Variables {
		start, ok := v.Slot(machine)
		own := placed{v, uintptr(start)}
		if ok && in.OwnSlots && v.Scope.Holds(in.offset) && !slices.ContainsFunc(slots, func(other placed) bool { return other.start < own.end() && own.start < other.end() }) {
			slots = append(slots, own)
		}
	}
	slices.SortStableFunc(slots, func(a, b placed) int { return int(a.start - b.start) })
	o := object{storage: unnamed, limit: uintptr(machine.Top)}
	if runtime.GOARCH == "amd64" { // other processors keep the return address below the variables
		o.limit -= 8
	}
	for _, v := range slots {
		switch {
		case v.start <= address && address < v.end():
			if o.storage == unnamed {
				o.storage, o.start, o.name = local, v.start, v.Name
			}
			if o.end = max(o.end, v.end()); v.Scope.Holds(in.offset) {
				o.name, o.owners = v.Name, append(o.owners, v)
			}
		case v.start > address && v.start < o.end: // an equivalence
			o.end = max(o.end, v.end())
		case v.start > address: // objects that share a slot begin together, and one without a name may be longer
			o.limit = min(o.limit, v.start)
		}
	}
	if in.OwnSlots && o.storage == local {
		o.limit = o.end
	}
	return o
}

// frames finds the variables of the current stack.
type frames struct {
	checker   *checker
	stack     Stack
	registers func(frame, number int) (uint64, bool)
}

func (f *frames) count() int { return max(len(f.stack.Bottoms)-1, 0) }

func (f *frames) at(frame int) (code, *source.Machine) {
	in := f.checker.codeAt(f.stack.ReturnAddresses[frame])
	return in, &source.Machine{
		PC: in.offset, Bias: in.bias, Bottom: uint64(f.stack.Bottoms[frame]), Top: uint64(f.stack.Bottoms[frame+1]), Read: readWord,
		Register: func(number int) (uint64, bool) {
			if f.registers == nil {
				f.registers = f.checker.program.Registers()
			}
			return f.registers(frame, number)
		},
	}
}

// readWord survives a wild address, since a fault in a call is a panic.
func readWord(address uint64) (word uint64, ok bool) {
	const firstPage, addressBits = 4096, 47
	if address < firstPage || address>>addressBits != 0 {
		return 0, false
	}
	defer func() { ok = recover() == nil }()
	return *(*uint64)(shm.Address(uintptr(address))), true
}

// withOrigin adds the call that allocated an object, if that is in the user's code.
func (c *checker) withOrigin(e *fault.Error, o *object) *fault.Error {
	r := c.rank
	if o.storage == allocated {
		return e.With(r.Job.Side(r.ID, o.site, "allocated it"))
	}
	if o.storage == heap && c.codeAt(o.caller).Function != nil {
		return e.With(r.Job.Side(r.ID, r.SiteAt("allocated by", o.caller), ""))
	}
	return e
}
