#include "test_file.h"

#include <errno.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know the calls on files */

#define CHECK_FAILURE(call, class, words) \
    do {                                  \
        int code_ = call;                 \
        CHECK_ERROR(code_, class);        \
        CHECK(says(code_, words));        \
    } while (0)

static int try_to_open(const char *name, int amode)
{
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, name, amode, MPI_INFO_NULL, &file);
    CHECK(file == MPI_FILE_NULL);
    return code;
}

void files_that_cannot_be_opened_give_their_class(void)
{
    char long_name[600] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    CHECK_FAILURE(try_to_open(NAME, MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE, "cannot open \"data\": No such file");
    CHECK_FAILURE(MPI_File_delete(NAME, MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "cannot delete \"data\"");
    CHECK_FAILURE(try_to_open(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "Is a directory");
    CHECK_FAILURE(try_to_open(long_name, MPI_MODE_RDONLY), MPI_ERR_BAD_FILE, "xxx\": File name too long");
    CHECK_ERROR(try_to_open("", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
    CHECK_ERROR(try_to_open(NAME, MPI_MODE_CREATE), MPI_ERR_AMODE);
    CHECK_ERROR(try_to_open(NAME, MPI_MODE_CREATE | MPI_MODE_RDONLY), MPI_ERR_AMODE);
    CHECK_ERROR(try_to_open(NAME, MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE);
    put_contents("", 0);
    CHECK_ERROR(try_to_open(NAME, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR), MPI_ERR_FILE_EXISTS);
    if (check_size > 1) {
        CHECK_ERROR(try_to_open(NAME, check_rank ? MPI_MODE_RDWR : MPI_MODE_RDONLY), MPI_ERR_NOT_SAME);
        CHECK_FAILURE(try_to_open(check_rank == 1 ? "other" : NAME, MPI_MODE_CREATE | MPI_MODE_RDWR),
                      MPI_ERR_NO_SUCH_FILE, "all ranks must see the same file");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(check_rank != 0 || !MPI_File_delete(NAME, MPI_INFO_NULL));
}

static int try_view(MPI_File file, MPI_Datatype etype, MPI_Aint first, MPI_Aint second)
{
    MPI_Datatype type;
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){first, second}, MPI_INT, &type);
    CHECK_ERROR(MPI_File_set_view(file, 0, etype, type, "native", MPI_INFO_NULL), MPI_ERR_TYPE);
    MPI_Type_commit(&type);
    int code = MPI_File_set_view(file, 0, etype, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    return code;
}

void wrong_arguments_give_their_class(void)
{
    MPI_File file = open_new(MPI_INFO_NULL), other;
    MPI_Status status;
    int data[2] = {0};
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_FAILURE(try_view(file, MPI_INT, -4, 0), MPI_ERR_IO, "negative displacement -4");
    CHECK_FAILURE(try_view(file, MPI_INT, 8, 0), MPI_ERR_IO, "decrease");
    CHECK_FAILURE(try_view(file, MPI_INT, 0, 2), MPI_ERR_IO, "overlap");
    CHECK_FAILURE(try_view(file, MPI_LONG_DOUBLE, 0, 4), MPI_ERR_TYPE, "whole number of etypes");
    CHECK_ERROR(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "ascii", MPI_INFO_NULL), MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK_ERROR(try_view(file, MPI_INT, 0, 8), MPI_SUCCESS);
    CHECK_ERROR(MPI_File_write(file, data, 3, MPI_CHAR, &status), MPI_ERR_TYPE);
    CHECK_ERROR(MPI_File_write_at(file, -1, data, 1, MPI_INT, &status), MPI_ERR_ARG);
    CHECK_FAILURE(MPI_File_write_at(file, INT64_MAX / 5, data, 1, MPI_INT, &status), MPI_ERR_ARG, "outside any file");
    CHECK_ERROR(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_seek_shared(file, -1, MPI_SEEK_SET), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_seek(file, 0, 0), MPI_ERR_ARG);
    CHECK_FAILURE(MPI_File_read_all_end(file, data, &status), MPI_ERR_IO, "no split collective has begun");
    CHECK(!MPI_File_read_all_begin(file, data, 1, MPI_INT));
    CHECK_FAILURE(MPI_File_read_all_begin(file, data + 1, 1, MPI_INT), MPI_ERR_IO, "has not ended");
    CHECK_FAILURE(MPI_File_write_all_end(file, data, &status), MPI_ERR_IO, "another kind");
    CHECK(!MPI_File_read_all_end(file, data, &status));

    CHECK(!MPI_File_open(MPI_COMM_SELF, NAME, MPI_MODE_RDONLY, MPI_INFO_NULL, &other));
    CHECK_ERROR(MPI_File_write(other, data, 1, MPI_INT, &status), MPI_ERR_READ_ONLY);
    CHECK_ERROR(MPI_File_set_size(other, 1), MPI_ERR_READ_ONLY);
    MPI_File_close(&other);
    CHECK(!MPI_File_open(MPI_COMM_SELF, NAME, MPI_MODE_WRONLY, MPI_INFO_NULL, &other));
    CHECK_ERROR(MPI_File_read(other, data, 1, MPI_INT, &status), MPI_ERR_ACCESS);
    MPI_File_close(&other);
    CHECK_EQUAL(get_contents(data, 0), 0);
    other = file;
    MPI_File_close(&file);
    CHECK_ERROR(MPI_File_sync(other), MPI_ERR_FILE);
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_FILE);
}

void a_full_disk_fails_every_form(void)
{
    static const char words[] = "cannot write to \"/dev/full\": No space left on device";
    MPI_File file;
    MPI_Status status;
    MPI_Request request;
    MPI_Info info = hints_of("collective_buffering", "true", NULL);
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, info, &file));
    CHECK_FAILURE(MPI_File_write(file, "x", 1, MPI_CHAR, &status), MPI_ERR_NO_SPACE, words);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), 0);
    CHECK_FAILURE(MPI_File_write_ordered(file, "x", 1, MPI_CHAR, &status), MPI_ERR_NO_SPACE, words);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), 0);
    CHECK(!MPI_File_iwrite_shared(file, "x", 1, MPI_CHAR, &request));
    CHECK_ERROR(MPI_File_delete("missing", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    CHECK_FAILURE(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE, words);
    CHECK(!MPI_File_iwrite_at_all(file, check_rank, "x", 1, MPI_CHAR, &request));
    CHECK_FAILURE(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS, words);
    CHECK_ERROR(status.MPI_ERROR, MPI_ERR_NO_SPACE);
    CHECK(!MPI_File_write_all_begin(file, "x", 1, MPI_CHAR));
    CHECK_FAILURE(MPI_File_write_all_end(file, "x", &status), MPI_ERR_NO_SPACE, words);
    CHECK(!MPI_File_write_all_begin(file, "x", 1, MPI_CHAR));
    CHECK_FAILURE(MPI_File_close(&file), MPI_ERR_NO_SPACE, words);
    MPI_Info_free(&info);
}

static void system_calls_fail_on_the_last_rank(MPI_File file, const char *buffering)
{
    enum { BYTES = 1 << 18 };
    static const int causes[][2] = {
        {EDQUOT, MPI_ERR_QUOTA}, {EROFS, MPI_ERR_READ_ONLY}, {EACCES, MPI_ERR_ACCESS}, {EIO, MPI_ERR_IO}};
    static char data[BYTES];
    MPI_Info info = hints_of("collective_buffering", buffering, "cb_buffer_size", "65536", "cb_nodes", "99", NULL);
    MPI_File_set_info(file, info);
    MPI_Info_free(&info);
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        spy.failure = check_rank == check_size - 1 ? causes[i][0] : 0;
        const char *words = strerror(causes[i][0]);
        MPI_Offset offset = (long)BYTES * (check_size - 1 - check_rank);
        CHECK_FAILURE(MPI_File_write_at_all(file, offset, data, BYTES, MPI_CHAR, MPI_STATUS_IGNORE), causes[i][1],
                      words);
        CHECK_FAILURE(MPI_File_read_at_all(file, offset, data, BYTES, MPI_CHAR, MPI_STATUS_IGNORE), causes[i][1],
                      words);
    }
    spy.failure = 0;
}

