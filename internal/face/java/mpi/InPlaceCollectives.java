package mpi;

import static mpi.Frame.IN_PLACE;

import java.nio.Buffer;

/** The forms of the collectives that have one buffer, which C writes with MPI_IN_PLACE. */
abstract class InPlaceCollectives extends CommCalls {
    public void gather(Object buf, int count, Datatype type, int root) throws MPIException {
        if (isRoot(root)) gather(IN_PLACE, 0, null, buf, count, type, root);
        else gather(buf, count, type, null, 0, null, root);
    }

    public Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
        if (isRoot(root)) return iGather(IN_PLACE, 0, null, buf, count, type, root);
        return iGather(buf, count, type, null, 0, null, root);
    }

    public void gatherv(Object buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
        gatherv(IN_PLACE, 0, null, buf, counts, displs, type, root);
    }

    public Request iGatherv(Buffer buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
        return iGatherv(IN_PLACE, 0, null, buf, counts, displs, type, root);
    }

    public void gatherv(Object buf, int count, Datatype type, int root) throws MPIException {
        gatherv(buf, count, type, null, null, null, null, root);
    }

    public Request iGatherv(Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iGatherv(buf, count, type, null, null, null, null, root);
    }

    public void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
        if (isRoot(root)) scatter(buf, count, type, IN_PLACE, 0, null, root);
        else scatter(null, 0, null, buf, count, type, root);
    }

    public Request iScatter(Buffer buf, int count, Datatype type, int root) throws MPIException {
        if (isRoot(root)) return iScatter(buf, count, type, IN_PLACE, 0, null, root);
        return iScatter(null, 0, null, buf, count, type, root);
    }

    public void scatterv(Object buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
        scatterv(buf, counts, displs, type, IN_PLACE, 0, null, root);
    }

    public Request iScatterv(Buffer buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
        return iScatterv(buf, counts, displs, type, IN_PLACE, 0, null, root);
    }

    public void scatterv(Object buf, int count, Datatype type, int root) throws MPIException {
        scatterv(null, null, null, null, buf, count, type, root);
    }

    public Request iScatterv(Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iScatterv(null, null, null, null, buf, count, type, root);
    }

    public void allGather(Object buf, int count, Datatype type) throws MPIException {
        allGather(IN_PLACE, 0, null, buf, count, type);
    }

    public Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
        return iAllGather(IN_PLACE, 0, null, buf, count, type);
    }

    public void allGatherv(Object buf, int[] counts, int[] displs, Datatype type) throws MPIException {
        allGatherv(IN_PLACE, 0, null, buf, counts, displs, type);
    }

    public Request iAllGatherv(Buffer buf, int[] counts, int[] displs, Datatype type) throws MPIException {
        return iAllGatherv(IN_PLACE, 0, null, buf, counts, displs, type);
    }

    public void reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        if (isRoot(root)) reduce(IN_PLACE, buf, count, type, op, root);
        else reduce(buf, null, count, type, op, root);
    }

    public Request iReduce(Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
        if (isRoot(root)) return iReduce(IN_PLACE, buf, count, type, op, root);
        return iReduce(buf, null, count, type, op, root);
    }

    public void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
        allReduce(IN_PLACE, buf, count, type, op);
    }

    public Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iAllReduce(IN_PLACE, buf, count, type, op);
    }

    public void reduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        reduceScatter(IN_PLACE, buf, counts, type, op);
    }

    public Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op) throws MPIException {
        return iReduceScatter(IN_PLACE, buf, counts, type, op);
    }

    public void reduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
        reduceScatterBlock(IN_PLACE, buf, count, type, op);
    }

    public Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iReduceScatterBlock(IN_PLACE, buf, count, type, op);
    }
}
