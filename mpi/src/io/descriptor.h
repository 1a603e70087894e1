/* A rank's own access to a file: all the system calls. The int results are MPI error codes, whose texts name the file.
 * Nothing here needs the library's lock. */
#ifndef HWM_IO_DESCRIPTOR_H
#define HWM_IO_DESCRIPTOR_H

#include "util/base.h"

/** In the order of how much may be assumed. From HWM_ON_LOCAL on, all writers share one page cache. */
typedef enum hwm_file_system { HWM_ON_NFS, HWM_ON_OTHER, HWM_ON_LOCAL, HWM_ON_EXT4 } hwm_file_system;

typedef struct hwm_descriptor {
    int number;         /* -1 unless it is open */
    char *name;         /* as the program gave it */
    char *removal_path; /* absolute, since the program may change directory; only under MPI_MODE_DELETE_ON_CLOSE */
    bool readable, writable;
    hwm_file_system system; /* the least of all ranks */
    uint64_t inode;
    int64_t block_bytes; /* that the file system likes to be written at once */
} hwm_descriptor;

/** A range of file offsets. */
typedef struct hwm_file_range {
    int64_t low, high;
} hwm_file_range;

/** Only the rank that is `first` creates the file. Call hwm_descriptor_free even after a failure. */
int hwm_descriptor_open(hwm_descriptor *file, const char *name, int amode, int permissions, bool first);
int hwm_descriptor_close(hwm_descriptor *file);
void hwm_descriptor_free(hwm_descriptor *file);

/** As this rank sees it. May ask the file system's servers. */
hwm_file_system hwm_descriptor_system(const hwm_descriptor *file);

int hwm_file_remove(const char *name);

/** Both add to `*done` what they have moved. That is less than `bytes` only after an error or at the file's end. */
int hwm_descriptor_read(const hwm_descriptor *file, void *memory, int64_t bytes, int64_t offset, int64_t *done);
int hwm_descriptor_write(const hwm_descriptor *file, const void *memory, int64_t bytes, int64_t offset, int64_t *done);

/** Say that all of a range is about to be written. */
void hwm_descriptor_announce(const hwm_descriptor *file, hwm_file_range range);

/** Map a range for writing, and extend the file to its end. NULL unless stores to it are sure to find space. */
char *hwm_descriptor_map(const hwm_descriptor *file, hwm_file_range range);
void hwm_descriptor_unmap(char *bytes, hwm_file_range range);

int hwm_descriptor_size(const hwm_descriptor *file, int64_t *bytes);
int hwm_descriptor_resize(const hwm_descriptor *file, int64_t bytes);
int hwm_descriptor_reserve(const hwm_descriptor *file, int64_t bytes);
int hwm_descriptor_sync(const hwm_descriptor *file);

/** Wait for a lock on the pages of a range that is not empty. It excludes other descriptors, but not other threads.
 *  On NFS, taking it also drops stale pages from the cache, and giving it up writes the changed ones back. */
int hwm_descriptor_lock(const hwm_descriptor *file, hwm_file_range range, bool exclusive);
int hwm_descriptor_unlock(const hwm_descriptor *file);

#endif
