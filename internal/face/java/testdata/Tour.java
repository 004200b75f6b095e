// Each part of package mpi, with arrays and with buffers. It needs 4 ranks.
import java.nio.*;
import java.util.Arrays;
import java.util.Objects;
import mpi.*;

public class Tour {
    static final Intracomm world = MPI.COMM_WORLD;
    static int rank, size, next, previous;

    interface Action {
        void run() throws MPIException;
    }

    static void same(Object got, Object wanted) {
        if (!Objects.deepEquals(got, wanted)) throw new AssertionError(Arrays.deepToString(new Object[] {got, "is not", wanted}));
    }

    static <T extends Exception> T thrown(Class<T> kind, Action action) {
        try {
            action.run();
        } catch (Exception e) {
            return kind.cast(e);
        }
        throw new AssertionError("no " + kind.getName());
    }

    static IntBuffer direct(int... values) {
        return MPI.newIntBuffer(values.length).put(values);
    }

    static int[] contents(IntBuffer buffer) {
        int[] values = new int[buffer.capacity()];
        buffer.get(0, values);
        return values;
    }

    static void messages() throws MPIException {
        int[] got = {-1, -1, -1, -1};
        Status status = world.sendRecv(MPI.slice(new int[] {9, rank}, 1), 1, MPI.INT, next, 3, MPI.slice(got, 2), 2, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        same(got, new int[] {-1, -1, previous, -1});
        same(new int[] {status.getSource(), status.getTag(), status.getCount(MPI.INT)}, new int[] {previous, 3, 1});
        world.barrier();

        double[] large = new double[100_000];
        large[large.length - 1] = rank;
        world.sendRecvReplace(large, large.length, MPI.DOUBLE, next, 0, previous, 0);
        same(large[large.length - 1], (double) previous);

        IntBuffer in = direct(0), out = direct(rank);
        Prequest[] pair = {world.recvInit(in, 1, MPI.INT, previous, 1), world.sendInit(out, 1, MPI.INT, next, 1)};
        Prequest.startAll(pair);
        same(Request.waitAllStatus(pair)[0].getSource(), previous);
        same(Request.waitSome(pair), null);
        for (Prequest request : pair) request.free();
        same(pair[0].isNull() && in.get(0) == previous, true);

        Request[] requests = {MPI.REQUEST_NULL, world.iRecv(in, 1, MPI.INT, previous, 2)};
        world.isSend(direct(7), 1, MPI.INT, next, 2).free();
        same(Request.waitAnyStatus(requests).getIndex(), 1);
        same(requests[1].isNull() && in.get(0) == 7, true);

        byte[] room = new byte[1024], packed = new byte[64];
        MPI.attachBuffer(room);
        int end = world.pack("héllo".toCharArray(), 5, MPI.CHAR, packed, world.pack(new long[] {rank}, 1, MPI.LONG, packed, 0));
        world.bSend(packed, end, MPI.PACKED, next, 4);
        Message message = new Message();
        message.mRecv(packed, message.mProbe(previous, 4, world).getCount(MPI.PACKED), MPI.PACKED);
        long[] sender = new long[1];
        char[] text = new char[5];
        same(world.unpack(packed, world.unpack(packed, 0, sender, 1, MPI.LONG), text, 5, MPI.CHAR), end);
        same(sender[0] + new String(text), previous + "héllo");
        same(MPI.detachBuffer() == room && message.isNull() && world.iProbe(previous, 4) == null, true);
    }

    static void collectives() throws MPIException {
        int[] all = {rank, 0, 0, 0}, ones = {1, 1, 1, 1}, backwards = {3, 2, 1, 0};
        world.gather(all, 1, MPI.INT, 0);
        if (rank == 0) same(all, new int[] {0, 1, 2, 3});
        world.scatterv(rank == 0 ? all.clone() : new int[0], ones, backwards, MPI.INT, all, 1, MPI.INT, 0);
        same(all[0], 3 - rank);
        world.allToAllw(new int[] {rank}, ones, new int[4], new Datatype[] {MPI.INT, MPI.INT, MPI.INT, MPI.INT},
                all, ones, new int[] {12, 8, 4, 0}, new Datatype[] {MPI.INT, MPI.INT, MPI.INT, MPI.INT});
        same(all, backwards);
        world.reduceScatter(all, ones, MPI.INT, MPI.SUM);
        same(all[0], 4 * (3 - rank));
        IntBuffer gathered = direct(0, 0, 0, 0).put(rank, rank + 1);
        world.iAllGather(gathered, 1, MPI.INT).waitFor();
        same(contents(gathered), new int[] {1, 2, 3, 4});
        world.iScan(gathered, 1, MPI.INT, MPI.SUM).waitFor();
        same(gathered.get(0), rank + 1);

        byte[] signed = {(byte) (1 - rank)};
        boolean[] any = {rank == 2};
        world.allReduce(signed, 1, MPI.BYTE, MPI.MAX);
        world.allReduce(any, 1, MPI.BOOLEAN, MPI.LOR);
        same(signed[0] == 1 && any[0], true);

        ByteBuffer pair = MPI.newByteBuffer(MPI.doubleInt.getExtent());
        DoubleInt.Data best = MPI.doubleInt.getData(pair);
        best.putValue(rank == 2 ? 9.5 : 1);
        best.putIndex(rank);
        world.allReduce(pair, 1, MPI.DOUBLE_INT, MPI.MAXLOC);
        same(best.getValue() + best.getIndex(), 11.5);
        double[] complex = {0, 1};
        world.allReduce(complex, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
        same(DoubleComplex.get(complex).getReal(), 1.0);
    }

    static final Op APPEND_DIGITS = new Op(new UserFunction() {
        @Override
        public void call(Object in, Object inOut, int count, Datatype type) {
            long[] left = (long[]) in, right = (long[]) inOut;
            for (int i = 0; i < count; i++) right[i] = Long.parseLong("" + left[i] + right[i]);
        }
    }, false);

    static void operations() throws MPIException {
        LongBuffer digits = MPI.newLongBuffer(1).put(0, rank + 1);
        Request pending = world.iAllReduce(digits, 1, MPI.LONG, APPEND_DIGITS);
        APPEND_DIGITS.free();
        pending.waitFor();
        same(digits.get(0), 1234L);

        Op failing = new Op(new UserFunction() {
            @Override
            public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
                throw new IllegalStateException("in rank " + world.getRank());
            }
        }, true);
        same(thrown(IllegalStateException.class, () -> Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, failing)).getMessage(), "in rank " + rank);
        failing.free();
    }

