#include "backend/module_bytes.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t hwi_bytes_hash(const void *data, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t at = 0; at < size; at++) hash = (hash ^ ((const uint8_t *)data)[at]) * 0x100000001b3U;
    return hash;
}

hwi_bytes hwi_bytes_read(int file)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > HWI_LARGEST_FILE) return (hwi_bytes){0};
    const hwi_bytes bytes = {malloc(facts.st_size + 1), facts.st_size};
    if (!bytes.data) return (hwi_bytes){0};
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t count = pread(file, bytes.data + done, bytes.size - done, (off_t)done);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) {
            free(bytes.data);
            return (hwi_bytes){0};
        }
        done += count;
    }
    return bytes;
}

bool hwi_bytes_write(int file, const void *data, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(file, (const char *)data + done, size - done);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        done += count;
    }
    return true;
}
