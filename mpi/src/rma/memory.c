#include "rma/memory.h"

#include "rma/ranges.h"

#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* A shared block costs a page and a mapping, of which a process may have only some 65000. So a program that allocates
 * every node of a list soon gets private memory instead. */
enum { SMALL_SHARED_LIMIT = 512, SHARED_LIMIT = 16384 };

typedef struct {
    hwm_range range;
    hwm_shared_key key; /* or 0 */
} block;

static void *blocks;
static int shared_count;

static size_t page_size(void)
{
    return sysconf(_SC_PAGESIZE);
}

/* The kernel would overcommit shared memory of any size, and kill the process that touches too much of it. */
static bool fits_machine(size_t bytes)
{
    struct sysinfo machine;
    return sysinfo(&machine) || bytes / machine.mem_unit <= machine.totalram + machine.totalswap;
}

static size_t wanted_alignment(const hwm_info *hints)
{
    const char *text = hwm_info_get(hints, "mpi_minimum_memory_alignment");
    size_t alignment = text ? strtoull(text, NULL, 10) : 0;
    return alignment > HWM_CACHE_LINE && !(alignment & (alignment - 1)) ? alignment : HWM_CACHE_LINE;
}

/* Reserves more addresses than needed, maps the region over their aligned part, and returns the rest. */
static void *map_aligned(hwm_shared_key key, size_t bytes, size_t alignment)
{
    size_t page = page_size();
    if (alignment <= page) return hwm_shared_map(key, bytes, NULL);
    bytes = (bytes + page - 1) / page * page;
    char *reserved = mmap(NULL, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED) return NULL;
    size_t before = -(uintptr_t)reserved & (alignment - 1);
    if (before) munmap(reserved, before);
    munmap(reserved + before + bytes, alignment - before);
    void *base = hwm_shared_map(key, bytes, reserved + before);
    if (!base) munmap(reserved + before, bytes);
    return base;
}

static void *allocate_shared(size_t bytes, size_t alignment, hwm_shared_key *key)
{
    *key = hwm_shared_create(bytes);
    void *base = *key ? map_aligned(*key, bytes, alignment) : NULL;
    if (*key && !base) hwm_shared_destroy(*key, bytes);
    if (!base) *key = 0;
    return base;
}

int hwm_memory_allocate(size_t bytes, const hwm_info *hints, bool must_share, void **base)
{
    if (!fits_machine(bytes)) return hwm_fail(MPI_ERR_NO_MEM, "%zu bytes are more than this machine has", bytes);
    size_t allocated = bytes ? bytes : 1, alignment = wanted_alignment(hints);
    bool share = must_share || (bytes && shared_count < (bytes < page_size() ? SMALL_SHARED_LIMIT : SHARED_LIMIT));
    hwm_shared_key key = 0;
    *base = share ? allocate_shared(allocated, alignment, &key) : NULL;
    if (!*base && (must_share || posix_memalign(base, alignment, allocated)))
        return hwm_fail(MPI_ERR_NO_MEM, "there is no memory for %zu bytes", bytes);
    block *made = hwm_allocate(1, sizeof *made);
    *made = (block){{(uintptr_t)*base, allocated}, key};
    if (!hwm_ranges_add(&blocks, &made->range))
        hwm_die("memory from MPI_Alloc_mem was released without MPI_Free_mem, near %p", *base);
    shared_count += key != 0;
    return MPI_SUCCESS;
}

bool hwm_memory_free(void *base)
{
    block *found = (block *)hwm_ranges_find(&blocks, (uintptr_t)base);
    if (!found || found->range.start != (uintptr_t)base) return false;
    hwm_ranges_remove(&blocks, &found->range);
    if (found->key) {
        munmap(base, found->range.bytes);
        hwm_shared_destroy(found->key, found->range.bytes);
        shared_count--;
    } else {
        free(base);
    }
    free(found);
    return true;
}

hwm_shared_location hwm_memory_locate(const void *base, size_t bytes)
{
    const block *found = (block *)hwm_ranges_find(&blocks, (uintptr_t)base);
    size_t offset = found ? (uintptr_t)base - found->range.start : 0;
    if (!found || !found->key || bytes > found->range.bytes - offset) return (hwm_shared_location){0};
    size_t within_page = offset % page_size();
    return (hwm_shared_location){found->key + offset - within_page, within_page};
}

char *hwm_memory_map(hwm_shared_location location, size_t bytes)
{
    char *page = hwm_shared_map(location.key, location.offset + bytes, NULL);
    return page ? page + location.offset : NULL;
}

void hwm_memory_unmap(hwm_shared_location location, size_t bytes, char *base)
{
    munmap(base - location.offset, location.offset + bytes);
}
