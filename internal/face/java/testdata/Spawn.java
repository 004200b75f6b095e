// Starts two more of itself, from the class path that it has. It needs 2 ranks.
import java.util.Arrays;
import mpi.*;

public class Spawn {
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intercomm other = Intercomm.getParent();
        boolean isChild = !other.isNull();
        int[] codes = {-1, -1, -1}, count = {1};
        if (!isChild) {
            String[] arguments = {"-cp", System.getProperty("java.class.path"), "Spawn"};
            other = MPI.COMM_WORLD.spawn("java", arguments, 2, MPI.INFO_NULL, 0, codes);
        }
        Intracomm all = other.merge(isChild);
        all.allReduce(count, 1, MPI.INT, MPI.SUM);
        boolean isFirst = all.getRank() == 0;
        all.free();
        other.disconnect();
        MPI.Finalize();
        if (isFirst) System.out.println(count[0] == 4 && Arrays.equals(codes, new int[] {0, 0, -1}) ? "ok" : "wrong");
    }
}
