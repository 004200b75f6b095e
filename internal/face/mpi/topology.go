package mpi

import (
	"github.com/simrun-hpc/simrun/info"
	"github.com/simrun-hpc/simrun/internal/engine/comm"
	"github.com/simrun-hpc/simrun/internal/face/mpi/abi"
	"github.com/simrun-hpc/simrun/internal/fault"
	"github.com/simrun-hpc/simrun/topology"
)

// shapeOf gives a communicator's topology, which must be of type T.
func shapeOf[T topology.Topology](cm *communicator) T {
	shape, ok := cm.Topology.(T)
	if !ok {
		refuse(fault.Topology, "this call needs a topology of kind %q, but that of %s is %q",
			shape.Kind(), cm.Comm, topology.KindOf(cm.Topology))
	}
	return shape
}

func (cm *communicator) topologyKind() int {
	return [...]int{
		topology.KindNone: abi.MPI_UNDEFINED, topology.KindCart: abi.MPI_CART,
		topology.KindGraph: abi.MPI_GRAPH, topology.KindDistGraph: abi.MPI_DIST_GRAPH,
	}[topology.KindOf(cm.Topology)]
}

func mpiTopoTest(c *call, cm *communicator) (int, error) {
	c.cache.rememberComm(cm)
	return cm.topologyKind(), nil
}

func mpiDimsCreate(_ *call, size, count int, dims ints) error {
	if count < 0 {
		return fault.New(fault.Dims, "ndims is %d, and must not be negative", count)
	}
	filled, err := topology.Dims(size, dims.read(count))
	check(err)
	dims.write(filled)
	return nil
}

func newCart(dims []int, periodic []bool) *topology.Cart {
	cart, err := topology.NewCart(dims, periodic)
	check(err)
	return cart
}

func mpiCartCreate(_ *call, cm *communicator, _ int, dims []int, periodic []bool, _ bool) (*communicator, error) {
	return cm.childOrError(cm.WithShape(newCart(dims, periodic)))
}

func mpiCartMap(_ *call, cm *communicator, _ int, dims []int, periodic []bool) (int, error) {
	return cm.MapShape(newCart(dims, periodic))
}

func mpiCartSub(_ *call, cm *communicator, keep ints) (*communicator, error) {
	cart := shapeOf[*topology.Cart](cm)
	sub, colour, err := cart.Sub(keep.readFlags(len(cart.Dims())), cm.Rank())
	check(err)
	return cm.childOrError(cm.SplitCart(sub, colour))
}

func mpiCartdimGet(_ *call, cm *communicator) (int, error) {
	return len(shapeOf[*topology.Cart](cm).Dims()), nil
}

func mpiCartGet(c *call, cm *communicator, room int, dims, periodic, coordinates ints) error {
	cart := shapeOf[*topology.Cart](cm)
	own, err := cart.Coords(cm.Rank())
	check(err)
	room = c.roomFor(own, room, fault.MPICH)
	coordinates.writeFirst(room, own)
	dims.writeFirst(room, cart.Dims())
	for i, wraps := range cart.Periodic()[:room] {
		periodic.element(i).setFlag(wraps)
	}
	return nil
}

// roomFor is how many of a rank's coordinates to give.
func (st *State) roomFor(coordinates []int, room int, survivor fault.Library) int {
	if checkLength(room, "maxdims") < len(coordinates) {
		st.forgive(fault.New(fault.Arg, "maxdims is %d, but the grid has %d dimensions", room, len(coordinates)).SurvivedBy(survivor, "argument"))
	}
	return min(room, len(coordinates))
}

func mpiCartCoords(c *call, cm *communicator, of, room int, out ints) error {
	coordinates, err := shapeOf[*topology.Cart](cm).Coords(of)
	check(err)
	out.writeFirst(c.roomFor(coordinates, room, fault.OpenMPI), coordinates)
	return nil
}

func mpiCartRank(_ *call, cm *communicator, coordinates ints) (int, error) {
	cart := shapeOf[*topology.Cart](cm)
	return cart.Rank(coordinates.read(len(cart.Dims())))
}

func mpiCartShift(_ *call, cm *communicator, dimension, steps int) (source, destination int, err error) {
	return shapeOf[*topology.Cart](cm).Shift(cm.Rank(), dimension, steps)
}

func newGraph(index []int, edges ints) *topology.Graph {
	count := 0
	if len(index) > 0 {
		count = index[len(index)-1]
	}
	graph, err := topology.NewGraph(index, edges.read(count))
	check(err)
	return graph
}

