/* From a wave to the problem's answer. */
#include "wavefront/kernels.h"

#include <halowave/sum.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

hw_index wavefront_sweeps_at_once(const wavefront_problem *problem)
{
    return problem->kernel == PRK || problem->settles ? 1 : problem->sweeps;
}

double wavefront_cells(const wavefront_problem *problem)
{
    return (double)problem->desc.rows * (double)problem->desc.columns * (double)problem->layers;
}

static hw_status settle(const wavefront_problem *problem, hw_wave *wave, hw_index sweeps, hw_wave_progress *progress)
{
    HW_TRY(hw_wave_settle(wave, sweeps, progress));
    if (progress->settled || progress->sweeps < problem->sweeps) return HW_OK;
    return hw_error_set(HW_ERR_FAILED,
                        "the table has not settled after the limit of %" PRId64 " sweeps. Raise wavefront.sweep_limit, "
                        "or give a number of sweeps: rounding can keep the last bits changing for ever.",
                        problem->sweeps);
}

hw_status wavefront_sweep(const wavefront_problem *problem, hw_wave *wave, hw_index sweeps, hw_wave_progress *progress)
{
    if (problem->settles) return settle(problem, wave, sweeps, progress);
    const hw_index first = progress->sweeps;
    progress->sweeps += sweeps;
    if (problem->kernel != PRK) return hw_wave_run(wave, first, sweeps);
    for (hw_index sweep = first; sweep < first + sweeps; sweep++) {
        double last;
        HW_TRY(hw_wave_run(wave, sweep, 1));
        HW_TRY(hw_wave_get(wave, problem->desc.rows - 1, problem->desc.columns - 1, &last));
        HW_TRY(hw_wave_set(wave, 0, 0, &(double){-last}));
    }
    return HW_OK;
}

hw_status wavefront_view(const wavefront_problem *problem, hw_wave *wave, int plane, hw_view *view)
{
    HW_TRY(hw_wave_view(wave, plane, view));
    const hw_box box = problem->kernel == RECURRENCE ? view->owned : (hw_box){{0}, {0}};
    for (hw_index z = box.lo[2]; z < box.hi[2]; z++)
        for (hw_index y = box.lo[1]; y < box.hi[1]; y++) {
            for (hw_index x = box.lo[0]; problem->type == HW_F64 && x < box.hi[0]; x++)
                if (isnan(HW_AT(*view, double, x, y, z))) HW_AT(*view, double, x, y, z) = NAN;
            for (hw_index x = box.lo[0]; problem->type == HW_F32 && x < box.hi[0]; x++)
                if (isnan(HW_AT(*view, float, x, y, z))) HW_AT(*view, float, x, y, z) = NAN;
        }
    return HW_OK;
}

/* A cell as a 64-bit integer, or as the bits of a double. */
static int64_t widened(const wavefront_problem *problem, const hw_view *view, const hw_index at[3])
{
    if (problem->differences) return (int64_t)HW_AT(*view, int8_t, at[0], at[1], at[2]);
    if (problem->type == HW_I32) return HW_AT(*view, int32_t, at[0], at[1], at[2]);
    if (problem->type == HW_I64) return HW_AT(*view, int64_t, at[0], at[1], at[2]);
    const double value =
        problem->type == HW_F32 ? HW_AT(*view, float, at[0], at[1], at[2]) : HW_AT(*view, double, at[0], at[1], at[2]);
    int64_t bits;
    memcpy(&bits, &(double){isnan(value) ? NAN : value}, sizeof bits);
    return bits;
}

/* Turn differences along the last row into scores, starting from that of the gap down the first column. */
static void accumulate(const wavefront_problem *problem, MPI_Comm comm, int64_t *row, hw_index first, hw_index count)
{
    const hw_index gap = problem->desc.rows - 1;
    const scoring *k = &problem->scoring;
    if (first == 0) row[0] = problem->kernel == EDIT_DISTANCE ? gap : -k->open - (gap - 1) * k->extend;
    for (hw_index at = 1; at < count; at++) row[at] += row[at - 1];
    int64_t own = count > 0 ? row[count - 1] : 0, so_far;
    MPI_Scan(&own, &so_far, 1, MPI_INT64_T, MPI_SUM, comm);
    for (hw_index at = 0; at < count; at++) row[at] += so_far - own;
}

