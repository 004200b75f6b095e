package mpi;

/** A communicator with a Cartesian topology. */
public final class CartComm extends CartCommCalls {
    CartComm(long handle) {
        super(handle);
    }

    public CartParms getTopo() throws MPIException {
        int[] dims = new int[dimensions()], periods = new int[dims.length], coords = new int[dims.length];
        Calls.Cart_get(this, dims, periods, coords);
        return new CartParms(dims, periods, coords);
    }

    public int[] getCoords(int rank) throws MPIException {
        int[] coords = new int[dimensions()];
        Calls.Cart_coords(this, rank, coords);
        return coords;
    }

    public ShiftParms shift(int direction, int disp) throws MPIException {
        long[] ranks = Calls.Cart_shift(this, direction, disp);
        return new ShiftParms((int) ranks[0], (int) ranks[1]);
    }
}
