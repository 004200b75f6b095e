// Commits the mistake that its argument names. The comments name the lines for the test.
import mpi.*;

public class Wrong {
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        switch (args[0]) {
            case "deadlock" -> world.recv(new int[1], 1, MPI.INT, 1 - world.getRank(), 0); // deadlock
            case "misuse" -> world.reduce(new int[1], 1, MPI.INT, MPI.SUM, 7); // misuse
            case "race" -> {
                Win win = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, world);
                win.fence(0);
                win.put(MPI.newIntBuffer(1), 1, MPI.INT, 0, 0, 1, MPI.INT); // race
                win.fence(0);
                win.free();
            }
            default -> {
                if (world.getRank() == 1) throw new IllegalStateException("gave up");
                world.barrier();
            }
        }
        MPI.Finalize();
    }
}
