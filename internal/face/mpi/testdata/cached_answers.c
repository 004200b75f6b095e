// Makes random calls that the C face may answer by itself, wrong ones too, and prints every outcome. At
// MPI_THREAD_MULTIPLE, which any argument asks for, Go answers them all.
#include "check.h"

static unsigned pick(unsigned choices) { return (unsigned)rand() % choices; }

static int deletions;

static int count_deletion(MPI_Win win, int key, void *value, void *state) { return deletions++, MPI_SUCCESS; }

static MPI_Win window(void) {
    char *base;
    MPI_Win win;
    MPI_Win_allocate(64, 1 + pick(8), MPI_INFO_NULL, WORLD, &base, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    memset(base, 0, 64);
    MPI_Barrier(WORLD);
    return win;
}

// Its handles are soon reused for other shapes.
static MPI_Datatype shape(void) {
    MPI_Datatype element = pick(4) ? MPI_INT : MPI_SHORT, type;
    int first = (int)pick(3) - 1;
    if (pick(2)) MPI_Type_vector(1 + pick(2), 1 + pick(2), pick(2) ? 2 : 3 - 5 * (int)pick(2), element, &type);
    else MPI_Type_create_indexed_block(2, 1, (int[]){first, first + 1 + (int)pick(3)}, element, &type);
    if (pick(10)) MPI_Type_commit(&type);
    return type;
}

static int strided_transfer(MPI_Win win, long *result) {
    int data[24], counts[2];
    MPI_Datatype types[2];
    for (int i = 0; i < 24; i++) data[i] = rand();
    for (int side = 0; side < 2; side++) {
        types[side] = pick(3) ? shape() : MPI_INT;
        counts[side] = types[side] == MPI_INT ? 1 << pick(3) : 1 + (pick(8) == 0);
    }
    int code = (pick(2) ? MPI_Get : (__typeof__(&MPI_Get))MPI_Put)(data + 8, counts[0], types[0], right, pick(12), counts[1], types[1], win);
    for (int i = 0; i < 24; i++) result[0] = (long)((unsigned long)result[0] * 31 + (unsigned)data[i]);
    for (int side = 0; side < 2; side++) {
        if (types[side] != MPI_INT) MPI_Type_free(&types[side]);
    }
    return code;
}

static int transfer(MPI_Win win, long *result) {
    MPI_Datatype types[] = {MPI_LONG, MPI_INT, MPI_UINT8_T, MPI_SHORT, MPI_DOUBLE, MPI_SHORT_INT, MPI_DATATYPE_NULL};
    MPI_Op ops[] = {MPI_SUM, MPI_REPLACE, MPI_NO_OP, MPI_MAX};
    MPI_Datatype type = types[pick(7)];
    MPI_Op op = ops[pick(4)];
    long data[] = {(long)pick(3) - 1, rand()}, expected = (long)pick(3) - 1, *origin = pick(20) ? data : NULL;
    int count = (int)pick(4) - 1, target = pick(20) ? right : size; // only one rank writes to each part
    MPI_Aint at = (MPI_Aint)pick(20) - 1;
    switch (pick(7)) {
    case 0: return MPI_Put(origin, count, type, target, at, count, type, win);
    case 1: return MPI_Get(result, count, type, target, at, count, type, win);
    case 2: return MPI_Fetch_and_op(origin, result, type, target, at, op, win);
    case 3: return MPI_Compare_and_swap(origin, &expected, result, type, target, at, win);
    case 4: return MPI_Accumulate(origin, count, type, target, at, count, type, op, win);
    case 5: return MPI_Win_flush_local(target, win);
    default: return MPI_Win_flush(target, win);
    }
}

static int attribute(MPI_Win win, int key, long *result) {
    int *flag = (int *)&result[1];
    switch (pick(8)) {
    case 0: return MPI_Win_delete_attr(win, key);
    case 1:
    case 2: return MPI_Win_set_attr(win, key, (void *)(long)rand());
    case 3: return MPI_Comm_get_attr((MPI_Comm)win, key, result, flag);
    default: {
        int code = MPI_Win_get_attr(win, key, result, flag);
        if (code == MPI_SUCCESS && key == MPI_WIN_DISP_UNIT) result[0] = *(int *)result[0];
        return code;
    }
    }
}

static int synchronize(MPI_Win win) {
    int promises[] = {0, MPI_MODE_NOSUCCEED, MPI_MODE_NOPRECEDE, MPI_MODE_NOPUT, MPI_MODE_NOPUT | MPI_MODE_NOSUCCEED, MPI_MODE_NOCHECK};
    switch (pick(7)) {
    case 4:
    case 5:
    case 6: return MPI_Win_fence(promises[pick(2) * pick(6)], win);
    case 0: return MPI_Win_lock_all(0, win);
    case 1: return MPI_Win_unlock_all(win);
    case 2: return MPI_Win_lock(MPI_LOCK_SHARED, right, 0, win);
    default: return MPI_Win_unlock(right, win);
    }
}

static void close_epochs(MPI_Win win) {
    MPI_Win_unlock_all(win);
    MPI_Win_unlock(right, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
}

int main(int argc, char **argv) {
    int provided, keys[] = {0, 0, MPI_WIN_DISP_UNIT};
    MPI_Init_thread(NULL, NULL, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    right = (rank + 1) % size;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keys[0], NULL);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &keys[1], NULL);
    MPI_Win stale_win = MPI_WIN_NULL;
    MPI_Comm stale_comm = MPI_COMM_NULL;
    for (int round = 0; round < 40; round++) {
        MPI_Comm comm;
        MPI_Win win = window();
        if (round % 2) MPI_Cart_create(MPI_COMM_SELF, 0, NULL, NULL, 0, &comm);
        else MPI_Comm_split(WORLD, 0, -rank, &comm);
        if (round % 4 == 0) MPI_Win_fence(0, win);
        for (int step = 0; step < 400; step++) {
            int (*queries[])(MPI_Comm, int *) = {MPI_Comm_rank, MPI_Comm_size, MPI_Topo_test};
            int choice = (int)pick(20), stale = pick(10) == 0, code;
            long result[2] = {0};
            if (step == 300) close_epochs(win);
            if (choice == 0) code = synchronize(win);
            else if (choice < 3) code = queries[pick(3)](stale ? stale_comm : comm, (int *)result);
            else if (choice < 8) code = attribute(stale ? stale_win : win, keys[pick(3)], result);
            else if (choice < 12) code = strided_transfer(stale ? stale_win : win, result);
            else code = transfer(stale ? stale_win : win, result);
            if (rank == 0) printf("%d.%d: %d gives %d, %ld %ld, %d\n", round, step, choice, code, result[0], result[1], deletions);
        }
        close_epochs(win);
        stale_win = win, stale_comm = comm;
        MPI_Win_free(&win);
        MPI_Comm_free(&comm);
    }
    return finish();
}
