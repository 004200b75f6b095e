package ccl

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/shm"
)

// A Kind is an operation.
type Kind int

// The kinds.
const (
	Send Kind = iota
	Receive
	Broadcast
	Reduce
	AllReduce
	ReduceScatter
	AllGather
	AllToAll
	Gather
	Scatter
	split
)

// How many blocks of Count elements a member has on one side of an operation.
const (
	none = iota
	one
	each // for each member
	oneAtRoot
	eachAtRoot
)

var kinds = [...]struct {
	sends, receives int
	reduces         bool
}{
	Send: {one, none, false}, Receive: {none, one, false},
	Broadcast: {oneAtRoot, one, false}, Reduce: {one, oneAtRoot, true}, AllReduce: {one, one, true}, ReduceScatter: {each, one, true},
	AllGather: {one, each, false}, AllToAll: {each, each, false}, Gather: {one, eachAtRoot, false}, Scatter: {eachAtRoot, one, false},
	split: {one, each, false},
}

// A Signature is the arguments that members must agree on.
type Signature struct {
	Kind     Kind
	Count    int
	Element  Element
	Operator Operator
	Peer     int // or the root
}

func (s Signature) bytes() int { return s.Count * s.Element.Size() }

func (s Signature) String() string {
	text, k := fmt.Sprintf("of %d %s", s.Count, elements[s.Element].name), kinds[s.Kind]
	if k.reduces {
		text += " with " + operators[s.Operator].name
	}
	switch {
	case s.Kind == split:
		return ""
	case s.Kind == Send:
		return fmt.Sprint(text, " to rank ", s.Peer)
	case s.Kind == Receive:
		return fmt.Sprint(text, " from rank ", s.Peer)
	case max(k.sends, k.receives) >= oneAtRoot:
		return fmt.Sprint(text, ", root ", s.Peer)
	}
	return text
}

// An Operation is one member's call.
type Operation struct {
	Signature
	Member   *Member
	From, To unsafe.Pointer
	Factor   []byte // if set, one element by which this member's are multiplied first
	Name     string
	PC       uintptr
	Site     job.Site
}

func (o *Operation) side(base unsafe.Pointer, blocks int) datatype.Buffer {
	b := datatype.Buffer{Base: base, Count: o.bytes(), Type: datatype.Byte}
	switch {
	case blocks == none, blocks >= oneAtRoot && o.Peer != o.Member.Number:
		b.Count = 0
	case blocks == each, blocks == eachAtRoot:
		b.Count *= o.Member.Size()
	}
	return b
}

// Source is the bytes that the operation reads.
func (o *Operation) Source() datatype.Buffer { return o.side(o.From, kinds[o.Kind].sends) }

// Destination is the bytes that the operation writes.
func (o *Operation) Destination() datatype.Buffer { return o.side(o.To, kinds[o.Kind].receives) }

func bytesOf(b datatype.Buffer) []byte { return unsafe.Slice((*byte)(b.Base), b.Count) }

// Check refuses the arguments that the real library refuses.
func (o *Operation) Check() error {
	switch size := o.Member.Size(); {
	case int(o.Element) >= len(elements):
		return fault.New(fault.Type, "%s is passed %d, which is no type", o.Name, o.Element)
	case int(o.Operator) >= len(operators):
		return fault.New(fault.Op, "%s is passed %d, which is no reduction", o.Name, o.Operator)
	case o.Peer < 0 || o.Peer >= size:
		return fault.New(fault.Rank, "%s names rank %d, but the ranks are 0 to %d", o.Name, o.Peer, size-1)
	case o.Count < 0 || o.Count > math.MaxInt/8/size:
		return fault.New(fault.Count, "%s is passed a count of %d, which no memory can hold", o.Name, uint(o.Count))
	case o.From == nil && o.Source().Count > 0, o.To == nil && o.Destination().Count > 0:
		return fault.New(fault.Buffer, "%s is passed a null buffer", o.Name)
	}
	return nil
}

