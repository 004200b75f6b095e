package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A window for one-sided communication. Sizes and displacement units count elements of the given buffer's type. */
public final class Win extends WinCalls implements Freeable {
    public static final int WIN_NULL = 0, FLAVOR_PRIVATE = 0, FLAVOR_SHARED = 1;

    // Other ranks may reach a window's memory until it is freed, whether or not this one still refers to it.
    private static final Set<Win> open = ConcurrentHashMap.newKeySet();

    private final Map<Long, Buffer> exposed = new ConcurrentHashMap<>();

    /** Exposes the start of a direct buffer. */
    public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
        long address = addressOf(base, size);
        int unit = Span.elementSize(base);
        begin(Calls.Win_create(address, (long) size * unit, Math.multiplyExact(dispUnit, unit), info, comm));
        exposed.put(address, base);
    }

    /** Allocates the memory, which {@link #getBuffer} returns. Of base, only the element type counts. */
    public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor) throws MPIException {
        int unit = Span.elementSize(base), unitBytes = Math.multiplyExact(dispUnit, unit);
        long bytes = (long) size * unit;
        switch (flavor) {
            case FLAVOR_PRIVATE -> begin(Calls.Win_allocate(bytes, unitBytes, info, comm)[1]);
            case FLAVOR_SHARED -> begin(Calls.Win_allocate_shared(bytes, unitBytes, info, comm)[1]);
            default -> throw new IllegalArgumentException("the flavor is " + flavor + ", not FLAVOR_PRIVATE or FLAVOR_SHARED");
        }
    }

    /** Makes a dynamic window. */
    public Win(Info info, Comm comm) throws MPIException {
        begin(Calls.Win_create_dynamic(info, comm));
    }

    private void begin(long made) {
        handle = made;
        open.add(this);
    }

    private static long addressOf(Buffer base, int size) {
        Span.requireDirect(base);
        if (size > base.capacity()) throw new IndexOutOfBoundsException("the size is " + size + ", and the buffer holds " + base.capacity());
        return Native.addressOf(base);
    }

    /** This rank's memory in the window. It must not be used after {@link #free}. Open MPI lacks this method. */
    public ByteBuffer getBuffer() throws MPIException {
        long size = Native.view(Calls.Win_get_attr(this, MPI.WIN_SIZE)[0], Long.BYTES).getLong();
        return Native.view(Calls.Win_get_attr(this, MPI.WIN_BASE)[0], size);
    }

    /** The same for any rank of a window with FLAVOR_SHARED. Open MPI lacks this method. */
    public ByteBuffer getBuffer(int rank) throws MPIException {
        long[] sizeUnitAndBase = Calls.Win_shared_query(this, rank);
        return Native.view(sizeUnitAndBase[2], sizeUnitAndBase[0]);
    }

    public void attach(Buffer base, int size) throws MPIException {
        long address = addressOf(base, size);
        Calls.Win_attach(this, address, (long) size * Span.elementSize(base));
        exposed.put(address, base);
    }

    public void detach(Buffer base) throws MPIException {
        long address = addressOf(base, 0);
        Calls.Win_detach(this, address);
        exposed.remove(address);
    }

    @Override
    public void free() throws MPIException {
        Calls.Win_free(this);
        takeAllBuffers();
        exposed.clear();
        open.remove(this);
    }
}
