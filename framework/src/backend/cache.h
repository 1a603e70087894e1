/* Compiled objects on disk, in a folder that only this user can write. Any number of processes may share it. */
#ifndef HWI_CACHE_H
#define HWI_CACHE_H

#include "backend/module_bytes.h"

/* The object stored under `key`, for free(). Its data are NULL if there is none that is whole and can be trusted. */
hwi_bytes hwi_cache_find(const char *key);

/* Also removes the least recently used entries of a cache that has outgrown its limit. */
hw_status hwi_cache_store(const char *key, hwi_bytes object);

#endif
