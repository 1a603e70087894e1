/* Info objects: string keys with string values, in order of insertion. They work before MPI_Init too.
 * Where a parameter is const, NULL stands for an info without keys. */
#ifndef HWM_OBJECT_INFO_H
#define HWM_OBJECT_INFO_H

#include "object/object.h"

typedef struct hwm_info_entry {
    char *key, *value;
} hwm_info_entry;

typedef struct hwm_info {
    hwm_object object;
    int length;
    hwm_info_entry *entries;
} hwm_info;

/** A new info with the entries of `original`. Its handle, `object.handle`, is ready to be given to the user. */
hwm_info *hwm_info_copy(const hwm_info *original);

/** Accepts NULL. */
void hwm_info_destroy(hwm_info *info);

/** The value, which lasts until its key is changed, or NULL. */
const char *hwm_info_get(const hwm_info *info, const char *key);

/** Whether the key's value is "true". */
bool hwm_info_is_true(const hwm_info *info, const char *key);

void hwm_info_set(hwm_info *info, const char *key, const char *value);
void hwm_info_set_number(hwm_info *info, const char *key, long long value);

/** False if there was no such key. */
bool hwm_info_delete(hwm_info *info, const char *key);

/** The info behind a handle, or NULL. MPI_INFO_ENV is filled in when it is first looked up. */
hwm_info *hwm_info_find(const void *handle);

/** Add the key that lists the kinds of memory that buffers may be in. */
void hwm_info_describe_memory_kinds(hwm_info *info);

/** Add the keys that describe how this process was started. With `argv` NULL, the system says what the command was.
 *  They are the same before and after MPI_Init, so the job's size is not among them. */
void hwm_info_describe_start(hwm_info *info, int argc, char *const *argv);

#endif
