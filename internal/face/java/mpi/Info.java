package mpi;

/** Hints, as keys with values. */
public final class Info extends InfoCalls implements Freeable, Cloneable {
    public Info() throws MPIException {
        this(Calls.Info_create());
    }

    Info(long handle) {
        this.handle = handle;
    }

    public boolean isNull() {
        return handle == MPI.MPI_INFO_NULL;
    }

    /** Returns null for a key that is not set. */
    public String get(String key) throws MPIException {
        byte[] value = new byte[MPI.MAX_INFO_VAL + 1];
        return Calls.Info_get(this, key, MPI.MAX_INFO_VAL, value) != 0 ? Frame.text(value) : null;
    }

    @Override
    public Info clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw e.unchecked();
        }
    }
}
