/* The rows of a table, as straight pieces. It never changes, and every graph that owns a node of it has a reference. */
#ifndef HWI_TABLE_H
#define HWI_TABLE_H

#include "expression/graph.h"
#include "expression/interval.h"

#include <stdatomic.h>

/* It holds from `start` to before the next one's start. The first and the last piece are level and endless, and the
 * first has the second's start. A row inside a level stretch starts no piece. */
typedef struct {
    double start, value, slope, end_value;
} hwi_table_piece;

enum { HWI_MOMENTS = 4 };

/* What a table does over some of its arguments. */
typedef struct {
    hwi_interval arguments, value, slope;
    double widest; /* piece */
    bool jumps;
    double moments[HWI_MOMENTS]; /* the means of value * s^k, where s goes from -1 to 1 */
} hwi_table_summary;

struct hwi_table {
    atomic_long references;
    bool is_seamless;
    hwi_interval arguments; /* of the first and the last row */
    hwi_table_piece *pieces;
    int count;

    /* The arguments fall into `count` equal buckets. Entry b is the last piece that starts before bucket b. */
    int *buckets;
    double buckets_per_unit;

    /* Summaries of blocks of pieces, as a binary heap whose leaves start at `leaves`. */
    hwi_table_summary *tree;
    int leaves;
};

/* It has one reference. */
hw_status hwi_table_create(const hw_table_desc *desc, hwi_table **created);
void hwi_table_retain(hwi_table *table);
void hwi_table_release(hwi_table *table);

/* The piece that holds an argument, in constant time unless the rows are bunched, and then in logarithmic time. */
int hwi_table_find(const hwi_table *table, double argument);

/* For HWI_TABLE and HWI_TABLE_SLOPE. The results may take the place of the arguments. */
double hwi_table_value(const hwi_table *table, hwi_operation operation, double argument);
void hwi_table_values(const hwi_table *table, hwi_operation operation, double *results, const double *arguments,
                      int count);

/* Rounding never takes it past the piece's ends, so a table that falls to 0 is never negative. */
static inline double hwi_table_piece_value(const hwi_table_piece *piece, double argument)
{
    if (piece->slope == 0) return piece->value;
    const hwi_interval ends = hwi_between(piece->value, piece->end_value);
    return hwi_lesser(hwi_greater(piece->value + (argument - piece->start) * piece->slope, ends.lo), ends.hi);
}

/* How many pieces start inside an interval, or at its upper end. */
static inline int hwi_table_crossings(const hwi_table *table, hwi_interval arguments)
{
    return hwi_table_find(table, arguments.hi) - hwi_table_find(table, arguments.lo);
}

/* Fill in the tree. False for want of memory. */
bool hwi_table_build_tree(hwi_table *table);

/* In logarithmic time. Moments need an interval of finite, positive width. */
hwi_table_summary hwi_table_summarise(const hwi_table *table, hwi_interval arguments, bool with_moments);

/* About the most by which the value changes over a `distance`, anywhere in an interval. It never errs on the low side.
 */
double hwi_table_greatest_change(const hwi_table *table, hwi_interval arguments, double distance);

#endif