// A part is an operation as the other members see it, with a copy of what it sends.
type part struct {
	Signature
	site job.Site // 0 until it has come
	data shm.Offset
	size int
	sync job.SyncVar
}

func (o *Operation) deposit(p *part) {
	r, source := o.Member.rank, o.Source()
	p.Signature, p.site, p.size = o.Signature, o.Site, source.Count
	if p.size > 0 {
		r.On.Used.Announce(job.Use{Site: o.Site, Buffer: source})
		p.data = r.AllocRaw(p.size)
		copy(o.Member.data(p), bytesOf(source))
	}
	if o.Factor != nil {
		product.fold(bytes.Repeat(o.Factor, p.size/len(o.Factor)), o.Member.data(p), o.Element)
	}
	r.On.Released.Announce(&p.sync)
}

func (m *Member) data(p *part) []byte {
	if p.size == 0 {
		return nil
	}
	return shm.Slice[byte](m.segment, p.data, p.size)
}

func (m *Member) discard(p *part) {
	if m.rank.On.Destroyed.Announce(&p.sync); p.size > 0 {
		m.segment.Free(p.data, p.size)
	}
}

// open announces that the destination is written, and gives it.
func (o *Operation) open() []byte {
	b := o.Destination()
	if b.Count > 0 {
		o.Member.rank.On.Used.Announce(job.Use{Site: o.Site, Buffer: b, Write: true})
	}
	return bytesOf(b)
}

func (o *Operation) collected(member, size int) {
	m := o.Member
	m.rank.On.Collected.Announce(job.Message{Peer: m.seats[member].owner, Bytes: size, Site: o.Site})
}

// compare ends the job if another member's operation does not fit this one.
func (o *Operation) compare(member int, other *part) {
	m, r := o.Member, o.Member.rank
	differ := func(class fault.Class, subject string) error {
		problem := fault.New(class, "%s", subject).Advise("The ranks of a communicator must make matching calls in the same order, with the same count, type, reduction and root.")
		problem.Parties = append(problem.Parties, r.Job.Side(r.ID, o.Site, o.String()), r.Job.Side(m.seats[member].owner, other.site, other.String()))
		return problem
	}
	isCollective := o.Kind != Receive
	switch {
	case isCollective && o.Kind != other.Kind:
		r.Fail(differ(fault.Other, "ranks call different collectives on one communicator"))
	case isCollective && o.Peer != other.Peer:
		r.Fail(differ(fault.Root, "ranks pass different roots to one collective"))
	case o.Operator != other.Operator:
		r.Fail(differ(fault.Op, "ranks pass different operations to one reduction"))
	case o.bytes() != other.bytes():
		r.Fail(differ(fault.Count, "ranks disagree on the size of the data in "+o.Name))
	case o.Element != other.Element && kinds[o.Kind].reduces:
		r.Fail(differ(fault.Type, "ranks pass different types to one reduction"))
	case o.Element != other.Element:
		r.Survivable("type-mismatch", func() error { return differ(fault.Type, "ranks disagree on the type of the data in "+o.Name) })
	}
}

// A Pending is an operation that has begun.
type Pending struct {
	*Operation
	progress
}

type progress interface {
	job.Condition
	finish()
}

// Begin waits for nobody.
func (o *Operation) Begin() Pending {
	o.Member.rank.Rename(o.Name, o.PC)
	switch o.Kind {
	case Send:
		return Pending{o, o.send()}
	case Receive:
		return Pending{o, o.expect()}
	}
	return Pending{o, o.arrive()}
}

// Finish waits for the operations of a group, and completes each as soon as it can.
func Finish(group []Pending) {
	for len(group) > 0 {
		first := group[0]
		r := first.Member.rank
		r.Rename(first.Name, first.PC)
		ready := 0
		r.WaitFor(func() bool {
			ready = slices.IndexFunc(group, Pending.Done)
			return ready >= 0
		}, first.Describe)
		r.Rename(group[ready].Name, group[ready].PC)
		group[ready].finish()
		group = slices.Delete(group, ready, ready+1)
	}
}
