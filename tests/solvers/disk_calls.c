/* Notes the calls that make the files of out.h5 durable, in the file calls.log, and fails the one whose line number is
 * $FAILING_CALL. A flush of a directory is noted as one of ".". */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns whether the call is to fail. */
static bool note(const char *call, const char *path)
{
    static long count;
    const char *name = basename(path), *failing = getenv("FAILING_CALL");
    if (strcmp(name, ".") != 0 && (strncmp(name, "out.h5", 6) != 0 || strstr(name, ".lock") || strstr(name, "deleted")))
        return false;
    const int log = open("calls.log", O_WRONLY | O_CREAT | O_APPEND, 0666);
    dprintf(log, "%s %s\n", call, name);
    syscall(SYS_close, log);
    if (!failing || ++count != strtol(failing, NULL, 10)) return false;
    errno = EIO;
    return true;
}

static bool note_descriptor(const char *call, int descriptor)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && note(call, path);
}

static int flush(int descriptor)
{
    struct stat kind;
    const bool directory = fstat(descriptor, &kind) == 0 && S_ISDIR(kind.st_mode);
    return (directory ? note("flush", ".") : note_descriptor("flush", descriptor)) ? -1 : 0;
}

/* The parameters have the names that the C library gives them. */

int fsync(int fd)
{
    return flush(fd);
}

int fdatasync(int fildes)
{
    return flush(fildes);
}

/* Only the library's own descriptors are closed on exec; HDF5's are not. */
int close(int fd)
{
    const bool written = fcntl(fd, F_GETFD) == FD_CLOEXEC && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR;
    const bool fails = written && note_descriptor("close", fd);
    const int result = (int)syscall(SYS_close, fd);
    if (fails) errno = EIO;
    return fails ? -1 : result;
}

int rename(const char *old, const char *new)
{
    return note("rename-to", new) ? -1 : renameat(AT_FDCWD, old, AT_FDCWD, new);
}

int unlink(const char *name)
{
    return access(name, F_OK) == 0 && note("remove", name) ? -1 : unlinkat(AT_FDCWD, name, 0);
}