    static class Particle extends Struct {
        final int kind = addByte(), position = setOffset(8).addDouble(2);

        @Override
        protected Data newData() {
            return new Data();
        }

        class Data extends Struct.Data {
            void set(int value) {
                putByte(kind, (byte) value);
                putDouble(position, 1, value);
            }

            double sum() {
                return getByte(kind) + getDouble(position, 1);
            }
        }
    }

    static void datatypes() throws MPIException {
        Datatype column = Datatype.createVector(2, 1, 3, MPI.INT);
        column.commit();
        same(new int[] {column.getSize(), column.getExtent()}, new int[] {2, 4});
        int[] matrix = {rank, rank, rank, rank};
        world.bcast(matrix, 1, column, 3);
        same(matrix, new int[] {3, rank, rank, 3});
        column.free();

        Particle particle = new Particle();
        byte[] two = new byte[2 * particle.getExtent()];
        Particle.Data second = particle.getData(two, 1);
        second.set(rank);
        world.bcast(two, 2, particle.getType(), 2);
        same(second.sum() + two.length, 4.0 + 48);
    }

    static void communicators() throws MPIException {
        int key = Comm.createKeyval();
        Intracomm half = world.split(rank % 2, 0);
        half.setAttr(key, "kept");
        half.setName("moitié");
        Intracomm copy = half.iDup();
        copy.getRequest().waitFor();
        half.deleteAttr(key);
        same(new Object[] {copy.getAttr(key), half.getAttr(key), half.getName()}, new Object[] {"kept", null, "moitié"});
        same((Integer) world.getAttr(MPI.TAG_UB) >= 32767, true);
        Comm.freeKeyval(key);

        Intercomm bridge = world.createIntercomm(half, 0, 1 - rank % 2, 0);
        int[] odd = new int[2];
        if (rank % 2 == 1) bridge.gather(new int[] {rank}, 1, MPI.INT, null, 0, null, 0);
        else bridge.gather(new int[0], 1, MPI.INT, odd, 1, MPI.INT, rank == 0 ? MPI.ROOT : MPI.PROC_NULL);
        if (rank == 0) same(odd, new int[] {1, 3});

        Group everyone = world.getGroup(), evens = everyone.rangeIncl(new int[][] {{0, 3, 2}});
        same(Group.translateRanks(everyone, new int[] {1, 2}, evens), new int[] {MPI.UNDEFINED, 1});
        Intracomm node = world.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL);
        same(Comm.compare(node, world), MPI.CONGRUENT);
        same(Intercomm.getParent().isNull(), true);
        for (Freeable object : new Freeable[] {half, copy, bridge, everyone, evens, node}) object.free();
    }

    static void topologies() throws MPIException {
        int[] dims = new int[2], around = {-1, -1, -1, -1};
        CartComm.createDims(size, dims);
        CartComm grid = world.createCart(dims, new boolean[] {true, false}, false), row = grid.sub(new boolean[] {false, true});
        same(grid.getRank(grid.getCoords(rank)) == rank && grid.getTopo().getPeriod(0) && row.getSize() == 2, true);
        same(grid.shift(1, 1).getRankDest(), rank % 2 == 0 ? rank + 1 : MPI.PROC_NULL);
        grid.neighborAllGather(new int[] {rank}, 1, MPI.INT, around, 1, MPI.INT);
        same(around[0], (rank + 2) % 4);

        GraphComm ring = world.createGraph(new int[] {1, 2, 3, 4}, new int[] {1, 2, 3, 0}, false);
        same(ring.getNeighbors(rank), new int[] {next});
        same(ring.getDims().getEdge(3), 0);
        GraphComm weighted = world.createDistGraph(new int[] {rank}, new int[] {1}, new int[] {next}, new int[] {10 + rank}, MPI.INFO_NULL, false);
        same(weighted.getDistGraphNeighbors().getSourceWeight(0), 10 + previous);
        GraphComm plain = world.createDistGraphAdjacent(new int[] {previous}, new int[] {next}, MPI.INFO_NULL, false);
        plain.neighborAllToAll(new int[] {rank}, 1, MPI.INT, around, 1, MPI.INT);
        same(around[0] == previous && !plain.getDistGraphNeighbors().isWeighted(), true);
        for (Comm comm : new Comm[] {grid, row, ring, weighted, plain}) comm.free();
    }

    static void windows() throws MPIException {
        Info hints = new Info();
        hints.set("accumulate_ordering", "none");
        Win win = new Win(2, 1, hints, world, direct(), Win.FLAVOR_SHARED);
        Info used = win.getInfo();
        same(new Object[] {used.get("accumulate_ordering"), used.get("colour"), hints.getKey(0)}, new Object[] {"none", null, "accumulate_ordering"});
        same(new Object[] {win.getAttr(MPI.WIN_SIZE), win.getAttr(MPI.WIN_DISP_UNIT)}, new Object[] {8, 4});
        IntBuffer mine = win.getBuffer().asIntBuffer().put(0, 0).put(1, 0), result = direct(-1);
        win.fence(0);
        win.put(direct(rank), 1, MPI.INT, next, 1, 1, MPI.INT);
        win.accumulate(direct(1), 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
        win.fence(MPI.MODE_NOSUCCEED);
        same(contents(mine), new int[] {rank == 0 ? 4 : 0, previous});
        same(win.getBuffer(next).getInt(4), rank);
        world.barrier();

        win.lock(MPI.LOCK_EXCLUSIVE, next, 0);
        win.compareAndSwap(direct(50), direct(rank), result, MPI.INT, next, 1);
        win.flush(next);
        same(result.get(0), rank);
        win.rGet(result, 1, MPI.INT, next, 1, 1, MPI.INT).waitFor();
        same(result.get(0), 50);
        win.unlock(next);
        world.barrier();

        Group everyone = win.getGroup();
        win.post(everyone, 0);
        win.start(everyone, 0);
        win.getAccumulate(null, 0, MPI.INT, result, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.NO_OP);
        win.complete();
        win.waitFor();
        same(result.get(0), 4);

        Win dynamic = new Win(MPI.INFO_NULL, world);
        dynamic.attach(result, 1);
        dynamic.detach(result);
        for (Freeable object : new Freeable[] {win, dynamic, everyone, hints, used}) object.free();
    }

    static void files() throws MPIException {
        long[] name = {ProcessHandle.current().pid()};
        world.bcast(name, 1, MPI.LONG, 0);
        File file = new File(world, System.getProperty("java.io.tmpdir") + "/tour" + name[0], MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        file.setView(0, MPI.INT, MPI.INT, "native");
        same(file.writeAtAll(rank, new int[] {rank}, 1, MPI.INT).getCount(MPI.INT), 1);
        file.sync();
        world.barrier();
        file.sync();
        int[] all = new int[size];
        file.readAllBegin(all, size, MPI.INT);
        file.readAllEnd(all);
        same(all, new int[] {0, 1, 2, 3});
        same(file.getPosition(), 4L);
        file.close();
    }

    static void errors() throws MPIException {
        world.setErrhandler(MPI.ERRORS_RETURN);
        MPI.COMM_SELF.setErrhandler(world.getErrhandler());
        same(thrown(MPIException.class, () -> world.send(new int[1], 1, MPI.INT, size, 0)).getErrorClass(), MPI.ERR_RANK);
        same(thrown(MPIException.class, () -> world.send(new int[1], -1, MPI.INT, 0, 0)).getErrorClass(), MPI.ERR_COUNT);
        same(thrown(MPIException.class, () -> world.send(null, 1, MPI.INT, 0, 0)).getErrorClass(), MPI.ERR_BUFFER);
        same(thrown(MPIException.class, () -> world.send(new int[1], 1, null, 0, 0)).getErrorClass(), MPI.ERR_TYPE);
        Info info = new Info();
        same(thrown(MPIException.class, () -> info.set("k".repeat(256), "v")).getErrorClass(), MPI.ERR_INFO_KEY);
        info.free();
        same(thrown(MPIException.class, info::size).getErrorClass(), MPI.ERR_INFO);

        thrown(IndexOutOfBoundsException.class, () -> world.recv(direct(0), 2, MPI.INT, 0, 0));
        thrown(IndexOutOfBoundsException.class, () -> world.allGather(new int[1], 1, MPI.INT, new int[size - 1], 1, MPI.INT));
        thrown(IndexOutOfBoundsException.class, () -> world.allGatherv(new int[9], new int[1], new int[1], MPI.INT));
        thrown(IndexOutOfBoundsException.class, () -> new Win(direct(0), 2, 1, MPI.INFO_NULL, world));
        thrown(IllegalArgumentException.class, () -> world.iRecv(IntBuffer.allocate(1), 1, MPI.INT, 0, 0));
        thrown(IllegalArgumentException.class, () -> world.send(new int[1][1], 1, MPI.INT, 0, 0));
        thrown(ReadOnlyBufferException.class, () -> world.recv(direct(0).asReadOnlyBuffer(), 1, MPI.INT, 0, 0));
    }

    public static void main(String[] args) throws MPIException {
        same(MPI.isInitialized(), false);
        MPI.Init(args);
        rank = world.getRank();
        size = world.getSize();
        next = (rank + 1) % size;
        previous = (rank + size - 1) % size;
        double start = MPI.wtime();
        messages();
        collectives();
        operations();
        datatypes();
        communicators();
        topologies();
        windows();
        files();
        errors();
        same(MPI.wtime() > start, true);
        MPI.Finalize();
        if (rank == 0) System.out.println("ok");
    }
}
