package mpi;

/** What the sizes of a collective's arrays depend on. A null communicator has no ranks: the call itself rejects it. */
abstract class CommShape extends Handle {
    private record Ranks(int rank, int members, int peers, boolean inter) {}

    private static final Ranks NONE = new Ranks(0, 0, 0, false);

    private Ranks ranks;

    public boolean isNull() {
        return handle == MPI.MPI_COMM_NULL;
    }

    private Ranks ranks() throws MPIException {
        if (isNull()) return NONE;
        if (ranks == null) {
            int members = Calls.Comm_size(this);
            boolean inter = Calls.Comm_test_inter(this) != 0;
            ranks = new Ranks(Calls.Comm_rank(this), members, inter ? Calls.Comm_remote_size(this) : members, inter);
        }
        return ranks;
    }

    int rank() throws MPIException {
        return ranks().rank;
    }

    int members() throws MPIException {
        return ranks().members;
    }

    int peers() throws MPIException {
        return ranks().peers;
    }

    boolean isRoot(int root) throws MPIException {
        return root == (ranks().inter ? MPI.ROOT : rank());
    }

    private int topology() throws MPIException {
        return isNull() ? MPI.UNDEFINED : Calls.Topo_test(this);
    }

    int dimensions() throws MPIException {
        return topology() == MPI.CART ? Calls.Cartdim_get(this) : 0;
    }

    int sources() throws MPIException {
        return neighbors(0);
    }

    int destinations() throws MPIException {
        return neighbors(1);
    }

    private int neighbors(int direction) throws MPIException {
        int topology = topology();
        if (topology == MPI.DIST_GRAPH) return (int) Calls.Dist_graph_neighbors_count(this)[direction];
        return topology == MPI.GRAPH ? Calls.Graph_neighbors_count(this, rank()) : 2 * dimensions();
    }
}
