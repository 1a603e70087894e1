/* What fields of each type hold, sum and refuse. */
#include "cells.h"

#include <float.h>
#include <math.h>
#include <omp.h>

enum { WIDTH = 1237, HEIGHT = 5 };
__extension__ typedef __int128 wide;

static hw_grid *grid;

static int create_grid(void **state)
{
    (void)state;
    const hw_grid_desc desc = {.size = sizeof desc, .dimensions = 2, .cells = {WIDTH, HEIGHT}};
    return hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &grid);
}

static int destroy_grid(void **state)
{
    (void)state;
    hw_grid_destroy(grid);
    return 0;
}

#define GRID_TEST(test) cmocka_unit_test_setup_teardown(test, create_grid, destroy_grid)

static double constant(void *value, const hw_index at[3])
{
    (void)at;
    return *(const double *)value;
}

static void filling_takes_the_nearest_value_of_the_type(void **state)
{
    (void)state;
    struct {
        hw_type type;
        double given, held;
    } cases[] = {{HW_U8, 2.5, 2},           {HW_U8, 3.5, 4},
                 {HW_U8, 256, 255},         {HW_U8, -1, 0},
                 {HW_I8, -1e9, -128},       {HW_I8, 127.6, 127},
                 {HW_U16, INFINITY, 65535}, {HW_I16, -2.6, -3},
                 {HW_I16, 4e4, 32767},      {HW_I32, NAN, 0},
                 {HW_I32, -3e9, -0x1p31},   {HW_U32, 5e9, 0x1p32 - 1},
                 {HW_I64, 1e30, 0x1p63},    {HW_I64, -INFINITY, -0x1p63},
                 {HW_F32, 0.1, 0.1F}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_field *field;
        hw_summary summary;
        assert_ok(hw_field_create(grid, "f", cases[i].type, 0, &field));
        hw_field_fill(field, constant, &cases[i].given);
        assert_ok(hw_field_summarise(field, &summary));
        assert_true(summary.min == cases[i].held && summary.max == cases[i].held);
        assert_true(summary.sum == cases[i].held * WIDTH * HEIGHT);
        hw_field_destroy(field);
    }
}

/* Neighbours along x nearly cancel, so that a rounded cell or product shows in the total. */
static int64_t large_integer(const hw_index at[3], int bits, bool alternating)
{
    if (at[0] == WIDTH - 1) return 0;
    uint64_t seed = (uint64_t)(at[0] / 2 + WIDTH * at[1]);
    const int64_t value = (int64_t)(random_bits(&seed) >> (64 - bits)) | 1;
    return alternating && at[0] % 2 ? 1 - value : value;
}

static hw_field *create_large(hw_type type, int bits, bool alternating)
{
    hw_field *field;
    hw_view view;
    assert_ok(hw_field_create(grid, "large", type, 0, &field));
    assert_ok(hw_field_map(field, HW_WRITE, &view));
    EACH_CELL (at, view.owned) {
        const int64_t value = large_integer(at, bits, alternating);
        if (type == HW_I64)
            HW_AT(view, int64_t, at[0], at[1], 0) = value;
        else
            HW_AT(view, uint32_t, at[0], at[1], 0) = (uint32_t)value;
    }
    hw_field_unmap(field);
    return field;
}

static void integer_sums_and_products_are_exact(void **state)
{
    (void)state;
    const hw_box all = {{0, 0, 0}, {WIDTH, HEIGHT, 1}};
    for (int narrow = 0; narrow < 2; narrow++) {
        const int bits[2] = {narrow ? 31 : 63, narrow ? 32 : 63};
        hw_field *a = create_large(narrow ? HW_I32 : HW_I64, bits[0], true),
                 *b = create_large(narrow ? HW_U32 : HW_I64, bits[1], false);
        wide sum = 0, products = 0;
        EACH_CELL (at, all) {
            sum += large_integer(at, bits[0], true);
            products += (wide)large_integer(at, bits[0], true) * large_integer(at, bits[1], false);
        }
        hw_summary summary;
        double dot;
        assert_ok(hw_field_summarise(a, &summary));
        assert_ok(hw_field_dot(a, b, &dot));
        assert_true(summary.sum == (double)sum && dot == (double)products);
        hw_field_destroy(a);
        hw_field_destroy(b);
    }
}

