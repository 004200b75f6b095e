// Package symmetric is the engine of OpenSHMEM, rocSHMEM and Go's pe: symmetric objects, contexts,
// teams, waits and locks. Everything here runs between job.Rank's Enter and Leave.
//
// A symmetric address is a pointer into the caller's own copy of an object. The copies of all PEs lie
// a fixed stride apart in the segment, so no PE keeps a table of the others.
package symmetric

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/engine/job"
	"github.com/simrun-hpc/simrun/internal/engine/search"
	"github.com/simrun-hpc/simrun/internal/fault"
)

// None stands for no PE, and for no element of a Watch.
const None = -1

// A PE is one processing element.
type PE struct {
	Rank    *job.Rank
	World   *Team
	Shared  *Team // the PEs of this pretend node
	Default *Context

	objects    objectTable
	heap       heap
	globals    *globals
	contexts   []*Context
	locks      *Context
	turnsAt    map[unsafe.Pointer]search.Token // the locks that it holds, in a directed run
	activeSets map[ActiveSet]*Team
	turns      Turns
	drain      atomic.Int32
}

// Start is collective, and makes the ranks of c the PEs. Each may allocate heapLimit bytes.
func Start(c *comm.Comm, heapLimit int) (*PE, error) {
	if err := c.RequireIntra(); err != nil {
		return nil, err
	}
	p := &PE{Rank: c.Endpoint().Rank}
	p.heap.limit = heapLimit
	p.World = p.newTeam(c.Private("start of the PEs"), "the world team")
	p.Shared = p.newTeam(p.World.comm.SplitShared(true, 0), "the shared team")
	p.Default = p.World.NewContext()
	return p, nil
}

// Finalize completes everything that the PE has issued, and waits for the others. The heap stays.
func (p *PE) Finalize() error {
	for _, c := range slices.Clone(p.contexts) {
		if err := c.Quiet(); err != nil {
			return err
		}
	}
	return p.World.comm.DoInternal(comm.Internal{Name: "end of the PEs"})
}

// Me is the PE's number in the world team.
func (p *PE) Me() int { return p.World.Me() }

// Size is the number of PEs.
func (p *PE) Size() int { return p.World.Size() }

// Exit ends the job with a status and no report. It does not return.
func (p *PE) Exit(status int) { p.Rank.Quit(job.Failure{Status: status & 0xff}) }

// misuse words an error whose subject is the calling PE.
func (p *PE) misuse(class fault.Class, format string, args ...any) *fault.Error {
	return fault.New(class, "PE %d "+format, append([]any{p.Me()}, args...)...)
}
