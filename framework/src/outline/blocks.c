/* Dividing a cell into blocks, one switch after another. */
#include "outline/blocks.h"

#include "outline/argument.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

void hwi_blocks_destroy(hwi_blocks *blocks)
{
    if (!blocks) return;
    free(blocks->list.items);
    for (int axis = 0; axis < 4; axis++) free(blocks->cuts[axis].items);
    free(blocks->function.items);
    free(blocks);
}

/* Its position in the cell's formula if it is smooth throughout the cell, or else -1. */
static int find_smooth(const hwi_formula *in_cell, const hwi_term *core)
{
    for (int i = 0; i < in_cell->count; i++)
        if (in_cell->items[i].origin == core->origin) return in_cell->items[i].is_rough ? -1 : i;
    return -1;
}

static bool adopt_function(hw_outline *outline, const hwi_argument *argument)
{
    const hwi_formula *in_cell = &outline->formulas[0];
    const int first = find_smooth(in_cell, argument->cores[0]);
    const int second = argument->cores[1] ? find_smooth(in_cell, argument->cores[1]) : first;
    int result = first;
    if (first < 0 || second < 0 || !HWI_RESERVE(outline, outline->blocks->function, in_cell->count + 2)) return false;
    hwi_term *terms = memcpy(outline->terms, in_cell->items, (size_t)in_cell->count * sizeof *terms);
    if (argument->cores[1]) {
        result = in_cell->count + 1;
        terms[result - 1] = (hwi_term){.line = {.slope = argument->ratio},
                                       .operands = {second, second},
                                       .operation = HWI_AFFINE,
                                       .operand_count = 1,
                                       .axes = terms[second].axes};
        terms[result] = (hwi_term){.operands = {first, result - 1},
                                   .operation = HWI_ADD,
                                   .operand_count = 2,
                                   .axes = terms[first].axes | terms[second].axes};
    }
    hwi_formula_extract(terms, result, outline->marks, &outline->blocks->function);
    return true;
}

/* Whether the argument is the blocks' function, which it becomes if there is none yet. */
static bool is_function(hw_outline *outline, const hwi_argument *argument)
{
    hwi_blocks *blocks = outline->blocks;
    const int origins[2] = {argument->cores[0]->origin, argument->cores[1] ? argument->cores[1]->origin : -1};
    if (blocks->function.count > 0)
        return origins[0] == blocks->origins[0] && origins[1] == blocks->origins[1] && argument->ratio == blocks->ratio;
    memcpy(blocks->origins, origins, sizeof origins);
    blocks->ratio = argument->ratio;
    return adopt_function(outline, argument);
}

/* An open switch whose argument is a coordinate, or NULL. Planes come first, as they may hide the curved surfaces. */
static hwi_term *choose_switch(hw_outline *outline, const hwi_formula *formula, hwi_argument *argument, int *axis)
{
    for (int curved = 0; curved < 2; curved++)
        for (hwi_term *term = formula->items; term < formula->items + formula->count; term++) {
            if (!term->is_open) continue;
            *argument = hwi_argument_of(formula, term);
            const hwi_term *const *cores = argument->cores;
            if (!cores[0] || argument->scale == 0 || !isfinite(argument->scale + argument->shift)) continue;
            const bool is_curved = cores[0]->is_curved || (cores[1] && cores[1]->is_curved);
            *axis = is_curved ? HWI_FUNCTION_AXIS : cores[0]->variable;
            if (curved ? is_curved && is_function(outline, argument) : cores[0]->operation == HWI_VARIABLE && !cores[1])
                return term;
        }
    return NULL;
}

/* Cuts that differ by rounding alone, as those of x < 0.3 and x > 0.1 + 0.2 do, become one. */
static double place_cut(hw_outline *outline, int axis, const hwi_argument *argument, double threshold)
{
    hwi_blocks *blocks = outline->blocks;
    const double at = (threshold - argument->shift) / argument->scale;
    const double tolerance = 4 * DBL_EPSILON * (fabs(threshold) + argument->size) / fabs(argument->scale);
    if (axis != HWI_FUNCTION_AXIS && at <= outline->inner.lo[axis]) return -INFINITY;
    if (axis != HWI_FUNCTION_AXIS && at >= outline->inner.hi[axis]) return INFINITY;
    outline->work += blocks->cuts[axis].count / 16;
    for (int i = 0; i < blocks->cuts[axis].count; i++)
        if (fabs(blocks->cuts[axis].items[i] - at) <= tolerance) return blocks->cuts[axis].items[i];
    HWI_APPEND(outline, blocks->cuts[axis], at);
    return at;
}

