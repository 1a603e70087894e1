/* HW_STENCIL kernels with integer and mixed types, radii, updates in place and reductions, against serial loops. */
#include "../support.h"

#include <math.h>

enum { WIDTH = 139, HEIGHT = 23, STEPS = 11, FIELDS = 3 };

#define IN(field, dx, dy) HW_IN(p, field, dx, dy, 0)

HW_INLINE void life(hw_point_u8 p, const hw_no_params *none)
{
    (void)none;
    const uint8_t around = IN(0, -1, -1) + IN(0, 0, -1) + IN(0, 1, -1) + IN(0, -1, 0) + IN(0, 1, 0) + IN(0, -1, 1) +
                           IN(0, 0, 1) + IN(0, 1, 1);
    HW_OUT(p, 0) = around == 3 || (around == 2 && IN(0, 0, 0));
}
HW_STENCIL(life_kernel, life, u8, 1, 1, hw_no_params);

/* Inputs: the present level, the previous one, and a mask. Outputs: the previous level, a mask and a count. */
HW_INLINE void leapfrog(hw_point_mixed_f32 p, const hw_no_params *none)
{
    (void)none;
    const float next = (IN(0, -2, 0) + IN(0, 0, 1)) * 0.5F - IN(1, 0, 0) * 0.25F;
    if (IN(2, 0, 0) != 0) HW_OUT(p, 0) = next;
    HW_OUT(p, 1) = 700 * next - 100;
    HW_OUT(p, 2) += next > 0.25F;
}
HW_STENCIL_MIXED(leapfrog_kernel, leapfrog, f32, (HW_F32, HW_F32, HW_U8), (HW_F32, HW_U8, HW_I16), hw_no_params);

static hw_grid *grid;
static hw_stencil *stencil;
static hw_field *fields[FIELDS];
static double serial[FIELDS][HEIGHT][WIDTH];

static double from_serial(void *values, const hw_index cell[3])
{
    return ((const double(*)[WIDTH])values)[cell[1]][cell[0]];
}

static void create_field(int number, hw_type type)
{
    uint64_t random = (uint64_t)number;
    for (int cell = 0; cell < WIDTH * HEIGHT; cell++)
        serial[number][cell / WIDTH][cell % WIDTH] =
            type == HW_U8 ? (double)random_between(&random, 0, 1) : (float)random_unit(&random);
    assert_ok(hw_field_create(grid, "field", type, 0, &fields[number]));
    hw_field_fill(fields[number], from_serial, serial[number]);
}

static int set_up(void **state)
{
    (void)state;
    hw_options *options;
    const hw_grid_desc torus = {sizeof torus, 2, {WIDTH, HEIGHT}, .periodic = {1, 1}};
    memset(fields, 0, sizeof fields);
    const int failed = hw_options_create(&options) || hw_options_set(options, "depth", "3") ||
                       hw_options_set(options, "threads", "2") || hw_options_set(options, "tile", "101 5") ||
                       hw_grid_create(MPI_COMM_WORLD, &torus, options, &grid) || hw_stencil_create(grid, &stencil);
    hw_options_destroy(options);
    return failed;
}

static int tear_down(void **state)
{
    (void)state;
    hw_stencil_destroy(stencil);
    for (int i = 0; i < FIELDS; i++) hw_field_destroy(fields[i]);
    hw_grid_destroy(grid);
    return 0;
}

static double before(int field, int x, int y)
{
    return serial[field][(y + HEIGHT) % HEIGHT][(x + WIDTH) % WIDTH];
}

/* Returns where the field's cells are. */
static const void *assert_serial(int field)
{
    hw_view view;
    bool differs = false;
    assert_ok(hw_field_map(fields[field], HW_READ, &view));
    for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
        for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++)
            differs |=
                serial[field][y][x] != (hw_field_type(fields[field]) == HW_U8 ? (float)HW_AT(view, uint8_t, x, y, 0)
                                                                              : HW_AT(view, float, x, y, 0));
    hw_field_unmap(fields[field]);
    assert_false(on_any_rank(differs));
    return view.data;
}

static void life_on_bytes_matches_the_serial_loop(void **state)
{
    (void)state;
    create_field(0, HW_U8);
    const hw_stage stage = {sizeof stage, &life_kernel, NULL, {fields[0]}, {fields[0]}, 1, .shape = HW_BOX};
    assert_ok(hw_stencil_add_stage(stencil, &stage));
    assert_ok(hw_stencil_run(stencil, 0, STEPS));
    for (int step = 0; step < STEPS; step++) {
        for (int cell = 0; cell < WIDTH * HEIGHT; cell++) {
            const int x = cell % WIDTH, y = cell / WIDTH;
            double block = 0;
            for (int i = 0; i < 9; i++) block += before(0, x + i % 3 - 1, y + i / 3 - 1);
            serial[1][y][x] = block == 3 || (block == 4 && before(0, x, y) == 1);
        }
        memcpy(serial[0], serial[1], sizeof *serial);
    }
    assert_serial(0);
}

