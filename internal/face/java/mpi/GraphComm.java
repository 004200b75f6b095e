package mpi;

/** A communicator with a graph or a distributed graph as its topology. */
public final class GraphComm extends GraphCommCalls {
    GraphComm(long handle) {
        super(handle);
    }

    public GraphParms getDims() throws MPIException {
        long[] sizes = Calls.Graphdims_get(this);
        int[] index = new int[(int) sizes[0]], edges = new int[(int) sizes[1]];
        Calls.Graph_get(this, index, edges);
        return new GraphParms(index, edges);
    }

    public int[] getNeighbors(int rank) throws MPIException {
        int[] neighbors = new int[Calls.Graph_neighbors_count(this, rank)];
        Calls.Graph_neighbors(this, rank, neighbors);
        return neighbors;
    }

    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        long[] counts = Calls.Dist_graph_neighbors_count(this);
        int[] sources = new int[(int) counts[0]], sourceWeights = new int[sources.length];
        int[] destinations = new int[(int) counts[1]], destWeights = new int[destinations.length];
        Calls.Dist_graph_neighbors(this, sources, sourceWeights, destinations, destWeights);
        return new DistGraphNeighbors(sources, sourceWeights, destinations, destWeights, counts[2] != 0);
    }
}
