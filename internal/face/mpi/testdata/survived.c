// Misuse that MPICH or Open MPI survives, with the results that they give, and its mended forms. For 4 ranks.
// What begins with "mpich" goes on whatever the handler. What begins with "fatal" gives a program that
// handles errors its error instead, and so exits with 7 when HANDLE_ERRORS is set.
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>
#include "../../../testkit/testdata/scenario.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
static MPI_Win win, dynamic;
static MPI_Errhandler window_handler = MPI_ERRORS_ARE_FATAL;
static MPI_Group world;
static int *cells, left, right, in[8], out[8] = {1, 2, 3, 4, 5, 6, 7, 8};

static void on_error(MPI_Comm *comm, int *code, ...) { (void)comm, (void)code, exit(7); }
static void on_window_error(MPI_Win *window, int *code, ...) { (void)window, (void)code, exit(7); }
static void on_file_error(MPI_File *file, int *code, ...) { (void)file, (void)code, exit(7); }

static void require_put(int *cell) {
    MPI_Barrier(WORLD);
    REQUIRE(*cell == 1);
}

static MPI_Aint address_at_right(void *own) {
    MPI_Aint address = (MPI_Aint)own;
    MPI_Sendrecv_replace(&address, 1, MPI_AINT, left, 0, right, 0, WORLD, IGNORE);
    return address;
}

// As a coarray runtime waits for an event. Shared locks do not make the assertion false.
static void mpich_lock_against_nocheck(void) {
    if (rank == 0) MPI_Win_lock_all(MPI_MODE_NOCHECK, win); // <- mpich_lock_against_nocheck
    MPI_Barrier(WORLD);
    if (rank == 0) {
        while (in[0] < 3) MPI_Fetch_and_op(NULL, in, MPI_INT, 0, 0, MPI_NO_OP, win), MPI_Win_flush(0, win);
        MPI_Win_unlock_all(win);
        return;
    }
    MPI_Win_lock(fixed ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, win); // <- mpich_lock_against_nocheck
    MPI_Accumulate(out, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_unlock(0, win);
}

static void mpich_lock_all_against_nocheck(void) {
    if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 2, MPI_MODE_NOCHECK, win); // <- mpich_lock_all_against_nocheck
    if (rank == 0 && fixed) MPI_Win_unlock(2, win);
    MPI_Barrier(WORLD);
    if (rank != 0) MPI_Win_lock_all(0, win), MPI_Win_unlock_all(win); // <- mpich_lock_all_against_nocheck
    MPI_Barrier(WORLD);
    if (rank == 0 && !fixed) MPI_Win_unlock(2, win);
}

