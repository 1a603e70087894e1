/* Threaded passes over a field's owned cells: filling and reductions. */
#include "field/field.h"

#include "field/convert.h"
#include "field/runs.h"

#include <halowave/sum.h>
#include <math.h>

enum { LEAST_SHARED_RUNS = 16 };

static int count_threads(const hw_grid *grid)
{
    return hwi_count_runs(&grid->owned) < LEAST_SHARED_RUNS ? 1 : hw_options_threads(&grid->options);
}

static void *first_cell(const hw_field *field, const hwi_run *cells)
{
    return field->now.cells + hwi_layout_offset(&field->layout, cells->start);
}

/* A run's values as doubles: in place, or converted into `buffer`. */
static const double *read_run(const hw_field *field, const hwi_run *cells, double buffer[HWI_RUN])
{
    if (field->type == HW_F64) return first_cell(field, cells);
    hwi_load_doubles(field->type, first_cell(field, cells), 1, cells->length, buffer);
    return buffer;
}

void hw_field_fill(hw_field *field, double (*value)(void *context, const hw_index index[3]), void *context)
{
    const hw_box *owned = &field->grid->owned;
    field->fresh = NULL;
#pragma omp parallel for schedule(static) num_threads(count_threads(field->grid))
    for (hw_index number = 0; number < hwi_count_runs(owned); number++) {
        hwi_run cells = hwi_find_run(owned, number);
        void *first = first_cell(field, &cells);
        double buffer[HWI_RUN], *values = field->type == HW_F64 ? first : buffer;
        for (hw_index i = 0; i < cells.length; i++, cells.start[0]++) values[i] = value(context, cells.start);
        if (values == buffer) hwi_store_doubles(field->type, first, 1, cells.length, buffer);
    }
}

/* Add a run's exact products for two integer fields, or the cells of `a` if `b` is NULL. A product has up to 127 bits.
 * It is cut into three parts, so that a run's total of each part fits a double. */
static void add_integer_products(hw_sum *sum, const hw_field *a, const hw_field *b, const hwi_run *cells)
{
    enum { PART_BITS = 43 };
    _Static_assert(HWI_RUN <= 1 << (53 - PART_BITS), "a run's total fits a double");
    const int64_t mask = (INT64_C(1) << PART_BITS) - 1;
    int64_t left[HWI_RUN], right[HWI_RUN], parts[3] = {0};
    hwi_load_integers(a->type, first_cell(a, cells), 1, cells->length, left);
    if (b) hwi_load_integers(b->type, first_cell(b, cells), 1, cells->length, right);
    for (hw_index i = 0; i < cells->length; i++) {
        __extension__ const __int128 product = (__int128)left[i] * (b ? right[i] : 1);
        parts[0] += (int64_t)(product & mask);
        parts[1] += (int64_t)(product >> PART_BITS & mask);
        parts[2] += (int64_t)(product >> 2 * PART_BITS);
    }
    double totals[3];
    for (int part = 0; part < 3; part++) totals[part] = ldexp((double)parts[part], part * PART_BITS);
    hw_sum_add(sum, totals, 3);
}

static void add_products(hw_sum *sum, const hw_field *a, const hw_field *b, const hwi_run *cells)
{
    double buffers[2][HWI_RUN], products[HWI_RUN];
    const double *left = read_run(a, cells, buffers[0]), *right = read_run(b, cells, buffers[1]);
    for (hw_index i = 0; i < cells->length; i++) products[i] = left[i] * right[i];
    hw_sum_add(sum, products, cells->length);
}

/* The extremes are kept as minima, of the values and of their negatives, so that one reduction serves. */
typedef struct {
    double least[2];
    hw_index nonfinite;
    hw_sum sum;
} partial_summary;

static void summarise_run(partial_summary *total, const hw_field *field, const hwi_run *cells)
{
    double buffer[HWI_RUN];
    const double *values = read_run(field, cells, buffer);
    const hw_index count = cells->length;
    double low = total->least[0], high = -total->least[1];
    for (hw_index i = 0; i < count; i++) {
        if (values[i] >= low && values[i] <= high) continue;
        if (isfinite(values[i])) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        } else {
            total->nonfinite++;
        }
    }
    total->least[0] = low;
    total->least[1] = -high;
    if (field->type == HW_I64) /* the only type that a double does not hold */
        add_integer_products(&total->sum, field, NULL, cells);
    else
        hw_sum_add(&total->sum, values, count);
}

hw_status hw_field_summarise(const hw_field *field, hw_summary *summary)
{
    const hw_grid *grid = field->grid;
    partial_summary total = {.least = {INFINITY, INFINITY}};
#pragma omp parallel num_threads(count_threads(grid))
    {
        partial_summary mine = {.least = {INFINITY, INFINITY}};
#pragma omp for schedule(static) nowait
        for (hw_index number = 0; number < hwi_count_runs(&grid->owned); number++) {
            const hwi_run cells = hwi_find_run(&grid->owned, number);
            summarise_run(&mine, field, &cells);
        }
#pragma omp critical(hwi_reduce)
        {
            for (int end = 0; end < 2; end++) total.least[end] = fmin(total.least[end], mine.least[end]);
            total.nonfinite += mine.nonfinite;
            hw_sum_merge(&total.sum, &mine.sum);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, total.least, 2, MPI_DOUBLE, MPI_MIN, grid->comm);
    MPI_Allreduce(MPI_IN_PLACE, &total.nonfinite, 1, MPI_INT64_T, MPI_SUM, grid->comm);
    hw_sum_reduce(grid->comm, &total.sum, 1);
    /* Which of 0 and -0 is the extreme depends on the order; these forms turn both into 0. */
    *summary = (hw_summary){total.least[0] + 0.0, 0.0 - total.least[1], hw_sum_value(&total.sum), total.nonfinite};
    return HW_OK;
}

hw_status hw_field_dot(const hw_field *a, const hw_field *b, double *dot)
{
    const hw_grid *grid = a->grid;
    if (b->grid != grid)
        return hw_error_set(HW_ERR_ARGUMENT, "fields '%s' and '%s' are on different grids.", a->name, b->name);
    const bool integers = hwi_type_describe(a->type)->integer && hwi_type_describe(b->type)->integer;
    hw_sum total = {0};
#pragma omp parallel num_threads(count_threads(grid))
    {
        hw_sum mine = {0};
#pragma omp for schedule(static) nowait
        for (hw_index number = 0; number < hwi_count_runs(&grid->owned); number++) {
            const hwi_run cells = hwi_find_run(&grid->owned, number);
            (integers ? add_integer_products : add_products)(&mine, a, b, &cells);
        }
#pragma omp critical(hwi_reduce)
        hw_sum_merge(&total, &mine);
    }
    hw_sum_reduce(grid->comm, &total, 1);
    *dot = hw_sum_value(&total);
    return HW_OK;
}
