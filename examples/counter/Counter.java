// Ranks take tasks from a counter in rank 0's window, so nobody has to hand them out.
//
//     simrun -pes 4 examples/counter/Counter.java
import java.nio.IntBuffer;
import mpi.*;

public class Counter {
    static final int TASKS = 100;

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        Win counter = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, world);
        IntBuffer one = MPI.newIntBuffer(1).put(0, 1), task = MPI.newIntBuffer(1);

        long[] sum = {0};
        counter.lockAll(0);
        while (true) {
            counter.fetchAndOp(one, task, MPI.INT, 0, 0, MPI.SUM);
            counter.flush(0);
            if (task.get(0) >= TASKS) break;
            sum[0] += task.get(0);
        }
        counter.unlockAll();
        counter.free();

        world.reduce(sum, 1, MPI.LONG, MPI.SUM, 0);
        if (world.getRank() == 0) {
            System.out.println("the tasks add up to " + sum[0]);
            System.out.println(sum[0] == TASKS * (TASKS - 1) / 2 ? "ok" : "wrong");
        }
        MPI.Finalize();
    }
}
