package comm

import (
	"unsafe"

	"github.com/simrun-hpc/simrun/internal/engine/datatype"
	"github.com/simrun-hpc/simrun/internal/engine/reduce"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/topology"
)

// A Kind is one of MPI's collective operations.
type Kind uint8

// The kinds.
const (
	Barrier Kind = iota
	Bcast
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
	Alltoallw
	Reduce
	Allreduce
	Scan
	Exscan
	ReduceScatter
	ReduceScatterBlock
	NeighborAllgather
	NeighborAllgatherv
	NeighborAlltoall
	NeighborAlltoallv
	NeighborAlltoallw
)

// A pattern is the flow of data in a kind of collective.
type pattern uint8

const (
	fromRoot pattern = 1 << iota
	toRoot
	sendsEach    // a block for each peer
	receivesEach // a block from each peer
	reduces
	neighbors // peers are those of the topology
	intraOnly
)

var patterns = [...]pattern{
	Bcast:  fromRoot,
	Gather: toRoot | receivesEach, Gatherv: toRoot | receivesEach,
	Scatter: fromRoot | sendsEach, Scatterv: fromRoot | sendsEach,
	Allgather: receivesEach, Allgatherv: receivesEach,
	Alltoall: sendsEach | receivesEach, Alltoallv: sendsEach | receivesEach, Alltoallw: sendsEach | receivesEach,
	Reduce: reduces | toRoot, Allreduce: reduces,
	Scan: reduces | intraOnly, Exscan: reduces | intraOnly,
	ReduceScatter: reduces, ReduceScatterBlock: reduces,
	NeighborAllgather: neighbors | receivesEach, NeighborAllgatherv: neighbors | receivesEach,
	NeighborAlltoall:  neighbors | sendsEach | receivesEach,
	NeighborAlltoallv: neighbors | sendsEach | receivesEach, NeighborAlltoallw: neighbors | sendsEach | receivesEach,
}

func (k Kind) has(p pattern) bool { return patterns[k]&p != 0 }

// Blocks is the data on one side of a collective.
type Blocks struct {
	// First is the only block, or the first of equal blocks that follow each other in memory.
	First datatype.Buffer
	// List, if not nil, gives each peer's block instead.
	List []datatype.Buffer
}

func (b *Blocks) block(peer int) datatype.Buffer {
	if b.List != nil {
		return b.List[peer]
	}
	block := b.First
	if peer > 0 && block.Count > 0 {
		block.Base = unsafe.Add(block.Base, peer*block.Count*block.Type.Extent())
	}
	return block
}

// A Collective is one rank's arguments. Those that the rank's Role has no use for are ignored.
type Collective struct {
	Kind Kind
	Root int
	Op   *reduce.Op
	// A broadcast has its buffer in both. A reduce-scatter has its whole input in Send.
	Send, Recv Blocks
	// InPlace stands for MPI_IN_PLACE, in place of Recv in a scatter and of Send elsewhere.
	// A reduce-scatter then needs no Send: its input is found at Recv.
	InPlace bool
	// Counts is each rank's share in ReduceScatter.
	Counts []int

	role    Role
	hasRole bool
}

// A Role is the number of blocks that a rank sends and receives. A side that it has no part in is NoPart.
type Role struct{ Sends, Receives int }

// NoPart marks a side of a Role whose arguments must not be looked at.
const NoPart = -1

// Role checks the root and the communicator, and says which of a rank's arguments matter.
func (c *Comm) Role(kind Kind, root int) (_ Role, err error) {
	switch {
	case kind.has(intraOnly):
		err = c.RequireIntra()
	case kind.has(neighbors) && c.Topology == nil:
		return Role{1, 1}, fault.New(fault.Topology, "%s has no topology", c)
	case kind.has(neighbors):
		return kind.Role(root, c.rank, len(c.peers), false, c.neighbors()), nil
	case kind.has(fromRoot|toRoot) && (!c.IsInter() || root != ProcNull && root != Root):
		err = c.checkPeer(root, fault.Root, "root")
	}
	return kind.Role(root, c.rank, len(c.peers), c.IsInter(), c.Topology), err
}

