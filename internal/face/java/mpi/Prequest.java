package mpi;

import java.nio.Buffer;

/** A persistent request. */
public final class Prequest extends Request {
    Prequest(long handle, Buffer... buffers) {
        super(handle, buffers);
    }

    public void start() throws MPIException {
        Calls.Start(this);
    }

    public static void startAll(Prequest[] requests) throws MPIException {
        Calls.Startall(requests);
    }
}
