package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;

/** The arguments of one call, laid out for C. Each thread reuses one for each depth of nested calls. */
final class Frame implements AutoCloseable {
    static final boolean READ = false, WRITE = true;
    static final Buffer IN_PLACE = ByteBuffer.allocate(0);
    static final int[] UNWEIGHTED = {};

    // The memory holds the arguments' words, then cells for outputs, then copies of small arrays.
    private static final int CELLS = 128, COPIES = 256, SIZE = 16 << 10, ALIGNMENT = 16;
    private static final ThreadLocal<Frame> outermost = new ThreadLocal<>();

    /** Bytes of an array that are in C's memory for the call. */
    private record Copy(Object array, long offset, long address, long bytes, boolean written) {}

    private final ByteBuffer memory = MPI.newByteBuffer(SIZE);
    private final long base = Native.addressOf(memory);
    private final ArrayList<Copy> copies = new ArrayList<>();
    private final ArrayList<Buffer> directBuffers = new ArrayList<>();
    private Frame inner;
    private boolean open;
    private int nextCell, nextCopy;
    private Handle[] changing;
    private long[] changed;
    private Throwable failure;

    static Frame open() {
        Frame frame = outermost.get();
        if (frame == null) outermost.set(frame = new Frame());
        for (; frame.open; frame = frame.inner) {
            if (frame.inner == null) frame.inner = new Frame();
        }
        frame.open = true;
        frame.nextCell = CELLS;
        frame.nextCopy = COPIES;
        return frame;
    }

    static Frame current() {
        Frame frame = outermost.get();
        while (frame.inner != null && frame.inner.open) frame = frame.inner;
        return frame;
    }

    /** Notes what a callback threw. */
    void fail(Throwable thrown) {
        if (failure == null) failure = thrown;
    }

    void call(long function, long... arguments) throws MPIException {
        for (int i = 0; i < arguments.length; i++) memory.putLong(i * Long.BYTES, arguments[i]);
        int code = Native.call(function, base);
        // Outputs count even if the call failed: a truncated message has arrived, and its request is gone.
        for (int i = 0; i < copies.size(); i++) {
            Copy copy = copies.get(i);
            if (copy.written) Native.copy(copy.array, copy.offset, copy.address, copy.bytes, true);
        }
        for (int i = 0; changing != null && i < changing.length; i++) {
            if (changing[i] != null) changing[i].update(changed[i]);
        }
        if (failure instanceof RuntimeException thrown) throw thrown;
        if (failure instanceof Error thrown) throw thrown;
        if (failure != null) throw failure instanceof MPIException thrown ? thrown : new MPIException(failure);
        if (code != MPI.SUCCESS) throw MPIException.of(code);
    }

    @Override
    public void close() {
        for (int i = 0; i < copies.size(); i++) {
            long address = copies.get(i).address;
            if (address < base || address >= base + SIZE) Native.release(address);
        }
        copies.clear();
        directBuffers.clear();
        changing = null;
        failure = null;
        open = false;
    }

    long cell(long initial) {
        memory.putLong(nextCell, initial);
        nextCell += Long.BYTES;
        return base + nextCell - Long.BYTES;
    }

    int getInt(long cell) {
        return memory.getInt((int) (cell - base));
    }

    long getLong(long cell) {
        return memory.getLong((int) (cell - base));
    }

    /** Passes the first bytes of an array or a buffer. A buffer's position and limit do not count. */
    long buffer(Object data, long bytes, boolean written) {
        if (data == null) return MPI.MPI_BOTTOM; // the library knows whether that is an error
        if (data == IN_PLACE) return MPI.MPI_IN_PLACE;
        long capacity = Span.capacity(data);
        if (bytes > capacity) {
            throw new IndexOutOfBoundsException("the count and datatype need " + bytes + " bytes, and the buffer has " + capacity);
        }
        if (!(data instanceof Buffer buffer)) return copy(data, 0, bytes, written);
        if (written && buffer.isReadOnly()) throw new ReadOnlyBufferException();
        if (buffer.isDirect()) {
            directBuffers.add(buffer);
            return Native.addressOf(buffer);
        }
        if (!buffer.hasArray()) throw new IllegalArgumentException("the buffer is neither direct nor backed by an accessible array");
        return copy(buffer.array(), (long) buffer.arrayOffset() * Span.elementSize(buffer), bytes, written);
    }

