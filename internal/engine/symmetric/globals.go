package symmetric

import (
	"bytes"
	"os"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/shm"
)

// A Range is the addresses from Start up to End.
type Range struct{ Start, End uintptr }

func (r Range) holds(address uintptr) bool { return r.Start <= address && address < r.End }

func (r Range) size() int { return int(r.End - r.Start) }

// An Image describes the executable of a native PE.
type Image struct {
	Whole    Range // what is not in Writable is constant
	Writable Range // whole pages
	// Touched reports whether a page of Writable may hold anything but zeros.
	Touched func(page uintptr) bool
	// Variable gives the variable at an address. Between variables it gives the gap, without a name.
	Variable func(address uintptr) (name string, extent Range)
}

type globals struct {
	Image
	at     shm.Offset
	stride int
}

// ShareGlobals is collective, and makes the executable's variables symmetric, by moving them into the
// segment while they keep their addresses. It says where this PE's copy lies.
func (p *PE) ShareGlobals(image Image) (shm.Offset, error) {
	g, size := &globals{Image: image}, image.Writable.size()
	err := p.World.comm.DoInternal(comm.Internal{
		Name: "share globals", Data: comm.Raw(&size),
		Finish: func(m comm.Gathered) {
			largest := comm.Contribution[int](m, 0) // the PEs may run different programs
			for pe := range m.Size() {
				*largest = max(*largest, *comm.Contribution[int](m, pe), os.Getpagesize())
			}
			*m.Result() = int64(p.Rank.Alloc(*largest * m.Size()))
		},
		Read: func(m comm.Gathered) error {
			g.at, g.stride = shm.Offset(*m.Result()), *comm.Contribution[int](m, 0)
			return nil
		},
	})
	own := g.at + shm.Offset(p.Me()*g.stride)
	if err == nil && size > 0 {
		err = g.move(p.Rank.Job.Segment, own)
	}
	p.globals = g
	p.announceExposed(image.Writable, own, 0)
	return own, p.World.comm.Agree("globals are shared", err)
}

func (g *globals) move(segment *shm.Segment, to shm.Offset) error {
	zeros := make([]byte, os.Getpagesize())
	size := g.Writable.size()
	copied := shm.Slice[byte](segment, to, size)
	for offset := 0; offset < size; offset += len(zeros) {
		address := g.Writable.Start + uintptr(offset)
		if page := unsafe.Slice((*byte)(shm.Address(address)), len(zeros)); g.Touched(address) && !bytes.Equal(page, zeros) {
			copy(copied[offset:], page)
		}
	}
	return mapAt(segment, to, g.Writable.Start, size)
}

// globalAt makes an object of a variable, the first time that the program names it.
func (p *PE) globalAt(address uintptr) *object {
	g := p.globals
	if !g.Whole.holds(address) {
		return nil
	}
	within := g.Writable
	switch {
	case address < within.Start:
		within = Range{g.Whole.Start, within.Start}
	case address >= within.End:
		within = Range{within.End, g.Whole.End}
	}
	_, extent := g.Variable(address)
	extent = Range{max(extent.Start, within.Start), min(extent.End, within.End)}
	o := object{start: extent.Start, size: extent.size(), first: extent.Start}
	if within == g.Writable {
		o.at, o.stride = g.at+shm.Offset(extent.Start-within.Start), g.stride
		o.first = uintptr(p.Rank.Job.Segment.Pointer(o.at))
	}
	p.objects.insert(p.Rank, o)
	return p.objects.find(address)
}

func (g *globals) name(address uintptr) string {
	if name, _ := g.Variable(address); name != "" {
		return "the variable " + name
	}
	return "the program's variables"
}
