/* Preloaded, it makes each process a client of NFS for the files of out.h5: it caches whole pages, does not notice
 * other clients' writes until it takes a lock, and writes changed pages back whole at a lock, an unlock, a flush or a
 * close. It notes each write in the file writes.log, as "NODE INODE OFFSET BYTES". */
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { PAGE = 4096 };

typedef struct page {
    struct page *next;
    ino_t inode;
    off_t start;
    int writer; /* The descriptor through which it has changed, or -1. */
    char bytes[PAGE];
} page;

/* Only one thread uses the files. */
static page *cache;

/* Only the descriptors of the library and of MPI-IO are closed on exec; HDF5's are not. */
static bool is_mounted(int descriptor, struct stat *file)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/out.h5") && !strstr(path, ".lock") &&
           syscall(SYS_fcntl, descriptor, F_GETFD) == FD_CLOEXEC && fstat(descriptor, file) == 0;
}

static page *find_page(int descriptor, ino_t inode, off_t start)
{
    page *found = cache;
    while (found && (found->inode != inode || found->start != start)) found = found->next;
    if (found) return found;
    found = malloc(sizeof *found);
    *found = (page){cache, inode, start, -1, {0}};
    syscall(SYS_pread64, descriptor, found->bytes, PAGE, start);
    return cache = found;
}

static void write_back(int descriptor, bool forget)
{
    struct stat file;
    if (!is_mounted(descriptor, &file)) return;
    for (page **link = &cache, *each; (each = *link);) {
        if (each->inode == file.st_ino && each->writer >= 0) {
            syscall(SYS_pwrite64, each->writer, each->bytes, PAGE, each->start);
            each->writer = -1;
        }
        if (each->inode == file.st_ino && forget) {
            *link = each->next;
            free(each);
        } else {
            link = &each->next;
        }
    }
}

/* A page at a time. The last, which the file does not fill, is not cached. */
static ssize_t transfer(long call, int descriptor, char *memory, size_t bytes, off_t offset)
{
    struct stat file;
    const off_t start = offset / PAGE * PAGE;
    if (!is_mounted(descriptor, &file) || start + PAGE > file.st_size)
        return syscall(call, descriptor, memory, bytes, offset);
    page *cached = find_page(descriptor, file.st_ino, start);
    const size_t room = start + PAGE - offset, moved = bytes < room ? bytes : room;
    if (call == SYS_pwrite64) {
        memcpy(cached->bytes + (offset - start), memory, moved);
        cached->writer = descriptor;
    } else {
        memcpy(memory, cached->bytes + (offset - start), moved);
    }
    return (ssize_t)moved;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t pread(int descriptor, void *memory, size_t bytes, off_t offset)
{
    return transfer(SYS_pread64, descriptor, memory, bytes, offset);
}

ssize_t pwrite(int descriptor, const void *memory, size_t bytes, off_t offset)
{
    const ssize_t moved = transfer(SYS_pwrite64, descriptor, (char *)memory, bytes, offset);
    struct stat file;
    if (!is_mounted(descriptor, &file)) return moved;
    const int log = open("writes.log", O_WRONLY | O_CREAT | O_APPEND, 0666);
    dprintf(log, "%s %ld %ld %ld\n", getenv("SLURMD_NODENAME"), (long)file.st_ino, (long)offset, (long)moved);
    syscall(SYS_close, log);
    return moved;
}

int fstatfs(int descriptor, struct statfs *system)
{
    struct stat file;
    const int result = (int)syscall(SYS_fstatfs, descriptor, system);
    if (is_mounted(descriptor, &file)) system->f_type = NFS_SUPER_MAGIC;
    return result;
}

int fcntl(int descriptor, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    const struct flock *argument = va_arg(rest, const struct flock *);
    va_end(rest);
    const bool is_lock = command == F_OFD_SETLK || command == F_OFD_SETLKW;
    if (is_lock) write_back(descriptor, argument->l_type != F_UNLCK);
    return (int)syscall(SYS_fcntl, descriptor, command, argument);
}

int fsync(int descriptor)
{
    write_back(descriptor, false);
    return 0;
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}

int close(int descriptor)
{
    write_back(descriptor, true);
    return (int)syscall(SYS_close, descriptor);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
