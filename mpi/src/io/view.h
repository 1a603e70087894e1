/* Views. The part of a file that a rank sees is a span whose addresses are file offsets, so it takes no more memory
 * than its datatype, and object/span.h walks and cuts it. The int results are MPI error codes. */
#ifndef HWM_IO_VIEW_H
#define HWM_IO_VIEW_H

#include "io/datarep.h"
#include "io/descriptor.h"

typedef struct hwm_view {
    int64_t displacement;
    hwm_datatype *etype, *filetype; /* as the program gave them */
    const hwm_datarep *datarep;
    hwm_datatype *tile; /* the filetype as it is stored */
    int64_t etype_bytes;
    hwm_layout_shape shape; /* of the tile */
} hwm_view;

/** Retains the types. Release the view even after a failure. */
int hwm_view_init(hwm_view *view, int64_t displacement, hwm_datatype *etype, hwm_datatype *filetype,
                  const hwm_datarep *datarep, bool writable);

/** Accepts a zeroed view. */
void hwm_view_release(hwm_view *view);

/** A range of a view's stream. */
typedef struct hwm_file_region {
    hwm_span tiles;
    int64_t position, bytes;
    bool ascends;         /* every byte lies behind the one before it */
    hwm_file_range range; /* holds all the bytes, and no more if they ascend */
    int64_t runs;         /* an estimate */
} hwm_file_region;

static inline bool hwm_region_is_run(const hwm_file_region *region)
{
    return region->ascends && region->range.high - region->range.low == region->bytes;
}

/** The `bytes` from etype number `offset` on. Retains nothing. */
int hwm_view_region(const hwm_view *view, int64_t offset, int64_t bytes, hwm_file_region *region);

/** Where etype number `offset` starts in the file. */
int hwm_view_byte_offset(const hwm_view *view, int64_t offset, int64_t *byte_offset);

/** The number of the first etype that starts behind the last byte of a file of this size. */
int64_t hwm_view_end(const hwm_view *view, int64_t file_bytes);

/** The file offset of a byte of the stream. */
int64_t hwm_offset_at(hwm_span tiles, int64_t position);

/** The first position from `first` on whose byte lies at or behind `offset`, or else `end`. Those bytes must ascend. */
int64_t hwm_position_at(hwm_span tiles, int64_t first, int64_t end, int64_t offset);

#endif
