package mpi;

import java.nio.ByteBuffer;

/** Start and end, and the predefined objects. */
public final class MPI extends Constants {
    public static final Intracomm COMM_WORLD = new Intracomm(MPI_COMM_WORLD), COMM_SELF = new Intracomm(MPI_COMM_SELF);
    public static final Group GROUP_EMPTY = new Group(MPI_GROUP_EMPTY);
    public static final Request REQUEST_NULL = new Request(MPI_REQUEST_NULL);
    public static final Info INFO_ENV = new Info(MPI_INFO_ENV), INFO_NULL = new Info(MPI_INFO_NULL);
    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(MPI_ERRORS_ARE_FATAL),
            ERRORS_ABORT = new Errhandler(MPI_ERRORS_ABORT), ERRORS_RETURN = new Errhandler(MPI_ERRORS_RETURN);
    public static final int ERR_SYSRESOURCE = ERR_NO_MEM;

    public static final Op MAX = new Op(MPI_MAX), MIN = new Op(MPI_MIN), SUM = new Op(MPI_SUM), PROD = new Op(MPI_PROD),
            LAND = new Op(MPI_LAND), BAND = new Op(MPI_BAND), LOR = new Op(MPI_LOR), BOR = new Op(MPI_BOR),
            LXOR = new Op(MPI_LXOR), BXOR = new Op(MPI_BXOR), MINLOC = new Op(MPI_MINLOC), MAXLOC = new Op(MPI_MAXLOC),
            REPLACE = new Op(MPI_REPLACE), NO_OP = new Op(MPI_NO_OP);

    public static final Datatype DATATYPE_NULL = new Datatype(MPI_DATATYPE_NULL, byte.class, 1),
            BYTE = Datatype.dense(MPI_INT8_T, byte.class, 1), BOOLEAN = Datatype.dense(MPI_UINT8_T, boolean.class, 1),
            CHAR = Datatype.dense(MPI_UINT16_T, char.class, 2), SHORT = Datatype.dense(MPI_SHORT, short.class, 2),
            INT = Datatype.dense(MPI_INT, int.class, 4), LONG = Datatype.dense(MPI_LONG, long.class, 8),
            FLOAT = Datatype.dense(MPI_FLOAT, float.class, 4), DOUBLE = Datatype.dense(MPI_DOUBLE, double.class, 8),
            PACKED = Datatype.dense(MPI_PACKED, byte.class, 1),
            FLOAT_COMPLEX = Datatype.dense(MPI_C_FLOAT_COMPLEX, float.class, 8),
            DOUBLE_COMPLEX = Datatype.dense(MPI_C_DOUBLE_COMPLEX, double.class, 16),
            INT2 = Datatype.dense(MPI_2INT, int.class, 8), SHORT_INT = new Datatype(MPI_SHORT_INT, byte.class, 6),
            LONG_INT = new Datatype(MPI_LONG_INT, byte.class, 12), FLOAT_INT = new Datatype(MPI_FLOAT_INT, byte.class, 8),
            DOUBLE_INT = new Datatype(MPI_DOUBLE_INT, byte.class, 12);

    public static final Int2 int2 = new Int2();
    public static final ShortInt shortInt = new ShortInt();
    public static final LongInt longInt = new LongInt();
    public static final FloatInt floatInt = new FloatInt();
    public static final DoubleInt doubleInt = new DoubleInt();

    private static final long WTIME = Native.find("PMPI_Wtime"), WTICK = Native.find("PMPI_Wtick");

    // The library needs memory that stays in place, so a direct buffer stands in for the user's array.
    private static byte[] attached;
    private static ByteBuffer attachedMemory;

    public static String[] Init(String[] args) throws MPIException {
        Calls.Init();
        return args;
    }

    public static int InitThread(String[] args, int required) throws MPIException {
        return Calls.Init_thread(required);
    }

    public static void Finalize() throws MPIException {
        Request.freeAbandoned();
        Struct.freeTypes();
        Calls.Finalize();
    }

    public static boolean isInitialized() throws MPIException {
        return Calls.Initialized() != 0;
    }

    public static boolean isFinalized() throws MPIException {
        return Calls.Finalized() != 0;
    }

    public static int queryThread() throws MPIException {
        return Calls.Query_thread();
    }

    public static boolean isThreadMain() throws MPIException {
        return Calls.Is_thread_main() != 0;
    }

    public static double wtime() throws MPIException {
        return Native.callClock(WTIME);
    }

    public static double wtick() throws MPIException {
        return Native.callClock(WTICK);
    }

    public static Version getVersion() {
        return new Version(VERSION, SUBVERSION);
    }

    public static String getLibVersion() {
        try {
            return Calls.Get_library_version();
        } catch (MPIException e) {
            throw e.unchecked();
        }
    }

    public static String getProcessorName() throws MPIException {
        return Calls.Get_processor_name();
    }

    public static synchronized void attachBuffer(byte[] buffer) throws MPIException {
        ByteBuffer memory = newByteBuffer(buffer.length);
        Calls.Buffer_attach(Native.addressOf(memory), buffer.length);
        attached = buffer;
        attachedMemory = memory;
    }

    public static synchronized byte[] detachBuffer() throws MPIException {
        Calls.Buffer_detach();
        byte[] buffer = attached;
        attached = null;
        attachedMemory = null;
        return buffer;
    }

    public static void pControl(int level, Object obj) {
        try {
            Calls.Pcontrol(level);
        } catch (MPIException e) {
            throw e.unchecked();
        }
    }
}
