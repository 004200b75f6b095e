package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// An Internal is a collective of the engine's own, such as making a window: an allgather with work on the result.
type Internal struct {
	Name string // all members must give the same
	Data []byte // copied at once
	// Finish, if set, runs once, in the last member to arrive. It may rewrite everybody's data.
	Finish func(Gathered)
	// Read, if set, runs in each member afterwards. Its error is that member's result.
	Read func(Gathered) error
	// NoWait lets the member go on at once. It is for one without Read.
	NoWait bool
	// MayLeave says that a library might not wait, which only a directed run then tries.
	MayLeave bool
	// Unordered orders the member after nobody, whether or not it waits. The others are still ordered after it.
	Unordered bool
}

func (m *Internal) finish(a *participant) {
	if m.Finish != nil {
		m.Finish(Gathered{a})
	}
}

func (m *Internal) read(a *participant) error {
	if m.Read == nil {
		return nil
	}
	return m.Read(Gathered{a})
}

// DoInternal is collective over all members, those of both groups if there are two.
func (c *Comm) DoInternal(m Internal) error { return c.ep.await(c.beginInternal(&m, true)) }

// StartInternal is DoInternal without the wait.
func (c *Comm) StartInternal(m Internal) *Request { return c.ep.list(c.beginInternal(&m, false)) }

func (c *Comm) beginInternal(m *Internal, blocking bool) *Request {
	a := c.ep.newParticipant()
	a.join(c, true)
	a.internal, a.algorithm, a.needsFinish = *m, &a.internal, m.Finish != nil
	copy(a.reserve(len(m.Data)), m.Data)
	if a.receivesNothing = m.Unordered; m.NoWait {
		a.until, a.sendsNothing, a.receivesNothing = c.index, !m.Unordered, true
	}
	if m.MayLeave && c.ep.Rank.Directed() {
		a.needs, a.request.excusable, a.receivesNothing = c.index, true, true
	}
	return a.arrive(purpose{name: nameHash(m.Name, blocking), root: noRoot})
}

// Gathered shows an Internal's data to its Finish and Read. Members are numbered as ranks are; in an
// intercommunicator one group follows the other.
type Gathered struct{ a *participant }

// Size is the number of members.
func (g Gathered) Size() int { return len(g.a.slots) }

// Own is the caller's number.
func (g Gathered) Own() int { return g.a.comm.index }

// Data is what a member contributed.
func (g Gathered) Data(member int) []byte { return g.a.data(member) }

// Collect is Data for bytes that are the program's own, and so count as traffic.
func (g Gathered) Collect(member int) []byte {
	g.a.announceCollected(member, len(g.Data(member)))
	return g.Data(member)
}

// Result is a word in which Finish can leave something for all.
func (g Gathered) Result() *int64 { return &g.a.record.result }

// Side words a member's call for a finding.
func (g Gathered) Side(member int, detail string) finding.Side { return g.a.side(member, detail) }

// Raw views a value without pointers as Data.
func Raw[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// Contribution views a member's Data as the value that it passed to Raw.
func Contribution[T any](g Gathered, member int) *T { return (*T)(unsafe.Pointer(&g.Data(member)[0])) }

// Agree is a collective after which every member fails if any did: with its own error, or else with the
// class and message of the first.
func (c *Comm) Agree(name string, own error) error {
	var data []byte
	if own != nil {
		data = encodeError(own)
	}
	return c.DoInternal(Internal{
		Name: name, Data: data,
		Finish: func(g Gathered) {
			for member := g.Size() - 1; member >= 0; member-- {
				if len(g.Data(member)) > 0 {
					*g.Result() = int64(member) + 1
				}
			}
		},
		Read: func(g Gathered) error {
			if first := int(*g.Result()) - 1; own == nil && first >= 0 {
				return decodeError(g.Data(first))
			}
			return own
		},
	})
}

func encodeError(err error) []byte {
	e, blameless := fault.Of(err), byte(0)
	if e.Blameless {
		blameless = 1
	}
	return append([]byte{byte(e.Class), blameless}, e.Message...)
}

func decodeError(data []byte) error {
	return &fault.Error{Class: fault.Class(data[0]), Blameless: data[1] == 1, Message: string(data[2:])}
}