/* formulas[depth] is the label in the block. Returns false if some switch does not fit. */
static bool divide(hw_outline *outline, hwi_block block, int depth)
{
    const hwi_formula *formula = &outline->formulas[depth];
    if (hwi_term_is_number(hwi_formula_result(formula))) {
        block.label = hwi_formula_result(formula)->value.lo;
        HWI_APPEND(outline, outline->blocks->list, block);
        return outline->blocks->list.count <= HWI_MOST_PIECES || hwi_outline_overflow(outline);
    }
    hwi_argument argument;
    int axis;
    hwi_term *term = choose_switch(outline, formula, &argument, &axis);
    if (!term || !isfinite(hwi_width(term->branches))) return false;
    const hwi_interval branches = term->branches;
    const double middle = hwi_switch_middle(term);
    const double at =
        place_cut(outline, axis, &argument, hwi_switch_threshold(term, &formula->items[term->operands[1]], middle));
    bool fits = true;
    for (int side = 0; fits && side < 2; side++) {
        hwi_block half = block;
        if (side) half.lo[axis] = hwi_greater(at, block.lo[axis]);
        if (!side) half.hi[axis] = hwi_lesser(at, block.hi[axis]);
        if (!(half.lo[axis] < half.hi[axis])) continue;
        term->branches = hwi_branches_beside(branches, middle, side == (argument.scale > 0));
        const hwi_cuboid box = hwi_block_box(&half);
        fits = hwi_outline_narrow(outline, formula, &box, depth + 1) && divide(outline, half, depth + 1);
    }
    term->branches = branches;
    return fits;
}

/* Whether a level of the function is itself the plane where coordinate `axis` is `at`, as that of sin(x) < 0 may be.
 * Blocks that differ in two coordinates would then touch. A smooth function shows it at any point of the plane. */
static bool is_level(hw_outline *outline, const hwi_cuboid *box, int axis, double at)
{
    static const double shares[3] = {0.4142135, 0.6180339, 0.3183098};
    const hwi_blocks *blocks = outline->blocks;
    double point[3];
    for (int i = 0; i < 3; i++) point[i] = i == axis ? at : box->lo[i] + shares[i] * hwi_cuboid_width(box, i);
    const hwi_cuboid place = hwi_cuboid_at(point);
    hwi_formula_slopes(&blocks->function, &place, outline->slopes);
    const hwi_slopes *slopes = &outline->slopes[blocks->function.count - 1];
    const double tolerance =
        8 * DBL_EPSILON * (slopes->size + hwi_magnitude(slopes->gradient[axis]) * hwi_cuboid_width(box, axis));
    for (int i = 0; isfinite(tolerance) && i < blocks->cuts[HWI_FUNCTION_AXIS].count; i++)
        if (fabs(slopes->value.lo - blocks->cuts[HWI_FUNCTION_AXIS].items[i]) <= tolerance) return true;
    return false;
}

bool hwi_blocks_cut(hw_outline *outline, const hwi_cuboid *box)
{
    if (!outline->blocks && !(outline->blocks = calloc(1, sizeof *outline->blocks))) {
        outline->status = hwi_out_of_memory("an outline");
        return true;
    }
    hwi_blocks *blocks = outline->blocks;
    blocks->list.count = blocks->function.count = blocks->measure_count = 0;
    for (int axis = 0; axis < 4; axis++) blocks->cuts[axis].count = 0;
    const hwi_block whole = {.lo = {box->lo[0], box->lo[1], box->lo[2], -INFINITY},
                             .hi = {box->hi[0], box->hi[1], box->hi[2], INFINITY}};
    if (!divide(outline, whole, 0)) return outline->status != HW_OK;
    for (int axis = 0; blocks->function.count > 0 && axis < 3; axis++)
        for (int i = 0; i < blocks->cuts[axis].count; i++)
            if (is_level(outline, box, axis, blocks->cuts[axis].items[i])) return false;
    hwi_blocks_tally(outline);
    return true;
}
