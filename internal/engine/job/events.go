package job

import (
	"iter"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/finding"
	"github.com/simrun-hpc/simrun/shm"
)

// Events are all that the engine announces about a rank. The checks, the trace and MPI's tool interface listen
// to those that they need. A listener runs with the rank's lock, in the thread and call concerned, and must not wait.
type Events struct {
	// Calls nest where the user's callback makes one, and those of different threads interleave where one waits.
	Entered, Left Event[int]    // the call's number
	Resumed       Event[string] // the call's name; before Entered, and after a callback. A listener may set Rank.Thread.
	Waiting       Event[bool]   // a wait that was not over at once begins, or ends
	Awaited       Event[ID]     // that rank has done the last that a request or a collective needed
	Serving       Event[int]    // a call that was entered without a name is that of a GPU stream; the null stream is 0
	StreamStarted Event[int]    // and what its work had to wait for is over
	Range         Event[Epoch]  // a stretch of time that the program names; Window is its number
	Noted         Event[*finding.Finding]
	PermitsReset  Event[struct{}]  // a face must drop them all, and take none while the rank is watched
	Sharing       Event[*[]Region] // a face must add the memory that ranks share through it

	// What a thread did before it released something happens before what follows an acquire of the same.
	Released, Acquired, Destroyed Event[*SyncVar]
	KeyReleased, KeyAcquired      Event[uint64] // something that only the rank's own threads share
	FlagRead                      Event[Flag]   // a wait or test has seen what wrote there

	Exposed, Withdrawn Event[Region] // other ranks can now reach the memory, or no longer
	Mapped             Event[Mapping]
	Unmapped           Event[int64] // an Object's mappings are gone
	Used               Event[Use]
	Freed              Event[Free]
	Lost               Event[Free]   // a check has seen the program free memory that is exposed
	Accessed           Event[Access] // only in a program with the hooks of -race, and only near memory that they watch

	Allocated, Deallocated Event[Allocation]      // the first before any other rank can reach it
	Passed                 Event[Argument]        // before the call touches it
	Folded                 Event[datatype.Buffer] // it goes into a reduction with a predefined operation

	Sent, Received Event[Message] // the user's own
	Collected      Event[Message] // data that a collective has brought
	// The last two are only for a request with attachments.
	Matched   Event[Match]
	Finished  Event[Finish]
	Abandoned Event[*Attachments] // the program has freed it, and may learn of its end by other means

	Issued, Requested Event[*Transfer]    // the second if the latest one turns out to have a request
	Landing, Landed   Event[Attachments]  // around the move of the data, for a transfer with attachments
	Fenced            Event[*Attachments] // of a queue, as is the next
	Overlooked        Event[*Attachments] // all has landed, and programs rely on that although no call promises it
	Granted           Event[*Attachments] // the queue's Postponed transfers may now reach their target
	Completed         Event[Completion]
	Waited            Event[int64] // the transfers that were left to this Exposure of the rank's memory are complete

	FileOpened              Event[File]
	FileAccessed            Event[FileAccess]
	FileSynced, FileClosing Event[*Attachments]

	Synced Event[Sync]
	Epoch  Event[Epoch]
	Window Event[Window] // when it is made, and when its name or hints change
}

// An Event is its listeners. With none, an announcement costs one branch.
type Event[T any] func(T)

// Listen adds a listener, after those that there are.
func (e *Event[T]) Listen(listener func(T)) {
	if earlier := *e; earlier != nil {
		*e = func(what T) { earlier(what); listener(what) }
	} else {
		*e = listener
	}
}

// Announce runs the listeners.
func (e Event[T]) Announce(what T) {
	if e != nil {
		e(what)
	}
}

// Heard reports whether there is a listener, for an announcement that takes work to prepare.
func (e Event[T]) Heard() bool { return e != nil }

// Watch gives the events to a listener that must miss none, so that a face may answer no call by itself.
func (r *Rank) Watch() *Events {
	r.watched = true
	r.reviewCalls()
	r.ResetPermits()
	return &r.On
}

// ResetPermits follows any change that could make an earlier answer wrong, unless a window's epoch is all that
// changes. It is always safe, since a face that has no permit asks.
func (r *Rank) ResetPermits() { r.On.PermitsReset.Announce(struct{}{}) }

// Watched reports whether the engine must see every call.
func (r *Rank) Watched() bool {
	return r.watched || r.strict || r.inquiry != nil && r.inquiry.search != nil
}

// Unobserved reports a rank with one thread, whose calls nothing watches or schedules.
func (r *Rank) Unobserved() bool { return !r.inFull }

// CallNumber tells the current call of a watched rank from all others. It is 0 outside any.
func (r *Rank) CallNumber() int { return r.number }

// Attachments are what listeners keep about a request, a transfer or a queue, for as long as that lasts.
type Attachments []any

