#include "backend/cache_entry.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char magic[8];
    uint64_t checksum;
} entry_header;

static entry_header header_for(hwi_bytes entry)
{
    return (entry_header){"hwcode1",
                          hwi_bytes_hash(entry.data + sizeof(entry_header), entry.size - sizeof(entry_header))};
}

hwi_bytes hwi_cache_entry_make(const char *key, hwi_bytes object)
{
    const size_t key_size = strlen(key) + 1, size = sizeof(entry_header) + key_size + object.size;
    const hwi_bytes entry = {malloc(size), size};
    if (!entry.data) return (hwi_bytes){0};
    memcpy(entry.data + sizeof(entry_header), key, key_size);
    memcpy(entry.data + sizeof(entry_header) + key_size, object.data, object.size);
    const entry_header header = header_for(entry);
    memcpy(entry.data, &header, sizeof header);
    return entry;
}

hwi_bytes hwi_cache_entry_object(hwi_bytes entry, const char *key)
{
    const size_t key_size = strlen(key) + 1, before = sizeof(entry_header) + key_size;
    if (entry.size < before || memcmp(entry.data + sizeof(entry_header), key, key_size) != 0) return (hwi_bytes){0};
    const entry_header header = header_for(entry);
    if (memcmp(entry.data, &header, sizeof header) != 0) return (hwi_bytes){0};
    return (hwi_bytes){entry.data + before, entry.size - before};
}
