package mpi;

/** An object of the library. */
abstract class Handle {
    long handle;

    /** Java's null stands for the null handle. */
    static long of(Handle object, long none) {
        return object == null ? none : object.handle;
    }

    /** Takes the value that a call has left in the handle. */
    void update(long changed) {
        handle = changed;
    }
}
