/* Whole files in memory: sources, shared objects and the cache's entries. */
#ifndef HWI_MODULE_BYTES_H
#define HWI_MODULE_BYTES_H

#include "core/core.h"

enum { HWI_LARGEST_FILE = 16 << 20 };

typedef struct {
    char *data;
    size_t size;
} hwi_bytes;

/* 64-bit FNV-1a. A change to one byte always shows. */
uint64_t hwi_bytes_hash(const void *data, size_t size);

/* Read a regular file of at most HWI_LARGEST_FILE bytes, for free(). On failure the data are NULL. */
hwi_bytes hwi_bytes_read(int file);

/* Write to an empty file. On failure errno says why; `ulimit -f` raises no signal. */
bool hwi_bytes_write(int file, const void *data, size_t size);

#endif
