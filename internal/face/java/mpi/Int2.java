package mpi;

/** The layout of {@link MPI#INT2}, for MINLOC and MAXLOC. */
public final class Int2 extends Struct {
    private static final int VALUE = 0, INDEX = 4;

    Int2() {
        super(MPI.INT2);
    }

    @Override
    protected Int2.Data newData() {
        return new Int2.Data();
    }

    public final class Data extends Struct.Data {
        public int getValue() {
            return getInt(VALUE);
        }

        public int getIndex() {
            return getInt(INDEX);
        }

        public void putValue(int value) {
            putInt(VALUE, value);
        }

        public void putIndex(int index) {
            putInt(INDEX, index);
        }
    }
}
