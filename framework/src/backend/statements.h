/* The C statements that compute an update's terms on vectors, each once in a scope. generator.c puts loops around them.
 *
 * They expect these names: `x`, the cell's place in the row; `row` and `plane`, its indices along y and z; `first`, the
 * index at x = 0; `inN` and `outN`, the row's cells; `sy` and `sz`, the strides; and the generated function's own. */
#ifndef HWI_STATEMENTS_H
#define HWI_STATEMENTS_H

#include "backend/loop_plan.h"

#include <stdio.h>

typedef enum {
    HWI_WHOLE_VECTOR,
    HWI_SOME_LANES, /* all are loaded, but only those from `low` to before `high` are stored */
    HWI_ONE_CELL    /* it is loaded into every lane */
} hwi_access;

typedef struct {
    FILE *file;
    const hwi_update_terms *terms;
    const hwi_loop_plan *plan;
    hwi_instance_table known; /* each has the variable vN of its number; cut it back on leaving a scope */
    int uniform_count;        /* the first so many of those hold throughout the function */
    int variable_count;

    hwi_access access;
    bool has_columns;           /* their arrays, columnN by term, have been filled */
    const hwi_carries *carries; /* those whose registers, carryN, have been started; or NULL */
} hwi_writer;

/* The vector type, and the C type of one of its lanes. */
const char *hwi_vector_name(hw_type type);
const char *hwi_cell_name(hw_type type);

/* Returns the number of the instance's variable. */
int hwi_write_value(hwi_writer *self, hwi_instance instance);

/* For each row of a group that starts at `row` and `plane`, compute all outputs and then store them. */
void hwi_write_rows(hwi_writer *self, const hwi_row_group *group);

/* Start the carries' registers for the vector at x, and at the end of the loop's body hand them on. */
void hwi_write_carries_start(hwi_writer *self, const hwi_carries *carries);
void hwi_write_carries_end(hwi_writer *self);

#endif
