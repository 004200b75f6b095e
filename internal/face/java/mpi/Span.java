package mpi;

import java.lang.reflect.Array;
import java.nio.*;

/** Sizes of Java's memory, and how far into it a call reaches. Wrong arguments reach nowhere: the library rejects them. */
final class Span {
    private Span() {}

    static long of(Datatype type, long count) throws MPIException {
        return end(type, count, 0);
    }

    /** For blocks whose displacements count extents. */
    static long of(Datatype type, int[] counts, int[] displacements, int blocks) throws MPIException {
        long end = 0;
        for (int i = 0; i < blocks && type != null; i++) {
            end = Math.max(end, end(type, counts[i], displacements[i] * type.layout().extent()));
        }
        return end;
    }

    /** For blocks whose displacements count bytes. */
    static long of(Datatype[] types, int[] counts, int[] displacements, int blocks) throws MPIException {
        long end = 0;
        for (int i = 0; i < blocks; i++) end = Math.max(end, end(types[i], counts[i], displacements[i]));
        return end;
    }

    private static long end(Datatype type, long count, long start) throws MPIException {
        if (type == null || count <= 0 || type.layout().trueExtent() == 0) return 0;
        Datatype.Layout layout = type.layout();
        long first = start + layout.trueLowerBound(), stride = Math.multiplyExact(count - 1, layout.extent());
        if (first + Math.min(stride, 0) < 0) throw new IndexOutOfBoundsException("the data would begin before the buffer does");
        return Math.addExact(first + layout.trueExtent(), Math.max(stride, 0));
    }

    static int length(Object array) {
        return array == null ? 0 : Array.getLength(array);
    }

    static long sum(int[] values, int length) {
        long sum = 0;
        for (int i = 0; i < length; i++) sum += Math.max(values[i], 0);
        return sum;
    }

    static int last(int[] values) {
        return values.length == 0 ? 0 : values[values.length - 1];
    }

    /** In bytes. */
    static long capacity(Object data) {
        return (long) elementSize(data) * (data instanceof Buffer buffer ? buffer.capacity() : Array.getLength(data));
    }

    static int elementSize(Object data) {
        if (data instanceof double[] || data instanceof long[] || data instanceof DoubleBuffer || data instanceof LongBuffer) return 8;
        if (data instanceof int[] || data instanceof float[] || data instanceof IntBuffer || data instanceof FloatBuffer) return 4;
        if (data instanceof byte[] || data instanceof boolean[] || data instanceof ByteBuffer) return 1;
        if (data instanceof char[] || data instanceof short[] || data instanceof CharBuffer || data instanceof ShortBuffer) return 2;
        throw new IllegalArgumentException("a buffer must be a java.nio.Buffer or an array of a primitive type, not " + data.getClass().getTypeName());
    }

    static void requireDirect(Buffer buffer) {
        if (!buffer.isDirect()) {
            throw new IllegalArgumentException("the buffer is used after the call returns, so it must be direct, as from MPI.newIntBuffer");
        }
    }
}
