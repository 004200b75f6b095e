package mpi;

/** A communicator. Messages and collectives are in its superclasses. */
public abstract class Comm extends InPlaceCollectives implements Freeable, Cloneable {
    public static final int TYPE_SHARED = 0;

    private Request duplication;

    Comm() {}

    /** Makes a communicator of the same class. */
    abstract Comm like(long handle);

    @Override
    public Comm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw e.unchecked();
        }
    }

    public Comm dup() throws MPIException {
        return like(Calls.Comm_dup(this));
    }

    public Comm dupWithInfo(Info info) throws MPIException {
        return like(Calls.Comm_dup_with_info(this, info));
    }

    /** The duplicate may be used once its {@link #getRequest} is complete. */
    public Comm iDup() throws MPIException {
        long[] handles = Calls.Comm_idup(this);
        Comm duplicate = like(handles[0]);
        duplicate.duplication = new Request(handles[1]);
        return duplicate;
    }

    public Request getRequest() {
        return duplication;
    }

    /** This communicator is the one through which the two leaders talk. */
    public Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag) throws MPIException {
        return new Intercomm(Calls.Intercomm_create(localComm, localLeader, this, remoteLeader, tag));
    }

    /** Returns null if there is no such message. */
    public Status iProbe(int source, int tag) throws MPIException {
        Status status = new Status();
        return Calls.Iprobe(source, tag, this, status) != 0 ? status : null;
    }

    // Packing passes only the part of the array that it needs, since all that is passed is copied.

    public int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position) throws MPIException {
        int room = Math.min(outbuf.length - position, packSize(incount, type));
        return position + Calls.Pack(inbuf, incount, type, MPI.slice(outbuf, position), room, 0, this);
    }

    public int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type) throws MPIException {
        int size = Math.min(inbuf.length - position, packSize(outcount, type));
        return position + Calls.Unpack(MPI.slice(inbuf, position), size, 0, outbuf, outcount, type, this);
    }
}