// RoleIn is Role for a call whose kind and root are set. The call keeps the answer.
func (c *Comm) RoleIn(call *Collective) (role Role, err error) {
	if call.Kind.has(neighbors) || c.IsInter() || uint(call.Root) >= uint(len(c.peers)) {
		role, err = c.Role(call.Kind, call.Root)
	} else {
		role = call.Kind.Role(call.Root, c.rank, len(c.peers), false, nil)
	}
	call.role, call.hasRole = role, true
	return role, err
}

// Role is that of a rank among its peers.
func (k Kind) Role(root, rank, peers int, inter bool, shape topology.Topology) Role {
	role, in, out := Role{1, 1}, peers, peers
	switch {
	case k == Barrier:
		return Role{NoPart, NoPart}
	case k.has(neighbors):
		sources, destinations := shape.Neighbors(rank)
		in, out = len(sources), len(destinations)
	}
	if k.has(sendsEach) {
		role.Sends = out
	}
	if k.has(receivesEach) {
		role.Receives = in
	}
	isRoot := inter && root == Root || !inter && root == rank
	switch {
	case !k.has(fromRoot | toRoot), isRoot && !inter && k != Bcast:
	case inter && root == ProcNull:
		return Role{NoPart, NoPart}
	case isRoot == k.has(fromRoot):
		role.Receives = NoPart
	default:
		role.Sends = NoPart
	}
	return role
}

// Do runs a collective.
func (c *Comm) Do(call Collective) error { return c.Run(&call) }

// Run is Do without the copy, which a short call notices.
func (c *Comm) Run(call *Collective) error {
	a := c.ep.newParticipant()
	x := &a.exchange
	x.Collective = *call
	if err := x.prepare(c); err != nil || x.isEmpty() && !c.IsInter() && !c.allCome() {
		return err
	}
	if x.Kind.has(reduces) && x.Send.First.Size() > roundSize {
		if size := x.roundSize(c); size > 0 {
			return x.doInRounds(c, size)
		}
	}
	err := c.ep.await(a.begin(c, true))
	if call.Kind == Barrier && c.ep.receives > 0 && !c.ep.Rank.Job.Strict() { // programs count on what was sent before it having arrived
		c.ep.Advance()
	}
	return err
}

// Start begins a nonblocking collective.
func (c *Comm) Start(call Collective) (*Request, error) {
	a := c.ep.newParticipant()
	a.exchange.Collective = call
	if err := a.exchange.prepare(c); err != nil {
		return nil, err
	}
	return c.ep.list(a.begin(c, false)), nil
}

// Init makes a persistent collective. Ranks may start such requests in any order, so each has a
// communicator of its own.
func (c *Comm) Init(call Collective) (*Request, error) {
	x := exchange{Collective: call}
	if err := x.prepare(c); err != nil {
		return nil, err
	}
	own := c.Private("persistent collective")
	return c.ep.Persistent(func() (*Request, error) { return c.ep.list(x.begin(own, false)), nil }, own.Free), nil
}

// An exchange is a collective whose arguments have been checked.
type exchange struct {
	Collective
	root  int    // an index of the members, or noRoot
	round *round // nil if it is done at once

	keepsOwn     bool // what the member sends to itself is not in its slot
	leavesBlocks bool // its large ones are read from its buffer
	streams      bool // its slot is published before it is packed
	plan         plan
	odd          int // a member whose data is unlike the first one's, or 0
}

