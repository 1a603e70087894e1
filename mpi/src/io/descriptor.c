#include "io/descriptor.h"

#include "io/failure.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* since Linux 5.14; older ones refuse it */
#endif

enum { SHORTEST_ANNOUNCED = 1 << 19 };

/* `result` is that of a system call. */
static int checked(const hwm_descriptor *file, const char *verb, long result)
{
    return result < 0 ? hwm_fail_on_file(verb, file->name, errno) : MPI_SUCCESS;
}

/* Other MPIs take the kind of file system from a prefix, which job scripts therefore have. */
static const char *path_of(const char *name)
{
    static const char *const prefixes[] = {"ufs:", "nfs:", "lustre:", "gpfs:"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return name + strlen(prefixes[i]);
    return name;
}

static char *absolute_path(const char *path)
{
    char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    if (!directory) return hwm_copy_text(path);
    char *joined = hwm_allocate(1, strlen(directory) + strlen(path) + 2);
    stpcpy(stpcpy(stpcpy(joined, directory), "/"), path);
    free(directory);
    return joined;
}

/* An NFS client remembers that a name was missing, until it opens the directory. */
static void refresh_directory(const char *path)
{
    char *copy = hwm_copy_text(path);
    int directory = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0) close(directory);
    free(copy);
}

/* A file that took the number of a closed standard stream would get whatever the program prints. */
static int open_above_standard_streams(const char *path, int flags, int permissions)
{
    int number = (int)TEMP_FAILURE_RETRY(open(path, flags, permissions));
    if (number < 0 || number > STDERR_FILENO) return number;
    int moved = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(number);
    return moved;
}

static int open_path(const char *path, int flags, int permissions, bool first)
{
    int number = open_above_standard_streams(path, flags, permissions);
    if (number >= 0 || first || errno != ENOENT) return number;
    refresh_directory(path);
    return open_above_standard_streams(path, flags, permissions);
}

/* Even under MPI_MODE_WRONLY it helps to be able to read: see io/image.h. */
static void open_in_mode(hwm_descriptor *file, int amode, int permissions, bool first)
{
    const char *path = path_of(file->name);
    int flags = O_CLOEXEC;
    if (first && amode & MPI_MODE_CREATE) flags |= O_CREAT | (amode & MPI_MODE_EXCL ? O_EXCL : 0);
    file->number = open_path(path, flags | (file->writable ? O_RDWR : O_RDONLY), permissions, first);
    file->readable = file->number >= 0;
    if (!file->readable && errno == EACCES && amode & MPI_MODE_WRONLY)
        file->number = open_path(path, flags | O_WRONLY, permissions, first);
}

hwm_file_system hwm_descriptor_system(const hwm_descriptor *file)
{
    struct statfs about;
    if (fstatfs(file->number, &about)) return HWM_ON_OTHER;
    switch (about.f_type) {
    case NFS_SUPER_MAGIC: return HWM_ON_NFS;
    case EXT4_SUPER_MAGIC: return HWM_ON_EXT4;
    case TMPFS_MAGIC:
    case XFS_SUPER_MAGIC: return HWM_ON_LOCAL;
    default: return HWM_ON_OTHER;
    }
}

int hwm_descriptor_open(hwm_descriptor *file, const char *name, int amode, int permissions, bool first)
{
    *file = (hwm_descriptor){.name = hwm_copy_text(name), .writable = !(amode & MPI_MODE_RDONLY)};
    if (first && amode & MPI_MODE_DELETE_ON_CLOSE) file->removal_path = absolute_path(path_of(name));
    open_in_mode(file, amode, permissions, first);
    struct stat status;
    if (file->number < 0 || fstat(file->number, &status)) return hwm_fail_on_file("open", name, errno);
    if (S_ISDIR(status.st_mode)) return hwm_fail_on_file("open", name, EISDIR);
    file->inode = status.st_ino;
    file->block_bytes = status.st_blksize;
    return MPI_SUCCESS;
}

/* A network file system may only now report that it had no space. After EINTR, Linux has closed the file too. */
int hwm_descriptor_close(hwm_descriptor *file)
{
    int result = close(file->number);
    file->number = -1;
    return result && errno == EINTR ? MPI_SUCCESS : checked(file, "close", result);
}

void hwm_descriptor_free(hwm_descriptor *file)
{
    if (file->number >= 0) close(file->number);
    free(file->name);
    free(file->removal_path);
}

