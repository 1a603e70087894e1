/* Memory, work and failures during a cut. */
#include "outline/outline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HELD_TERMS = 1 << 20 };

bool hwi_outline_grow(hw_outline *outline, void *items, int *capacity, int total, size_t size)
{
    void *array;
    memcpy(&array, items, sizeof array);
    total += total / 2;
    if (!(array = reallocarray(array, (size_t)total, size))) {
        outline->status = hwi_out_of_memory("an outline");
        return false;
    }
    memcpy(items, &array, sizeof array);
    *capacity = total;
    return true;
}

bool hwi_outline_fail(hw_outline *outline, const char *problem, const char *remedy)
{
    if (outline->status != HW_OK) return false;
    char place[160];
    for (int axis = 0, length = 0; axis < outline->dimensions; axis++)
        length += snprintf(place + length, sizeof place - (size_t)length, "%s%c = %.6g to %.6g", axis ? ", " : "",
                           "xyz"[axis], outline -> box.lo[axis], outline->box.hi[axis]);
    outline->status = hw_error_set(HW_ERR_FAILED, "the outline %s in the cell at %s. %s", problem, place, remedy);
    return false;
}

bool hwi_outline_overflow(hw_outline *outline)
{
    return hwi_outline_fail(outline, "has too much detail",
                            "A cell takes a few thousand planar pieces, or about a hundred round bodies. Use smaller "
                            "cells, or a simpler shape.");
}

/* Formulas keep their memory from call to call, up to a limit that no result depends on. */
static void release_deeper(hw_outline *outline, int depth)
{
    for (hwi_formula *formula = outline->formulas + depth; formula < outline->formulas + HWI_MOST_SPLITS; formula++) {
        outline->held_terms -= formula->capacity;
        free(formula->items);
        *formula = (hwi_formula){0};
    }
}

bool hwi_outline_narrow(hw_outline *outline, const hwi_formula *formula, const hwi_cuboid *box, int depth)
{
    if (depth == HWI_MOST_SPLITS || (int64_t)depth * formula->count > MOST_HELD_TERMS)
        return hwi_outline_overflow(outline);
    if (!hwi_outline_spend(outline, formula->count)) return false;
    const hwi_cuboid inside = hwi_outline_inside(outline, *box);
    const int result = hwi_formula_simplify(formula, &inside, NULL, outline->terms);
    if (!outline->terms[result].is_rough && !hwi_term_is_number(&outline->terms[result]))
        return hwi_outline_fail(outline, "varies smoothly", "Make it piecewise constant, as with a comparison.");
    hwi_formula *narrowed = &outline->formulas[depth];
    if (narrowed->capacity <= result) {
        if (outline->held_terms > MOST_HELD_TERMS) release_deeper(outline, depth + 1);
        outline->held_terms -= narrowed->capacity;
        const bool has_room = HWI_RESERVE(outline, *narrowed, result + 1);
        outline->held_terms += narrowed->capacity;
        if (!has_room) return false;
    }
    hwi_formula_extract(outline->terms, result, outline->marks, narrowed);
    return true;
}
