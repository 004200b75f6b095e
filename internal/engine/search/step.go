// Package search tries every schedule of a job that can differ, by dynamic partial-order reduction with sleep sets.
//
// In a directed run the ranks do whatever no order can change, until all of them wait. What an order can change they
// only offer, as a Step. A Director reads their log, picks one step, and notes where another could have gone first.
// A Tree has the job run again for each such place.
package search

import "fmt"

// A Kind is what a step does.
type Kind uint8

// The kinds. Saved schedules name them.
const (
	Match Kind = iota // a wildcard receive takes the message of the sender Option
	Test              // a test or wait reports the request Option, or Nothing
	Probe             // a probe reports the message of the sender Option, or Nothing
	Land              // a put, get or atomic reaches its target
	Read              // a PE looks at its own symmetric memory
	Lock              // a lock is granted
	Link              // an atomic lands inside a SHMEM lock
	Seek              // a file's shared pointer is used, or its data in atomic mode
	Leave             // a call returns without a wait that the standard allows it
	Pause             // a rank that has made many calls lets the others go first
	Kinds
)

var kindNames = [Kinds]string{"match", "test", "probe", "land", "read", "lock", "link", "seek", "leave", "pause"}

// Nothing is the option of a test or probe that finds nothing.
const Nothing = -1

// An ID names a step in any run.
type ID struct {
	Rank   int32 // counted through all worlds
	Kind   Kind
	Number int32 // among the rank's choices of that kind, from 1
	Option int32
}

func (id ID) String() string {
	return fmt.Sprintf("%d %s %d %d", id.Rank, kindNames[id.Kind], id.Number, id.Option)
}

// choice is what the options of one choice have in common.
func (id ID) choice() ID { id.Option = 0; return id }

// A Token stands for a moment of the run and all that led to it. Zero is the start.
type Token int32

// An Object is something that steps can meet on: a rank's memory, a window's locks, or a rank's own choices.
type Object struct {
	Kind  Kind // Land for all memory
	Owner int64
}

// A Span is the part of an Object from Start up to End.
type Span struct{ Start, End int64 }

// A Step is something that a rank could do next. Two conflict if their spans meet and one of them writes.
type Step struct {
	ID
	Object  Object
	Site    int64
	Subject uint64 // tells apart what one site tests or probes for
	After   Token
	// Evidence is what has made a request complete or a message arrive. A rank that is already past it cannot overlook that.
	Evidence Token

	Writes bool
	// Optional marks a step that no library need take, so that a job with nothing else to do is deadlocked.
	Optional bool
	// Yields marks an option that is closed while a lower one cannot be overlooked.
	Yields bool
	// Several marks finding nothing where more than one thing could be found.
	Several bool
	// Awaited marks a read that only the writes so far have made possible.
	Awaited bool
	// Piecemeal marks an accumulate of several elements, which a library may land one by one.
	Piecemeal bool
	// Blind marks an accumulate that neither fetches nor replaces, so that two give the same in any order.
	Blind bool
	// Stores marks a lock under which the rank can change the memory without a call.
	Stores bool
}

// An Op is what an Entry says.
type Op uint8

// The ops.
const (
	Marked     Op = iota // Token is where the rank is now
	Merged               // Token follows both After and Evidence
	Followed             // the rank is now past Token
	Progressed           // the rank has done more than poll
	Touches              // a Span of the next step, in ascending order
	Offered              // Token names the step, and the moment at which it is taken
	Required             // the offer Token is no longer Optional, because of Evidence
	Retracted            // the offer Token is gone
	Missed               // the step could have been offered, had the steps that it conflicts with waited
	Altered              // the step Token has changed memory
	Unlocked             // the lock of the step Token is free again
	Took                 // a seeded run has taken the step
	Escaped              // the rank has done something that has no steps: Subject is a Gap
)

// An Entry is one line of the ranks' log. It holds no pointers.
type Entry struct {
	Op    Op
	Token Token
	Step
	Span Span
}

// A Gap is a reason why a search is no proof.
type Gap uint64

// The gaps that ranks report.
const (
	PollsMemory Gap = iota
	UsesAtomics
	Cancels
	UsesPorts
	givesUp
	interleaves
)

var gapWords = [...]string{
	PollsMemory: "seems to poll memory with plain loads",
	UsesAtomics: "uses the processor's atomics on memory that ranks share",
	Cancels:     "cancels a message that may or may not have been matched",
	UsesPorts:   "uses a port or a published name",
	givesUp:     "leaves a long loop of polls that have all found the same",
	interleaves: "has an accumulate that another could interrupt between its elements",
}
