/* The volumes and faces of blocks, and the surfaces between them. */
#include "outline/blocks.h"

static bool same_box(const hwi_cuboid *a, const hwi_cuboid *b)
{
    for (int axis = 0; axis < 3; axis++)
        if (a->lo[axis] != b->lo[axis] || a->hi[axis] != b->hi[axis]) return false;
    return true;
}

/* Like hwi_level_set_measure, and returns the sides. */
static const hw_part *measure_level(hw_outline *outline, const hwi_cuboid *box, double level, const double *labels)
{
    hwi_blocks *blocks = outline->blocks;
    for (int i = 0; !labels && i < hwi_min(blocks->measure_count, HWI_KEPT_MEASURES); i++)
        if (blocks->measures[i].level == level && same_box(&blocks->measures[i].box, box))
            return blocks->measures[i].sides;
    hwi_kept_measure *kept = &blocks->measures[blocks->measure_count++ % HWI_KEPT_MEASURES];
    kept->box = *box;
    kept->level = level;
    hwi_level_set_measure(outline, &blocks->function, box, level, labels, kept->sides);
    return kept->sides;
}

/* The part of `box`, which may be flat, where the function is within the block's band. */
static hw_part measure(hw_outline *outline, const hwi_block *block, const hwi_cuboid *box)
{
    const double lo = block->lo[HWI_FUNCTION_AXIS], hi = block->hi[HWI_FUNCTION_AXIS];
    hw_part part;
    if (hi < INFINITY)
        part = measure_level(outline, box, hi, NULL)[0];
    else if (lo > -INFINITY)
        part = measure_level(outline, box, lo, NULL)[1];
    else
        part.size = hwi_cuboid_measure(box, part.centroid);
    if (hi < INFINITY && lo > -INFINITY) {
        const hw_part *sides = measure_level(outline, box, lo, NULL);
        hwi_add_weight(&part.size, part.centroid, -sides[0].size, sides[0].centroid);
        if (sides[1].size == 0) part.size = 0;
    }
    part.label = block->label;
    return part;
}

/* The one axis along which the blocks touch, with what they share, or -1. */
static int find_contact(const hwi_block *a, const hwi_block *b, hwi_block *shared)
{
    int contact = -1;
    for (int axis = 0; axis < 4; axis++) {
        shared->lo[axis] = hwi_greater(a->lo[axis], b->lo[axis]);
        shared->hi[axis] = hwi_lesser(a->hi[axis], b->hi[axis]);
        if (shared->lo[axis] < shared->hi[axis]) continue;
        if (shared->lo[axis] > shared->hi[axis] || contact >= 0) return -1;
        contact = axis;
    }
    return contact;
}

/* The lower side of a cut is divided first, so `low` comes before `high` in the list. */
static void tally_contact(hw_outline *outline, const hwi_block *low, const hwi_block *high)
{
    hwi_block shared = {.label = 0};
    const int axis = find_contact(low, high, &shared);
    if (axis < 0) return;
    const hwi_cuboid box = hwi_block_box(&shared);
    hw_facet facet = {.labels = {low->label, high->label}};
    if (axis == HWI_FUNCTION_AXIS) {
        measure_level(outline, &box, shared.lo[axis], facet.labels);
        return;
    }
    const hw_part part = measure(outline, &shared, &box);
    facet.area = part.size;
    for (int i = 0; i < 3; i++) facet.centroid[i] = hwi_clamp_real(part.centroid[i], box.lo[i], box.hi[i]);
    facet.normal[axis] = 1;
    hwi_tally_facet(outline, &facet);
}

static void tally_block(hw_outline *outline, const hwi_block *block)
{
    const hwi_cuboid box = hwi_block_box(block);
    hw_part part = measure(outline, block, &box);
    hwi_tally_part(outline, &outline->parts, &part);
    for (int face = 0; face < 6; face++) {
        if (!hwi_outline_touches(outline, &box, face)) continue;
        const hwi_cuboid rectangle = hwi_cuboid_face(box, face);
        part = measure(outline, block, &rectangle);
        hwi_tally_part(outline, &outline->faces[face], &part);
    }
}

void hwi_blocks_tally(hw_outline *outline)
{
    const hwi_block *first = outline->blocks->list.items, *end = first + outline->blocks->list.count;
    for (const hwi_block *block = first; block < end && hwi_outline_spend(outline, (end - block) / 4); block++) {
        for (const hwi_block *later = block + 1; later < end; later++)
            if (later->label != block->label) tally_contact(outline, block, later);
        tally_block(outline, block);
    }
}
