package mpi;

/** The layout of {@link MPI#LONG_INT}, for MINLOC and MAXLOC. */
public final class LongInt extends Struct {
    private static final int VALUE = 0, INDEX = 8;

    LongInt() {
        super(MPI.LONG_INT);
    }

    @Override
    protected LongInt.Data newData() {
        return new LongInt.Data();
    }

    public final class Data extends Struct.Data {
        public long getValue() {
            return getLong(VALUE);
        }

        public int getIndex() {
            return getInt(INDEX);
        }

        public void putValue(long value) {
            putLong(VALUE, value);
        }

        public void putIndex(int index) {
            putInt(INDEX, index);
        }
    }
}
