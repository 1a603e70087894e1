/* Callers go from a box to its neighbours or its halves, and a label of many regions has few near any of them. So the
 * label is kept simplified for two surroundings of the latest box. That changes no result. */
#include "outline/outline.h"

enum { SHORT_FORMULA = 64 };

/* In widths of the box. A neighbourhood also serves boxes that are a few times smaller. */
static const double margins[HWI_NEIGHBOURHOODS] = {16, 2}, most_shrinkage = 4;

static bool serves(const hwi_neighbourhood *kept, const hwi_cuboid *box, double margin)
{
    for (int axis = 0; axis < 3; axis++)
        if (box->lo[axis] < kept->box.lo[axis] || box->hi[axis] > kept->box.hi[axis] ||
            hwi_cuboid_width(&kept->box, axis) > most_shrinkage * (2 * margin + 1) * hwi_cuboid_width(box, axis))
            return false;
    return kept->formula.count > 0;
}

static hwi_cuboid surround(hwi_cuboid box, double margin, const hwi_cuboid *limits)
{
    for (int axis = 0; axis < 3; axis++) {
        const double reach = margin * hwi_cuboid_width(&box, axis);
        box.lo[axis] = hwi_greater(box.lo[axis] - reach, limits->lo[axis]);
        box.hi[axis] = hwi_lesser(box.hi[axis] + reach, limits->hi[axis]);
    }
    return box;
}

const hwi_formula *hwi_outline_nearby(hw_outline *outline)
{
    const hwi_formula *formula = &outline->label;
    const hwi_cuboid *limits = &(hwi_cuboid){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    for (int level = 0; level < HWI_NEIGHBOURHOODS && formula->count > SHORT_FORMULA; level++) {
        hwi_neighbourhood *kept = &outline->neighbourhoods[level];
        if (!serves(kept, &outline->box, margins[level])) {
            kept->box = surround(outline->box, margins[level], limits);
            const int result = hwi_formula_simplify(formula, &kept->box, NULL, outline->terms);
            hwi_formula_extract(outline->terms, result, outline->marks, &kept->formula);
        }
        formula = &kept->formula;
        limits = &kept->box;
    }
    return formula;
}
