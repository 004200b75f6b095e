package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The methods of internal/face/java/c. */
final class Native {
    static {
        System.load(findLibrary());
    }

    static final long COPY_ATTRIBUTE = callback(0), DELETE_ATTRIBUTE = callback(1), REDUCE = callback(2);

    private Native() {}

    // The program may have set java.library.path for libraries of its own.
    private static String findLibrary() {
        for (String folder : System.getenv().getOrDefault("LD_LIBRARY_PATH", "").split(":")) {
            java.io.File file = new java.io.File(folder, "libsimrun_java.so");
            if (file.exists()) return file.getAbsolutePath();
        }
        throw new UnsatisfiedLinkError("this mpi.jar is simrun's; start the program with: simrun -pes N java ...");
    }

    /** Memory that Java does not own, in the machine's byte order. */
    static ByteBuffer view(long address, long bytes) {
        ByteBuffer buffer = bytes == 0 ? ByteBuffer.allocateDirect(0) : wrap(address, Math.toIntExact(bytes));
        return buffer.order(ByteOrder.nativeOrder());
    }

    /** Called from C. An exception cannot pass through the library, so it waits for the MPI call to end. */
    private static void reduce(long operation, long in, long inOut, int count, long datatype) {
        try {
            Op.apply(operation, in, inOut, count, datatype);
        } catch (Throwable thrown) {
            Frame.current().fail(thrown);
        }
    }

    static native long find(String function);

    static native int call(long function, long arguments);

    static native double callClock(long function);

    static native long allocate(long bytes);

    static native void release(long address);

    static native long addressOf(Buffer direct);

    static native void copy(Object array, long offset, long address, long bytes, boolean intoArray);

    static native long retain(Object value);

    static native Object retained(long reference);

    static native void forget(long reference);

    private static native ByteBuffer wrap(long address, int bytes);

    private static native long callback(int which);
}