// Attached gives the attachment of a listener's own type, which is zero at first.
func Attached[T any](to *Attachments) *T {
	for _, a := range *to {
		if own, found := a.(*T); found {
			return own
		}
	}
	own := new(T)
	*to = append(*to, own)
	return own
}

// A SyncVar is room for a vector clock in the segment, beside a message, a collective or a lock. The engine only zeroes it.
type SyncVar struct {
	Lock shm.Mutex
	At   shm.Offset
	Size int
}

// A Region is some of the rank's own memory.
type Region struct {
	Base     unsafe.Pointer
	Size     int
	Place    Place // as which other ranks reach it
	Separate int64 // the number of its window, if they reach only a public copy
	// Name words the object at an offset, and gives the offset at which that begins.
	Name func(offset int) (name string, start int)
}

// A Mapping is memory, of this rank or another, that several ranks may load and store. It may be announced again.
type Mapping struct {
	Region
	Object int64 // the number of its window, or the negative of a symmetric allocation's
	Cached bool  // a store is seen only after a Sync by its own rank, and then one by the other
}

// A Sync orders the rank's loads and stores, as every call that synchronizes a window does.
type Sync struct {
	Window int64
	// In the separate model, it brings stores to the public copy, or transfers to the private one.
	Publishes, Refreshes bool
}

// An Allocation is memory that MPI or SHMEM gives the rank.
type Allocation struct {
	Base  unsafe.Pointer
	At    shm.Offset
	Size  int
	Unset bool // it is zero, but nothing promises that
	Part  bool // other ranks' parts adjoin it
}

// An Argument is memory that the program names in a call.
type Argument struct {
	Buffer datatype.Buffer
	From   unsafe.Pointer // if it is one block of a collective, where the displacements count from
	What   string         // if it is not a call's data, such as "a window"
	Spare  bool           // the call needs less than the standard asks for
}

// A Flag is the bytes that a rank waits on.
type Flag struct {
	Place              Place
	Displacement, Size int
}

// A Use is a call's access to a buffer of the program's. Those of a transfer are in its Transfer.
type Use struct {
	Site        Site
	Buffer      datatype.Buffer
	Request     *Attachments // if set, a write counts when that is finished
	Write       bool
	Nonblocking bool // the request owns the buffer until then
}

// A Free gives the addresses from Start up to End back.
type Free struct {
	Site       Site
	Start, End uint64
}

// An Access is a load or store by the program's own code.
type Access struct {
	PC         uintptr
	Name       string // for a finding
	Start, End uint64
	Flag       bool // a kernel's atomic or volatile load
}

// A Message is data that goes to a peer, or has come from it.
type Message struct {
	Peer  ID
	Bytes int
	Stamp int64 // the same at both ends, and unique in the job
	Site  Site  // of data that has come: the call that asked for it
}

// A Match is an acquire that takes effect only when a request is finished. The SyncVar does not last until then.
type Match struct {
	Request *Attachments
	Sync    *SyncVar
}

// A Finish is the program's seeing that a request is done.
type Finish struct {
	Request *Attachments
	Receive bool // which has written only the first Bytes of its buffer
	Bytes   int
}

// A Transfer is a one-sided operation. It lasts until its queue's next one, unless it is Requested.
type Transfer struct {
	Attachments
	Queue, Request *Attachments

	Memory                  func() string // words the target
	Place                   Place
	Displacement            int
	Target                  datatype.Buffer // without a Base
	Origin, Compare, Result datatype.Buffer

	Writes, Atomic, Replaces bool
	Operation                uint32 // atomics of two ranks must agree on it, unless one is 0
	Waived                   Order
	InOrder                  bool  // an atomic that lands after its origin's earlier ones, unless that is Waived
	Blocking                 bool  // complete at the origin when the call returns
	Leading                  bool  // it lands before the queue's next one, as if fenced
	SharedLock               bool  // its epoch is one in which the target may be polling
	Postponed                bool  // its lock has yet to be Granted
	Separate                 int64 // as in Region

	Hidden bool // a listener sets it, to keep a dense target of up to one word from Go's race detector
}

// An Order is a set of the orders that one origin's atomics keep, each of a later access after an earlier one.
// The bits are read after read, read after write, write after read and write after write.
type Order uint8

// OrderOf is the one order of two accesses.
func OrderOf(firstWrites, secondWrites bool) Order {
	order := Order(1)
	if firstWrites {
		order <<= 1
	}
	if secondWrites {
		order <<= 2
	}
	return order
}

// A Completion ends a queue's transfers to a target, or to all for 0.
type Completion struct {
	Queue      *Attachments
	Target     ID
	OriginOnly bool
	Exposure   int64 // if set, the window whose MPI_Win_wait ends them at the target
}

// An Epoch of a window opens or closes.
type Epoch struct {
	Window int64
	Name   string // "fence", "lock on rank 2"
	Opens  bool
}

// A Window is described as it now is.
type Window struct {
	Number int64 // the same in all its ranks, and never reused
	Name   string
	Hints  iter.Seq2[string, string]
}
