// The JVM turns faults into exceptions and stops threads for its collector, while Go has handlers for the same signals.
import java.nio.IntBuffer;
import java.util.concurrent.*;
import mpi.*;

public class Signals {
    static final int THREADS = 3, ROUNDS = 150;

    static volatile Object garbage;

    static int lengthOf(int[] array) {
        return array.length;
    }

    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    // The first loop has the method compiled without a test for null, so that null is a real fault.
    static void provokeFaults(int zero) {
        int caught = 0;
        for (int i = 0; i < 2000; i++) lengthOf(new int[1]);
        try {
            lengthOf(null);
        } catch (NullPointerException e) {
            caught++;
        }
        try {
            garbage = 1 / zero;
        } catch (ArithmeticException e) {
            caught++;
        }
        if (caught != 2) throw new AssertionError("an exception was lost");
    }

    static void overflow() {
        try {
            descend(0);
        } catch (StackOverflowError e) {
            garbage = e;
        }
    }

    static Void work(Intracomm comm) throws MPIException {
        int other = 1 - comm.getRank();
        Op sum = new Op(new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
                provokeFaults(count - 1); // here Go's frames are on the stack too
                ((int[]) inOut)[0] += ((int[]) in)[0];
            }
        }, true);
        Win win = new Win(MPI.newIntBuffer(1), 1, 1, MPI.INFO_NULL, comm);
        IntBuffer got = MPI.newIntBuffer(1);
        win.fence(0);
        for (int round = 0; round < ROUNDS; round++) {
            // Nothing of the program's refers to these two buffers while they are in use.
            comm.isSend(MPI.newIntBuffer(50_000).put(0, round), 50_000, MPI.INT, other, 0).free();
            win.put(MPI.newIntBuffer(1).put(0, round), 1, MPI.INT, other, 0, 1, MPI.INT);
            if (round % 25 == 0) {
                overflow();
                System.gc();
            }
            provokeFaults(0);
            int[] values = new int[50_000];
            comm.recv(values, values.length, MPI.INT, other, 0);
            comm.allReduce(values, 1, MPI.INT, sum);
            win.fence(0);
            win.get(got, 1, MPI.INT, other, 0, 1, MPI.INT);
            win.fence(0);
            if (values[0] != 2 * round || got.get(0) != round) throw new AssertionError("wrong data in round " + round);
        }
        for (Freeable object : new Freeable[] {win, sum, comm}) object.free();
        return null;
    }

    public static void main(String[] args) throws Exception {
        MPI.InitThread(args, MPI.THREAD_MULTIPLE);
        int rank = MPI.COMM_WORLD.getRank();
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        CompletionService<Void> workers = new ExecutorCompletionService<>(pool);
        for (int i = 0; i < THREADS; i++) {
            Intracomm own = MPI.COMM_WORLD.dup();
            workers.submit(() -> work(own));
        }
        overflow();
        try {
            for (int i = 0; i < THREADS; i++) workers.take().get();
        } catch (ExecutionException e) {
            e.printStackTrace();
            System.exit(1);
        }
        pool.shutdown();
        MPI.Finalize();
        if (rank == 0) System.out.println("ok");
    }
}
