/* The format of a file in the cache: a magic word, a checksum of the rest, the key with its terminator, the object. */
#ifndef HWI_CACHE_ENTRY_H
#define HWI_CACHE_ENTRY_H

#include "backend/module_bytes.h"

/* For free(). The data are NULL for want of memory. */
hwi_bytes hwi_cache_entry_make(const char *key, hwi_bytes object);

/* The object, which lies within the entry. Its data are NULL unless the entry is undamaged and has this very key. */
hwi_bytes hwi_cache_entry_object(hwi_bytes entry, const char *key);

#endif
