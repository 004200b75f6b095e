// Tests and looks at several requests, the fields of a status, and partitions.
// pes: 3
// expect: ok
#include "forms.h"

static void send_tag(int tag) { MPI_Send(sent + tag, 1, MPI_INT, right, tag, WORLD); }

// Request 0 is null. The barriers keep a message back until everyone has looked.
static void several(void) {
    MPI_Request requests[3] = {MPI_REQUEST_NULL};
    MPI_Status status, statuses[3];
    int flag, index, count, indices[3];
    for (int tag = 1; tag < 3; tag++) MPI_Irecv(got + tag, 1, MPI_INT, left, tag, WORLD, &requests[tag]);
    CHECK(!MPI_Request_get_status(requests[1], &flag, &status) && !flag);
    CHECK(!MPI_Request_get_status_any(3, requests, &index, &flag, &status) && !flag && index == MPI_UNDEFINED);
    CHECK(!MPI_Request_get_status_some(3, requests, &count, indices, statuses) && count == 0);
    CHECK(!MPI_Testsome(3, requests, &count, indices, statuses) && count == 0);
    CHECK(!MPI_Testany(3, requests, &index, &flag, &status) && !flag && index == MPI_UNDEFINED);
    MPI_Barrier(WORLD);

    send_tag(2);
    while (!flag) MPI_Request_get_status_any(3, requests, &index, &flag, &status);
    CHECK(index == 2 && status.MPI_TAG == 2);
    CHECK(!MPI_Request_get_status(requests[2], &flag, statuses) && flag && statuses[0].MPI_SOURCE == left);
    CHECK(!MPI_Request_get_status_some(3, requests, &count, indices, statuses) && count == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 2);
    CHECK(!MPI_Request_get_status_all(3, requests, &flag, statuses) && !flag);
    CHECK(!MPI_Testall(3, requests, &flag, statuses) && !flag && requests[2] != MPI_REQUEST_NULL);
    do MPI_Testsome(3, requests, &count, indices, statuses);
    while (count == 0);
    CHECK(count == 1 && indices[0] == 2 && statuses[0].MPI_TAG == 2 && requests[2] == MPI_REQUEST_NULL);
    MPI_Barrier(WORLD);

    send_tag(1);
    while (!flag) MPI_Request_get_status_all(3, requests, &flag, statuses);
    CHECK(statuses[0].MPI_TAG == MPI_ANY_TAG && statuses[1].MPI_TAG == 1 && requests[1] != MPI_REQUEST_NULL);
    for (flag = statuses[1].MPI_TAG = 0; !flag;) MPI_Testall(3, requests, &flag, statuses);
    CHECK(statuses[1].MPI_TAG == 1 && requests[1] == MPI_REQUEST_NULL);
    CHECK(!MPI_Testsome(3, requests, &count, indices, statuses) && count == MPI_UNDEFINED);

    MPI_Irecv(got + 3, 1, MPI_INT, left, 3, WORLD, &requests[2]);
    send_tag(3);
    for (flag = 0; !flag;) MPI_Testany(3, requests, &index, &flag, &status);
    CHECK(index == 2 && status.MPI_TAG == 3 && requests[2] == MPI_REQUEST_NULL);
    expect(1, left, 1, 3);
    ARRIVED();
    clear(want);
}

static void fields(void) {
    MPI_Status status = {0};
    int value;
    MPI_Status_set_source(&status, 1), MPI_Status_set_tag(&status, 2), MPI_Status_set_error(&status, MPI_ERR_TRUNCATE);
    CHECK(status.MPI_SOURCE == 1 && status.MPI_TAG == 2 && status.MPI_ERROR == MPI_ERR_TRUNCATE);
    CHECK(!MPI_Status_get_source(&status, &value) && value == 1);
    CHECK(!MPI_Status_get_tag(&status, &value) && value == 2);
    CHECK(!MPI_Status_get_error(&status, &value) && value == MPI_ERR_TRUNCATE);
    for (int cancelled = 1; cancelled >= 0; cancelled--)
        CHECK(!MPI_Status_set_cancelled(&status, cancelled) && !MPI_Test_cancelled(&status, &value) && value == cancelled);

    MPI_Count many = 5000000000, count;
    MPI_Status_set_elements_c(&status, MPI_INT, many);
    CHECK(!MPI_Get_count_c(&status, pair, &count) && count == many / 2 && count_of(&status, MPI_INT) == MPI_UNDEFINED);
    CHECK(!MPI_Get_elements_x(&status, pair, &count) && count == many);
    MPI_Status_set_elements_x(&status, pair, many + 1);
    CHECK(!MPI_Get_elements_c(&status, pair, &count) && count == many + 1);
    CHECK(!MPI_Get_count_c(&status, pair, &count) && count == MPI_UNDEFINED);
}

static void partitions(void) {
    MPI_Request requests[2];
    MPI_Psend_init(sent, 5, 2, MPI_INT, right, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(got, 2, 5, MPI_INT, left, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_list(2, (int[]){4, 0}, requests[0]);
    MPI_Pready_range(1, 3, requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    expect(0, left, 0, 10);
    ARRIVED();
    MPI_Request_free(&requests[0]), MPI_Request_free(&requests[1]);
}

int main(void) {
    start_with_data();
    several();
    fields();
    partitions();
    return finish_with_data();
}