func mpiGraphCreate(_ *call, cm *communicator, _ int, index []int, edges ints, _ bool) (*communicator, error) {
	return cm.childOrError(cm.WithShape(newGraph(index, edges)))
}

func mpiGraphMap(_ *call, cm *communicator, _ int, index []int, edges ints) (int, error) {
	return cm.MapShape(newGraph(index, edges))
}

func mpiGraphdimsGet(_ *call, cm *communicator) (nodes, edges int, err error) {
	graph := shapeOf[*topology.Graph](cm)
	return graph.Size(), len(graph.Edges()), nil
}

func mpiGraphGet(_ *call, cm *communicator, indexRoom, edgeRoom int, index, edges ints) error {
	graph := shapeOf[*topology.Graph](cm)
	index.writeFirst(indexRoom, graph.Index())
	edges.writeFirst(edgeRoom, graph.Edges())
	return nil
}

func graphNeighbors(cm *communicator, of int) []int {
	graph := shapeOf[*topology.Graph](cm)
	if of < 0 || of >= graph.Size() {
		refuse(fault.Rank, "rank %d is not in a graph of %d", of, graph.Size())
	}
	neighbors, _ := graph.Neighbors(of)
	return neighbors
}

func mpiGraphNeighborsCount(_ *call, cm *communicator, of int) (int, error) {
	return len(graphNeighbors(cm, of)), nil
}

func mpiGraphNeighbors(_ *call, cm *communicator, of, room int, out ints) error {
	out.writeFirst(room, graphNeighbors(cm, of))
	return nil
}

func (n ints) unweighted() bool { return n.address == abi.MPI_UNWEIGHTED }

func (n ints) readWeights(count int) []int {
	if n.unweighted() {
		return nil
	}
	if n.address == abi.MPI_WEIGHTS_EMPTY && count > 0 {
		refuse(fault.Arg, "%s is MPI_WEIGHTS_EMPTY, but there are %d edges", n.name, count)
	}
	return n.read(count)
}

func mpiDistGraphCreateAdjacent(c *call, cm *communicator, _ int, sources []int, sourceWeights ints,
	_ int, destinations []int, destinationWeights ints, given *info.Info, _ bool) (*communicator, error) {
	own := &topology.DistGraph{
		Sources: sources, SourceWeights: sourceWeights.readWeights(len(sources)),
		Destinations: destinations, DestinationWeights: destinationWeights.readWeights(len(destinations)),
		Weighted: !sourceWeights.unweighted() && !destinationWeights.unweighted(),
	}
	if !own.Weighted && len(own.SourceWeights)+len(own.DestinationWeights) > 0 {
		c.forgive(fault.New(fault.Arg, "only one of sourceweights and destweights is MPI_UNWEIGHTED").SurvivedBy(fault.OpenMPI, "argument"))
		own.SourceWeights, own.DestinationWeights = nil, nil
	}
	check(own.Check(cm.Size()))
	made, err := cm.WithNeighbors(own)
	return cm.child(made).with(given), err
}

func mpiDistGraphCreate(_ *call, cm *communicator, _ int, sources, degrees []int, destinations, weights ints,
	given *info.Info, _ bool) (*communicator, error) {
	var edges []comm.Edge
	for i, source := range sources {
		for range checkLength(degrees[i], "a degree") {
			edges = append(edges, comm.Edge{From: source, To: destinations.element(len(edges)).get()})
		}
	}
	for i, weight := range weights.readWeights(len(edges)) {
		edges[i].Weight = weight
	}
	made, err := cm.WithEdges(edges, !weights.unweighted())
	return cm.child(made).with(given), err
}

func mpiDistGraphNeighborsCount(_ *call, cm *communicator) (in, out int, weighted bool, err error) {
	graph := shapeOf[*topology.DistGraph](cm)
	return len(graph.Sources), len(graph.Destinations), graph.Weighted, nil
}

func mpiDistGraphNeighbors(_ *call, cm *communicator, sourceRoom int, sources, sourceWeights ints,
	destinationRoom int, destinations, destinationWeights ints) error {
	graph := shapeOf[*topology.DistGraph](cm)
	sources.writeFirst(sourceRoom, graph.Sources)
	destinations.writeFirst(destinationRoom, graph.Destinations)
	if !sourceWeights.unweighted() {
		sourceWeights.writeFirst(sourceRoom, graph.SourceWeights)
	}
	if !destinationWeights.unweighted() {
		destinationWeights.writeFirst(destinationRoom, graph.DestinationWeights)
	}
	return nil
}
