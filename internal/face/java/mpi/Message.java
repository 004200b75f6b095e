package mpi;

import java.nio.Buffer;

/** A message that a probe has matched, and that only this object can receive. */
public final class Message extends Handle {
    public Message() {
        handle = MPI.MPI_MESSAGE_NULL;
    }

    public boolean isNull() {
        return handle == MPI.MPI_MESSAGE_NULL;
    }

    public boolean isNoProc() {
        return handle == MPI.MPI_MESSAGE_NO_PROC;
    }

    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        Status status = new Status();
        handle = Calls.Mprobe(source, tag, comm, status);
        return status;
    }

    /** Returns null if there is no such message. */
    public Status imProbe(int source, int tag, Comm comm) throws MPIException {
        Status status = new Status();
        long[] flagAndHandle = Calls.Improbe(source, tag, comm, status);
        if (flagAndHandle[0] == 0) return null;
        handle = flagAndHandle[1];
        return status;
    }

    public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
        Status status = new Status();
        Calls.Mrecv(buf, count, type, this, status);
        return status;
    }

    public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
        return Calls.Imrecv(buf, count, type, this);
    }
}