static void mpich_start_before_post(void) {
    if (fixed) MPI_Win_post(world, MPI_MODE_NOCHECK, win), MPI_Barrier(WORLD);
    MPI_Win_start(world, MPI_MODE_NOCHECK, win); // <- mpich_start_before_post
    MPI_Put(out, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Win_complete(win);
    if (!fixed) MPI_Barrier(WORLD), MPI_Win_post(world, MPI_MODE_NOCHECK, win);
    MPI_Win_wait(win);
    require_put(cells);
}

static void mpich_get_after_detach(void) {
    MPI_Win_attach(dynamic, out, sizeof out);
    if (!fixed) MPI_Win_detach(dynamic, out); // <- mpich_get_after_detach
    MPI_Aint address = address_at_right(&out[2]);
    MPI_Win_lock_all(0, dynamic);
    MPI_Get(in, 1, MPI_INT, right, address, 1, MPI_INT, dynamic); // <- mpich_get_after_detach
    MPI_Win_unlock_all(dynamic);
    REQUIRE(in[0] == 3);
}

static void mpich_overlapping_attach(void) {
    MPI_Win_attach(dynamic, in, fixed ? sizeof *in : sizeof in);
    MPI_Win_attach(dynamic, &in[1], (fixed ? 7 : 1) * sizeof *in); // <- mpich_overlapping_attach
    MPI_Aint address = address_at_right(&in[5]);
    MPI_Win_lock_all(0, dynamic);
    MPI_Put(out, 1, MPI_INT, right, address, 1, MPI_INT, dynamic);
    MPI_Win_unlock_all(dynamic);
    require_put(&in[5]);
    MPI_Win_detach(dynamic, in);
    MPI_Win_detach(dynamic, &in[1]);
}

static void mpich_put_to_unlocked_rank(void) {
    MPI_Win_lock(MPI_LOCK_SHARED, fixed ? right : left, 0, win);
    MPI_Put(out, 1, MPI_INT, right, 0, 1, MPI_INT, win); // <- mpich_put_to_unlocked_rank
    MPI_Win_unlock(fixed ? right : left, win);
    require_put(cells);
}

static void mpich_put_too_long(void) {
    MPI_Win_fence(0, win);
    MPI_Put(out, fixed ? 1 : 2, MPI_INT, right, 0, 1, MPI_INT, win); // <- mpich_put_too_long
    MPI_Win_fence(0, win);
    REQUIRE(cells[0] == 1 && cells[1] == 0);
}

static void fatal_flush_between_fences(void) {
    MPI_Win_fence(0, win);
    MPI_Put(out, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    if (!fixed) MPI_Win_flush(right, win); // <- fatal_flush_between_fences
    MPI_Win_fence(0, win);
    require_put(cells);
}

static void fatal_fence_under_locks(void) {
    MPI_Win_lock_all(0, win);
    if (!fixed) MPI_Win_fence(0, win); // <- fatal_fence_under_locks
    MPI_Put(out, 1, MPI_INT, right, 0, 1, MPI_INT, win);
    MPI_Win_unlock_all(win);
    require_put(cells);
}

static void fatal_free_under_a_lock(void) {
    MPI_Win own;
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &own);
    MPI_Win_set_errhandler(own, window_handler);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, own);
    MPI_Accumulate(out, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, own);
    if (fixed) MPI_Win_unlock(0, own);
    MPI_Win_free(&own); // <- fatal_free_under_a_lock
    REQUIRE(rank != 0 || in[0] == 4);
}

static void fatal_window_sized_in_elements(void) {
    MPI_Win own;
    MPI_Win_create(in, fixed ? sizeof in : 8, sizeof *in, MPI_INFO_NULL, WORLD, &own);
    MPI_Win_set_errhandler(own, window_handler);
    MPI_Win_fence(0, own);
    MPI_Put(out, 1, MPI_INT, right, 7, 1, MPI_INT, own); // <- fatal_window_sized_in_elements
    MPI_Win_fence(0, own);
    MPI_Win_free(&own);
    require_put(&in[7]);
}

static void fatal_window_over_all_memory(void) {
    MPI_Win own;
    MPI_Aint address = address_at_right(in);
    MPI_Win_create(fixed ? in : MPI_BOTTOM, fixed ? sizeof in : 1L << 48, 1, MPI_INFO_NULL, WORLD, &own); // <- fatal_window_over_all_memory
    MPI_Win_fence(0, own);
    MPI_Put(out, 1, MPI_INT, right, fixed ? 0 : address, 1, MPI_INT, own);
    MPI_Win_fence(0, own);
    MPI_Win_free(&own);
    require_put(in);
}

static void fatal_swap_of_floats(void) {
    MPI_Win_lock_all(0, win);
    MPI_Compare_and_swap(out, &in[0], &in[1], fixed ? MPI_INT : MPI_FLOAT, right, 0, win); // <- fatal_swap_of_floats
    MPI_Win_unlock_all(win);
    require_put(cells);
}

static void mpich_gather_into_longer_blocks(void) {
    MPI_Gather(&out[rank], 1, MPI_INT, in, fixed ? 1 : 2, MPI_INT, 0, WORLD); // <- mpich_gather_into_longer_blocks
    REQUIRE(rank != 0 || in[fixed ? 3 : 6] == 4);
}

