/* A file of the cache of compiled code, and the object that a compiler writes. */
#include "backend/cache_entry.h"
#include "backend/module_object.h"
#include "harness.h"

#include <elf.h>

static void check_as_entry(hwi_bytes entry, const char *key)
{
    const hwi_bytes object = hwi_cache_entry_object(entry, key);
    if (!object.data) return;
    const hwi_bytes again = hwi_cache_entry_make(key, object);
    REQUIRE(again.size == entry.size && memcmp(again.data, entry.data, entry.size) == 0);
    free(again.data);
}

/* An entry gives its object back, but not under another key, nor with a byte changed, nor cut short. */
static void check_as_content(hwi_bytes object, const char *key, uint64_t choice)
{
    const hwi_bytes entry = hwi_cache_entry_make(key, object), found = hwi_cache_entry_object(entry, key);
    REQUIRE(found.data && found.size == object.size && memcmp(found.data, object.data, object.size) == 0);
    REQUIRE(!*key || !hwi_cache_entry_object(entry, key + 1).data);
    const size_t at = choice % entry.size;
    REQUIRE(!hwi_cache_entry_object((hwi_bytes){entry.data, at}, key).data);
    entry.data[at] ^= (char)(1 + (choice >> 32) % 255);
    REQUIRE(!hwi_cache_entry_object(entry, key).data);
    free(entry.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const hwi_bytes input = {memcpy(allocate(size ? size : 1, 1), bytes, size), size};
    char *key = as_text(bytes, size / 2);
    check_as_entry(input, "key");
    check_as_content(input, key, hwi_bytes_hash(bytes, size));
    if (hwi_object_is_whole(input)) REQUIRE(size >= sizeof(Elf64_Ehdr) && memcmp(bytes, ELFMAG, SELFMAG) == 0);
    free(key);
    free(input.data);
    return 0;
}
