/* Typed buffers, and copying to, from and between them.
 *
 * A span's data is a stream of bytes, and the cursor into it is just a position in that stream. Finding a position
 * costs a division or a binary search for each level of nesting, so a transfer may stop at any byte and resume there,
 * in any order, with no state kept. Only hwm_span_cut allocates or needs the lock. */
#ifndef HWM_OBJECT_SPAN_H
#define HWM_OBJECT_SPAN_H

#include "object/datatype.h"
#include "util/move.h"

#include <string.h>

/** What MPI calls describe as buffer, count and datatype. `base` may be MPI_BOTTOM. */
typedef struct hwm_span {
    char *base;
    int64_t count;
    hwm_datatype *type;
} hwm_span;

/** `base + offset`, also where `base` is MPI_BOTTOM or the sum lies outside any object. */
HWM_INLINE char *hwm_displace(const void *base, int64_t offset)
{
    return (char *)((uintptr_t)base + (uintptr_t)offset);
}

HWM_INLINE hwm_span hwm_span_of_bytes(const void *base, int64_t bytes)
{
    return (hwm_span){(char *)base, bytes, &hwm_byte};
}

/** `count` items from item `first` on, which need not lie within the span's own count. */
HWM_INLINE hwm_span hwm_span_slice(hwm_span span, int64_t first, int64_t count)
{
    return (hwm_span){hwm_displace(span.base, first * span.type->extent), count, span.type};
}

HWM_INLINE int64_t hwm_span_bytes(hwm_span span)
{
    return span.count * span.type->size;
}

/** Whether the data is one run of bytes, which then starts at hwm_span_start. */
HWM_INLINE bool hwm_span_is_contiguous(hwm_span span)
{
    return span.type->dense || (span.count <= 1 && hwm_layout_is_run(&span.type->layout));
}

HWM_INLINE char *hwm_span_start(hwm_span span)
{
    return hwm_displace(span.base, span.type->true_lower_bound);
}

/** The half-open range of offsets from a buffer's base that `count` items touch; empty if they hold no data. */
typedef struct hwm_true_bounds {
    int64_t low, high;
} hwm_true_bounds;

hwm_true_bounds hwm_datatype_true_bounds(const hwm_datatype *type, int64_t count);

/* The out-of-line halves of hwm_pack and hwm_unpack. */
void hwm_pack_scattered(const hwm_span *from, int64_t position, void *out, int64_t bytes);
void hwm_unpack_scattered(const hwm_span *to, int64_t position, const void *in, int64_t bytes);

/** Copy `bytes` of the stream, from `position` on, to `out`. The range must lie within hwm_span_bytes. */
HWM_INLINE void hwm_pack(hwm_span from, int64_t position, void *out, int64_t bytes)
{
    if (bytes == 0) return;
    if (HWM_LIKELY(from.type->dense))
        hwm_move(out, hwm_span_start(from) + position, bytes);
    else
        hwm_pack_scattered(&from, position, out, bytes);
}

/** The inverse of hwm_pack. Writes nothing but the data bytes of that range. */
HWM_INLINE void hwm_unpack(hwm_span to, int64_t position, const void *in, int64_t bytes)
{
    if (bytes == 0) return;
    if (HWM_LIKELY(to.type->dense))
        hwm_move(hwm_span_start(to) + position, in, bytes);
    else
        hwm_unpack_scattered(&to, position, in, bytes);
}

/** Copy the first `bytes` of one stream to the other. Both must hold that many, and their data must not overlap. */
void hwm_span_copy(hwm_span to, hwm_span from, int64_t bytes);

/** Call `visit` for each run of adjacent bytes in a range of the stream, in stream order. Never dereferences `base`,
 *  which may therefore be an address in another process. Runs may be split, but only between basic elements or at
 *  the ends of the range; a pair's value and index can come in different runs. */
typedef void hwm_run_visitor(char *address, int64_t bytes, void *context);
void hwm_span_visit(hwm_span span, int64_t position, int64_t bytes, hwm_run_visitor *visit, void *context);

/** A type without a signature, of which one item at MPI_BOTTOM is just this range of the stream. It takes no more
 * memory than the part of the span's type that the range covers. Release it. */
hwm_datatype *hwm_span_cut(hwm_span span, int64_t position, int64_t bytes);

#endif