static void fatal_broadcast_into_longer_buffer(void) {
    MPI_Bcast(rank ? in : out, rank && !fixed ? 8 : 2, MPI_INT, 0, WORLD); // <- fatal_broadcast_into_longer_buffer
    REQUIRE(rank == 0 || (in[1] == 2 && in[2] == 0));
}

static void fatal_maximum_of_bytes(void) {
    unsigned char own = rank == 1 ? 200 : 100, largest;
    MPI_Allreduce(&own, &largest, 1, fixed ? MPI_UNSIGNED_CHAR : MPI_BYTE, MPI_MAX, WORLD); // <- fatal_maximum_of_bytes
    REQUIRE(largest == 200);
}

// The root must leave the broadcast before the last rank can enter it. Often, so that each time must be quick.
static void mpich_message_overtakes_broadcast(void) {
    for (int round = 0; round < 500; round++) {
        int value = rank ? -1 : round;
        if (rank == 3 && !fixed) MPI_Recv(in, 1, MPI_INT, 2, 0, WORLD, IGNORE);
        MPI_Bcast(&value, 1, MPI_INT, 0, WORLD); // <- mpich_message_overtakes_broadcast
        if (rank == 2) MPI_Send(out, 1, MPI_INT, 3, 0, WORLD);
        if (rank == 3 && fixed) MPI_Recv(in, 1, MPI_INT, 2, 0, WORLD, IGNORE);
        REQUIRE(value == round);
    }
}

static void mpich_message_overtakes_reduction(void) {
    MPI_Request request;
    if (rank == 0 && !fixed) MPI_Recv(&in[1], 1, MPI_INT, 1, 0, WORLD, IGNORE);
    MPI_Ireduce(&out[rank], in, 1, MPI_INT, MPI_SUM, 0, WORLD, &request); // <- mpich_message_overtakes_reduction
    MPI_Wait(&request, IGNORE); // <- mpich_message_overtakes_reduction
    if (rank == 1 && !fixed) MPI_Send(out, 1, MPI_INT, 0, 0, WORLD);
    REQUIRE(rank != 0 || in[0] == 10);
}

// A rank that polls keeps the job from ever looking deadlocked.
static void poll_before_broadcast(void) {
    for (int found = rank != 1; !found; usleep(1000)) MPI_Iprobe(0, 0, WORLD, &found, IGNORE);
    MPI_Bcast(rank ? in : out, 1, MPI_INT, 0, WORLD);
    if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Recv(&in[1], 1, MPI_INT, 0, 0, WORLD, IGNORE);
    REQUIRE(rank == 0 || in[0] == 1);
}

// No library buffers this much, and a root that ran ahead with such blocks would fill the memory.
static void message_before_large_broadcast(void) {
    static char large[1 << 20];
    if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 0, WORLD, IGNORE);
    MPI_Bcast(large, sizeof large, MPI_CHAR, 0, WORLD);
    if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 0, WORLD);
}

static void mpich_empty_broadcast_skipped(void) {
    for (int round = 0; round < 100; round++) {
        if (rank % 2 || fixed) MPI_Bcast(in, 0, MPI_INT, 0, WORLD); // <- mpich_empty_broadcast_skipped
        MPI_Bcast(rank ? in : &round, 1, MPI_INT, 0, WORLD);
        REQUIRE(rank == 0 || in[0] == round);
    }
}

static void mpich_last_broadcast_skipped(void) {
    if (rank >= 2 && !fixed) return;
    MPI_Bcast(rank ? in : out, 1, MPI_INT, 0, WORLD); // <- mpich_last_broadcast_skipped
    REQUIRE(rank == 0 || in[0] == 1);
}

// The root has nothing to give, so no library gets past this.
static void last_broadcast_without_root(void) {
    if (rank != 0) MPI_Bcast(in, 1, MPI_INT, 0, WORLD);
}

static void mpich_part_of_an_element(void) {
    union { int whole; double real; } room = {0};
    MPI_Sendrecv(out, 1, MPI_INT, right, 0, &room, 1, fixed ? MPI_INT : MPI_DOUBLE, left, 0, WORLD, IGNORE); // <- mpich_part_of_an_element
    REQUIRE(memcmp(&room, out, sizeof *out) == 0);
}

