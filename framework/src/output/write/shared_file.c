#include "output/write/shared_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static hw_status checked(const hwi_shared_file *file, int error)
{
    if (error == MPI_SUCCESS) return HW_OK;
    char reason[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(error, reason, &length);
    for (char *end = reason; (end = strchr(end, '\n'));) *end = ' ';
    return hw_error_set(HW_ERR_IO, "cannot write %s: %s.", file->name, reason);
}

/* Bytes that no other file has, and where they are. Neither a name nor an inode number tells a file from one that an
 * earlier run left on a node's own disk, or from the last checkpoint, under whose old name an NFS client may find it.
 */
typedef struct {
    hw_index offset;
    struct timespec now;
} marker;

static hw_status append_marker(const hwi_shared_file *file, hwi_file *own, marker *mark)
{
    if (!file->on_one_node) hwi_file_share(own);
    mark->offset = lseek(own->descriptor, 0, SEEK_END);
    clock_gettime(CLOCK_REALTIME, &mark->now);
    HW_TRY(hwi_file_write(*own, mark->offset, &mark->now, sizeof mark->now));
    return file->on_one_node ? HW_OK : hwi_file_flush(*own);
}

static hw_status find_marker(const hwi_shared_file *file, const char *path, const marker *mark, int rank)
{
    hwi_path_refresh_directory(path);
    hwi_file seen;
    struct timespec found = {0};
    if (hwi_file_open(path, O_RDONLY, &seen) == HW_OK) hwi_file_read(seen, mark->offset, &found, sizeof found);
    hwi_file_close(&seen);
    if (memcmp(&found, &mark->now, sizeof found) == 0) return HW_OK;
    char node[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(node, &length);
    return hw_error_set(
        HW_ERR_IO,
        "cannot write %s: rank %d, on %s, does not see the file that rank 0 has made. Every rank writes "
        "its part, so choose a folder that all of them share.",
        file->name, rank, node);
}

static hw_status require_same_file(const hwi_shared_file *file, const char *path, hwi_file *own)
{
    int rank, ranks;
    MPI_Comm_rank(file->comm, &rank);
    MPI_Comm_size(file->comm, &ranks);
    if (ranks == 1) return HW_OK;
    marker mark = {0};
    hw_status status = hw_error_agree(file->comm, rank == 0 ? append_marker(file, own, &mark) : HW_OK);
    MPI_Bcast(&mark, sizeof mark, MPI_BYTE, 0, file->comm);
    if (status == HW_OK) status = hw_error_agree(file->comm, rank > 0 ? find_marker(file, path, &mark, rank) : HW_OK);
    const hw_status removal = hw_error_agree(file->comm, rank == 0 ? hwi_file_truncate(*own, mark.offset) : HW_OK);
    return status != HW_OK ? status : removal;
}

/* All else is left to the MPI, which knows its file system. Ranks on one node share a page cache, even on NFS. */
static hw_status open_as(hwi_shared_file *file, const char *name)
{
    MPI_Info hints;
    MPI_Info_create(&hints);
    if (file->on_one_node) MPI_Info_set(hints, "halowave_locking", "false");
    const int error = MPI_File_open(file->comm, name, MPI_MODE_RDWR, hints, &file->handle);
    MPI_Info_free(&hints);
    if (error == MPI_SUCCESS)
        MPI_File_set_errhandler(file->handle, MPI_ERRORS_RETURN);
    else
        file->handle = MPI_FILE_NULL;
    return hw_error_agree(file->comm, checked(file, error));
}

static hw_status open_by_descriptor(hwi_shared_file *file, const char *path)
{
    hwi_file own;
    hw_status status = hw_error_agree(file->comm, hwi_file_open(path, O_RDONLY, &own));
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", own.descriptor);
    if (status == HW_OK) status = open_as(file, name);
    hwi_file_close(&own);
    return status;
}

/* To MPI, what comes before a colon may name a kind of file system, as in nfs:FILE. MPICH 4.0 and its kin refuse any
 * other colon. */
hw_status hwi_shared_open(hwi_shared_file *file, const char *path, hwi_file *own)
{
    HW_TRY(require_same_file(file, path, own));
    char name[PATH_MAX + 2];
    snprintf(name, sizeof name, "%s%s", *path == '/' ? "" : "./", path);
    const hw_status status = open_as(file, name);
    return status != HW_OK && strchr(path, ':') ? open_by_descriptor(file, path) : status;
}

hw_status hwi_shared_write(hwi_shared_file *file, hw_index offset, MPI_Datatype place, const void *data, int count,
                           MPI_Datatype memory)
{
    const int unset = MPI_File_set_view(file->handle, offset, MPI_BYTE, place, "native", MPI_INFO_NULL);
    MPI_Status outcome;
    const int error = MPI_File_write_all(file->handle, data, unset ? 0 : count, memory, &outcome);
    HW_TRY(checked(file, unset ? unset : error));
    int written = 0;
    if (count > 0) MPI_Get_count(&outcome, memory, &written);
    if (written == count) return HW_OK;
    return hw_error_set(HW_ERR_IO, "cannot write %s: MPI wrote only a part. Is the disk full?", file->name);
}

hw_status hwi_shared_sync(hwi_shared_file *file)
{
    if (file->handle == MPI_FILE_NULL || file->on_one_node) return HW_OK;
    return hw_error_agree(file->comm, checked(file, MPI_File_sync(file->handle)));
}

hw_status hwi_shared_close(hwi_shared_file *file)
{
    if (file->handle == MPI_FILE_NULL) return HW_OK;
    const hw_status status = hwi_shared_sync(file);
    const int error = MPI_File_close(&file->handle);
    file->handle = MPI_FILE_NULL;
    return status != HW_OK ? status : hw_error_agree(file->comm, checked(file, error));
}

void hwi_shared_release(hwi_shared_file *file)
{
    if (file->handle != MPI_FILE_NULL) MPI_File_close(&file->handle);
    file->handle = MPI_FILE_NULL;
}
