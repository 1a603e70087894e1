/* Halving cells until they can be settled, a generation at a time.
 *
 * Near a singular point a few cells are left in each generation, so bisection goes on to the limit of precision. Along
 * a singular curve their number doubles, and it ends once they can hold little of the surface. */
#include "outline/outline.h"

#include <float.h>
#include <string.h>

enum { MANY_CELLS = 256, WORK_OF_A_CELL = 50 };

/* Off centre, because the planes and the symmetries of most shapes lie at simple fractions of a box. */
static const double split_share = 0.49031746;

/* Of the surface, what may be left to cells that must be settled. A box that has taken much work gets by with more. */
static double negligible_share(const hw_outline *outline)
{
    return outline->work < HWI_MOST_WORK / 8 ? 0.02 : 0.2;
}

/* The area of its largest face, where the whole is a unit cube. */
static double cross_section(const hwi_cuboid *box, const hwi_cuboid *whole)
{
    double product = 1, least = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (whole->hi[axis] == whole->lo[axis]) continue;
        const double share = hwi_cuboid_width(box, axis) / hwi_cuboid_width(whole, axis);
        product *= share;
        least = hwi_lesser(least, share);
    }
    return product / least;
}

bool hwi_outline_is_too_thin(const hw_outline *outline, const hwi_cuboid *box, int axis)
{
    return hwi_cuboid_width(box, axis) <=
           1e-10 * hwi_cuboid_width(&outline->box, axis) + 16 * DBL_EPSILON * fabs(box->lo[axis]) + DBL_MIN;
}

static void append_halves(hw_outline *outline, hwi_cells *cells, hwi_cell low, int axis)
{
    hwi_cell high = low;
    low.box.hi[axis] = high.box.lo[axis] = low.box.lo[axis] + split_share * hwi_cuboid_width(&high.box, axis);
    HWI_APPEND(outline, *cells, low);
    HWI_APPEND(outline, *cells, high);
}

void hwi_outline_bisect(hw_outline *outline, hwi_cells *cells, hwi_cell whole, hwi_cell_function *settle, void *context)
{
    double settled = 0, pending = 1;
    cells->count = 0;
    HWI_APPEND(outline, *cells, whole);
    while (cells->count > 0) {
        const int generation = cells->count;
        const bool last = generation >= MANY_CELLS && pending <= negligible_share(outline) * settled;
        pending = 0;
        for (int i = 0; i < generation; i++) {
            if (!hwi_outline_spend(outline, WORK_OF_A_CELL)) return;
            hwi_cell cell = cells->items[i];
            int outcome = settle(context, &cell, last);
            if (outcome >= 0 && hwi_outline_is_too_thin(outline, &cell.box, outcome))
                outcome = settle(context, &cell, true);
            if (outcome == HWI_SETTLED) settled += cross_section(&cell.box, &whole.box);
            if (outcome < 0) continue;
            pending += cross_section(&cell.box, &whole.box);
            append_halves(outline, cells, cell, outcome);
        }
        cells->count -= generation;
        memmove(cells->items, cells->items + generation, (size_t)cells->count * sizeof *cells->items);
    }
}
