package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** The function of a user's operation: inOut = in op inOut. Override one of the two methods. */
public abstract class UserFunction {
    /** Gets arrays of the datatype's primitive type; of bytes for a struct. */
    public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
        throw new UnsupportedOperationException(getClass().getName() + " overrides neither of UserFunction's methods");
    }

    /** Gets the library's own memory, which is valid only during the call. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        Span.requireDirect(in);
        Span.requireDirect(inOut);
        Object inVec = toArray(in, count, datatype), inOutVec = toArray(inOut, count, datatype);
        call(inVec, inOutVec, count, datatype);
        Native.copy(inOutVec, 0, Native.addressOf(inOut), inOut.capacity(), false);
    }

    // The array holds whole extents, though the buffer ends with the last item's data.
    private static Object toArray(ByteBuffer data, int count, Datatype type) throws MPIException {
        int elementSize = Span.elementSize(Array.newInstance(type.element, 0));
        long bytes = Math.max(data.capacity(), count * type.layout().extent());
        Object array = Array.newInstance(type.element, Math.toIntExact((bytes + elementSize - 1) / elementSize));
        Native.copy(array, 0, Native.addressOf(data), data.capacity(), true);
        return array;
    }
}