static void integer_walls_keep_all_64_bits(void **state)
{
    (void)state;
    hw_field *field;
    hw_view view;
    assert_ok(hw_field_create(grid, "large", HW_I64, 1, &field));
    assert_ok(hw_field_set_boundary(field, HW_YMIN, &(hw_boundary){sizeof(hw_boundary), .mirror = -1, .value = 4}));
    assert_ok(hw_field_map(field, HW_READ_WRITE, &view));
    EACH_CELL (at, view.owned) HW_AT(view, int64_t, at[0], at[1], 0) = large_integer(at, 63, true);
    assert_ok(hw_halo_begin(field, 1, HW_STAR, 0));
    assert_ok(hw_halo_end(field));
    bool differs = false;
    EACH_CELL (at, view.owned)
        if (at[1] == 0) differs |= HW_AT(view, int64_t, at[0], -1, 0) != 4 - large_integer(at, 63, true);
    hw_field_destroy(field);
    assert_false(on_any_rank(differs));
}

static void copy_inside(void *context, const hw_wall_row *row, double *ghosts)
{
    (void)context;
    memcpy(ghosts, row->inside, (size_t)row->count * sizeof *ghosts);
}

static void impossible_types_and_walls_are_refused(void **state)
{
    (void)state;
    hw_field *field;
    assert_refused(hw_field_create(grid, "f", (hw_type)10, 0, &field), HW_ERR_ARGUMENT, "type 10");
    assert_ok(hw_field_create(grid, "mask", HW_U8, 0, &field));
    static const struct {
        double mirror, value;
        const char *words;
    } cases[] = {{0.5, 0, "-1, 0 or 1, not 0.5"},
                 {0, 256, "0 to 255, not 256"},
                 {0, -1, "not -1"},
                 {1, 0.5, "not 0.5"},
                 {-1, 0, "1 to 255"},
                 {0, NAN, "whole value"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hw_boundary wall = {.size = sizeof wall, .mirror = cases[i].mirror, .value = cases[i].value};
        assert_refused(hw_field_set_boundary(field, HW_XMIN, &wall), HW_ERR_ARGUMENT, cases[i].words);
    }
    const hw_boundary both = {.size = sizeof both, .flags = HW_BOUNDARY_STORED, .ghost_function = copy_inside};
    assert_refused(hw_field_set_boundary(field, HW_XMIN, &both), HW_ERR_ARGUMENT, "Give one of them");
    hw_field_destroy(field);
}

static int threads_that_keep_subnormals(void)
{
    int count = 0;
#pragma omp parallel reduction(+ : count)
    {
        volatile double least = DBL_MIN;
        count += least / 2 != 0;
    }
    return count;
}

static void flushing_reaches_every_thread_and_is_undone(void **state)
{
    (void)state;
    const int threads = threads_that_keep_subnormals();
    assert_int_equal(hw_subnormals_flush(1), 0);
    assert_int_equal(threads_that_keep_subnormals(), 0);
    assert_int_equal(hw_subnormals_flush(0), 1);
    assert_int_equal(threads_that_keep_subnormals(), threads);
}

int main(void)
{
    omp_set_num_threads(2);
    const struct CMUnitTest tests[] = {
        GRID_TEST(filling_takes_the_nearest_value_of_the_type),
        GRID_TEST(integer_sums_and_products_are_exact),
        GRID_TEST(integer_walls_keep_all_64_bits),
        GRID_TEST(impossible_types_and_walls_are_refused),
        cmocka_unit_test(flushing_reaches_every_thread_and_is_undone),
    };
    return run_on_ranks("types", tests, sizeof tests / sizeof *tests);
}
