/* Reductions, sources, visitors and receivers at their limits, and mistakes with them. On 2 ranks. */
#include "../support.h"

#include <math.h>

enum { CELLS = 1531, LONG_RUN = 300 };

static hw_grid *grid;
static hw_field *u;
static hw_stencil *stencil;
static hw_reduction *reduction;
static hw_index latest_step;

typedef double cell_function(hw_index x, hw_index step);

static void write_cells(const hw_tile *tile)
{
    cell_function *const *function = tile->params;
    for (hw_index x = tile->box.lo[0]; x < tile->box.hi[0]; x++)
        ((double *)tile->out[0])[x - tile->box.lo[0]] = (*function)(x, tile->step);
    latest_step = tile->step;
}

static void create(hw_index cells, const char *isa, cell_function *const *function, int64_t flags)
{
    static const hw_kernel kernel = {sizeof kernel, HW_F64, 0, 1, .portable = write_cells};
    hw_options *options;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "isa", isa));
    assert_ok(hw_options_set(options, "threads", "1"));
    assert_ok(hw_options_set(options, "depth", "16"));
    assert_ok(
        hw_grid_create(MPI_COMM_WORLD, &(hw_grid_desc){sizeof(hw_grid_desc), 1, .cells = {cells}}, options, &grid));
    hw_options_destroy(options);
    assert_ok(hw_field_create(grid, "u", HW_F64, 0, &u));
    assert_ok(hw_reduction_create(grid, HW_REDUCE_SUM | HW_REDUCE_EXTREMES | HW_REDUCE_EACH_STEP, &reduction));
    assert_ok(hw_stencil_create(grid, &stencil));
    const hw_stage stage = {sizeof stage, &kernel, function, .outputs = {u}, .flags = flags, .reductions = {reduction}};
    assert_ok(hw_stencil_add_stage(stencil, &stage));
}

static void destroy(void)
{
    hw_stencil_destroy(stencil);
    hw_reduction_destroy(reduction);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
}

