/* The public calls. */
#include "outline/outline.h"

#include <float.h>
#include <stdlib.h>

enum { SPARE_TERMS = 2 };

static bool allocate_formula(hwi_formula *formula, size_t count)
{
    formula->capacity = (int)count;
    return (formula->items = malloc(count * sizeof *formula->items)) != NULL;
}

static hw_status set_up(hw_outline *outline, const hw_expression *labels)
{
    HW_TRY(hwi_formula_create(hwi_expression_graph(labels), outline->dimensions, &outline->label));
    const size_t count = (size_t)outline->label.count + SPARE_TERMS;
    outline->terms = malloc(count * sizeof *outline->terms);
    outline->marks = malloc(count * sizeof *outline->marks);
    outline->values = malloc(count * sizeof *outline->values);
    outline->slopes = malloc(count * sizeof *outline->slopes);
    outline->centre_slopes = malloc(count * sizeof *outline->centre_slopes);
    bool has_room = outline->terms && outline->marks && outline->values && outline->slopes && outline->centre_slopes &&
                    allocate_formula(&outline->in_box, count);
    for (int i = 0; i < HWI_NEIGHBOURHOODS; i++)
        has_room &= allocate_formula(&outline->neighbourhoods[i].formula, count);
    return has_room ? HW_OK : hwi_out_of_memory("an outline");
}

hw_status hw_outline_create(const hw_expression *labels, int dimensions, hw_outline **created)
{
    *created = NULL;
    if (!labels) return hw_error_set(HW_ERR_ARGUMENT, "the outline's expression is NULL.");
    if (dimensions < 1 || dimensions > 3)
        return hw_error_set(HW_ERR_ARGUMENT, "an outline has 1 to 3 dimensions, not %d.", dimensions);
    hw_outline *outline = calloc(1, sizeof *outline);
    if (!outline) return hwi_out_of_memory("an outline");
    outline->dimensions = dimensions;
    const hw_status status = set_up(outline, labels);
    if (status == HW_OK)
        *created = outline;
    else
        hw_outline_destroy(outline);
    return status;
}

void hw_outline_destroy(hw_outline *outline)
{
    if (!outline) return;
    void *const arrays[] = {
        outline->in_box.items, outline->terms,         outline->marks,        outline->values,
        outline->slopes,       outline->centre_slopes, outline->cells.items,  outline->level_set_cells.items,
        outline->parts.items,  outline->facets.items,  outline->spreads.items};
    hwi_formula_release(&outline->label);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    for (int i = 0; i < HWI_NEIGHBOURHOODS; i++) free(outline->neighbourhoods[i].formula.items);
    for (int i = 0; i < HWI_MOST_SPLITS; i++) free(outline->formulas[i].items);
    for (int face = 0; face < 6; face++) free(outline->faces[face].items);
    hwi_blocks_destroy(outline->blocks);
    hwi_pieces_destroy(outline->pieces);
    free(outline);
}

/* Returns an axis along which the box is empty or unbounded, or -1. */
static int enter_box(hw_outline *outline, const hw_outline_box *box)
{
    for (int axis = 0; axis < 3; axis++) {
        const bool used = axis < outline->dimensions;
        const double lo = used ? box->lo[axis] : 0, hi = used ? box->hi[axis] : 1, width = hi - lo;
        if (!(width > 0 && width < INFINITY)) return axis;
        const double margin = hwi_lesser(1e-9 * width + 4 * DBL_EPSILON * hwi_greater(-lo, hi), width / 4);
        outline->box.lo[axis] = lo, outline->box.hi[axis] = hi;
        outline->inner.lo[axis] = lo + margin, outline->inner.hi[axis] = hi - margin;
    }
    return -1;
}

/* Returns the result's position in `terms`. */
static int simplify_label(hw_outline *outline, const hw_outline_box *box)
{
    static const double zeros[HW_EXPRESSION_MAX_VARIABLES];
    return hwi_formula_simplify(hwi_outline_nearby(outline), &outline->inner, box->variables ? box->variables : zeros,
                                outline->terms);
}

int hw_outline_is_uniform(hw_outline *outline, const hw_outline_box *box, double *label)
{
    if (enter_box(outline, box) >= 0) return 0;
    const hwi_term *result = &outline->terms[simplify_label(outline, box)];
    if (!hwi_term_is_number(result) || isnan(result->value.lo)) return 0;
    *label = result->value.lo + 0.0;
    return 1;
}

static int settle_cell(void *context, hwi_cell *cell, bool must_settle)
{
    hw_outline *outline = context;
    if (!hwi_outline_narrow(outline, &outline->in_box, &cell->box, 0)) return HWI_SETTLED_EMPTY;
    if (hwi_blocks_cut(outline, &cell->box)) return outline->formulas[0].count > 1 ? HWI_SETTLED : HWI_SETTLED_EMPTY;
    return hwi_pieces_cut(outline, &cell->box, must_settle);
}

hw_status hw_outline_cut(hw_outline *outline, const hw_outline_box *box, hw_cut *cut)
{
    *cut = (hw_cut){0};
    const int axis = enter_box(outline, box);
    if (axis >= 0)
        return hw_error_set(HW_ERR_ARGUMENT, "a box runs from %g to %g along %c. It needs a finite width above 0.",
                            box->lo[axis], box->hi[axis], "xyz"[axis]);
    outline->status = HW_OK;
    outline->work = outline->parts.count = outline->facets.count = 0;
    for (int face = 0; face < 6; face++) outline->faces[face].count = 0;
    hwi_formula_extract(outline->terms, simplify_label(outline, box), outline->marks, &outline->in_box);
    hwi_outline_bisect(outline, &outline->cells, (hwi_cell){.box = outline->box}, settle_cell, outline);
    if (outline->status == HW_OK) hwi_tally_finish(outline, cut);
    return outline->status;
}
