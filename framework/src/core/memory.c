#include "core/memory.h"

#include "core/core.h"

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

hw_index hwi_cache_bytes(int level)
{
    if (level == 3) return 3 << 20; /* the system tells the whole size, but not how many cores share it */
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
