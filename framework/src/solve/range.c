#include "solve/range.h"

#include <float.h>
#include <inttypes.h>

/* The least values are negated, so that all are maxima. */
enum { LEAST, LEAST_POSITIVE, GREATEST, NONFINITE, EXTREMES };

/* Independent extremes keep the processor busy. clang cannot vectorise an OpenMP reduction to a least value. */
enum { LANES = 8 };

HW_INLINE void take_in(double value, double *least, double *greatest, double *nonfinite)
{
    *least = value < *least ? value : *least;
    *greatest = value > *greatest ? value : *greatest;
    *nonfinite += 0 * value; /* NaN unless the value is finite */
}

/* Positive doubles are in the order of their bits. Less one, those of 0 come last. */
static double least_positive(const double *values, int count)
{
    uint64_t least = UINT64_MAX, bits;
    for (int i = 0; i < count; i++) {
        memcpy(&bits, values + i, sizeof bits);
        least = bits - 1 < least ? bits - 1 : least;
    }
    double value;
    bits = least + 1;
    memcpy(&value, &bits, sizeof value);
    return fmax(value, DBL_MIN);
}

static void find_extremes(const void *context, const span *cells, double *extremes)
{
    const double *values = span_in(context, cells);
    double lows[LANES], highs[LANES] = {0}, nans[LANES] = {0}, least = INFINITY, greatest = 0, nonfinite = 0;
    for (int lane = 0; lane < LANES; lane++) lows[lane] = INFINITY;
    const int whole = cells->count - cells->count % LANES;
    for (int i = 0; i < whole; i += LANES)
        for (int lane = 0; lane < LANES; lane++) take_in(values[i + lane], &lows[lane], &highs[lane], &nans[lane]);
    for (int i = whole; i < cells->count; i++) take_in(values[i], &least, &greatest, &nonfinite);
    for (int lane = 0; lane < LANES; lane++) {
        least = lows[lane] < least ? lows[lane] : least;
        greatest = highs[lane] > greatest ? highs[lane] : greatest;
        nonfinite += nans[lane];
    }
    const double positive = least > 0 ? least : greatest > 0 ? least_positive(values, cells->count) : INFINITY;
    const double found[EXTREMES] = {-least, -positive, greatest, isnan(nonfinite) != 0};
    for (int i = 0; i < EXTREMES; i++) extremes[i] = found[i] > extremes[i] ? found[i] : extremes[i];
}

static bool is_allowed(double value, hwi_allowed allowed)
{
    return value == 0 || (allowed != HWI_ZERO && value > 0 && value <= DBL_MAX);
}

static hw_status refuse_first(const hw_view *view, hw_box box, hwi_allowed allowed, const char *name)
{
    static const char *const rules[] = {"finite and at least 0", "0 on a Neumann wall"};
    hw_index at[3];
    for (at[2] = box.lo[2]; at[2] < box.hi[2]; at[2]++)
        for (at[1] = box.lo[1]; at[1] < box.hi[1]; at[1]++)
            for (at[0] = box.lo[0]; at[0] < box.hi[0]; at[0]++)
                if (!is_allowed(*view_at(view, at), allowed))
                    return hw_error_set(HW_ERR_ARGUMENT,
                                        "%s is %g at cell (%" PRId64 ", %" PRId64 ", %" PRId64 "). It must be %s.",
                                        name, *view_at(view, at), at[0], at[1], at[2], rules[allowed]);
    return HW_OK;
}

hw_status hwi_range_find(const hw_grid *grid, const hw_view *view, hw_box box, hwi_allowed allowed, const char *name,
                         hwi_range *range)
{
    double extremes[EXTREMES] = {-INFINITY, -INFINITY, 0, 0};
    if (hw_box_cells(box) > 0) spans_greatest(box, find_extremes, view, EXTREMES, extremes);
    MPI_Allreduce(MPI_IN_PLACE, extremes, EXTREMES, MPI_DOUBLE, MPI_MAX, hw_grid_comm(grid));
    *range = (hwi_range){-extremes[LEAST], -extremes[LEAST_POSITIVE], extremes[GREATEST]};
    const bool is_empty = range->least == INFINITY;
    if (!extremes[NONFINITE] &&
        (is_empty || (is_allowed(range->least, allowed) && is_allowed(range->greatest, allowed))))
        return HW_OK;
    return hw_error_agree(hw_grid_comm(grid), refuse_first(view, box, allowed, name));
}