func (x *exchange) prepare(c *Comm) (err error) {
	if !x.hasRole {
		if _, err = c.RoleIn(&x.Collective); err != nil {
			return err
		}
	}
	switch x.root = noRoot; {
	case !x.Kind.has(fromRoot|toRoot) || x.Root == ProcNull:
	case x.Root == Root:
		x.root = c.index
	default:
		x.root = c.peersAt + x.Root
	}
	if x.InPlace {
		err = x.resolveInPlace(c)
	} else if x.role.Sends > 0 && x.role.Receives > 0 {
		err = x.checkAliasing(c)
	}
	if x.Recv.List != nil && !x.Kind.has(neighbors) && c.ep.Rank.Job.Strict() {
		c.checkBlocksApart(x.Recv.List)
	}
	if err != nil || !x.Kind.has(reduces) {
		return err
	}
	if err = x.checkReduction(); err != nil {
		return c.ep.Rank.Forgive(err)
	}
	return nil
}

// resolveInPlace fills in the missing side. What is sent is copied before anything is received.
func (x *exchange) resolveInPlace(c *Comm) error {
	switch {
	case c.IsInter() || x.Kind.has(neighbors) || x.Kind == Bcast:
		return fault.New(fault.Buffer, "this collective cannot be done in place")
	case x.root != noRoot && x.root != c.index:
		return fault.New(fault.Buffer, "only the root may pass MPI_IN_PLACE")
	case x.Kind.has(fromRoot):
		x.role.Receives = NoPart
	case x.Kind.has(reduces):
		x.Send = x.Recv
		x.Send.First.Count, _ = x.shares(c)
	case x.Kind.has(sendsEach):
		x.Send = x.Recv
	default:
		x.Send = Blocks{First: x.Recv.block(c.rank)}
	}
	return nil
}

func (x *exchange) begin(c *Comm, blocking bool) *Request {
	a := c.ep.newParticipant()
	a.exchange = *x
	return a.begin(c, blocking)
}

func (a *participant) begin(c *Comm, blocking bool) *Request {
	x := &a.exchange
	a.join(c, x.Kind == Barrier || x.Kind == Allreduce)
	a.algorithm, a.needsFinish = x, x.Kind.has(reduces) && (!a.few || c.IsInter() || x.Op.IsUser())
	if x.Kind != Barrier {
		a.sendsNothing, a.receivesNothing = x.role.Sends == NoPart, x.role.Receives == NoPart
	}
	if x.role.Sends != NoPart {
		if folded := c.ep.Rank.On.Folded; folded.Heard() && x.Kind.has(reduces) && !x.Op.IsUser() {
			folded(x.Send.First)
		}
		x.deposit(a, blocking)
	} else if x.role.Receives == 1 {
		a.own().blockSize = x.Recv.First.Size()
	}
	if c.ep.Rank.On.Used.Heard() {
		x.announceBuffers(a, blocking)
	}
	if x.Kind.has(fromRoot|toRoot) && (x.round == nil || x.round.from > 0) { // all must learn whether they agree on the rounds
		a.planExit(x.needs(c))
	}
	if c.ep.Rank.Directed() {
		x.planSparseExit(a)
	}
	p := purpose{name: uint16(x.Kind) << 1, root: int32(x.root)}
	if !blocking {
		p.name |= 1
	}
	if x.Kind.has(reduces) && x.role != (Role{NoPart, NoPart}) {
		p.op = uint16(x.Op.Code()) + 1
	}
	return a.arrive(p)
}

func (x *exchange) announceBuffers(a *participant, blocking bool) {
	for peer := range x.role.Sends {
		a.request.announceUse(x.Send.block(peer), false, !blocking && !x.InPlace)
	}
	for peer := range x.role.Receives {
		if x.Kind != Exscan || a.comm.rank > 0 {
			a.request.announceUse(x.Recv.block(peer), true, !blocking)
		}
	}
}

// needs is the member without whose arrival this one cannot finish a rooted collective, or everybody.
func (x *exchange) needs(c *Comm) int {
	switch {
	case x.role.Receives == NoPart:
		return c.index
	case x.Kind.has(fromRoot):
		return x.root
	default:
		return everybody
	}
}

// isEmpty reports a collective from which real libraries return at once, since no rank can have data for it.
func (x *exchange) isEmpty() bool {
	return (x.Kind == Bcast || x.Kind == Reduce || x.Kind == Allreduce) && x.Send.First.Size() == 0 && x.Recv.First.Size() == 0
}
