/* Allocation of large arrays, and cache sizes. */
#ifndef HWI_MEMORY_H
#define HWI_MEMORY_H

#include <halowave/base.h>

#include <stdbool.h>

enum { HWI_LINE = 64 };

/* Page-aligned zeros, on huge pages where they fit, or NULL. Each of `threads` threads touches an equal run first,
 * which places it on that thread's NUMA node. */
void *hwi_pages_create(size_t bytes, int threads);
void hwi_pages_destroy(void *pages, size_t bytes);

/* The bytes of one core's level 1 or 2 data cache, or its share of level 3. */
hw_index hwi_cache_bytes(int level);

/* AMD's level 3 is shared by a few cores and is nearly as fast as level 2. Others span the chip and are slower. */
bool hwi_level3_is_fast(void);

#endif
