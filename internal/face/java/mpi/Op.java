package mpi;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A reduction operation. */
public final class Op extends Handle implements Freeable {
    private static final long NOT_MADE_YET = 0;

    // A pending reduction may outlive free, so an entry stays until its handle is given out again.
    private static final Map<Long, Op> byHandle = new ConcurrentHashMap<>();

    private final UserFunction function;
    private final boolean commute;
    private final Map<Long, Datatype> types = new ConcurrentHashMap<>();
    private volatile Datatype lastType;

    /** It may be made before MPI.Init: the library learns of it at its first use. */
    public Op(UserFunction function, boolean commute) {
        this.function = java.util.Objects.requireNonNull(function);
        this.commute = commute;
    }

    Op(long handle) {
        this.handle = handle;
        function = null;
        commute = handle != Constants.MPI_REPLACE && handle != Constants.MPI_NO_OP;
    }

    static long handleOf(Op op, Datatype type) throws MPIException {
        if (op != null && op.function != null) op.prepare(type);
        return Handle.of(op, MPI.MPI_OP_NULL);
    }

    private synchronized void prepare(Datatype type) throws MPIException {
        if (handle == NOT_MADE_YET) {
            handle = Calls.Op_create(Native.REDUCE, commute);
            byHandle.put(handle, this);
        }
        if (type != null) types.put(type.handle, lastType = type);
    }

    static void apply(long handle, long in, long inOut, int count, long datatype) throws MPIException {
        Op op = byHandle.get(handle);
        Datatype type = op.types.get(datatype);
        if (type == null || type.isNull()) { // freed while in use, so the library has lent it another handle
            type = new Datatype(datatype, op.lastType.element, op.lastType.unit);
        }
        long bytes = Span.of(type, count);
        ByteBuffer operand = Native.view(in, bytes), result = Native.view(inOut, bytes);
        op.function.call(operand, result, count, type);
    }

    public boolean isCommutative() {
        return commute;
    }

    @Override
    public void free() throws MPIException {
        if (handle == NOT_MADE_YET) handle = MPI.MPI_OP_NULL;
        else Calls.Op_free(this);
    }

    public boolean isNull() {
        return handle == MPI.MPI_OP_NULL;
    }
}
