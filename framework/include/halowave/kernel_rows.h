/* How the loops of HW_STENCIL take a tile's rows. Nothing here is public. */
#ifndef HALOWAVE_KERNEL_ROWS_H
#define HALOWAVE_KERNEL_ROWS_H

#include <halowave/kernel.h>
#include <halowave/kernel_point.h>

enum { HWK_MOST_ROWS = 4, HWK_MOST_LANES = 64, HWK_LINE = 64, HWK_LEAST_FIELDS_TO_WIDEN = 8 };

/* Every kernel has the first of these loops, and at most one other, for rows of a vector or more. */
enum {
    HWK_PLAIN,       /* a row of any length */
    HWK_GROUPED,     /* several rows at once, so that the cells they share are loaded once */
    HWK_PREFETCHING, /* a vector at a time, asking for the same cells of the next row */
    HWK_WIDENING     /* from copies of the narrow inputs */
};

/* A row in three parts: at each end one vector, where needed, and then the aligned vectors between them, which the ends
 * overlap. So there is no scalar remainder. A row that is shorter than a vector is all body. */
enum { HWK_HEAD, HWK_TAIL, HWK_BODY, HWK_PARTS };

typedef struct hwk_row {
    hw_index from[HWK_PARTS], count[HWK_PARTS];
    /* An end must leave the body its old values. These are the outputs that are updated in place, a bit for each, and
     * where the body's vector under each end starts. */
    uint32_t in_place[HWK_PARTS];
    hw_index overlap[HWK_PARTS];
} hwk_row;

/* What the rows of a tile have in common. */
typedef struct hwk_plan {
    const hwk_row *row;
    const hwk_reach *reach;  /* of the first point */
    const uint32_t *shifted; /* as from hwk_can_widen */
    void *kept, *copies;
} hwk_plan;

HW_INLINE hwk_row hwk_split_row(const hw_tile *tile, const hwk_fields *fields, hw_index vector_bytes, hw_index lanes)
{
    const hw_index width = tile->box.hi[0] - tile->box.lo[0];
    const hw_index unaligned = (hw_index)(-(uintptr_t)tile->out[0] % (uintptr_t)vector_bytes);
    const hw_index head = width < 2 * lanes ? 0 : (unaligned / hwk_output_bytes(fields, 0)) & (lanes - 1);
    const hw_index body = width < lanes ? width : (width - head) & -lanes;
    uint32_t in_place = 0;
    for (int i = 0; tile->in_place && i < fields->output_count; i++) in_place |= (uint32_t)(tile->old[i] == 0) << i;
    const hwk_row row = {{0, width - lanes, head},
                         {head ? lanes : 0, head + body < width ? lanes : 0, body},
                         {in_place, in_place, 0},
                         {head, head + body - lanes, 0}};
    return row;
}

/* Not memcpy, after which gcc would read the params again. */
HW_INLINE void hwk_copy_bytes(char *to, const char *from, hw_index bytes)
{
    HWK_SIMD for (hw_index at = 0; at < bytes; at++) to[at] = from[at];
}

/* Saves the old values that a part of `rows` rows will overwrite but must leave, or puts them `back`. */
HW_INLINE void hwk_keep(const hwk_fields *fields, const hwk_arrays *arrays, const hwk_plan *plan, int part,
                        hw_index offset, hw_index sy, int rows, hw_index lanes, int back)
{
    const uint32_t chosen = plan->row->in_place[part];
    if (!chosen) return;
    HWK_UNROLL for (int i = 0; i < fields->output_count; i++)
    {
        const hw_index cell_bytes = hwk_output_bytes(fields, i);
        if (!(chosen >> i & 1)) continue;
        HWK_UNROLL for (int y = 0; y < rows; y++)
        {
            char *cells = (char *)arrays->out[i] + (offset + y * sy + plan->row->overlap[part]) * cell_bytes;
            char *kept = (char *)plan->kept + (i * rows + y) * lanes * fields->own_bytes;
            hwk_copy_bytes(back ? cells : kept, back ? kept : cells, lanes * cell_bytes);
        }
    }
}

HW_INLINE void hwk_prefetch_lines(const void *cells, hw_index cell_bytes, hw_index offset, hw_index count)
{
    for (hw_index at = 0; at < count * cell_bytes; at += HWK_LINE)
        __builtin_prefetch((const char *)cells + offset * cell_bytes + at);
}

