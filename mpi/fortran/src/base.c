#include "base.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

void *hwm_allocate(MPI_Count count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size);
    if (memory) return memory;
    fprintf(stderr, "halowave MPI: no memory for %lld Fortran arguments of %zu bytes\n", (long long)count, size);
    abort();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void hwm_lock(void)
{
    pthread_mutex_lock(&mutex);
}

void hwm_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

typedef struct interned {
    size_t size;
    char bytes[];
} interned;

static int compare_interned(const void *first, const void *second)
{
    const interned *a = first, *b = second;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->bytes, b->bytes, a->size);
}

void *hwm_intern(const void *bytes, size_t size)
{
    static void *tree;
    interned *copy = hwm_allocate(1, sizeof *copy + size);
    copy->size = size;
    memcpy(copy->bytes, bytes, size);
    hwm_lock();
    interned *kept = *(interned **)tsearch(copy, &tree, compare_interned);
    hwm_unlock();
    if (kept != copy) free(copy);
    return kept->bytes;
}

int hwm_error_code(int error_class, const char *format, ...)
{
    static _Atomic int codes[MPI_ERR_ABI + 1];
    int code = codes[error_class];
    if (!code && PMPI_Add_error_code(error_class, &code) != MPI_SUCCESS) return error_class;
    codes[error_class] = code;
    char text[MPI_MAX_ERROR_STRING];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    PMPI_Add_error_string(code, text);
    return code;
}

static void end_job(int error)
{
    char text[MPI_MAX_ERROR_STRING];
    PMPI_Error_string(error, text, &(int){0});
    fprintf(stderr, "%s\n", text);
    PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

void hwm_raise_without_object(int error)
{
    int initialised, finalised;
    PMPI_Initialized(&initialised);
    PMPI_Finalized(&finalised);
    if (!initialised || finalised) end_job(error); /* with only sessions, such errors are fatal */
    /* As in the library, MPI_COMM_WORLD stands in while MPI_COMM_SELF has its first handler. */
    MPI_Errhandler handler;
    PMPI_Comm_get_errhandler(MPI_COMM_SELF, &handler);
    MPI_Comm comm = handler == MPI_ERRORS_ARE_FATAL ? MPI_COMM_WORLD : MPI_COMM_SELF;
    PMPI_Errhandler_free(&handler);
    PMPI_Comm_call_errhandler(comm, error);
}
