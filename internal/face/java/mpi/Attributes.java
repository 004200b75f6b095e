package mpi;

/** The values of attributes, which are Java objects except under the predefined keys. */
final class Attributes {
    private Attributes() {}

    /** Reads the outputs of a call that gets an attribute: the value and the flag. */
    static Object valueOf(int keyval, long[] outputs) {
        long value = outputs[0];
        if (outputs[1] == 0) return null;
        if (keyval == MPI.WIN_BASE) return value;
        if (keyval == MPI.WIN_SIZE) return Math.toIntExact(Native.view(value, Long.BYTES).getLong());
        if (keyval >= MPI.TAG_UB && keyval <= MPI.WIN_MODEL) return Native.view(value, Integer.BYTES).getInt();
        return Native.retained(value);
    }

    interface Setter {
        void set(long reference) throws MPIException;
    }

    static void set(Object value, Setter setter) throws MPIException {
        long reference = Native.retain(value);
        try {
            setter.set(reference);
        } catch (MPIException e) {
            Native.forget(reference);
            throw e;
        }
    }
}