/* Returns the count. The products are by powers of two or exact in double, so the flags cannot change them. */
static double leap_serially(void)
{
    static double next[HEIGHT][WIDTH];
    double count = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const volatile float sum = (float)(before(0, x - 2, y) + before(0, x, y + 1));
            const volatile float value = (float)(sum * 0.5 - before(1, x, y) * 0.25), scaled = 700 * value;
            next[y][x] = serial[2][y][x] != 0 ? value : serial[1][y][x];
            serial[2][y][x] = floor(fmin(fmax(scaled - 100, 0), 255));
            count += value > 0.25F;
        }
    memcpy(serial[1], serial[0], sizeof next);
    memcpy(serial[0], next, sizeof next);
    return count;
}

static hw_stage leapfrog_stage(hw_reduction **count)
{
    for (int i = 0; i < FIELDS; i++) create_field(i, i < 2 ? HW_F32 : HW_U8);
    assert_ok(hw_reduction_create(grid, HW_REDUCE_SUM | HW_REDUCE_EACH_STEP, count));
    return (hw_stage){sizeof(hw_stage),
                      &leapfrog_kernel,
                      NULL,
                      {fields[0], fields[1], fields[2]},
                      {fields[1], fields[2]},
                      .radius = 2,
                      .reductions = {[2] = *count}};
}

static void masked_leapfrog_rotates_in_two_arrays(void **state)
{
    (void)state;
    hw_reduction *count;
    const hw_stage stage = leapfrog_stage(&count);
    assert_ok(hw_stencil_add_stage(stencil, &stage));
    assert_ok(hw_stencil_add_rotation(stencil, (hw_field *[]){fields[1], fields[0]}, 2));
    assert_ok(hw_stencil_prepare(stencil));
    const void *const arrays[FIELDS] = {assert_serial(0), assert_serial(1), assert_serial(2)};
    assert_ok(hw_stencil_run(stencil, 0, STEPS));
    const hw_reduced *counts = hw_reduction_read(count);
    for (int step = 0; step < STEPS; step++) assert_true(counts[step].sum == leap_serially());
    bool in_place = true;
    for (int i = 0; i < FIELDS; i++) in_place &= assert_serial(i) == arrays[i < 2 ? 1 - i : i];
#ifdef HWK_DEBUGGING
    assert_false(in_place);
#else
    assert_true(in_place);
#endif
    hw_stencil_destroy(stencil);
    stencil = NULL;
    hw_reduction_destroy(count);
}

static hw_status run_alone(const hw_stage *stage)
{
    hw_stencil *own;
    assert_ok(hw_stencil_create(grid, &own));
    hw_status status = hw_stencil_add_stage(own, stage);
    if (status == HW_OK) status = hw_stencil_run(own, 0, 2);
    hw_stencil_destroy(own);
    return status;
}

static void kernels_are_held_to_each_radius_and_type(void **state)
{
    (void)state;
    hw_reduction *count;
    hw_stage stage = leapfrog_stage(&count);
    stage.radii[0][0] = 2;
    stage.radii[1][1] = 1;
    assert_refused(run_alone(&stage), HW_ERR_ARGUMENT, "need HW_STAGE_RADII");
    stage.flags = HW_STAGE_RADII;
    assert_refused(run_alone(&stage), HW_ERR_ARGUMENT,
                   "input 0 at a distance of 1 along y, but the stage's radii[0][1] is 0");
    stage.radii[0][1] = 1;
    assert_ok(run_alone(&stage));
    hw_kernel lossy = leapfrog_kernel;
    lossy.output_types[2] = HW_I32;
    stage.kernel = &lossy;
    assert_refused(run_alone(&stage), HW_ERR_ARGUMENT, "cannot hold every value of its output 2");
    hw_reduction_destroy(count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(life_on_bytes_matches_the_serial_loop, set_up, tear_down),
        cmocka_unit_test_setup_teardown(masked_leapfrog_rotates_in_two_arrays, set_up, tear_down),
        cmocka_unit_test_setup_teardown(kernels_are_held_to_each_radius_and_type, set_up, tear_down),
    };
    return run_on_ranks("stencil types", tests, sizeof tests / sizeof *tests);
}