int hwm_file_remove(const char *name)
{
    return unlink(path_of(name)) ? hwm_fail_on_file("delete", name, errno) : MPI_SUCCESS;
}

int hwm_descriptor_read(const hwm_descriptor *file, void *memory, int64_t bytes, int64_t offset, int64_t *done)
{
    for (int64_t at = 0, moved; at < bytes; at += moved, *done += moved) {
        moved = TEMP_FAILURE_RETRY(pread(file->number, (char *)memory + at, bytes - at, offset + at));
        if (moved <= 0) return checked(file, "read", moved);
    }
    return MPI_SUCCESS;
}

int hwm_descriptor_write(const hwm_descriptor *file, const void *memory, int64_t bytes, int64_t offset, int64_t *done)
{
    for (int64_t at = 0, moved; at < bytes; at += moved, *done += moved) {
        moved = TEMP_FAILURE_RETRY(pwrite(file->number, (const char *)memory + at, bytes - at, offset + at));
        if (moved <= 0) return hwm_fail_on_file("write to", file->name, moved ? errno : ENOSPC);
    }
    return MPI_SUCCESS;
}

/* ext4 fills blocks that it has already allocated nearly a third faster. If this fails, the write will say why. */
void hwm_descriptor_announce(const hwm_descriptor *file, hwm_file_range range)
{
    if (file->system == HWM_ON_EXT4 && range.high - range.low >= SHORTEST_ANNOUNCED)
        fallocate(file->number, FALLOC_FL_KEEP_SIZE, range.low, range.high - range.low);
}

/* Populating reports what would otherwise be a SIGBUS. */
char *hwm_descriptor_map(const hwm_descriptor *file, hwm_file_range range)
{
    int64_t skip = range.low % sysconf(_SC_PAGESIZE), bytes = range.high - range.low;
    if (fallocate(file->number, 0, range.low, bytes)) return NULL;
    char *pages = mmap(NULL, skip + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file->number, range.low - skip);
    if (pages == MAP_FAILED) return NULL;
    if (madvise(pages, skip + bytes, MADV_POPULATE_WRITE) == 0) return pages + skip;
    munmap(pages, skip + bytes);
    return NULL;
}

void hwm_descriptor_unmap(char *bytes, hwm_file_range range)
{
    int64_t skip = range.low % sysconf(_SC_PAGESIZE);
    munmap(bytes - skip, skip + range.high - range.low);
}

/* Unlike fstat, this makes an NFS client ask the server. No access uses the descriptor's own position. */
int hwm_descriptor_size(const hwm_descriptor *file, int64_t *bytes)
{
    *bytes = lseek(file->number, 0, SEEK_END);
    return checked(file, "find the size of", *bytes);
}

int hwm_descriptor_resize(const hwm_descriptor *file, int64_t bytes)
{
    return checked(file, "resize", TEMP_FAILURE_RETRY(ftruncate(file->number, bytes)));
}

int hwm_descriptor_reserve(const hwm_descriptor *file, int64_t bytes)
{
    int cause = bytes ? EINTR : 0;
    while (cause == EINTR) cause = posix_fallocate(file->number, 0, bytes);
    return cause ? hwm_fail_on_file("reserve space for", file->name, cause) : MPI_SUCCESS;
}

/* EINVAL comes from devices that store nothing, such as /dev/null. */
int hwm_descriptor_sync(const hwm_descriptor *file)
{
    long result = file->writable ? TEMP_FAILURE_RETRY(fsync(file->number)) : 0;
    return result && errno == EINVAL ? MPI_SUCCESS : checked(file, "store", result);
}

int hwm_descriptor_lock(const hwm_descriptor *file, hwm_file_range range, bool exclusive)
{
    int64_t page = sysconf(_SC_PAGESIZE), first = range.low & -page, last = (range.high - 1) | (page - 1);
    struct flock lock = {.l_type = exclusive ? F_WRLCK : F_RDLCK,
                         .l_whence = SEEK_SET,
                         .l_start = first,
                         .l_len = last == INT64_MAX ? 0 : last + 1 - first};
    return checked(file, "lock", TEMP_FAILURE_RETRY(fcntl(file->number, F_OFD_SETLKW, &lock)));
}

int hwm_descriptor_unlock(const hwm_descriptor *file)
{
    struct flock lock = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
    return checked(file, "unlock", TEMP_FAILURE_RETRY(fcntl(file->number, F_OFD_SETLK, &lock)));
}
