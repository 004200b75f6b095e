package mpi;

/** The layout of {@link MPI#SHORT_INT}, for MINLOC and MAXLOC. */
public final class ShortInt extends Struct {
    private static final int VALUE = 0, INDEX = 4;

    ShortInt() {
        super(MPI.SHORT_INT);
    }

    @Override
    protected ShortInt.Data newData() {
        return new ShortInt.Data();
    }

    public final class Data extends Struct.Data {
        public short getValue() {
            return getShort(VALUE);
        }

        public int getIndex() {
            return getInt(INDEX);
        }

        public void putValue(short value) {
            putShort(VALUE, value);
        }

        public void putIndex(int index) {
            putInt(INDEX, index);
        }
    }
}