/* Asks for the cells that the vector at `offset` is the first to touch: its own, or those in its farthest plane. */
HW_INLINE void hwk_prefetch(const hwk_fields *fields, const hwk_arrays *arrays, const hwk_reach *reach, hw_index offset,
                            hw_index sz, hw_index lanes)
{
    HWK_UNROLL for (int i = 0; i < fields->input_count; i++)
    {
        const hw_index planes = reach->shifted[2] >> i & 1 ? reach->radius : 0;
        hwk_prefetch_lines(arrays->in[i], hwk_input_bytes(fields, i), offset + planes * sz, lanes);
    }
    HWK_UNROLL for (int i = 0; i < fields->output_count; i++)
    {
        hwk_prefetch_lines(arrays->out[i], hwk_output_bytes(fields, i), offset, lanes);
    }
}

/* The cells in a vector, where the inputs in `widened` have the point's own type. gcc fills a vector of the narrowest
 * type, and clang one of the widest. */
HW_INLINE hw_index hwk_lanes(const hwk_fields *fields, uint32_t widened, hw_index vector_bytes)
{
    hw_index sizes = fields->own_bytes;
#ifdef __clang__
    (void)widened;
#else
    HWK_UNROLL for (int i = 0; i < fields->input_count; i++)
    {
        if (!(widened >> i & 1)) sizes |= hwk_input_bytes(fields, i);
    }
    HWK_UNROLL for (int i = 0; i < fields->output_count; i++) sizes |= hwk_output_bytes(fields, i);
#endif
    return vector_bytes / (sizes & -sizes);
}

/* Beside a mask of bytes, each double of a point takes gcc eight registers, so a large point spills nearly all of them.
 * Such a point reads copies of its narrow inputs instead. Returns a bit for each of those. */
HW_INLINE uint32_t hwk_choose_widened(const hwk_fields *fields, hw_index vector_bytes)
{
    uint32_t narrow = 0;
    HWK_UNROLL for (int i = 0; i < fields->input_count; i++)
    {
        narrow |= (uint32_t)(4 * hwk_input_bytes(fields, i) <= fields->own_bytes) << i;
    }
    const int pays = fields->input_count + fields->output_count >= HWK_LEAST_FIELDS_TO_WIDEN &&
                     hwk_lanes(fields, narrow, vector_bytes) < hwk_lanes(fields, 0, vector_bytes);
    return pays && __builtin_popcount(narrow) <= HWK_MOST_WIDENED ? narrow : 0;
}

/* Whether copies of the `widened` inputs can hold all that any point reads of them. `shifted` gets, by axis, a bit for
 * each whose copy needs the cells beside it. Only the linker knows the tables of facts.
 *
 * Those cells exist if the accesses vary, since these loops are then used only where the proofs fit the stage.
 * Otherwise they exist if the `first` point reads them. */
HW_INLINE int hwk_can_widen(const hwk_fields *fields, uint32_t widened, const char *const *may,
                            const char *const (*may_shift)[HW_MAX_FIELDS], const hwk_reach *first, uint32_t shifted[3])
{
    __asm__("" : "+r"(may), "+r"(may_shift));
    if (may[HWK_MAY_BE_INVALID] || may[HWK_MAY_EXCEED + 1]) return 0;
    uint32_t unseen = 0;
    HWK_UNROLL for (int axis = 0; axis < 3; axis++)
    {
        HWK_UNROLL for (int i = 0; i < fields->input_count; i++)
        {
            if (widened >> i & 1 && may_shift[axis][i]) shifted[axis] |= UINT32_C(1) << i;
        }
        unseen |= shifted[axis] & ~first->shifted[axis];
    }
    return may[HWK_MAY_VARY] || !unseen;
}

/* The loop that suits a kernel, which is a constant wherever its offsets are. A star in 3D shares few cells with the
 * next row, and is best taken as one long stream a plane. The hardware keeps up only with the fewest streams. */
HW_INLINE int hwk_choose_loop(const hwk_fields *fields, uint32_t widened, const hwk_reach *reach, int rows)
{
    if (widened) return HWK_WIDENING;
    if (!reach->shifted[2] || reach->diagonal) return rows > 1 ? HWK_GROUPED : HWK_PLAIN;
    return fields->input_count > 1 || reach->radius > 1 ? HWK_PREFETCHING : HWK_PLAIN;
}

#endif
