package mpi;

import java.nio.Buffer;

/** A communicator within one group. */
public class Intracomm extends IntracommCalls {
    Intracomm(long handle) {
        this.handle = handle;
    }

    public Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        return new Intracomm(Calls.Comm_split_type(this, splitType == TYPE_SHARED ? MPI.COMM_TYPE_SHARED : splitType, key, info));
    }

    public GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder) throws MPIException {
        return createDistGraph(sources, degrees, destinations, Frame.UNWEIGHTED, info, reorder);
    }

    public GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
        return createDistGraphAdjacent(sources, Frame.UNWEIGHTED, destinations, Frame.UNWEIGHTED, info, reorder);
    }

    public void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
        scan(Frame.IN_PLACE, buf, count, type, op);
    }

    public Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iScan(Frame.IN_PLACE, buf, count, type, op);
    }

    public void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
        exScan(Frame.IN_PLACE, buf, count, type, op);
    }

    public Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iExScan(Frame.IN_PLACE, buf, count, type, op);
    }

    public static String openPort() throws MPIException {
        return openPort(MPI.INFO_NULL);
    }

    public Intercomm accept(String port, int root) throws MPIException {
        return accept(port, MPI.INFO_NULL, root);
    }

    public Intercomm connect(String port, int root) throws MPIException {
        return connect(port, MPI.INFO_NULL, root);
    }

    public static void publishName(String service, String port) throws MPIException {
        publishName(service, MPI.INFO_NULL, port);
    }

    public static void unpublishName(String service, String port) throws MPIException {
        unpublishName(service, MPI.INFO_NULL, port);
    }

    public static String lookupName(String service) throws MPIException {
        return lookupName(service, MPI.INFO_NULL);
    }

    public Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes) throws MPIException {
        int[] codes = roomForCodes(errcodes);
        try {
            return new Intercomm(Calls.Comm_spawn(command, argv, maxprocs, info, root, this, codes));
        } finally {
            if (codes != null) System.arraycopy(codes, 0, errcodes, 0, errcodes.length);
        }
    }

    public Intercomm spawnMultiple(String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes)
            throws MPIException {
        if (isRoot(root) && (commands.length != maxprocs.length || argv != null && argv.length != maxprocs.length)) {
            throw new IllegalArgumentException("commands, argv and maxprocs differ in length");
        }
        int[] codes = roomForCodes(errcodes);
        try {
            return new Intercomm(Calls.Comm_spawn_multiple(commands, argv, maxprocs, info, root, this, codes));
        } finally {
            if (codes != null) System.arraycopy(codes, 0, errcodes, 0, errcodes.length);
        }
    }

    // Only the root knows how many codes will come, so there is room for more than a job can have processes.
    private static int[] roomForCodes(int[] errcodes) {
        return errcodes == null ? null : java.util.Arrays.copyOf(errcodes, Math.max(errcodes.length, 1 << 16));
    }
}
