package mpi;

import java.nio.Buffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A nonblocking operation. A method whose name has "test" and "Status" returns null if nothing is complete. */
public class Request extends Handle implements Freeable {
    // The collector must not take a buffer that the library is using, even if the program drops its request.
    private static final Set<Request> usingBuffers = ConcurrentHashMap.newKeySet();
    // So a request that is freed too early lives on until it is complete.
    private static final ArrayDeque<Request> abandoned = new ArrayDeque<>();

    private Buffer[] buffers;

    Request(long handle, Buffer... buffers) {
        this.handle = handle;
        this.buffers = buffers;
        if (buffers.length > 0) usingBuffers.add(this);
    }

    @Override
    void update(long changed) {
        handle = changed;
        if (isNull() && usingBuffers.remove(this)) buffers = new Buffer[0];
    }

    public boolean isNull() {
        return handle == MPI.MPI_REQUEST_NULL;
    }

    private boolean isPending() throws MPIException {
        return buffers.length > 0 && Calls.Request_get_status(this, null) == 0;
    }

    @Override
    public void free() throws MPIException {
        if (!isPending()) {
            Calls.Request_free(this);
            return;
        }
        synchronized (abandoned) {
            // Two for each one that is added keeps the list short, at a fixed cost.
            for (int i = 0; i < 2 && !abandoned.isEmpty(); i++) {
                Request oldest = abandoned.remove();
                if (oldest.isPending()) abandoned.add(oldest);
                else Calls.Request_free(oldest);
            }
            abandoned.add(new Request(handle, buffers));
        }
        update(MPI.MPI_REQUEST_NULL);
    }

    /** Leaves the rest to MPI_Finalize. Their buffers are then kept for good. */
    static void freeAbandoned() throws MPIException {
        synchronized (abandoned) {
            while (!abandoned.isEmpty()) Calls.Request_free(new Request(abandoned.remove().handle));
        }
    }

    public void cancel() throws MPIException {
        Calls.Cancel(this);
    }

    public void waitFor() throws MPIException {
        Calls.Wait(this, null);
    }

    public Status waitStatus() throws MPIException {
        Status status = new Status();
        Calls.Wait(this, status);
        return status;
    }

    public boolean test() throws MPIException {
        return Calls.Test(this, null) != 0;
    }

    public Status testStatus() throws MPIException {
        Status status = new Status();
        return Calls.Test(this, status) != 0 ? status : null;
    }

    /** Like testStatus, but the request stays as it is. */
    public Status getStatus() throws MPIException {
        Status status = new Status();
        return Calls.Request_get_status(this, status) != 0 ? status : null;
    }

    public static int waitAny(Request[] requests) throws MPIException {
        return Calls.Waitany(requests, null);
    }

    public static Status waitAnyStatus(Request[] requests) throws MPIException {
        Status status = new Status();
        status.index = Calls.Waitany(requests, status);
        return status;
    }

    /** Returns MPI.UNDEFINED if none is complete. */
    public static int testAny(Request[] requests) throws MPIException {
        return (int) Calls.Testany(requests, null)[0];
    }

    public static Status testAnyStatus(Request[] requests) throws MPIException {
        Status status = new Status();
        long[] indexAndFlag = Calls.Testany(requests, status);
        status.index = (int) indexAndFlag[0];
        return indexAndFlag[1] != 0 ? status : null;
    }

    public static void waitAll(Request[] requests) throws MPIException {
        Calls.Waitall(requests, null);
    }

    public static Status[] waitAllStatus(Request[] requests) throws MPIException {
        int[] words = new int[Status.WORDS * requests.length];
        Calls.Waitall(requests, words);
        return statuses(words, requests.length, null);
    }

    public static boolean testAll(Request[] requests) throws MPIException {
        return Calls.Testall(requests, null) != 0;
    }

    public static Status[] testAllStatus(Request[] requests) throws MPIException {
        int[] words = new int[Status.WORDS * requests.length];
        return Calls.Testall(requests, words) != 0 ? statuses(words, requests.length, null) : null;
    }

    // The next four return null if no request is active.

    public static int[] waitSome(Request[] requests) throws MPIException {
        int[] indices = new int[requests.length];
        return first(indices, Calls.Waitsome(requests, indices, null));
    }

    public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
        int[] indices = new int[requests.length], words = new int[Status.WORDS * requests.length];
        return statuses(words, Calls.Waitsome(requests, indices, words), indices);
    }

    public static int[] testSome(Request[] requests) throws MPIException {
        int[] indices = new int[requests.length];
        return first(indices, Calls.Testsome(requests, indices, null));
    }

    public static Status[] testSomeStatus(Request[] requests) throws MPIException {
        int[] indices = new int[requests.length], words = new int[Status.WORDS * requests.length];
        return statuses(words, Calls.Testsome(requests, indices, words), indices);
    }

    private static int[] first(int[] indices, int count) {
        return count == MPI.UNDEFINED ? null : Arrays.copyOf(indices, count);
    }

    private static Status[] statuses(int[] words, int count, int[] indices) {
        if (count == MPI.UNDEFINED) return null;
        Status[] statuses = new Status[count];
        for (int i = 0; i < count; i++) statuses[i] = new Status(words, i, indices == null ? i : indices[i]);
        return statuses;
    }
}
