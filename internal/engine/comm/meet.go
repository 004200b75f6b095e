package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/internal/finding"
)

// A Meeting is a collective of the engine's own, such as making a window.
type Meeting struct {
	Name string // all members must give the same
	Data []byte // copied at once
	// Finish, if set, runs once, in the last member to arrive. It may rewrite everybody's data.
	Finish func(Gathering)
	// Read, if set, runs in each member afterwards. Its error is that member's result.
	Read func(Gathering) error
	// NoWait lets the member go on at once. It is for a meeting without Finish and Read.
	NoWait bool
}

func (m *Meeting) finish(a *attendance) {
	if m.Finish != nil {
		m.Finish(Gathering{a})
	}
}

func (m *Meeting) read(a *attendance) error {
	if m.Read == nil {
		return nil
	}
	return m.Read(Gathering{a})
}

// Meet holds a meeting of all members, those of both groups if there are two.
func (c *Comm) Meet(m Meeting) error { return c.ep.await(c.meet(&m, true)) }

// StartMeeting is Meet without the wait.
func (c *Comm) StartMeeting(m Meeting) *Request { return c.ep.list(c.meet(&m, false)) }

func (c *Comm) meet(m *Meeting, blocking bool) *Request {
	a := c.attend()
	a.meeting, a.agenda = *m, &a.meeting
	copy(a.reserve(len(m.Data)), m.Data)
	if m.NoWait {
		a.until, a.mute, a.deaf = c.index, true, true
	}
	return a.arrive(purpose{name: nameHash(m.Name, blocking), root: noRoot})
}

// A Gathering shows a meeting to its Finish and Read. Members are numbered as ranks are; in an
// intercommunicator one group follows the other.
type Gathering struct{ a *attendance }

// Size is the number of members.
func (g Gathering) Size() int { return len(g.a.slots) }

// Own is the caller's number.
func (g Gathering) Own() int { return g.a.comm.index }

// Data is what a member brought.
func (g Gathering) Data(member int) []byte { return g.a.data(member) }

// Result is a word in which Finish can leave something for all.
func (g Gathering) Result() *int64 { return &g.a.record.result }

// Side words a member's call for a finding.
func (g Gathering) Side(member int, detail string) finding.Side { return g.a.side(member, detail) }

// Raw views a value without pointers as Data.
func Raw[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// Brought views a member's Data as the value that it passed to Raw.
func Brought[T any](g Gathering, member int) *T { return (*T)(unsafe.Pointer(&g.Data(member)[0])) }

// Agree is a meeting after which every member fails if any did: with its own error, or else with the
// class and message of the first.
func (c *Comm) Agree(name string, own error) error {
	var data []byte
	if own != nil {
		data = encodeError(own)
	}
	return c.Meet(Meeting{
		Name: name, Data: data,
		Finish: func(g Gathering) {
			for member := g.Size() - 1; member >= 0; member-- {
				if len(g.Data(member)) > 0 {
					*g.Result() = int64(member) + 1
				}
			}
		},
		Read: func(g Gathering) error {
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
