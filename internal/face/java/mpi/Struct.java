package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;

/** The layout of a record in bytes. A subclass adds its fields in order, and reaches them through its own {@link Data}. */
public abstract class Struct extends StructFields {
    // A program cannot be expected to free these, so they must not count as its leaks.
    private static final ArrayList<Datatype> madeTypes = new ArrayList<>();

    private record Field(Datatype type, int offset, int length) {}

    private final ArrayList<Field> fields = new ArrayList<>();
    private int end;
    private Datatype type;

    public Struct() {}

    Struct(Datatype predefined) {
        type = predefined;
    }

    static void freeTypes() throws MPIException {
        synchronized (madeTypes) {
            for (Datatype made : madeTypes) {
                if (!made.isNull()) made.free();
            }
            madeTypes.clear();
        }
    }

    protected abstract Data newData();

    /** No field can be added after this. */
    public final synchronized Datatype getType() throws MPIException {
        if (type != null) return type;
        int[] lengths = new int[fields.size()], offsets = new int[fields.size()];
        Datatype[] types = new Datatype[fields.size()];
        for (int i = 0; i < types.length; i++) {
            lengths[i] = fields.get(i).length;
            offsets[i] = fields.get(i).offset;
            types[i] = fields.get(i).type;
        }
        type = Datatype.createStruct(lengths, offsets, types);
        type.commit();
        synchronized (madeTypes) {
            madeTypes.add(type);
        }
        return type;
    }

    /** In bytes. */
    public final int getExtent() throws MPIException {
        return Math.toIntExact(getType().layout().extent());
    }

    @Override
    final int addField(Datatype fieldType, int extent, int length) {
        int offset = end;
        setOffset(end + extent * length);
        fields.add(new Field(fieldType, offset, length));
        return offset;
    }

    /** Says where the next field goes. */
    public final Struct setOffset(int offset) {
        if (type != null) throw new IllegalStateException("the struct is already in use, and cannot change");
        if (offset < end) throw new IllegalArgumentException("offset " + offset + " is before the end of the last field, " + end);
        end = offset;
        return this;
    }

    public final int addData(Datatype type) throws MPIException {
        return addData(type, 1);
    }

    public final int addData(Datatype type, int length) throws MPIException {
        return addField(type, Math.toIntExact(type.layout().extent()), length);
    }

    public final int addStruct(Struct struct) throws MPIException {
        return addStruct(struct, 1);
    }

    public final int addStruct(Struct struct, int length) throws MPIException {
        return addData(struct.getType(), length);
    }

    public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException {
        return getData(buffer, 0);
    }

    public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
        return dataAt(buffer, index * getExtent());
    }

    public final <T extends Data> T getData(byte[] array) throws MPIException {
        return getData(array, 0);
    }

    public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
        return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
    }

    @SuppressWarnings("unchecked")
    private <T extends Data> T dataAt(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.offset = offset;
        return (T) data;
    }

    /** A view of one record. A field is named by the offset that adding it returned. */
    public abstract class Data extends StructAccessors {
        public final ByteBuffer getBuffer() {
            return MPI.slice(buffer, offset);
        }

        protected final ByteBuffer getBuffer(Datatype type, int field) {
            return MPI.slice(buffer, offset + field);
        }

        protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
            return MPI.slice(buffer, Math.toIntExact(offset + field + index * type.layout().extent()));
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) {
            return getData(struct, field, 0);
        }

        protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field, int index) {
            try {
                return ((Struct) struct).dataAt(buffer, offset + field + index * struct.getExtent());
            } catch (MPIException e) {
                throw e.unchecked();
            }
        }
    }
}
