#include "core/memory.h"

#include "core/core.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, PARALLEL_TOUCH_BYTES = 1 << 20 };

void *hwi_pages_create(size_t bytes, int threads)
{
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE); /* only a hint */
#pragma omp parallel for schedule(static) num_threads(threads) if (bytes > PARALLEL_TOUCH_BYTES)
    for (size_t byte = 0; byte < bytes; byte += PAGE) pages[byte] = 0;
    return pages;
}

void hwi_pages_destroy(void *pages, size_t bytes)
{
    if (pages) munmap(pages, bytes);
}

#define LEVEL3 "/sys/devices/system/cpu/cpu0/cache/index3/"

static void read_line(const char *path, char *line, int size)
{
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, size, file)) *line = '\0';
    if (file) fclose(file);
}

/* The bytes of level 3 for each processor that shares it, or 0 if the system does not say. The size is in KiB, and the
 * map has a bit for each processor, in hexadecimal. sysconf would give the size of all a socket's caches together. */
static hw_index read_level3_share(void)
{
    char size[32], map[1024];
    read_line(LEVEL3 "size", size, sizeof size);
    read_line(LEVEL3 "shared_cpu_map", map, sizeof map);
    int sharers = 0;
    for (const char *digit = map; *digit; digit++)
        sharers += __builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
    return sharers ? strtol(size, NULL, 10) * 1024 / sharers : 0;
}

/* Half of a large share, and no more than about twice the usual, since a virtual machine does not see its neighbours.
 */
static hw_index level3_bytes(void)
{
    enum { USUAL = 3 << 20, MOST = 7 << 20 };
    static _Atomic hw_index bytes;
    if (!bytes) bytes = hwi_level3_is_fast() ? hwi_clamp(read_level3_share() / 2, USUAL, MOST) : USUAL;
    return bytes;
}

hw_index hwi_cache_bytes(int level)
{
    if (level == 3) return level3_bytes();
    const long bytes = sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
    if (bytes > 0) return bytes;
    return level == 1 ? 32 << 10 : 512 << 10; /* sysconf reports no size on AArch64 */
}

bool hwi_level3_is_fast(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}
