#include "output/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static hw_status failure(const char *verb, const char *path)
{
    return hw_error_set(HW_ERR_IO, "cannot %s %s: %s.", verb, path, strerror(errno));
}

/* A file that took the number of a closed standard stream would get whatever the program prints. */
static int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

hw_status hwi_file_open(const char *path, int flags, hwi_file *file)
{
    *file = (hwi_file){path, .descriptor = above_standard_streams(open(path, flags | O_CLOEXEC, 0666))};
    return file->descriptor >= 0 ? HW_OK : failure(flags == O_RDONLY ? "read" : "write", path);
}

hw_status hwi_file_close(hwi_file *file)
{
    const int descriptor = file->descriptor;
    file->descriptor = -1;
    return descriptor < 0 || close(descriptor) == 0 ? HW_OK : failure("write", file->path);
}

void hwi_file_share(hwi_file *file)
{
    struct statfs system;
    file->locks = fstatfs(file->descriptor, &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}

/* Taking a lock drops stale pages, and giving it up writes changed ones back. */
static hw_status set_lock(hwi_file file, short type, hw_index offset, hw_index bytes)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = bytes};
    if (!file.locks || bytes == 0 || TEMP_FAILURE_RETRY(fcntl(file.descriptor, F_OFD_SETLKW, &range)) == 0)
        return HW_OK;
    return failure(type == F_UNLCK ? "write" : "lock", file.path);
}

static hw_status write_bytes(hwi_file file, hw_index offset, const void *data, hw_index bytes)
{
    for (hw_index done = 0; done < bytes;) {
        const ssize_t more = pwrite(file.descriptor, (const char *)data + done, bytes - done, offset + done);
        if (more < 0 && errno != EINTR) return failure("write", file.path);
        done += hwi_max(more, 0);
    }
    return HW_OK;
}

static hw_status read_bytes(hwi_file file, hw_index offset, void *data, hw_index bytes)
{
    for (hw_index done = 0; done < bytes;) {
        const ssize_t more = pread(file.descriptor, (char *)data + done, bytes - done, offset + done);
        if (more == 0) return hw_error_set(HW_ERR_IO, "%s is damaged: it ends too early.", file.path);
        if (more < 0 && errno != EINTR) return failure("read", file.path);
        done += hwi_max(more, 0);
    }
    return HW_OK;
}

hw_status hwi_file_write(hwi_file file, hw_index offset, const void *data, hw_index bytes)
{
    HW_TRY(set_lock(file, F_WRLCK, offset, bytes));
    const hw_status status = write_bytes(file, offset, data, bytes);
    HW_TRY(set_lock(file, F_UNLCK, offset, bytes));
    return status;
}

hw_status hwi_file_read(hwi_file file, hw_index offset, void *data, hw_index bytes)
{
    HW_TRY(set_lock(file, F_RDLCK, offset, bytes));
    const hw_status status = read_bytes(file, offset, data, bytes);
    HW_TRY(set_lock(file, F_UNLCK, offset, bytes));
    return status;
}

hw_status hwi_file_truncate(hwi_file file, hw_index bytes)
{
    return TEMP_FAILURE_RETRY(ftruncate(file.descriptor, bytes)) == 0 ? HW_OK : failure("write", file.path);
}

/* `result` is that of fsync or fdatasync. A file system that cannot flush is no reason not to run. */
static bool is_flushed(int result)
{
    return result == 0 || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP;
}

hw_status hwi_file_flush(hwi_file file)
{
    return is_flushed(fdatasync(file.descriptor)) ? HW_OK : failure("write", file.path);
}

void hwi_file_start_flush(hwi_file file)
{
    /* Without a flag that waits, this leaves any error for the flush to report. */
    sync_file_range(file.descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

double hwi_file_free_space(hwi_file file)
{
    struct statvfs disk;
    if (fstatvfs(file.descriptor, &disk) != 0 || disk.f_blocks == 0) return INFINITY;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}

bool hwi_file_is_older(hwi_file file, hwi_file other)
{
    struct stat a, b;
    if (fstat(file.descriptor, &a) != 0 || fstat(other.descriptor, &b) != 0) return false;
    return a.st_mtime != b.st_mtime ? a.st_mtime < b.st_mtime : a.st_mtim.tv_nsec < b.st_mtim.tv_nsec;
}

bool hwi_file_has_one_name(hwi_file file)
{
    struct stat named;
    return lstat(file.path, &named) == 0 && S_ISREG(named.st_mode) && named.st_nlink == 1;
}

hw_status hwi_file_reserve(hwi_file file, hw_index bytes)
{
    /* posix_fallocate would imitate this on NFS 3 by writing to every block, which doubles the traffic. */
    while (fallocate(file.descriptor, 0, 0, bytes) != 0) {
        if (errno == EOPNOTSUPP || errno == ENOSYS) break;
        if (errno != EINTR) return failure("write", file.path);
    }
    return HW_OK;
}

bool hwi_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

hw_status hwi_path_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? HW_OK : failure("write", to);
}

hw_status hwi_path_remove(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT ? HW_OK : failure("remove", path);
}

static int open_directory_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

hw_status hwi_path_flush_directory(const char *path)
{
    const int directory = open_directory_of(path);
    /* A directory that may be written but not read cannot be opened. */
    const bool done = directory < 0 ? errno == EACCES : is_flushed(fsync(directory));
    const hw_status status = done ? HW_OK : failure("flush the directory of", path);
    if (directory >= 0) close(directory);
    return status;
}

void hwi_path_refresh_directory(const char *path)
{
    const int directory = open_directory_of(path);
    if (directory >= 0) close(directory);
}

static bool still_named(hwi_file file)
{
    struct stat held, named;
    return fstat(file.descriptor, &held) == 0 && stat(file.path, &named) == 0 && held.st_ino == named.st_ino;
}

hw_status hwi_lock_take(const char *path, const char *output, hwi_file *lock)
{
    /* A run that has just been killed may take a moment to die. */
    enum { TRIES = 50, PAUSE_NANOSECONDS = 20000000 };
    for (int attempt = 0; attempt < TRIES; attempt++) {
        if (hwi_file_open(path, O_RDWR | O_CREAT, lock) != HW_OK) return failure("write", output);
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        /* Any other error means a file system without locks, which is no reason not to run. */
        const bool busy = fcntl(lock->descriptor, F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
        if (!busy && still_named(*lock)) return HW_OK;
        hwi_file_close(lock);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    return hw_error_set(HW_ERR_IO, "another run is writing %s. Wait for it, or choose another name.", output);
}

void hwi_lock_release(hwi_file *lock)
{
    if (lock->descriptor >= 0) unlink(lock->path);
    hwi_file_close(lock);
}