void a_failure_on_one_rank_reaches_all(void)
{
    MPI_File file = open_new(MPI_INFO_NULL);
    MPI_Request request;
    bool wrong = check_rank == check_size - 1;
    int count = wrong ? -1 : 1;
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_FAILURE(MPI_File_write_all(file, "x", count, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_COUNT,
                  wrong ? "MPI_File_write_all: count = -1" : "MPI_File_write_all: on rank");
    CHECK_ERROR(MPI_File_write_ordered(file, "x", count, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_File_iwrite_all(file, "x", count, MPI_CHAR, &request), wrong ? MPI_ERR_COUNT : MPI_SUCCESS);
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), wrong ? MPI_SUCCESS : MPI_ERR_COUNT);
    CHECK_ERROR(MPI_File_set_view(file, 2L * count, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL), MPI_ERR_ARG);
    CHECK_ERROR(MPI_File_set_size(file, count), MPI_ERR_ARG);
    CHECK_EQUAL(get_contents(&count, 0), 0);
    CHECK_ERROR(MPI_File_set_size(file, check_rank), check_size > 1 ? MPI_ERR_NOT_SAME : MPI_SUCCESS);
    CHECK_ERROR(MPI_File_set_atomicity(file, check_rank), check_size > 1 ? MPI_ERR_NOT_SAME : MPI_SUCCESS);
    system_calls_fail_on_the_last_rank(file, "true");
    system_calls_fail_on_the_last_rank(file, "false");
    CHECK(!MPI_File_close(&file));
}

static MPI_File handled_file;
static int handled_class;

static void handle(MPI_File *file, int *code, ...)
{
    handled_file = *file;
    handled_class = check_class(*code);
}

void errors_go_to_the_handler_of_the_file(void)
{
    MPI_Errhandler handler, found;
    MPI_File file;
    MPI_Request request;
    MPI_File_create_errhandler(handle, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    try_to_open(NAME, MPI_MODE_RDONLY);
    CHECK(handled_file == MPI_FILE_NULL && handled_class == MPI_ERR_NO_SUCH_FILE);
    MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_File_get_errhandler(file, &found);
    CHECK(found == handler);
    MPI_Errhandler_free(&found);
    MPI_Errhandler_free(&handler);
    MPI_File_iwrite(file, "x", 1, MPI_CHAR, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(handled_file == file && handled_class == MPI_ERR_NO_SPACE);
    CHECK(!MPI_File_call_errhandler(file, MPI_ERR_QUOTA) && handled_class == MPI_ERR_QUOTA);
    MPI_File_close(&file);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
