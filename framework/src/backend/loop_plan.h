/* How the loops over a tile are arranged: how many rows go together, what is handed from one vector to the next, and
 * what is computed once for all rows. None of it changes a bit. */
#ifndef HWI_LOOP_PLAN_H
#define HWI_LOOP_PLAN_H

#include "backend/terms.h"

enum { HWI_MOST_CARRIES = 16, HWI_MOST_COLUMNS = 16 };

/* A term that one row needs at several offsets along x. It is computed at the highest only. The others are shifted
 * together from that vector and the one before it, which stays in a register. */
typedef struct {
    hwi_instance highest;
    int span;         /* from the lowest offset */
    bool reads_ahead; /* `highest` is the next whole vector of a field, which goes beyond what the update reads */
} hwi_carry;

typedef struct {
    hwi_carry items[HWI_MOST_CARRIES];
    int count;
} hwi_carries;

/* Rows that are computed together: `rows` along y in each of `planes` along z. */
typedef struct {
    int rows, planes;
    hwi_carries carries;
} hwi_row_group;

typedef struct {
    int lanes;
    hwi_row_group group, single; /* the second is for the rows that are left over */
    bool prefetches;

    /* Terms that vary along x alone. Each is kept in an array for all the rows. */
    int columns[HWI_MOST_COLUMNS], column_count;
} hwi_loop_plan;

static inline int hwi_group_size(const hwi_row_group *group)
{
    return group->rows * group->planes;
}

/* The instance for row number `row` of a group. */
hwi_instance hwi_instance_in_row(const hwi_update_terms *terms, hwi_instance instance, const hwi_row_group *group,
                                 int row);

/* False for want of memory. */
bool hwi_plan_loops(const hwi_update_terms *terms, hw_isa isa, hwi_loop_plan *plan);

/* The carry that gives an instance, or NULL if it is computed. */
const hwi_carry *hwi_find_carry(const hwi_update_terms *terms, const hwi_carries *carries, hwi_instance instance);

#endif
