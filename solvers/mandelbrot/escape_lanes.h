/* Escape counts for one vector width. Define LANES, TARGET and NAMED(name), then include this; it defines
 * NAMED(counts).
 *
 * One point's iteration is a chain of dependent operations, so several vectors of points run side by side. They take
 * STRIDE steps with no test at all. A point that has then escaped gives its slot to the next at once, and goes to a
 * queue, where those steps are taken again, with tests, to find the exact count. */
#ifndef SOLVERS_MANDELBROT_ESCAPE_LANES_H
#define SOLVERS_MANDELBROT_ESCAPE_LANES_H

#include "mandelbrot/escape.h"

/* A longer stride saves tests, but repeats more steps for each point, which shows where points escape early. */
enum { STRIDE = 24, VECTORS = ESCAPE_SLOTS / 8 };

/* Give a slot the next point, and return whether there was one. Once abs(z) > 2 it stays so only if abs(c) < 2 by more
 * than rounding; other points take the plain loop, which uses up `steps`. */
HW_INLINE bool fill_slot(const escape_row *row, escape_slots *live, int slot, int32_t *next, int64_t *steps)
{
    const double cy = row->imaginary;
    for (; *next < row->points && row->real[*next] * row->real[*next] + cy * cy > 4 - 1e-12; ++*next) {
        if (*steps <= 0) return false;
        *steps -= row->counts[*next] = escape_count(row->real[*next], cy, row->limit);
    }
    if (*next == row->points) return false;
    live->x[slot] = live->y[slot] = 0;
    live->cx[slot] = row->real[*next];
    live->left[slot] = row->limit;
    live->point[slot] = (*next)++;
    return true;
}
#endif

/* Doubling is exact, so 2 a + b may be one fused operation. Half the vectors use it, to keep the adders and the
 * multipliers equally busy. (The two forms differ where x y is subnormal, but then cy is 0, and so is y, or dwarfs it.)
 */
#ifndef TWICE_PLUS
#define TWICE_PLUS(a, b) (2 * (a) + (b))
#endif

#define VECTOR NAMED(vector)
#define MASK NAMED(mask)
#define EACH_VECTOR _Pragma("GCC unroll 8") for (int v = 0; v < VECTORS; v++)

typedef double VECTOR __attribute__((vector_size(LANES * 8), may_alias));
typedef int64_t MASK __attribute__((vector_size(LANES * 8)));

/* Steps `from` into x and y. With `inside`, counts for each point the steps that began within the circle, negated. */
TARGET HW_INLINE void NAMED(stride)(const escape_slots *from, double cy, VECTOR x[VECTORS], VECTOR y[VECTORS],
                                    MASK *inside)
{
    EACH_VECTOR x[v] = ((const VECTOR *)from->x)[v];
    EACH_VECTOR y[v] = ((const VECTOR *)from->y)[v];
#pragma GCC unroll 4
    for (int step = 0; step < STRIDE; step++) {
        EACH_VECTOR
        {
            const VECTOR xx = x[v] * x[v], yy = y[v] * y[v];
            if (inside) inside[v] += xx + yy <= 4;
            const VECTOR imaginary = cy - (VECTOR){0};
            if (v % 2)
                y[v] = TWICE_PLUS(x[v] * y[v], imaginary);
            else
                y[v] = (x[v] + x[v]) * y[v] + imaginary;
            x[v] = (xx - yy) + ((const VECTOR *)from->cx)[v];
        }
    }
}

TARGET static void NAMED(replay)(const escape_row *row, const escape_slots *queue, int count)
{
    VECTOR x[VECTORS], y[VECTORS];
    MASK inside[VECTORS] = {{0}};
    NAMED(stride)(queue, row->imaginary, x, y, inside);
    for (int slot = 0; slot < count; slot++) {
        const int32_t left = (int32_t)queue->left[slot] + (int32_t)inside[slot / LANES][slot % LANES];
        row->counts[queue->point[slot]] = row->limit - (left > 0 ? left : 0);
    }
}

/* Advance the live points, keeping where they were. Returns the set of slots that have escaped or met the limit. */
TARGET HW_INLINE uint64_t NAMED(advance)(escape_slots *live, escape_slots *before, double cy)
{
    VECTOR x[VECTORS], y[VECTORS];
    MASK finished = {0}, bits;
    for (int lane = 0; lane < LANES; lane++) bits[lane] = 1 << lane;
    NAMED(stride)(live, cy, x, y, NULL);
    EACH_VECTOR
    {
        ((VECTOR *)before->x)[v] = ((VECTOR *)live->x)[v];
        ((VECTOR *)before->y)[v] = ((VECTOR *)live->y)[v];
        ((VECTOR *)live->x)[v] = x[v];
        ((VECTOR *)live->y)[v] = y[v];
        const VECTOR left = ((VECTOR *)live->left)[v] -= STRIDE;
        finished |= ~((x[v] * x[v] + y[v] * y[v] <= 4) & (left > 0)) & bits << v * LANES;
    }
    uint64_t set = 0;
    for (int lane = 0; lane < LANES; lane++) set |= (uint64_t)finished[lane];
    return set;
}

TARGET static bool NAMED(counts)(const escape_row *given, int64_t steps, escape_progress *progress)
{
    const escape_row row = *given;
    escape_slots live = progress->live, before, queue = {0};
    int32_t next = progress->next;
    int queued = 0;
    uint64_t busy = progress->busy;
    for (int slot = 0; slot < LANES * VECTORS; slot++)
        if (!(busy >> slot & 1)) busy |= (uint64_t)fill_slot(&row, &live, slot, &next, &steps) << slot;
    for (; busy && steps > 0; steps -= STRIDE) {
        for (uint64_t set = NAMED(advance)(&live, &before, row.imaginary) & busy; set; set &= set - 1) {
            const int slot = __builtin_ctzll(set);
            queue.x[queued] = before.x[slot];
            queue.y[queued] = before.y[slot];
            queue.cx[queued] = live.cx[slot];
            queue.left[queued] = live.left[slot] + STRIDE;
            queue.point[queued] = live.point[slot];
            if (++queued == LANES * VECTORS) {
                NAMED(replay)(&row, &queue, queued);
                queued = 0;
            }
            if (!fill_slot(&row, &live, slot, &next, &steps)) busy &= ~(UINT64_C(1) << slot);
        }
    }
    NAMED(replay)(&row, &queue, queued);
    if (!busy && next == row.points) return true;
    *progress = (escape_progress){live, busy, next};
    return false;
}

#undef TWICE_PLUS
#undef VECTOR
#undef MASK
#undef EACH_VECTOR
#undef LANES
#undef TARGET
#undef NAMED
