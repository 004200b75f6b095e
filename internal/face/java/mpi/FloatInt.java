package mpi;

/** The layout of {@link MPI#FLOAT_INT}, for MINLOC and MAXLOC. */
public final class FloatInt extends Struct {
    private static final int VALUE = 0, INDEX = 4;

    FloatInt() {
        super(MPI.FLOAT_INT);
    }

    @Override
    protected FloatInt.Data newData() {
        return new FloatInt.Data();
    }

    public final class Data extends Struct.Data {
        public float getValue() {
            return getFloat(VALUE);
        }

        public int getIndex() {
            return getInt(INDEX);
        }

        public void putValue(float value) {
            putFloat(VALUE, value);
        }

        public void putIndex(int index) {
            putInt(INDEX, index);
        }
    }
}
