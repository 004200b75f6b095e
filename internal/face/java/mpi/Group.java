package mpi;

/** An ordered set of processes. */
public final class Group extends GroupCalls implements Freeable {
    Group(long handle) {
        this.handle = handle;
    }

    public boolean isNull() {
        return handle == MPI.MPI_GROUP_NULL;
    }

    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
        int[] ranks2 = new int[ranks1.length];
        Calls.Group_translate_ranks(group1, ranks1, group2, ranks2);
        return ranks2;
    }
}
