/* Whole fields as arrays, x fastest. */
#ifndef TESTS_FRAMEWORK_SOLVE_CELLS_H
#define TESTS_FRAMEWORK_SOLVE_CELLS_H

#include "../support.h"

#include <math.h>
#include <stdlib.h>

#define assert_near(value, expected, tolerance)                                                                        \
    do {                                                                                                               \
        const double value_ = (value), expected_ = (expected);                                                         \
        if (!(fabs(value_ - expected_) <= (tolerance))) fail_msg("%s is %.17g, not %.17g", #value, value_, expected_); \
    } while (0)

// NOLINTNEXTLINE(bugprone-macro-parentheses): `at` is being declared
#define EACH_CELL(box, at) for (hw_index n_ = 0, at[3]; n_ < hw_box_cells(box) && (index_in(box, n_, at), true); n_++)

static inline void index_in(hw_box box, hw_index number, hw_index at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = box.lo[axis] + number % (box.hi[axis] - box.lo[axis]);
        number /= box.hi[axis] - box.lo[axis];
    }
}

static inline hw_box all_cells(const hw_grid_desc *shape)
{
    return (hw_box){{0}, {shape->cells[0], shape->cells[1], shape->cells[2]}};
}

static inline hw_index number_of(const hw_grid_desc *shape, const hw_index at[3])
{
    return at[0] + shape->cells[0] * (at[1] + shape->cells[1] * at[2]);
}

static inline double *cell_of(const hw_view *view, const hw_index at[3])
{
    return &HW_AT(*view, double, at[0], at[1], at[2]);
}

static inline hw_grid *grid_of(hw_grid_desc desc)
{
    hw_grid *grid;
    desc.size = sizeof desc;
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &grid));
    return grid;
}

/* Into a field of doubles: `values`, or if that is NULL, `uniform` in every cell. */
static inline void store(hw_field *field, const double *values, double uniform)
{
    const hw_grid_desc *shape = hw_grid_describe(hw_field_grid(field));
    hw_view view;
    assert_ok(hw_field_map(field, HW_WRITE, &view));
    EACH_CELL (view.owned, at) *cell_of(&view, at) = values ? values[number_of(shape, at)] : uniform;
    hw_field_unmap(field);
}

static inline hw_field *field_of(hw_grid *grid, const double *values, double uniform)
{
    hw_field *field;
    assert_ok(hw_field_create(grid, "given", HW_F64, 1, &field));
    store(field, values, uniform);
    return field;
}

/* Every rank gets all the values of a field of doubles or floats. */
static inline void gather(hw_field *field, double *values)
{
    const hw_grid *grid = hw_field_grid(field);
    const hw_index count = hw_box_cells(all_cells(hw_grid_describe(grid)));
    hw_view view;
    memset(values, 0, count * sizeof *values);
    assert_ok(hw_field_map(field, HW_READ, &view));
    EACH_CELL (view.owned, at)
        values[number_of(hw_grid_describe(grid), at)] =
            hw_field_type(field) == HW_F32 ? HW_AT(view, float, at[0], at[1], at[2]) : *cell_of(&view, at);
    hw_field_unmap(field);
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, hw_grid_comm(grid));
}

/* NaN if any difference is. */
static inline double largest_difference(const double *a, const double *b, hw_index count)
{
    double largest = 0;
    for (hw_index i = 0; i < count && !isnan(largest); i++)
        if (!(fabs(a[i] - b[i]) <= largest)) largest = fabs(a[i] - b[i]);
    return largest;
}

#endif
