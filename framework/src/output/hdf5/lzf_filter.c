#include "output/hdf5/lzf_filter.h"

#include <errno.h>
#include <hdf5.h>
#include <limits.h>
#include <lzf.h>
#include <stdbool.h>

enum { LZF_FILTER = 32000, CHUNK_BYTES_SETTING = 2 };

/* The settings need not give a chunk's size, so the buffer grows until it fits. */
static size_t unpack(unsigned flags, size_t count, const unsigned settings[], size_t bytes, size_t *room, void **buffer)
{
    if (!(flags & H5Z_FLAG_REVERSE) || bytes == 0) return 0;
    const size_t stated = count > CHUNK_BYTES_SETTING ? settings[CHUNK_BYTES_SETTING] : 0;
    for (size_t size = stated ? stated : bytes; size <= UINT_MAX; size *= 2) {
        void *chunk = H5allocate_memory(size, false);
        if (!chunk) return 0;
        errno = 0;
        const size_t unpacked = lzf_decompress(*buffer, (unsigned)bytes, chunk, (unsigned)size);
        const bool too_small = unpacked == 0 && errno == E2BIG;
        if (unpacked > 0 && unpacked >= stated) {
            H5free_memory(*buffer);
            *buffer = chunk;
            *room = size;
            return unpacked;
        }
        H5free_memory(chunk);
        if (!too_small) break;
    }
    return 0;
}

void hwi_lzf_register(void)
{
    static const H5Z_class2_t filter = {
        .version = H5Z_CLASS_T_VERS, .id = LZF_FILTER, .decoder_present = 1, .name = "lzf", .filter = unpack};
    htri_t known = 0;
    H5E_BEGIN_TRY
    {
        known = H5Zfilter_avail(LZF_FILTER);
    }
    H5E_END_TRY
    if (known <= 0) H5Zregister(&filter);
}
