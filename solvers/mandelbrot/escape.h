/* Escape counts of a row of points. */
#ifndef SOLVERS_MANDELBROT_ESCAPE_H
#define SOLVERS_MANDELBROT_ESCAPE_H

#include <halowave/options.h>
#include <stdbool.h>

typedef struct {
    const double *real;
    double imaginary;
    int32_t points, limit;
    int32_t *counts;
} escape_row;

/** The definition. Every row function gives exactly these counts. */
static inline int32_t escape_count(double cx, double cy, int32_t limit)
{
    int32_t count = 0;
    for (double x = 0, y = 0; count < limit && x * x + y * y <= 4; count++) {
        const double next = (x * x - y * y) + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return count;
}

enum { ESCAPE_SLOTS = 48 };

/** Points under way. */
typedef struct {
    _Alignas(64) double x[ESCAPE_SLOTS], y[ESCAPE_SLOTS], cx[ESCAPE_SLOTS];
    double left[ESCAPE_SLOTS]; /**< Steps up to the limit. */
    int32_t point[ESCAPE_SLOTS];
} escape_slots;

/** How far a row has come. It starts as zeros. */
typedef struct {
    escape_slots live;
    uint64_t busy; /**< A bit for each live slot. */
    int32_t next;  /**< The first point that has not been started. */
} escape_progress;

/** Go on with a row for about `steps` steps of each live point. Returns whether all its counts are there. */
bool escape_counts(const escape_row *row, hw_isa isa, int64_t steps, escape_progress *progress);

#endif
