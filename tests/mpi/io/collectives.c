/* What collective buffering promises apart from the right bytes. */
#include "test_file.h"

#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know the calls on files */

/* Each rank starts its calls only after the one before it has returned from all of its own. */
void nonblocking_collectives_wait_for_no_rank(void)
{
    enum { CALLS = 20 };
    MPI_File file = open_new(hints_of("collective_buffering", "true", NULL));
    MPI_Request requests[CALLS];
    int values[CALLS], all[CALLS * 16];
    set_view(file, 0, MPI_INT, interleaved(1, MPI_INT), "native");
    if (check_rank > 0) MPI_Recv(NULL, 0, MPI_INT, check_rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < CALLS; i++) {
        values[i] = i * check_size + check_rank;
        MPI_File_iwrite_all(file, &values[i], 1, MPI_INT, &requests[i]);
    }
    if (check_rank + 1 < check_size) MPI_Send(NULL, 0, MPI_INT, check_rank + 1, 0, MPI_COMM_WORLD);
    if (check_rank % 2) MPI_Wait(&requests[CALLS - 1], MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    CHECK_EQUAL(get_contents(all, sizeof all), 4L * CALLS * check_size);
    for (int i = 0; i < CALLS * check_size; i++) CHECK_EQUAL(all[i], i);
    MPI_File_close(&file);
    MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

enum { STRIPE = 1 << 17, BYTES = 400001 };

/* Requires that no rank of another `group` has written to the same aligned `unit` as this one. */
static void check_units_are_not_shared(long unit, int group)
{
    long mine[] = {spy.writes ? spy.low / unit : -1, spy.writes ? (spy.high - 1) / unit : -1, group}, all[16][3];
    MPI_Allgather(mine, 3, MPI_LONG, all, 3, MPI_LONG, MPI_COMM_WORLD);
    for (int rank = 0; rank < check_size && spy.writes; rank++)
        CHECK(all[rank][2] == group || all[rank][1] < mine[0] || all[rank][0] > mine[1]);
}

void aggregators_write_whole_stripes_within_their_buffers(void)
{
    MPI_File file = open_new(hints_of("striping_unit", "131072", "cb_buffer_size", "65536", "cb_nodes", "2",
                                      "collective_buffering", "true", NULL));
    char *data = calloc(BYTES, 1);
    set_view(file, 1234, MPI_CHAR, interleaved(1, MPI_CHAR), "native");
    spy = (system_calls){0};
    MPI_File_write_all(file, data, BYTES, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(spy.largest <= 65536 && spy.reads == 0);
    check_units_are_not_shared(STRIPE, check_rank);
    long totals[] = {spy.writes > 0, spy.writes};
    MPI_Allreduce(MPI_IN_PLACE, totals, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(totals[0], check_size > 1 ? 2 : 1);
    CHECK_EQUAL(totals[1], (1234 + BYTES * check_size + 65535) / 65536);
    free(data);
    MPI_File_close(&file);
}

/* With no hints, and ranks whose blocks end within pages. */
void nodes_never_write_to_one_page(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_Comm node;
    char name[MPI_MAX_PROCESSOR_NAME], names[16][MPI_MAX_PROCESSOR_NAME];
    int leader = 0, length;
    MPI_Get_processor_name(name, &length);
    MPI_Allgather(name, sizeof name, MPI_CHAR, names, sizeof name, MPI_CHAR, MPI_COMM_WORLD);
    while (strcmp(names[leader], name) != 0) leader++;
    MPI_Comm_split(MPI_COMM_WORLD, leader, 0, &node);
    char *data = memset(malloc((long)BYTES * check_size), check_rank, BYTES);
    spy = (system_calls){0};
    MPI_File_write_at_all(file, (long)BYTES * check_rank, data, BYTES, MPI_CHAR, MPI_STATUS_IGNORE);
    check_units_are_not_shared(sysconf(_SC_PAGESIZE), leader);
    MPI_Allreduce(MPI_IN_PLACE, &spy.writes, 1, MPI_LONG, MPI_SUM, node);
    CHECK(spy.writes > 0);
    CHECK_EQUAL(get_contents(data, (long)BYTES * check_size), (long)BYTES * check_size);
    for (long i = 0; i < (long)BYTES * check_size; i += 100) CHECK_EQUAL(data[i], i / BYTES);
    free(data);
    MPI_Comm_free(&node);
    MPI_File_close(&file);
}

/* A list of the view's blocks would not fit in memory, and a round for each window would take hours. */
void sparse_and_huge_views_cost_only_their_data(void)
{
    MPI_File file = open_new(hints_of("collective_buffering", "true", "cb_buffer_size", "4096", NULL));
    MPI_Datatype huge;
    int values[] = {check_rank, 1, 2, 3}, back[4];
    MPI_Type_vector_c(1L << 33, 1, 1L << 26, MPI_INT, &huge);
    set_view(file, 4L * check_rank, MPI_INT, huge, "native");
    MPI_File_write_at_all(file, 1000, values, 4, MPI_INT, MPI_STATUS_IGNORE);
    spy = (system_calls){0};
    MPI_File_read_at_all(file, 1000, back, 4, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(memcmp(back, values, sizeof values) == 0 && spy.reads <= 4 && spy.largest <= 4L * check_size);
    MPI_File_close(&file);
}

/* The pieces overlap by as much as they leave out, so their sizes add up to the range. */
void holes_are_left_to_other_writers(void)
{
    MPI_File file = open_new(hints_of("collective_buffering", "true", NULL));
    MPI_Datatype ends;
    char text[4];
    put_contents("....", 4);
    MPI_Type_vector(2, 1, 3, MPI_CHAR, &ends);
    set_view(file, 0, MPI_CHAR, ends, "native");
    spy = (system_calls){0};
    MPI_File_write_at_all(file, 0, "ab", check_rank < 2 ? 2 : 0, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 0, "ab", 2, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(spy.largest == 1 && spy.reads == 0);
    CHECK(get_contents(text, 4) == 4 && memcmp(text, "a..b", 4) == 0);
    MPI_File_close(&file);
}

/* Independent writes at the same time, each of which has the others' bytes in its holes and extends the file. */
void interleaved_writers_keep_each_others_bytes(void)
{
    enum { CALLS = 100, LENGTH = 300 };
    static char found[CALLS * LENGTH * 16];
    for (int locking = 0; locking < 2; locking++) {
        MPI_File file = open_new(hints_of("halowave_locking", locking ? "true" : "false", NULL));
        char data[LENGTH];
        memset(data, 1 + check_rank, LENGTH);
        set_view(file, 0, MPI_CHAR, interleaved(1, MPI_CHAR), "native");
        spy = (system_calls){0};
        for (int call = 0; call < CALLS; call++) {
            MPI_Barrier(MPI_COMM_WORLD);
            MPI_File_write(file, data, LENGTH, MPI_CHAR, MPI_STATUS_IGNORE);
        }
        CHECK(locking ? spy.writes == CALLS : spy.reads == 0);
        CHECK_EQUAL(get_contents(found, sizeof found), (long)CALLS * LENGTH * check_size);
        for (int i = 0; i < CALLS * LENGTH * check_size; i++) CHECK_EQUAL(found[i], 1 + i % check_size);
        MPI_File_close(&file);
    }
}

void overlapping_views_can_be_read(void)
{
    MPI_File file;
    MPI_Info info = hints_of("collective_buffering", "true", NULL);
    MPI_Datatype repeating;
    MPI_Status status;
    char text[16] = {0};
    put_contents("abcde", 5);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, NAME, MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, info, &file));
    MPI_Type_indexed(2, (int[]){2, 2}, (int[]){0, check_rank % 2 ? 2 : 1}, MPI_CHAR, &repeating);
    set_view(file, 0, MPI_CHAR, repeating, "native");
    CHECK(!MPI_File_read_all(file, text, 12, MPI_CHAR, &status));
    CHECK(strcmp(text, check_rank % 2 ? "abcde" : "abbcdee") == 0);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), check_rank % 2 ? 5 : 7);
    MPI_Info_free(&info);
    MPI_File_close(&file);
}
