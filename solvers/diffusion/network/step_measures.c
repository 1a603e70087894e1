#include "diffusion/network/step_measures.h"

enum { ERROR, CHANGE, HIGHEST, MINUS_LOWEST, MEASURES };

/* Enough separate maxima to keep the vector units busy. */
enum { LANES = 8 };

HW_INLINE void raise_lane(double most[MEASURES + 1][LANES], int lane, double u, double start, double error)
{
    most[ERROR][lane] = greater(fabs(error), most[ERROR][lane]);
    most[CHANGE][lane] = greater(fabs(u - start), most[CHANGE][lane]);
    most[HIGHEST][lane] = greater(u, most[HIGHEST][lane]);
    most[MINUS_LOWEST][lane] = greater(-u, most[MINUS_LOWEST][lane]);
    most[MEASURES][lane] += 0 * (error + u);
}

void step_measures_add(const double *u, const double *start, const double *errors, int count, double *greatest)
{
    double most[MEASURES + 1][LANES];
    for (int which = 0; which <= MEASURES; which++)
        for (int lane = 0; lane < LANES; lane++) most[which][lane] = which < MEASURES ? greatest[which] : 0;
    int i = 0;
    for (; i + LANES <= count; i += LANES)
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) raise_lane(most, lane, u[i + lane], start[i + lane], errors[i + lane]);
    for (; i < count; i++) raise_lane(most, 0, u[i], start[i], errors[i]);
    for (int lane = 0; lane < LANES; lane++) {
        for (int which = 0; which < MEASURES; which++) greatest[which] = greater(most[which][lane], greatest[which]);
        if (isnan(most[MEASURES][lane])) greatest[ERROR] = INFINITY;
    }
}

step_measures step_measures_of(const row_totals *found)
{
    const double *greatest = found->greatest;
    return (step_measures){greatest[ERROR], greatest[CHANGE], {-greatest[MINUS_LOWEST], greatest[HIGHEST]}};
}

static void measure_row(const void *context, const row *next)
{
    (void)context;
    step_measures_add(next->values[0], next->values[1], next->values[2], next->cells.count, next->greatest);
}

hw_status step_measures_find(const network *net, hw_field *errors, step_measures *measures)
{
    row_totals found;
    HW_TRY(rows_each(
        &(row_pass){net->order, measure_row, .fields = {net->fields[WORK_U], net->fields[WORK_START], errors}},
        &found));
    *measures = step_measures_of(&found);
    return HW_OK;
}
