package mpi;

/**
 * A layout of data. Sizes and bounds that it reports count elements of the predefined type that it is made
 * of, or bytes for a struct. Those that are passed to createHVector, createHIndexed, createStruct and
 * createResized count bytes.
 */
public final class Datatype extends DatatypeCalls implements Freeable, Cloneable {
    /** In bytes. */
    record Layout(long lowerBound, long extent, long trueLowerBound, long trueExtent) {}

    private static final Layout EMPTY = new Layout(0, 0, 0, 0);

    /** The element type of the arrays that a user's operation gets. */
    final Class<?> element;
    final int unit;
    private Layout layout;

    Datatype(long handle, Class<?> element, int unit) {
        this.handle = handle;
        this.element = element;
        this.unit = unit;
    }

    static Datatype dense(long handle, Class<?> element, int size) {
        Datatype type = new Datatype(handle, element, size);
        type.layout = new Layout(0, size, 0, size);
        return type;
    }

    private Datatype derived(long made) throws MPIException {
        Datatype type = new Datatype(made, element, unit);
        type.layout(); // an operation may need it after the type is freed
        return type;
    }

    Layout layout() throws MPIException {
        if (layout == null && isNull()) return EMPTY;
        if (layout == null) {
            long[] bounds = Calls.Type_get_extent(this), trueBounds = Calls.Type_get_true_extent(this);
            layout = new Layout(bounds[0], bounds[1], trueBounds[0], trueBounds[1]);
        }
        return layout;
    }

    private int inUnits(long bytes) {
        return Math.toIntExact(bytes / unit);
    }

    public int getLb() throws MPIException {
        return inUnits(Calls.Type_get_extent(this)[0]);
    }

    public int getExtent() throws MPIException {
        return inUnits(Calls.Type_get_extent(this)[1]);
    }

    public int getTrueLb() throws MPIException {
        return inUnits(Calls.Type_get_true_extent(this)[0]);
    }

    public int getTrueExtent() throws MPIException {
        return inUnits(Calls.Type_get_true_extent(this)[1]);
    }

    public int getSize() throws MPIException {
        return inUnits(Calls.Type_size_x(this));
    }

    public boolean isNull() {
        return handle == MPI.MPI_DATATYPE_NULL;
    }

    public Datatype dup() throws MPIException {
        return derived(Calls.Type_dup(this));
    }

    @Override
    public Datatype clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw e.unchecked();
        }
    }

    public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
        return oldType.derived(Calls.Type_contiguous(count, oldType));
    }

    public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return oldType.derived(Calls.Type_vector(count, blockLength, stride, oldType));
    }

    public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
        return oldType.derived(Calls.Type_create_hvector(count, blockLength, stride, oldType));
    }

    public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType) throws MPIException {
        return oldType.derived(Calls.Type_indexed(blockLengths, displacements, oldType));
    }

    public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType) throws MPIException {
        return oldType.derived(Calls.Type_create_hindexed(blockLengths, displacements, oldType));
    }

    public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
        return MPI.BYTE.derived(Calls.Type_create_struct(blockLengths, displacements, types));
    }

    public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
        return oldType.derived(Calls.Type_create_resized(oldType, lb, extent));
    }
}
