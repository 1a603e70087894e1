#include "integral/missed_jumps.h"

#include "core/core.h"

#include <math.h>

/* A value is across a jump if it lies so many times the range of a cell's samples outside that range. A smaller jump
 * is lost in the error of the other cells. */
static const double jump_ranges = 16;

static hw_index first_sample(const hwi_cell_row *row, hw_index cell)
{
    return cell * row->each + hwi_min(cell, row->fuller);
}

static double distance_outside(double value, double least, double most)
{
    const double distance = fmax(value - most, least - value);
    return isfinite(distance) && distance > jump_ranges * (most - least) ? distance : 0;
}

/* `beyond` is a value at or past the cell's low face or its high one. The probes halve the way to that face, so their
 * sum is from once to twice what a jump hides. */
static void examine_face(const hwi_cell_row *row, hw_index cell, int side, double beyond, hwi_batch_variance *variance)
{
    const hw_index first = first_sample(row, cell), end = first_sample(row, cell + 1);
    double least = row->values[first], most = least;
    for (hw_index i = first + 1; i < end; i++) {
        least = row->values[i] < least ? row->values[i] : least;
        most = row->values[i] > most ? row->values[i] : most;
    }
    if (distance_outside(beyond, least, most) == 0) return;
    double places[HWI_FACE_PROBES], values[HWI_FACE_PROBES], missed = 0;
    for (int i = 0; i < HWI_FACE_PROBES; i++) places[i] = (double)(cell + side) + ldexp(0.5 - side, -i);
    row->probe(row->context, places, values);
    for (int i = 0; i < HWI_FACE_PROBES; i++) missed += ldexp(distance_outside(values[i], least, most), -i - 1);
    if (missed > most - least)
        hwi_batch_variance_add(variance, (double[]){0, missed * (row->jacobians ? row->jacobians[first] : 1)}, 1, 2, 2,
                               NULL);
}

/* The spread of three samples rules out nearly all faces. Every cell has at least two. */
static double least_range(const hwi_cell_row *row, const double *values)
{
    return (fabs(values[1] - values[0]) + fabs(values[row->each - 1] - values[0])) / 2;
}

void hwi_missed_jumps_add(const hwi_cell_row *row, hwi_batch_variance *variance)
{
    examine_face(row, 0, 0, row->ends[0], variance);
    const double *low = row->values;
    for (hw_index cell = 1; cell < row->cells; cell++) {
        const double *high = low + row->each + (cell <= row->fuller);
        if (fabs(*high - *low) > jump_ranges * (least_range(row, low) + least_range(row, high)) / 2) {
            examine_face(row, cell - 1, 1, *high, variance);
            examine_face(row, cell, 0, *low, variance);
        }
        low = high;
    }
    examine_face(row, row->cells - 1, 1, row->ends[1], variance);
}
