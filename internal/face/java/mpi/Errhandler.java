package mpi;

/** One of the predefined error handlers. */
public final class Errhandler extends Handle {
    Errhandler(long handle) {
        this.handle = handle;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Errhandler handler && handler.handle == handle;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(handle);
    }
}
