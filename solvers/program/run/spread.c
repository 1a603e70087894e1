/* Time is cut into equal stretches, as short as the rows allowed permit. So where samples are sparse all of them stay.
 */
#include "program/run/spread.h"

#include "program/allocate.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const double *rows;
    hw_index count, width;
    bool *kept;
    hw_index (*extremes)[2]; /* For each column, the rows of its least and greatest in a stretch. */
} choice;

static void compare_row(const choice *self, hw_index row)
{
    for (hw_index column = 1; column < self->width; column++) {
        const double *values = self->rows + column, value = values[row * self->width];
        hw_index *extremes = self->extremes[column];
        const double least = values[extremes[0] * self->width];
        if (value < least || isnan(least)) extremes[0] = isnan(value) ? extremes[0] : row;
        if (value > values[extremes[1] * self->width] || isnan(least)) extremes[1] = isnan(value) ? extremes[1] : row;
    }
}

/* The row `before` the stretch is kept already. It and the last one win ties, so a steady rise costs one row. */
static void mark_stretch(const choice *self, hw_index before, hw_index last)
{
    for (hw_index column = 1; column < self->width; column++)
        self->extremes[column][0] = self->extremes[column][1] = last;
    for (hw_index row = before; row < last; row++) compare_row(self, row);
    self->kept[last] = true;
    for (hw_index column = 1; column < self->width; column++)
        self->kept[self->extremes[column][0]] = self->kept[self->extremes[column][1]] = true;
}

static double stretch_of(const choice *self, hw_index row, double length)
{
    return floor((self->rows[row * self->width] - self->rows[0]) / length);
}

/* Returns how many rows stretches of this length keep. */
static hw_index mark(const choice *self, double length)
{
    memset(self->kept, 0, self->count * sizeof *self->kept);
    self->kept[0] = true;
    for (hw_index before = 0, row = 1; row < self->count; row++) {
        if (row + 1 < self->count && stretch_of(self, row, length) == stretch_of(self, row + 1, length)) continue;
        mark_stretch(self, before, row);
        before = row;
    }
    hw_index kept = 0;
    for (hw_index row = 0; row < self->count; row++) kept += self->kept[row];
    return kept;
}

/* Bisects the logarithm of the stretches' share of the whole time. */
static hw_index mark_most(const choice *self, hw_index wanted)
{
    const double span = self->rows[(self->count - 1) * self->width] - self->rows[0];
    double too_short = 0x1p-62, fits = 2;
    for (int turn = 0; turn < 16; turn++) {
        const double middle = sqrt(too_short * fits);
        *(mark(self, middle * span) <= wanted ? &fits : &too_short) = middle;
    }
    return mark(self, fits * span);
}

hw_index spread_rows(double *rows, hw_index count, hw_index values, hw_index wanted)
{
    if (count <= wanted) return count;
    const choice self = {rows, count, values + 1, allocate(count, sizeof *self.kept),
                         allocate(values + 1, sizeof *self.extremes)};
    const hw_index marked = mark_most(&self, wanted), spare = marked < wanted ? wanted - marked : 0;
    hw_index filled = 0, credit = 0;
    for (hw_index row = 0; row < count; row++) {
        if (!self.kept[row]) { /* the spare rows go evenly to the others */
            credit += spare;
            if (credit < count - marked) continue;
            credit -= count - marked;
        }
        memmove(rows + filled++ * self.width, rows + row * self.width, self.width * sizeof *rows);
    }
    free(self.kept);
    free(self.extremes);
    return filled;
}
