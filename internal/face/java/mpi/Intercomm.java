package mpi;

/** A communicator between two groups. */
public final class Intercomm extends IntercommCalls {
    Intercomm(long handle) {
        this.handle = handle;
    }

    @Override
    Comm like(long handle) {
        return new Intercomm(handle);
    }

    @Override
    public Intercomm clone() {
        return (Intercomm) super.clone();
    }

    @Override
    public Intercomm dup() throws MPIException {
        return (Intercomm) super.dup();
    }

    @Override
    public Intercomm iDup() throws MPIException {
        return (Intercomm) super.iDup();
    }

    @Override
    public Intercomm dupWithInfo(Info info) throws MPIException {
        return (Intercomm) super.dupWithInfo(info);
    }
}