static void mpich_wait_for_copy_of_send(void) {
    MPI_Request request, copy;
    MPI_Isend(out, 1, MPI_INT, right, 0, WORLD, &request);
    MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, IGNORE);
    copy = request;
    MPI_Wait(&request, IGNORE);
    MPI_Waitall(1, fixed ? &request : &copy, MPI_STATUSES_IGNORE); // <- mpich_wait_for_copy_of_send
    REQUIRE(fixed || copy == MPI_REQUEST_NULL);
}

static void fatal_start_without_wait(void) {
    MPI_Request request;
    MPI_Send_init(out, 1, MPI_INT, right, 0, WORLD, &request);
    for (int round = 0; round < 3; round++) {
        MPI_Start(&request); // <- fatal_start_without_wait
        MPI_Recv(&in[round], 1, MPI_INT, left, 0, WORLD, IGNORE);
        MPI_Barrier(WORLD);
        if (fixed || round == 2) MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
    REQUIRE(in[2] == 1);
}

static void fatal_cancel_of_inactive_request(void) {
    MPI_Request request;
    MPI_Recv_init(in, 1, MPI_INT, left, 0, WORLD, &request);
    if (!fixed) MPI_Cancel(&request); // <- fatal_cancel_of_inactive_request
    MPI_Request_free(&request);
}

static void fatal_buffered_send_without_room(void) {
    static char room[1024];
    if (fixed) MPI_Buffer_attach(room, sizeof room);
    MPI_Bsend(out, 1, MPI_INT, right, 0, WORLD); // <- fatal_buffered_send_without_room
    MPI_Recv(in, 1, MPI_INT, left, 0, WORLD, IGNORE);
    REQUIRE(in[0] == 1);
}

static void fatal_resized_type_not_committed(void) {
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    if (fixed) MPI_Type_commit(&spaced);
    MPI_Sendrecv(out, 2, spaced, right, 0, in, 2, MPI_INT, left, 0, WORLD, IGNORE); // <- fatal_resized_type_not_committed
    MPI_Type_free(&spaced);
    REQUIRE(in[1] == 3);
}

static void mpich_freed_type_that_another_holds(void) {
    MPI_Datatype pair, copy, pairs;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Type_contiguous(2, copy = pair, &pairs);
    if (!fixed) MPI_Type_free(&pair);
    MPI_Sendrecv(out, 1, copy, right, 0, in, 2, MPI_INT, left, 0, WORLD, IGNORE); // <- mpich_freed_type_that_another_holds
    if (fixed) MPI_Type_free(&pair);
    MPI_Type_free(&pairs);
    REQUIRE(in[1] == 2);
}

static void mpich_subarray_of_empty_array(void) {
    MPI_Datatype part;
    MPI_Type_create_subarray(2, (int[]){4, fixed}, (int[]){4, 0}, (int[]){0, 0}, MPI_ORDER_C, MPI_INT, &part); // <- mpich_subarray_of_empty_array
    MPI_Type_size(part, out);
    MPI_Type_free(&part);
    REQUIRE(out[0] == 0);
}

static void mpich_negative_colour(void) {
    MPI_Comm half;
    MPI_Comm_split(WORLD, rank % 2 - !fixed, 0, &half); // <- mpich_negative_colour
    MPI_Allreduce(&rank, in, 1, MPI_INT, MPI_SUM, half);
    MPI_Comm_free(&half);
    REQUIRE(in[0] == (rank % 2 ? 4 : 2));
}

static void mpich_disconnect_by_one_rank(void) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    if (rank == 0 || fixed) MPI_Comm_disconnect(&copy); // <- mpich_disconnect_by_one_rank
    else MPI_Comm_free(&copy);
}

