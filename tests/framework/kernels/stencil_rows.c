/* Each loop of HW_STENCIL, on rows of any length and alignment, in place, against serial loops on a torus. */
#include "../support.h"

enum { MOST_WIDTH = 600, HEIGHT = 5, PLANES = 4, STEPS = 3, REALS = 3, FIELDS = REALS + 2, CASES = 12 };

/* Each rule reads the fields through IN. The last two reals are read at the point alone, and so updated in place. All
 * values are whole numbers, which a double holds exactly. */
#define GROUPED(IN) (IN(0, -1, 1, 0) + IN(0, 1, 0, -1) - 2 * IN(2, 0, 0, 0))
#define STAR(IN) (IN(0, -2, 0, 0) + IN(0, 0, 1, 0) + IN(0, 0, 0, 2) - IN(1, 0, 0, 0) - 2 * IN(2, 0, 0, 0))
#define MASKED(IN)                                                \
    (IN(3, 1, -1, 0) + 2 * IN(3, -1, 0, 1) + 4 * IN(4, 0, 0, 0) + \
     (IN(3, 0, 1, -1) != 0 ? IN(0, 1, 0, 0) : IN(1, 0, 0, 0)) - 2 * IN(2, 0, 0, 0))
#define FAR(IN) (IN(3, 2, 0, 0) + IN(4, 0, -1, 0) + IN(0, 0, 1, 0) - 2 * IN(2, 0, 0, 0))

#define AT_POINT(field, dx, dy, dz) HW_IN(p, field, dx, dy, dz)
#define IN_SERIAL(field, dx, dy, dz) before(field, x + (dx), y + (dy), z + (dz))

static int width;
static double serial[FIELDS][PLANES][HEIGHT][MOST_WIDTH];

static double before(int field, int x, int y, int z)
{
    return serial[field][(z + PLANES) % PLANES][(y + HEIGHT) % HEIGHT][(x + 2 * width) % width];
}

/* The outputs are the reals: each takes the next one's value, and the last follows the rule. */
#define RULE(name, FORMULA)                                             \
    HW_INLINE void name(hw_point_mixed_f64 p, const hw_no_params *none) \
    {                                                                   \
        (void)none;                                                     \
        HW_OUT(p, 0) = AT_POINT(1, 0, 0, 0);                            \
        HW_OUT(p, 1) = AT_POINT(2, 0, 0, 0);                            \
        HW_OUT(p, 2) = FORMULA(AT_POINT);                               \
    }                                                                   \
    static double name##_serial(int x, int y, int z)                    \
    {                                                                   \
        return FORMULA(IN_SERIAL);                                      \
    }
#define THREE_REALS HW_F64, HW_F64, HW_F64

RULE(grouped, GROUPED)
RULE(star, STAR)
RULE(masked, MASKED)
RULE(far, FAR)
HW_STENCIL_MIXED(grouped_kernel, grouped, f64, (THREE_REALS), (THREE_REALS), hw_no_params);
HW_STENCIL_MIXED(star_kernel, star, f64, (THREE_REALS), (THREE_REALS), hw_no_params);
HW_STENCIL_MIXED(masked_kernel, masked, f64, (THREE_REALS, HW_U8, HW_I16), (THREE_REALS), hw_no_params);
HW_STENCIL_MIXED(far_kernel, far, f64, (THREE_REALS, HW_U8, HW_I16), (THREE_REALS), hw_no_params);

static double from_serial(void *values, const hw_index cell[3])
{
    return ((const double(*)[HEIGHT][MOST_WIDTH])values)[cell[2]][cell[1]][cell[0]];
}

/* Returns the sum of the rule's values. */
static double step_serially(double (*rule)(int x, int y, int z))
{
    static double next[PLANES][HEIGHT][MOST_WIDTH];
    double total = 0;
    for (int z = 0; z < PLANES; z++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < width; x++) total += next[z][y][x] = rule(x, y, z);
    memmove(serial[0], serial[1], 2 * sizeof next);
    memcpy(serial[2], next, sizeof next);
    return total;
}

static bool matches_serial(hw_field *field, int number)
{
    hw_view view;
    bool same = true;
    assert_ok(hw_field_map(field, HW_READ, &view));
    for (int z = 0; z < PLANES; z++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < width; x++) same &= HW_AT(view, double, x, y, z) == serial[number][z][y][x];
    hw_field_unmap(field);
    return same;
}

