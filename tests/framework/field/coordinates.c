/* Centres, faces and sizes of cells, on descriptions and on transposed and coarsened grids. */
#include "cells.h"

#include <math.h>

static void extent_or_spacing_or_neither_places_the_cells(void **state)
{
    (void)state;
    const hw_grid_desc desc = {
        .size = sizeof desc, .dimensions = 2, .cells = {4, 3}, .origin = {-1, 10}, .extent = {2}, .spacing = {0, 3}};
    const hw_index cell[3] = {1, 2, 0};
    assert_ok(hw_grid_check(&desc));
    assert_true(hw_cell_centre(&desc, 0, 1) == -0.25 && hw_cell_centre(&desc, 1, 2) == 17.5 &&
                hw_cell_centre(&desc, 2, 0) == 0.5);
    assert_true(hw_cell_face(&desc, 0, 4) == 1 && hw_cell_face(&desc, 1, 3) == 19 && hw_cell_face(&desc, 1, -1) == 7);
    assert_true(hw_cell_volume(&desc, cell) == 1.5 && hw_cell_position(&desc, 1, 14.5) == 1.5);
    assert_true(hw_cell_area(&desc, cell, HW_XMAX) == 3 && hw_cell_area(&desc, cell, HW_YMIN) == 0.5);

    /* 49 times 1/49 is less than 1. */
    const hw_grid_desc bar = {.size = sizeof bar, .dimensions = 1, .cells = {49}, .extent = {1}};
    assert_true(hw_cell_face(&bar, 0, 49) == 1);
}

static hw_grid_desc random_box(uint64_t *random)
{
    hw_grid_desc desc = {.size = sizeof desc, .dimensions = 3};
    for (int axis = 0; axis < 3; axis++) {
        desc.cells[axis] = random_between(random, 1, 40);
        desc.origin[axis] = random_unit(random) - 0.5;
        (random_between(random, 0, 1) ? desc.extent : desc.spacing)[axis] = 0.1 + random_unit(random);
    }
    return desc;
}

static void transposing_changes_no_bit(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < 20; trial++) {
        hw_grid_desc desc = random_box(&random);
        const int axes[3] = {2, trial % 2, 1 - trial % 2}, dimensions = trial < 10 ? 3 : 2;
        if (dimensions == 2) desc.cells[axes[2]] = 1;
        hw_grid *grid;
        assert_ok(hw_grid_create_transposed(MPI_COMM_WORLD, &desc, dimensions, axes, NULL, &grid));
        const hw_grid_desc *stored = hw_grid_describe(grid);
        const hw_index cell[3] = {0};
        assert_memory_equal(hw_grid_describe_original(grid), &desc, sizeof desc);
        assert_true(hw_cell_volume(stored, cell) == hw_cell_volume(&desc, cell));
        for (int axis = 0; axis < 3; axis++) {
            const hw_index last = stored->cells[axis] - 1;
            assert_true(hw_cell_centre(stored, axis, last) == hw_cell_centre(&desc, axes[axis], last));
            assert_true(hw_cell_area(stored, cell, (hw_face)(2 * axis)) ==
                        hw_cell_area(&desc, cell, (hw_face)(2 * axes[axis])));
        }
        hw_grid_destroy(grid);
    }
}

static void assert_close(double value, double expected)
{
    if (!(fabs(value - expected) < 1e-12)) fail_msg("%.17g is not %.17g", value, expected);
}

static void compare_coarse_axis(const hw_grid_desc *fine, const hw_grid_desc *coarse, int axis, hw_index factor)
{
    const hw_index cells = fine->cells[axis];
    assert_true(hw_cell_face(coarse, axis, coarse->cells[axis]) == hw_cell_face(fine, axis, cells));
    for (hw_index i = 0; i < coarse->cells[axis]; i++) {
        const double low = hw_cell_face(fine, axis, i * factor);
        const double high = hw_cell_face(fine, axis, (i + 1) * factor < cells ? (i + 1) * factor : cells);
        assert_close(hw_cell_face(coarse, axis, i), low);
        assert_close(hw_cell_width(coarse, axis, i), high - low);
        assert_close(hw_cell_centre(coarse, axis, i), (low + high) / 2);
        assert_close(hw_cell_position(coarse, axis, low + (high - low) / 4), (double)i + 0.25);
    }
}

static void coarse_cells_cover_their_fine_cells(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int trial = 0; trial < 20; trial++) {
        const hw_grid_desc desc = random_box(&random);
        hw_grid *grids[4];
        assert_ok(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &grids[0]));
        for (int level = 1; level < 4; level++) {
            hw_index factor[3];
            for (int axis = 0; axis < 3; axis++) factor[axis] = random_between(&random, 1, 5);
            assert_ok(hw_grid_coarsen(grids[level - 1], factor, &grids[level]));
            for (int axis = 0; axis < 3; axis++)
                compare_coarse_axis(hw_grid_describe(grids[level - 1]), hw_grid_describe(grids[level]), axis,
                                    factor[axis]);
        }
        for (int level = 0; level < 4; level++) hw_grid_destroy(grids[level]);
    }
}

static void impossible_coordinates_are_refused(void **state)
{
    (void)state;
    static const struct {
        double origin, extent, spacing;
        const char *words;
    } cases[] = {{0, -1, 0, "extent[0] is -1"}, {0, 0, INFINITY, "spacing[0] is inf"}, {1e20, 1, 0, "told apart"},
                 {NAN, 0, 0, "told apart"},     {0, 0, 1e308, "told apart"},           {0, 9, 1, "only one"},
                 {0, 10.5, 1, "only one"}};
    hw_grid_desc desc = {.size = sizeof desc, .dimensions = 1, .cells = {10}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_grid_desc wrong = desc;
        wrong.origin[0] = cases[i].origin;
        wrong.extent[0] = cases[i].extent;
        wrong.spacing[0] = cases[i].spacing;
        assert_refused(hw_grid_check(&wrong), HW_ERR_ARGUMENT, cases[i].words);
    }
    hw_grid *none;
    desc.origin[0] = world_rank();
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &none), HW_ERR_ARGUMENT, "different grids");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extent_or_spacing_or_neither_places_the_cells),
        cmocka_unit_test(transposing_changes_no_bit),
        cmocka_unit_test(coarse_cells_cover_their_fine_cells),
        cmocka_unit_test(impossible_coordinates_are_refused),
    };
    return run_on_ranks("coordinates", tests, sizeof tests / sizeof *tests);
}
