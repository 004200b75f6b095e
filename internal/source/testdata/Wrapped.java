import mpi.*;

public class Wrapped {
    static void receive(int from) throws MPIException {
        MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, from, 0); // receive
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        receive(1 - MPI.COMM_WORLD.getRank()); // caller
    }
}