/* Tiles of any width lean back from step to step, so rows start and end anywhere in a vector. */
static hw_grid *draw_grid(uint64_t *seed, int number)
{
    static const char *const isas[] = {"portable", "avx2", "auto"};
    hw_options *options;
    hw_grid *grid;
    char tile[32];
    width = (int)random_between(seed, 6, number % 2 ? MOST_WIDTH : 150);
    snprintf(tile, sizeof tile, "%d %d 2", (int)random_between(seed, width / 2, width),
             (int)random_between(seed, 3, HEIGHT));
    const hw_grid_desc torus = {sizeof torus, 3, {width, HEIGHT, PLANES}, .periodic = {1, 1, 1}};
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "tile", tile));
    assert_ok(hw_options_set(options, "depth", "2"));
    assert_ok(hw_options_set(options, "threads", "1"));
    if (number % 3 != 1 || hw_options_isa(NULL) >= HW_ISA_AVX2)
        assert_ok(hw_options_set(options, "isa", isas[number % 3]));
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &torus, options, &grid));
    hw_options_destroy(options);
    return grid;
}

static void assert_rule(const hw_kernel *kernel, hw_index radius, double (*rule)(int x, int y, int z))
{
    static const hw_type types[FIELDS] = {THREE_REALS, HW_U8, HW_I16};
    uint64_t seed = (uint64_t)(kernel->inputs + 8 * radius);
    for (int number = 0; number < CASES; number++) {
        hw_grid *grid = draw_grid(&seed, number);
        hw_stage stage = {sizeof stage, kernel, .radius = radius, .shape = HW_BOX};
        for (int i = 0; i < kernel->inputs; i++) {
            for (int row = 0; row < PLANES * HEIGHT; row++)
                for (int x = 0; x < width; x++)
                    serial[i][row / HEIGHT][row % HEIGHT][x] = (double)random_between(&seed, 0, i < REALS ? 999 : 2);
            assert_ok(hw_field_create(grid, "field", types[i], 0, &stage.inputs[i]));
            hw_field_fill(stage.inputs[i], from_serial, serial[i]);
            if (i < REALS) stage.outputs[i] = stage.inputs[i];
        }
        hw_stencil *stencil;
        assert_ok(hw_reduction_create(grid, HW_REDUCE_SUM | HW_REDUCE_EACH_STEP, &stage.reductions[2]));
        assert_ok(hw_stencil_create(grid, &stencil));
        assert_ok(hw_stencil_add_stage(stencil, &stage));
        assert_ok(hw_stencil_run(stencil, 0, STEPS));
        const hw_reduced *totals = hw_reduction_read(stage.reductions[2]);
        for (int step = 0; step < STEPS; step++) assert_true(totals[step].sum == step_serially(rule));
        for (int i = 0; i < REALS; i++) assert_true(matches_serial(stage.inputs[i], i));
        hw_stencil_destroy(stencil);
        hw_reduction_destroy(stage.reductions[2]);
        for (int i = 0; i < kernel->inputs; i++) hw_field_destroy(stage.inputs[i]);
        hw_grid_destroy(grid);
    }
}

static void groups_of_rows_match_the_serial_loop(void **state)
{
    (void)state;
    assert_rule(&grouped_kernel, 1, grouped_serial);
}

static void a_star_that_prefetches_matches_the_serial_loop(void **state)
{
    (void)state;
    assert_rule(&star_kernel, 2, star_serial);
}

static void widened_masks_match_the_serial_loop(void **state)
{
    (void)state;
    assert_rule(&masked_kernel, 1, masked_serial);
}

static void masks_read_beyond_their_copies_match_the_serial_loop(void **state)
{
    (void)state;
    assert_rule(&far_kernel, 2, far_serial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_of_rows_match_the_serial_loop),
        cmocka_unit_test(a_star_that_prefetches_matches_the_serial_loop),
        cmocka_unit_test(widened_masks_match_the_serial_loop),
        cmocka_unit_test(masks_read_beyond_their_copies_match_the_serial_loop),
    };
    return run_on_ranks("stencil rows", tests, sizeof tests / sizeof *tests);
}
