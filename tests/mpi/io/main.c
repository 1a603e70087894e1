#include "test_file.h"

#include <stdarg.h>
#include <unistd.h>

MPI_Info hints_of(const char *key, ...)
{
    MPI_Info info;
    MPI_Info_create(&info);
    va_list rest;
    va_start(rest, key);
    for (; key; key = va_arg(rest, const char *)) MPI_Info_set(info, key, va_arg(rest, const char *));
    va_end(rest);
    return info;
}

MPI_File open_new(MPI_Info info)
{
    MPI_File file;
    int amode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, NAME, amode, info, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    if (info != MPI_INFO_NULL) MPI_Info_free(&info);
    return file;
}

void set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep)
{
    MPI_Type_commit(&filetype);
    CHECK_ERROR(MPI_File_set_view(file, displacement, etype, filetype, datarep, MPI_INFO_NULL), MPI_SUCCESS);
    if (filetype != etype) MPI_Type_free(&filetype);
}

MPI_Datatype interleaved(int length, MPI_Datatype type)
{
    MPI_Datatype made;
    MPI_Type_create_subarray(1, (int[]){length * check_size}, &length, (int[]){length * check_rank}, MPI_ORDER_C, type,
                             &made);
    return made;
}

void put_contents(const void *data, long bytes)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (check_rank == 0) {
        FILE *file = fopen(NAME, "r+");
        if (!file) file = fopen(NAME, "w");
        CHECK(file && (long)fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0 && truncate(NAME, bytes) == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

long get_contents(void *data, long capacity)
{
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *file = fopen(NAME, "r");
    CHECK(file);
    long bytes = (long)fread(data, 1, capacity, file);
    CHECK(fgetc(file) == EOF);
    fclose(file);
    MPI_Barrier(MPI_COMM_WORLD);
    return bytes;
}

MPI_Count count_of(const MPI_Status *status, MPI_Datatype type)
{
    MPI_Count count;
    MPI_Get_count_c(status, type, &count);
    return count;
}

bool says(int code, const char *words)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    if (!strstr(text, words)) fprintf(stderr, "The error is: %s\n", text);
    return strstr(text, words);
}

static char folder[] = "files-XXXXXX";

static void enter_folder(void)
{
    CHECK(check_rank != 0 || mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK(chdir(folder) == 0);
}

/* Fails if a file is left. */
static void leave_folder(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(chdir("..") == 0 && (check_rank != 0 || rmdir(folder) == 0));
    memcpy(strchr(folder, '-'), "-XXXXXX", sizeof "-XXXXXX");
}

#define IN_FOLDER(name)                \
    static void name##_in_folder(void) \
    {                                  \
        enter_folder();                \
        name();                        \
        leave_folder();                \
    }
EACH_CASE(IN_FOLDER)

#define LIST_CASE(name) {#name, name##_in_folder},
static const check_case cases[] = {EACH_CASE(LIST_CASE)};

int main(int argc, char **argv)
{
    return CHECK_MAIN(argc, argv, getenv("TEST_THREADS") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, cases);
}
