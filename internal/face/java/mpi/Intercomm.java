package mpi;

/** A communicator between two groups. */
public final class Intercomm extends IntercommCalls {
    Intercomm(long handle) {
        this.handle = handle;
    }
}