hw_status wavefront_last_row(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, int plane, hw_view *row)
{
    hw_view view = {0};
    hw_status status = hw_wave_view(wave, plane, &view);
    const int axis = problem->layers > 1 ? 2 : 1;
    hw_box box = view.owned;
    box.lo[axis] = MAX(box.lo[axis], problem->desc.rows - 1);
    const hw_index count = hw_box_cells(box), width = box.hi[0] - box.lo[0];
    int64_t *values = malloc((count + 1) * sizeof *values);
    *row = (hw_view){.data = values, .stride = {1}, .owned = box};
    row->owned.lo[axis] = 0;
    row->owned.hi[axis] = count > 0;
    status = hw_error_agree(comm, values ? status : hw_error_set(HW_ERR_MEMORY, "out of memory for the last row."));
    if (!values || status != HW_OK) return status;
    for (hw_index at = 0; at < count; at++)
        values[at] = widened(problem, &view, (hw_index[]){box.lo[0] + at % width, box.lo[1] + at / width, box.lo[2]});
    if (problem->differences) accumulate(problem, comm, values, box.lo[0], count);
    return HW_OK;
}

static hw_status last_computed(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, int64_t *bits)
{
    const hw_index *end = hw_recurrence_describe(problem->recurrence)->computed.hi;
    const hw_index last[3] = {end[0] - 1, end[1] - 1, end[2] - 1};
    hw_view view;
    HW_TRY(hw_error_agree(comm, hw_wave_view(wave, 0, &view)));
    bool is_here = true;
    for (int axis = 0; axis < 3; axis++)
        is_here &= view.owned.lo[axis] <= last[axis] && last[axis] < view.owned.hi[axis];
    *bits = is_here ? widened(problem, &view, last) : 0;
    MPI_Allreduce(MPI_IN_PLACE, bits, 1, MPI_INT64_T, MPI_BOR, comm);
    return HW_OK;
}

/* The exact sum of the cells that lie at least `margin` inside the table. */
static hw_status sum_cells(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, hw_index margin,
                           double *total)
{
    hw_view view;
    HW_TRY(hw_error_agree(comm, hw_wave_view(wave, 0, &view)));
    const hw_index limit = problem->desc.columns - margin;
    const hw_index lo = MAX(view.owned.lo[0], margin), hi = MIN(view.owned.hi[0], limit);
    hw_sum sum = {0};
    const hw_index end = MIN(view.owned.hi[1], problem->desc.rows - margin);
    for (hw_index row = MAX(view.owned.lo[1], margin); row < end && lo < hi; row++)
        hw_sum_add(&sum, &HW_AT(view, double, lo, row, 0), hi - lo);
    hw_sum_reduce(comm, &sum, 1);
    *total = hw_sum_value(&sum);
    return HW_OK;
}

/* The last cell, or for `local` the best of all columns. */
static hw_status integer_value(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, int64_t *value)
{
    const bool local = problem->kernel == LOCAL;
    hw_view row;
    const hw_status status = wavefront_last_row(problem, comm, wave, local ? BEST_PLANE : 0, &row);
    *value = INT64_MIN;
    for (hw_index column = row.owned.lo[0]; status == HW_OK && column < row.owned.hi[0]; column++) {
        const int64_t cell = HW_AT(row, int64_t, column, 0, 0);
        if ((local || column == problem->desc.columns - 1) && cell > *value) *value = cell;
    }
    MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT64_T, MPI_MAX, comm);
    free(row.data);
    return status;
}

static hw_status real_value(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, int64_t *bits)
{
    if (problem->kernel == PRK) return hw_wave_get(wave, problem->desc.rows - 1, problem->desc.columns - 1, bits);
    double total;
    HW_TRY(sum_cells(problem, comm, wave, problem->kernel == GAUSS_SEIDEL, &total));
    memcpy(bits, &total, sizeof total);
    return HW_OK;
}

hw_status wavefront_value(const wavefront_problem *problem, MPI_Comm comm, hw_wave *wave, wavefront_answer *answer)
{
    const bool is_real = problem->type == HW_F64 || problem->type == HW_F32;
    HW_TRY((problem->kernel == RECURRENCE ? last_computed
            : is_real                     ? real_value
                                          : integer_value)(problem, comm, wave, &answer->bits));
    double number;
    memcpy(&number, &answer->bits, sizeof number);

    if (is_real)
        snprintf(answer->text, sizeof answer->text, "%.17g", number);
    else if (problem->kernel == PATHS)
        snprintf(answer->text, sizeof answer->text, "%" PRIu64, (uint64_t)answer->bits);
    else
        snprintf(answer->text, sizeof answer->text, "%" PRId64, answer->bits);
    return HW_OK;
}