static MPI_File open_file(void) {
    char name[4096];
    MPI_File file;
    snprintf(name, sizeof name, "ufs:%s/data", getenv("FOLDER"));
    REQUIRE(MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    return file;
}

static void require_written(MPI_File file) {
    MPI_Barrier(WORLD);
    MPI_File_read_at_all(file, 0, in, 2, MPI_INT, IGNORE);
    MPI_File_close(&file);
    REQUIRE(in[1] == 2);
}

static void mpich_sync_by_the_writer(void) {
    MPI_File file = open_file();
    if (rank == 0) MPI_File_write_at(file, 0, out, 2, MPI_INT, IGNORE);
    if (rank == 0 || fixed) MPI_File_sync(file); // <- mpich_sync_by_the_writer
    require_written(file);
}

static void mpich_representation_in_capitals(void) {
    MPI_File file = open_file();
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, fixed ? "native" : "NATIVE", MPI_INFO_NULL); // <- mpich_representation_in_capitals
    MPI_File_write_at_all(file, rank, &out[rank], 1, MPI_INT, IGNORE);
    require_written(file);
}

static void handle_errors(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_File_create_errhandler(on_file_error, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Win_create_errhandler(on_window_error, &window_handler);
    MPI_Win_set_errhandler(win, window_handler);
    MPI_Win_set_errhandler(dynamic, window_handler);
}

static int is_wrong(const char *scenario, int argc, char **argv) { return argc == 2 && strcmp(argv[1], scenario) == 0; }

int main(int argc, char **argv) {
    int provided;
    void *memory;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, is_wrong("mpich_no_room_for_level", argc, argv) ? NULL : &provided); // <- mpich_no_room_for_level
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_group(WORLD, &world);
    left = (rank + 3) % 4, right = (rank + 1) % 4;
    MPI_Win_allocate(4 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &cells, &win);
    memset(cells, 0, 4 * sizeof(int));
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &dynamic);
    MPI_Alloc_mem(1, MPI_INFO_NULL, &memory);
    if (getenv("HANDLE_ERRORS")) handle_errors();
    SCENARIO(mpich_lock_against_nocheck);
    SCENARIO(mpich_lock_all_against_nocheck);
    SCENARIO(mpich_start_before_post);
    SCENARIO(mpich_get_after_detach);
    SCENARIO(mpich_overlapping_attach);
    SCENARIO(mpich_put_to_unlocked_rank);
    SCENARIO(mpich_put_too_long);
    SCENARIO(fatal_flush_between_fences);
    SCENARIO(fatal_fence_under_locks);
    SCENARIO(fatal_free_under_a_lock);
    SCENARIO(fatal_window_sized_in_elements);
    SCENARIO(fatal_window_over_all_memory);
    SCENARIO(fatal_swap_of_floats);
    SCENARIO(mpich_gather_into_longer_blocks);
    SCENARIO(fatal_broadcast_into_longer_buffer);
    SCENARIO(fatal_maximum_of_bytes);
    SCENARIO(mpich_message_overtakes_broadcast);
    SCENARIO(mpich_message_overtakes_reduction);
    SCENARIO(poll_before_broadcast);
    SCENARIO(message_before_large_broadcast);
    SCENARIO(mpich_empty_broadcast_skipped);
    SCENARIO(mpich_part_of_an_element);
    SCENARIO(mpich_wait_for_copy_of_send);
    SCENARIO(fatal_start_without_wait);
    SCENARIO(fatal_cancel_of_inactive_request);
    SCENARIO(fatal_buffered_send_without_room);
    SCENARIO(fatal_resized_type_not_committed);
    SCENARIO(mpich_freed_type_that_another_holds);
    SCENARIO(mpich_subarray_of_empty_array);
    SCENARIO(mpich_negative_colour);
    SCENARIO(mpich_disconnect_by_one_rank);
    SCENARIO(mpich_sync_by_the_writer);
    SCENARIO(mpich_representation_in_capitals);
    MPI_Win_free(&dynamic);
    MPI_Win_free(&win);
    MPI_Group_free(&world);
    SCENARIO(mpich_last_broadcast_skipped);
    SCENARIO(last_broadcast_without_root);
    MPI_Finalize();
    if (is_wrong("late_free_mem", argc, argv)) MPI_Free_mem(memory); // <- late_free_mem
}
