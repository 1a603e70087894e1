#undef _FORTIFY_SOURCE
#include "test_file.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local system_calls spy;

static ssize_t transfer(long number, long *calls, int file, uintptr_t memory, long bytes, off_t offset)
{
    ++*calls;
    if (spy.failure || (spy.longest && *calls % 2)) {
        errno = spy.failure ? spy.failure : EINTR;
        return -1;
    }
    if (bytes > spy.largest) spy.largest = bytes;
    return syscall(number, file, memory, spy.longest && spy.longest < bytes ? spy.longest : bytes, offset);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) ssize_t pread(int file, void *memory, size_t bytes, off_t offset)
{
    return transfer(SYS_pread64, &spy.reads, file, (uintptr_t)memory, (long)bytes, offset);
}

__attribute__((visibility("default"))) ssize_t pwrite(int file, const void *memory, size_t bytes, off_t offset)
{
    if (spy.writes == 0 || offset < spy.low) spy.low = offset;
    if (offset + (long)bytes > spy.high) spy.high = offset + (long)bytes;
    return transfer(SYS_pwrite64, &spy.writes, file, (uintptr_t)memory, (long)bytes, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