/* Each step has its own band of exponents, of any width. Most values cancel in pairs, so that the smallest matter. */
static double wide_ranging(hw_index x, hw_index step)
{
    uint64_t band = (uint64_t)step, own = (uint64_t)(step * CELLS + x / 2);
    const hw_index least = step % 7 == 0 ? 0 : random_between(&band, 0, 2046);
    const hw_index most = step % 11 == 0 ? 2046 : least + random_between(&band, 0, step % 3 ? 120 : 2);
    const hw_index exponent = x / 2 % 50 == 0 ? least : random_between(&own, least, most < 2046 ? most : 2046);
    uint64_t bits = (uint64_t)exponent << 52 | random_bits(&own) >> 12 | (uint64_t)(x % 2 && x / 2 % 50) << 63;
    if (step % 13 == 0 && x == step) bits = step % 2 ? UINT64_C(0x7ff8) << 48 : UINT64_C(0xfff0) << 48;
    if (step == 5) bits = (uint64_t)(x % 2) << 63;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void assert_same(double a, double b)
{
    if (!isnan(a) || !isnan(b)) assert_memory_equal(&a, &b, sizeof a);
}

static void reductions_are_exact_over_every_exponent(void **state)
{
    (void)state;
    static cell_function *const function = wide_ranging;
    static const char *const isas[] = {"portable", "avx2", "avx512"};
    for (int trial = 0; trial < 2 * ((int)hw_options_isa(NULL) + 1); trial++) {
        create(CELLS, isas[trial / 2], &function, trial % 2 ? HW_STAGE_FLUSH_SUBNORMALS : 0);
        assert_ok(hw_stencil_run(stencil, 0, LONG_RUN));
        const hw_reduced *results = hw_reduction_read(reduction);
        for (hw_index step = 0; step < LONG_RUN; step++) {
            hw_sum sum = {0};
            double min = INFINITY, max = -INFINITY;
            for (hw_index x = 0; x < CELLS; x++) {
                const double value = wide_ranging(x, step) + 0.0;
                hw_sum_add(&sum, &value, 1);
                if (isnan(value) || value < min) min = value;
                if (isnan(value) || value > max) max = value;
            }
            assert_same(results[step].sum, hw_sum_value(&sum));
            assert_same(results[step].min, min);
            assert_same(results[step].max, max);
        }
        destroy();
    }
}

static double step_number(hw_index x, hw_index step)
{
    (void)x;
    return (double)step;
}
static cell_function *const count_steps = step_number;

static hw_status fail_at_step_21(void *context, hw_index step, hw_box cells, hw_source_boxes *boxes)
{
    (void)context, (void)boxes;
    return step == 21 && cells.lo[0] > 0 ? hw_error_set(HW_ERR_FAILED, "the laser broke.") : HW_OK;
}

static void a_source_that_fails_on_one_rank_stops_all_at_its_step(void **state)
{
    (void)state;
    hw_summary summary;
    create(CELLS, "auto", &count_steps, 0);
    assert_ok(hw_stencil_add_source(stencil, u, &(hw_source){sizeof(hw_source), .boxes = fail_at_step_21}));
    assert_refused(hw_stencil_run(stencil, 0, 50), HW_ERR_FAILED, "the laser broke.");
    assert_ok(hw_field_summarise(u, &summary));
    assert_true(summary.min == 20 && summary.max == 20 && hw_reduction_read(reduction)[20].max == 20);
    destroy();
}

/* Only the first rank's cells, so that the other must follow its shorter rounds. */
static hw_status cover_first_block(void *most_ahead, hw_index step, hw_box cells, hw_source_boxes *boxes)
{
    double *values;
    if (step - latest_step > *(hw_index *)most_ahead) *(hw_index *)most_ahead = step - latest_step;
    if (cells.lo[0] > 0) return HW_OK;
    HW_TRY(hw_source_add_box(boxes, cells, &values));
    for (hw_index x = 0; x < cells.hi[0]; x++) values[x] = 0.5;
    return HW_OK;
}

static void large_boxes_shorten_the_rounds(void **state)
{
    (void)state;
    enum { BLOCK = 400000, STEPS = 16 };
    hw_index most_ahead = 0;
    latest_step = -1;
    create(2 * BLOCK, "auto", &count_steps, 0);
    const hw_source source = {sizeof source, .boxes = cover_first_block, .context = &most_ahead};
    assert_ok(hw_stencil_add_source(stencil, u, &source));
    assert_ok(hw_stencil_run(stencil, 0, STEPS));
    const hw_reduced *results = hw_reduction_read(reduction);
    for (int step = 0; step < STEPS; step++) assert_true(results[step].sum == BLOCK * (2 * step + 0.5));
    assert_false(on_any_rank(world_rank() == 0 && most_ahead != 3));
    destroy();
}

static void receivers_add_up_their_weights(void **state)
{
    (void)state;
    hw_receivers *receivers;
    const hw_point_weight weights[] = {{1, {0}, 2}, {0, {7}, -1}, {1, {CELLS - 1}, 0.5}};
    create(CELLS, "auto", &count_steps, 0);
    assert_ok(hw_receivers_create(grid, &(hw_points){sizeof(hw_points), 3, NULL, weights, 3}, &receivers));
    assert_ok(hw_stencil_add_receivers(stencil, u, receivers));
    assert_refused(hw_stencil_add_receivers(stencil, u, receivers), HW_ERR_ARGUMENT, "already record stage 0");
    assert_ok(hw_stencil_run(stencil, 10, LONG_RUN));
    const double *row = hw_receivers_read(receivers);
    for (int step = 10; step < 10 + LONG_RUN; step++, row += 3)
        assert_true(row[0] == -step && row[1] == 2.5 * step && row[2] == 0);
    destroy();
    hw_receivers_destroy(receivers);
}

static hw_status reach_too_far(void *context, hw_index step, hw_box cells, hw_source_boxes *boxes)
{
    (void)context, (void)step;
    cells.hi[0]++;
    return hw_source_add_box(boxes, cells, &(double *){NULL});
}

static void mistakes_are_refused(void **state)
{
    (void)state;
    hw_reduction *no_reduction;
    hw_receivers *no_receivers;
    hw_field *bytes;
    create(CELLS, "auto", &count_steps, 0);
    assert_ok(hw_field_create(grid, "bytes", HW_U8, 0, &bytes));
    assert_refused(hw_reduction_create(grid, HW_REDUCE_EACH_STEP, &no_reduction), HW_ERR_ARGUMENT, "HW_REDUCE_SUM");
    hw_points points = {sizeof points, 1, .positions = (double[]){-0.6, 0, 0}};
    assert_refused(hw_receivers_create(grid, &points, &no_receivers), HW_ERR_ARGUMENT, "outside -0.5 to 1530.5");
    points = (hw_points){sizeof points, 1, NULL, &(hw_point_weight){0, {CELLS}, 1}, 1};
    assert_refused(hw_receivers_create(grid, &points, &no_receivers), HW_ERR_ARGUMENT, "cell 1531 along x");
    assert_refused(hw_stencil_add_rotation(stencil, (hw_field *[]){u, bytes}, 2), HW_ERR_ARGUMENT, "differ in type");
    assert_refused(hw_stencil_add_rotation(stencil, (hw_field *[]){u, u}, 2), HW_ERR_ARGUMENT, "only one of");
    const hw_wall_flow flow = {sizeof flow, u, HW_YMIN, .reduction = reduction};
    assert_refused(hw_stencil_add_wall_flow(stencil, &flow), HW_ERR_ARGUMENT, "no face 2");
    hw_source source = {.size = sizeof source};
    assert_refused(hw_stencil_add_source(stencil, u, &source), HW_ERR_ARGUMENT, "either points and amplitudes");
    source.boxes = reach_too_far;
    assert_refused(hw_stencil_add_source(stencil, bytes, &source), HW_ERR_ARGUMENT, "does not write field 'bytes'");
    source.scale = bytes;
    assert_refused(hw_stencil_add_source(stencil, u, &source), HW_ERR_ARGUMENT, "has type HW_U8");
    source.scale = u;
    assert_refused(hw_stencil_add_source(stencil, u, &source), HW_ERR_ARGUMENT, "cannot scale");
    source.scale = NULL;
    assert_ok(hw_stencil_add_source(stencil, u, &source));
    assert_refused(hw_stencil_run(stencil, 0, 1), HW_ERR_ARGUMENT, "Cut the box");
    hw_field_destroy(bytes);
    destroy();
}

static void ignore_visit(void *context, const hw_visit *visit)
{
    (void)context, (void)visit;
}

/* Each cell becomes its left neighbour's value. */
static void shift_cells(const hw_tile *tile)
{
    memcpy(tile->out[0], (const double *)tile->in[0] - 1, (size_t)hw_box_cells(tile->box) * sizeof(double));
}

static const hw_kernel shift_kernel = {sizeof shift_kernel, HW_F64, 1, 1, .portable = shift_cells};

static void mistakes_with_visitors_are_refused(void **state)
{
    (void)state;
    hw_field *peak;
    create(CELLS, "auto", &count_steps, 0);
    assert_ok(hw_field_create(grid, "peak", HW_F64, 0, &peak));
    hw_visitor visitor = {sizeof visitor, .fields = (hw_field *[]){u, peak, NULL}, .flags = 64};
    assert_refused(hw_stencil_add_visitor(stencil, &visitor), HW_ERR_ARGUMENT, "needs a function");
    visitor.function = ignore_visit;
    assert_refused(hw_stencil_add_visitor(stencil, &visitor), HW_ERR_ARGUMENT, "unknown flag");
    visitor.flags = HW_VISITOR_WRITES;
    assert_ok(hw_stencil_add_visitor(stencil, &visitor));
    assert_ok(hw_field_map(peak, HW_READ, &(hw_view){0}));
    assert_refused(hw_stencil_run(stencil, 0, 1), HW_ERR_STATE, "'peak' is mapped");
    hw_field_unmap(peak);
    assert_ok(hw_stencil_add_stage(stencil, &(hw_stage){sizeof(hw_stage), &shift_kernel, NULL, {u}, {u}, .radius = 1}));
    assert_refused(hw_stencil_run(stencil, 0, 1), HW_ERR_ARGUMENT, "outputs of stage 0, which a later stage needs");
    hw_field_destroy(peak);
    destroy();
}

static void note_step(void *context, const hw_visit *visit)
{
    (void)context;
    for (hw_index x = visit->cells.lo[0]; x < visit->cells.hi[0]; x++)
        HW_AT(visit->after[0], double, x, 0, 0) = (double)visit->step;
}

static void other_stencils_see_what_a_visitor_wrote(void **state)
{
    (void)state;
    hw_field *noted;
    hw_stencil *reader;
    hw_summary summary;
    create(CELLS, "auto", &count_steps, 0);
    assert_ok(hw_field_create(grid, "noted", HW_F64, 0, &noted));
    const hw_visitor visitor = {sizeof visitor, note_step, .fields = (hw_field *[]){noted, NULL}};
    assert_ok(hw_stencil_add_visitor(stencil, &visitor));
    assert_ok(hw_stencil_create(grid, &reader));
    const hw_stage shift = {sizeof shift, &shift_kernel, NULL, {noted}, {u}, .radius = 1};
    assert_ok(hw_stencil_add_stage(reader, &shift));
    for (hw_index step = 1; step < 4; step++) {
        assert_ok(hw_stencil_run(stencil, step, 1));
        assert_ok(hw_stencil_run(reader, step, 1));
        assert_ok(hw_field_summarise(u, &summary));
        assert_true(summary.min == (double)step && summary.max == (double)step);
    }
    hw_stencil_destroy(reader);
    hw_field_destroy(noted);
    destroy();
}

static void shift_cells_twice(const hw_tile *tile)
{
    memcpy(tile->out[0], (const double *)tile->in[0] - 2, (size_t)hw_box_cells(tile->box) * sizeof(double));
}

static double cell_number(void *context, const hw_index cell[3])
{
    return (double)cell[0] + *(const double *)context;
}

/* Beyond the wall, cells -1 and -2 mirror cells 0 and 1. */
static void alternating_stencils_share_the_ghost_cells_of_a_coefficient(void **state)
{
    (void)state;
    static const hw_kernel twice = {sizeof twice, HW_F64, 1, 1, .portable = shift_cells_twice};
    hw_field *coefficient;
    hw_stencil *shifts[2];
    create(CELLS, "auto", &count_steps, 0);
    assert_ok(hw_field_create(grid, "coefficient", HW_F64, 0, &coefficient));
    for (int i = 0; i < 2; i++) {
        const hw_stage shift = {sizeof shift, i ? &twice : &shift_kernel, NULL, {coefficient}, {u}, .radius = i + 1};
        assert_ok(hw_stencil_create(grid, &shifts[i]));
        assert_ok(hw_stencil_add_stage(shifts[i], &shift));
    }
    for (int run = 0; run < 12; run++) {
        const int far = run % 2;
        double base = run - run % 3;
        hw_summary summary;
        if (run % 3 == 0) hw_field_fill(coefficient, cell_number, &base);
        assert_ok(hw_stencil_run(shifts[far], run, 1));
        assert_ok(hw_field_summarise(u, &summary));
        assert_true(summary.sum == CELLS * base + (CELLS - 1 - far) * (CELLS - 2 - far) / 2.0 + far);
    }
    for (int i = 0; i < 2; i++) hw_stencil_destroy(shifts[i]);
    hw_field_destroy(coefficient);
    destroy();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_are_exact_over_every_exponent),
        cmocka_unit_test(a_source_that_fails_on_one_rank_stops_all_at_its_step),
        cmocka_unit_test(large_boxes_shorten_the_rounds),
        cmocka_unit_test(receivers_add_up_their_weights),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(mistakes_with_visitors_are_refused),
        cmocka_unit_test(other_stencils_see_what_a_visitor_wrote),
        cmocka_unit_test(alternating_stencils_share_the_ghost_cells_of_a_coefficient),
    };
    return run_on_ranks("stencil limits", tests, sizeof tests / sizeof *tests);
}