    /** Passes a buffer that the library goes on using after the call. */
    long direct(Buffer buffer, long bytes, boolean written) {
        if (buffer != null && buffer != IN_PLACE) Span.requireDirect(buffer);
        return buffer(buffer, bytes, written);
    }

    /** What must be kept from the collector until the operation is complete. */
    Buffer[] directBuffers() {
        return directBuffers.toArray(new Buffer[directBuffers.size()]);
    }

    // What is written is copied in as well, since a datatype has gaps and a message may be short.
    private long copy(Object array, long offset, long bytes, boolean written) {
        bytes = Math.max(bytes, 0);
        long room = (bytes / ALIGNMENT + 1) * ALIGNMENT, address = base + nextCopy;
        if (room <= SIZE - nextCopy) {
            nextCopy += (int) room;
        } else if ((address = Native.allocate(room)) == 0) {
            throw new OutOfMemoryError("no room to copy " + bytes + " bytes of an array for MPI");
        }
        copies.add(new Copy(array, offset, address, bytes, written));
        Native.copy(array, offset, address, bytes, false);
        return address;
    }

    long ints(int[] values, long length, boolean written) {
        if (values == null) return 0;
        if (values == UNWEIGHTED) return MPI.MPI_UNWEIGHTED;
        if (values.length < length) throw new IndexOutOfBoundsException("an array needs " + length + " elements, and has " + values.length);
        return copy(values, 0, length * Integer.BYTES, written);
    }

    private long longs(long[] values, boolean written) {
        return copy(values, 0, (long) values.length * Long.BYTES, written);
    }

    long widened(int[] values, int length) {
        long[] wide = new long[length];
        for (int i = 0; i < length; i++) wide[i] = values[i];
        return longs(wide, READ);
    }

    long flags(boolean[] flags, int length) {
        int[] values = new int[length];
        for (int i = 0; i < length; i++) values[i] = flags[i] ? 1 : 0;
        return ints(values, length, READ);
    }

    long ranges(int[][] ranges) {
        int[] values = new int[3 * ranges.length];
        for (int i = 0; i < ranges.length; i++) System.arraycopy(ranges[i], 0, values, 3 * i, 3);
        return ints(values, values.length, READ);
    }

    long status(Status status) {
        return status == null ? 0 : ints(status.words, Status.WORDS, WRITE);
    }

    long handles(Handle[] objects, int length, long none) {
        long[] handles = new long[length];
        for (int i = 0; i < length; i++) handles[i] = objects == null ? none : Handle.of(objects[i], none);
        return longs(handles, READ);
    }

    /** Passes handles that the call may change. Only requests come several at a time, or as null. */
    long changing(Handle... objects) {
        changing = objects;
        changed = new long[objects.length];
        for (int i = 0; i < objects.length; i++) changed[i] = Handle.of(objects[i], MPI.MPI_REQUEST_NULL);
        return longs(changed, WRITE);
    }

    long string(String text) {
        if (text == null) return 0;
        if (text.indexOf(0) >= 0) throw new IllegalArgumentException("MPI cannot take a string that holds a null character");
        byte[] bytes = (text + '\0').getBytes(StandardCharsets.UTF_8);
        return copy(bytes, 0, bytes.length, READ);
    }

    long strings(String[] texts) {
        long[] addresses = new long[Span.length(texts) + 1];
        for (int i = 0; i < addresses.length - 1; i++) addresses[i] = string(texts[i]);
        return longs(addresses, READ);
    }

    long stringLists(String[][] lists) {
        if (lists == null) return 0;
        long[] addresses = new long[lists.length];
        for (int i = 0; i < lists.length; i++) addresses[i] = strings(lists[i]);
        return longs(addresses, READ);
    }

    static String text(byte[] terminated) {
        int length = 0;
        while (length < terminated.length && terminated[length] != 0) length++;
        return new String(terminated, 0, length, StandardCharsets.UTF_8);
    }
}
