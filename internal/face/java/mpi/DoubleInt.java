package mpi;

/** The layout of {@link MPI#DOUBLE_INT}, for MINLOC and MAXLOC. */
public final class DoubleInt extends Struct {
    private static final int VALUE = 0, INDEX = 8;

    DoubleInt() {
        super(MPI.DOUBLE_INT);
    }

    @Override
    protected DoubleInt.Data newData() {
        return new DoubleInt.Data();
    }

    public final class Data extends Struct.Data {
        public double getValue() {
            return getDouble(VALUE);
        }

        public int getIndex() {
            return getInt(INDEX);
        }

        public void putValue(double value) {
            putDouble(VALUE, value);
        }

        public void putIndex(int index) {
            putInt(INDEX, index);
        }
    }
}
