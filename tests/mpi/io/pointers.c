/* File pointers, and accesses that happen at the same time. */
#include "test_file.h"

#include <pthread.h>

static MPI_Offset position_after(MPI_File file, MPI_Offset offset, int whence)
{
    MPI_File_seek(file, offset, whence);
    MPI_File_get_position(file, &offset);
    return offset;
}

void the_individual_pointer_moves_in_etypes(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_Datatype pairs;
    MPI_Status status;
    short numbers[13], got[4] = {0};
    for (int i = 0; i < 13; i++) numbers[i] = (short)i;
    put_contents(numbers, 25);
    MPI_Type_vector(2, 2, 3, MPI_SHORT, &pairs); /* sees 1 2 4 5, 6 7 9 10, 11 and half of 12 */
    set_view(file, 2, MPI_SHORT, pairs, "native");
    CHECK_EQUAL(position_after(file, 0, MPI_SEEK_END), 10);
    CHECK_EQUAL(position_after(file, -8, MPI_SEEK_CUR), 2);
    MPI_File_read(file, got, 3, MPI_SHORT, &status);
    CHECK(got[0] == 4 && got[1] == 5 && got[2] == 6 && position_after(file, 0, MPI_SEEK_CUR) == 5);
    MPI_File_read_at(file, 0, got, 1, MPI_SHORT, &status);
    CHECK(got[0] == 1 && position_after(file, 0, MPI_SEEK_CUR) == 5);
    CHECK_EQUAL(position_after(file, 7, MPI_SEEK_SET), 7);
    MPI_File_read_all(file, got, 4, MPI_SHORT, &status);
    CHECK(count_of(&status, MPI_BYTE) == 5 && got[1] == 11 && position_after(file, 0, MPI_SEEK_CUR) == 11);
    set_view(file, 100, MPI_SHORT, MPI_SHORT, "native");
    CHECK(position_after(file, 0, MPI_SEEK_CUR) == 0 && position_after(file, 0, MPI_SEEK_END) == 0);
    MPI_File_close(&file);
}

enum { RECORDS = 50, MOST_WRITERS = 32 };

typedef struct writer {
    MPI_File file;
    int number;
} writer;

static void *write_records(void *argument)
{
    const writer *self = argument;
    for (int i = 0; i < RECORDS; i++) {
        int record[] = {self->number, i};
        MPI_Request request = MPI_REQUEST_NULL;
        if (i % 2)
            MPI_File_iwrite_shared(self->file, record, 2, MPI_INT, &request);
        else
            MPI_File_write_shared(self->file, record, 2, MPI_INT, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    }
    return NULL;
}

static void check_records(int writers)
{
    int records[MOST_WRITERS * RECORDS][2], next[MOST_WRITERS] = {0};
    CHECK_EQUAL(get_contents(records, sizeof records), 8L * writers * RECORDS);
    for (int i = 0; i < writers * RECORDS; i++) CHECK_EQUAL(records[i][1], next[records[i][0]]++);
    for (int i = 0; i < writers; i++) CHECK_EQUAL(next[i], RECORDS);
}

void the_shared_pointer_gives_every_record_a_place(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_Offset position;
    set_view(file, 0, MPI_INT, MPI_INT, "native");
    write_records(&(writer){file, check_rank});
    check_records(check_size);
    MPI_File_seek_shared(file, -3, MPI_SEEK_END);
    MPI_File_seek_shared(file, 1, MPI_SEEK_CUR);
    MPI_File_get_position_shared(file, &position);
    CHECK_EQUAL(position, 2 * RECORDS * check_size - 2);
    MPI_File_get_position(file, &position);
    CHECK_EQUAL(position, 0);
    MPI_File_close(&file);
}

enum { THREADS = 3 };

static int thread_count(void)
{
    int level;
    MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE ? THREADS : 1;
}

static void run_threads(void *(*work)(void *), writer *writers)
{
    pthread_t threads[THREADS];
    int count = thread_count();
    for (int i = 1; i < count; i++) pthread_create(&threads[i], NULL, work, &writers[i]);
    work(writers);
    for (int i = 1; i < count; i++) pthread_join(threads[i], NULL);
}

void threads_share_a_file(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    writer writers[THREADS];
    for (int i = 0; i < THREADS; i++) writers[i] = (writer){file, check_rank * thread_count() + i};
    run_threads(write_records, writers);
    check_records(check_size * thread_count());
    MPI_File_close(&file);
}

static void *write_and_read_back(void *argument)
{
    enum { ITEMS = 5000 };
    const writer *self = argument;
    int out[ITEMS], in[ITEMS];
    set_view(self->file, 0, MPI_INT, interleaved(3, MPI_INT), "native");
    for (int turn = 0; turn < 20; turn++) {
        for (int i = 0; i < ITEMS; i++) out[i] = i + turn * self->number;
        MPI_File_write_at_all(self->file, turn, out, ITEMS, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at_all_begin(self->file, turn, in, ITEMS, MPI_INT);
        MPI_File_read_at_all_end(self->file, in, MPI_STATUS_IGNORE);
        CHECK(memcmp(in, out, sizeof in) == 0);
    }
    return NULL;
}

void threads_make_collective_calls_on_files_of_their_own(void)
{
    int amode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_Info info = hints_of("cb_buffer_size", "8192", NULL);
    writer writers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        writers[i].number = 1 + check_rank * THREADS + i;
        CHECK(!MPI_File_open(MPI_COMM_WORLD, (char[]){(char)('a' + i), 0}, amode, info, &writers[i].file));
    }
    run_threads(write_and_read_back, writers);
    for (int i = 0; i < THREADS; i++) MPI_File_close(&writers[i].file);
    MPI_Info_free(&info);
}

void a_sequential_file_changes_its_view_where_it_stands(void)
{
    MPI_File file;
    int amode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE, numbers[64];
    CHECK(!MPI_File_open(MPI_COMM_WORLD, NAME, amode, MPI_INFO_NULL, &file));
    CHECK(!MPI_File_write_ordered(file, &check_rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native");
    CHECK(!MPI_File_write_ordered(file, (int[]){check_size + check_rank}, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(get_contents(numbers, sizeof numbers), 8L * check_size);
    for (int i = 0; i < 2 * check_size; i++) CHECK_EQUAL(numbers[i], i);
    CHECK_ERROR(MPI_File_write(file, numbers, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_ERROR(MPI_File_seek_shared(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL), MPI_ERR_ARG);
    MPI_File_close(&file);
}

/* All ranks write their own number over the same scattered items, far enough apart to take a system call each. */
void atomic_accesses_are_never_seen_in_part(void)
{
    enum { ITEMS = 100 };
    MPI_File file = open_new(hints_of("collective_buffering", "true", NULL));
    MPI_Datatype scattered;
    int items[ITEMS], atomic;
    MPI_Type_vector(ITEMS, 1, 3000, MPI_INT, &scattered);
    set_view(file, 0, MPI_INT, scattered, "native");
    MPI_File_get_atomicity(file, &atomic);
    CHECK(!atomic);
    MPI_File_set_atomicity(file, 1);
    MPI_File_get_atomicity(file, &atomic);
    CHECK(atomic);
    for (int turn = 0; turn < 60; turn++) {
        for (int i = 0; i < ITEMS; i++) items[i] = turn * check_size + check_rank;
        (turn % 4 ? MPI_File_write_at : MPI_File_write_at_all)(file, 0, items, ITEMS, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, items, ITEMS, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 1; i < ITEMS; i++) CHECK_EQUAL(items[i], items[0]);
    }
    MPI_File_close(&file);
}
