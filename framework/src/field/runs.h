/* Threads share a pass over a box in runs of a row, so that a 1D grid uses every thread too. */
#ifndef HWI_FIELD_RUNS_H
#define HWI_FIELD_RUNS_H

#include "core/box.h"

enum { HWI_RUN = 1024 };

typedef struct {
    hw_index start[3], length;
} hwi_run;

static inline hw_index hwi_runs_in_row(const hw_box *box)
{
    return (hwi_box_width(box, 0) + HWI_RUN - 1) / HWI_RUN;
}

static inline hw_index hwi_count_runs(const hw_box *box)
{
    return hwi_runs_in_row(box) * hwi_box_width(box, 1) * hwi_box_width(box, 2);
}

static inline hwi_run hwi_find_run(const hw_box *box, hw_index number)
{
    const hw_index row = number / hwi_runs_in_row(box), rows = hwi_box_width(box, 1);
    const hw_index x = box->lo[0] + number % hwi_runs_in_row(box) * HWI_RUN;
    return (hwi_run){{x, box->lo[1] + row % rows, box->lo[2] + row / rows}, hwi_min(HWI_RUN, box->hi[0] - x)};
}

#endif
