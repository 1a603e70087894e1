/* Where a datatype's bytes lie, in the order in which they are sent. Element types play no part here.
 *
 * A layout takes memory in proportion to the arguments that described it, not to the bytes it covers, and is kept
 * normal as it is built: touching blocks merge, nested loops with matching strides fuse, evenly spaced lists become
 * loops. So equal memory patterns reach the same copy loop, whichever constructors spelled them. */
#ifndef HWM_OBJECT_LAYOUT_H
#define HWM_OBJECT_LAYOUT_H

#include "util/base.h"

/** `count` blocks of `block` data bytes, the i-th at `offset + i * stride`. One that holds no data is all zero. */
typedef struct hwm_layout {
    int64_t offset, count, stride, block;
    struct hwm_layout_list *inner; /* what each block looks like, or NULL if it is one run of bytes */
} hwm_layout;

/** Layouts one after another. Never changes once built, and is shared between the layouts that contain it. */
typedef struct hwm_layout_list {
    int64_t references, length;
    int64_t *offsets;  /* of each entry; the offsets in `parts` are 0 */
    int64_t *starts;   /* data bytes before each entry, then the total; NULL if every entry is parts[0] */
    hwm_layout *parts; /* NULL if every entry is one run of bytes */
} hwm_layout_list;

static inline int64_t hwm_layout_bytes(const hwm_layout *layout)
{
    return layout->count * layout->block;
}

static inline bool hwm_layout_is_run(const hwm_layout *layout)
{
    return layout->count <= 1 && !layout->inner;
}

/** Turn `layout`, which holds data, into `count` >= 1 copies of itself, `stride` bytes apart, if one loop can say so.
 *  Otherwise returns false and changes nothing. */
bool hwm_layout_fuse(hwm_layout *layout, int64_t count, int64_t stride);

/** `count` copies of `unit`, `stride` bytes apart. Release the result. */
hwm_layout hwm_layout_repeat(const hwm_layout *unit, int64_t count, int64_t stride);

/** Drop the layout's reference to its inner list. */
void hwm_layout_release(hwm_layout *layout);

/** A list with one reference, space for `length` entries, and the arrays asked for. */
hwm_layout_list *hwm_layout_list_create(int64_t length, bool has_starts, int64_t part_count);

static inline int64_t hwm_layout_list_part_count(const hwm_layout_list *list)
{
    return !list->parts ? 0 : list->starts ? list->length : 1;
}

/** How each run of a layout lies relative to the one before it. */
typedef enum hwm_run_order { HWM_RUNS_ASCEND, HWM_RUNS_OVERLAP, HWM_RUNS_GO_BACK } hwm_run_order;

typedef struct hwm_layout_shape {
    int64_t low, high;   /* bounds of all the data */
    int64_t first, last; /* where the first and the last run start */
    int64_t runs;        /* of which some may touch */
    hwm_run_order order; /* the worst that occurs */
} hwm_layout_shape;

/** Takes time in proportion to the layout's memory. */
hwm_layout_shape hwm_layout_shape_of(const hwm_layout *layout);

/** Joins layouts into one. Start it zeroed. */
typedef struct hwm_layout_builder {
    hwm_layout *parts;
    int64_t length, capacity;
} hwm_layout_builder;

/** Append `part`, taking over its reference. */
void hwm_layout_append(hwm_layout_builder *builder, hwm_layout part);

/** Everything appended, in order. Ends the builder. Release the result. */
hwm_layout hwm_layout_finish(hwm_layout_builder *builder);

/** End the builder and release what was appended. */
void hwm_layout_discard(hwm_layout_builder *builder);

#endif
