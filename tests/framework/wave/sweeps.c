/* Seeded random sweeps over fields against the serial loop, and what sweep.h refuses. */
#include "../support.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIELDS = 3, WRITTEN = 2, NEIGHBOURS = 4 };

/* Small whole numbers, so that every type holds them exactly. */
HW_INLINE void scramble(const int *read, const hw_index at[3], hw_index sweep, int direction, int out[WRITTEN])
{
    const int place = (int)(at[0] + 3 * at[1] + 5 * at[2] + sweep) + direction;
    out[0] = (read[1] + read[2] + 3 * read[3] + 5 * read[4] + 7 * read[5] + 9 * read[6] + place) & 127;
    out[1] = out[0] & 1 ? read[1] : (read[0] + read[1] + out[0]) & 127;
}

#define SCRAMBLE(type)                                                                                     \
    HW_INLINE void type##_cell(hw_site_##type c, const hw_no_params *none)                                 \
    {                                                                                                      \
        (void)none;                                                                                        \
        const int read[] = {(int)HW_OWN(c, 0),  (int)HW_OWN(c, 1),  (int)HW_OWN(c, 2), (int)HW_NEAR(c, 0), \
                            (int)HW_NEAR(c, 1), (int)HW_NEAR(c, 2), (int)HW_NEAR(c, 3)};                   \
        const hw_index at[3] = {HW_POSITION(c, 0), HW_POSITION(c, 1), HW_POSITION(c, 2)};                  \
        int out[WRITTEN];                                                                                  \
        scramble(read, at, HW_SWEEP_NUMBER(c), HW_DIRECTION(c), out);                                      \
        HW_SET(c, 0) = (hwk_##type)out[0];                                                                 \
        if (!(out[0] & 1)) HW_SET(c, 1) = (hwk_##type)out[1];                                              \
    }                                                                                                      \
    HW_FIELD_WAVE(type##_kernel, type##_cell, type, FIELDS, WRITTEN, NEIGHBOURS, hw_no_params)

SCRAMBLE(f64);
SCRAMBLE(i32);

typedef struct {
    hw_grid_desc grid;
    hw_neighbour neighbours[NEIGHBOURS];
    int directions[8], field; /* the one being filled */
    hw_field *fields[FIELDS + 1];
    hw_sweep_desc desc;
    int8_t *expected;
} sweep_case;

static double first_value(void *context, const hw_index at[3])
{
    uint64_t state = (uint64_t)(at[0] + 1009 * at[1] + 1000003 * at[2]) * 4 + (uint64_t)((sweep_case *)context)->field;
    return (double)(random_bits(&state) & 127);
}

static int8_t *expected_at(const sweep_case *t, int field, const hw_index at[3])
{
    return t->expected + (at[0] + t->grid.cells[0] * (at[1] + t->grid.cells[1] * at[2])) * FIELDS + field;
}

static hw_index offset_of(const hw_neighbour *neighbour, int direction, int axis)
{
    return neighbour->turns && direction >> axis & 1 ? -neighbour->offset[axis] : neighbour->offset[axis];
}

static bool is_computed(const sweep_case *t, const hw_index at[3])
{
    for (int turn = 0; turn < t->desc.direction_count; turn++)
        for (int place = 0; place < 3 * NEIGHBOURS; place++) {
            const int axis = place % 3;
            const hw_index index = at[axis] + offset_of(&t->neighbours[place / 3], t->directions[turn], axis);
            if (index < 0 || index >= t->grid.cells[axis]) return false;
        }
    return true;
}

static void serial_sweep(const sweep_case *t, hw_index sweep)
{
    const hw_index *cells = t->grid.cells;
    const int direction = t->directions[sweep % t->desc.direction_count];
    for (hw_index number = 0; number < cells[0] * cells[1] * cells[2]; number++) {
        hw_index at[3] = {number % cells[0], number / cells[0] % cells[1], number / cells[0] / cells[1]}, near[3];
        for (int axis = 0; axis < 3; axis++)
            if (direction >> axis & 1) at[axis] = cells[axis] - 1 - at[axis];
        if (!is_computed(t, at)) continue;
        int read[FIELDS + NEIGHBOURS], out[WRITTEN];
        for (int field = 0; field < FIELDS; field++) read[field] = (uint8_t)*expected_at(t, field, at);
        for (int n = 0; n < NEIGHBOURS; n++) {
            for (int axis = 0; axis < 3; axis++) near[axis] = at[axis] + offset_of(&t->neighbours[n], direction, axis);
            read[FIELDS + n] = (uint8_t)*expected_at(t, t->neighbours[n].field, near);
        }
        scramble(read, at, sweep, direction, out);
        for (int field = 0; field < WRITTEN; field++) *expected_at(t, field, at) = (int8_t)out[field];
    }
}

static bool fields_differ(const sweep_case *t, hw_wave *wave)
{
    bool found = false;
    for (int field = 0; field < FIELDS; field++) {
        hw_view view;
        assert_ok(hw_wave_view(wave, field, &view));
        for (hw_index z = view.owned.lo[2]; z < view.owned.hi[2]; z++)
            for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
                for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++)
                    found |=
                        *expected_at(t, field, (hw_index[]){x, y, z}) !=
                        (t->desc.kernel == &f64_kernel ? HW_AT(view, double, x, y, z) : HW_AT(view, int32_t, x, y, z));
    }
    return on_any_rank(found);
}

static hw_grid *create_fields(sweep_case *t, const char *threads, const char *isa, const char *layout)
{
    hw_options *options;
    hw_grid *grid;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "threads", threads));
    assert_ok(hw_options_set(options, "isa", isa));
    assert_ok(hw_options_set(options, "layout", layout));
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &t->grid, options, &grid));
    hw_options_destroy(options);
    for (t->field = 0; t->field < FIELDS; t->field++) {
        assert_ok(hw_field_create(grid, "f", (hw_type)t->desc.kernel->type, 0, &t->fields[t->field]));
        hw_field_fill(t->fields[t->field], first_value, t);
    }
    return grid;
}

static void destroy_fields(sweep_case *t, hw_grid *grid)
{
    for (int field = 0; field < FIELDS; field++) hw_field_destroy(t->fields[field]);
    hw_grid_destroy(grid);
}

static void describe(sweep_case *t, const hw_sweep_kernel *kernel)
{
    t->desc = (hw_sweep_desc){sizeof t->desc, kernel,     NULL,          t->fields,
                              t->neighbours,  NEIGHBOURS, t->directions, .direction_count = 1};
}

/* Half of the cases have neighbours along one axis each, which any layout serves. */
static void draw(sweep_case *t, uint64_t *random, int dimensions, const hw_index longest[3])
{
    *t = (sweep_case){.grid = {.size = sizeof t->grid, .dimensions = dimensions, .cells = {1, 1, 1}}};
    describe(t, random_between(random, 0, 1) ? &f64_kernel : &i32_kernel);
    for (int axis = 0; axis < dimensions; axis++) t->grid.cells[axis] = random_between(random, 4, longest[axis]);
    const bool is_star = random_between(random, 0, 1), turns = random_between(random, 0, 2) == 0;
    for (hw_neighbour *neighbour = t->neighbours; neighbour < t->neighbours + NEIGHBOURS; neighbour++) {
        *neighbour = (hw_neighbour){(int)random_between(random, 0, 4) % FIELDS, .turns = turns};
        const hw_index only = random_between(random, 0, dimensions - 1);
        for (int axis = 0; axis < dimensions; axis++) {
            const hw_index reach =
                random_between(random, 0, 15) ? random_between(random, 1, 2) : t->grid.cells[axis] / 2;
            if (!is_star || axis == only)
                neighbour->offset[axis] = (int)random_between(random, -reach, turns ? 0 : reach);
        }
    }
    t->desc.direction_count = random_between(random, 0, 1) ? 1 : random_between(random, 2, 8);
    for (int turn = 0; turn < 8; turn++) t->directions[turn] = (int)random_between(random, 0, (1 << dimensions) - 1);
    t->desc.schedule = random_between(random, 0, 7) % 5;
    t->desc.block = (hw_index[]){0, 1, 3, 17, 40, 1000}[random_between(random, 0, 5)];
}

/* Returns false if the layout is refused, as one may be. */
static bool check(sweep_case *t, uint64_t *random, const char *layout)
{
    const char *const threads = (const char *[]){"1", "2", "3"}[random_between(random, 0, 2)];
    const hw_index vectors = random_between(random, 0, 3),
                   sweeps[2] = {random_between(random, 1, 4), random_between(random, 0, 2)};
    const char *const isa = vectors == 0                                            ? "portable"
                            : vectors == 1 && hw_options_isa(NULL) == HW_ISA_AVX512 ? "avx2"
                                                                                    : "auto";
    hw_grid *grid = create_fields(t, threads, isa, layout);
    hw_wave *wave;
    const hw_status status = hw_sweep_create(&t->desc, &wave);
    if (status != HW_OK) assert_refused(status, HW_ERR_ARGUMENT, "Use layout");
    const hw_index *cells = t->grid.cells, count = cells[0] * cells[1] * cells[2];
    t->expected = malloc(count * FIELDS);
    for (hw_index at = 0; at < count * FIELDS; at++) {
        t->field = (int)(at % FIELDS);
        const hw_index number = at / FIELDS;
        t->expected[at] = (int8_t)first_value(
            t, (hw_index[]){number % cells[0], number / cells[0] % cells[1], number / cells[0] / cells[1]});
    }
    bool wrong = false;
    for (hw_index run = 0, first = 3; run < 2 && status == HW_OK; first += sweeps[run++]) {
        if (run == 1)
            assert_ok(hw_wave_predict(
                wave, &(hw_wave_forecast){sizeof(hw_wave_forecast), .ranks = 6, .threads = 1, .sweeps = 1}));
        assert_ok(hw_wave_run(wave, first, sweeps[run]));
        for (hw_index sweep = first; sweep < first + sweeps[run]; sweep++) serial_sweep(t, sweep);
        wrong |= fields_differ(t, wave);
    }
    hw_wave_destroy(wave);
    destroy_fields(t, grid);
    free(t->expected);
    if (wrong)
        fail_msg("%" PRId64 " x %" PRId64 " x %" PRId64 ", layout %s, schedule %" PRId64 ", block %" PRId64
                 ", %s threads, isa %s",
                 cells[0], cells[1], cells[2], layout, t->desc.schedule, t->desc.block, threads, isa);
    return status == HW_OK;
}

static void check_shapes(int dimensions, const hw_index longest[3], int count)
{
    uint64_t random = (uint64_t)(longest[0] + 1000 * world_size());
    int checked = 0;
    for (int number = 0; number < count; number++) {
        sweep_case t;
        draw(&t, &random, dimensions, longest);
        int parts[3] = {1, 1, 1}, left = world_size();
        for (int factor = 2; left > 1; factor += left % factor != 0)
            if (left % factor == 0) parts[random_between(&random, 0, dimensions - 1)] *= factor, left /= factor;
        char layout[48];
        snprintf(layout, sizeof layout, "%d %d %d", parts[0], parts[1], parts[2]);
        if (check(&t, &random, layout))
            checked++;
        else
            checked += check(&t, &random, dimensions == 3 ? "1 1 0" : "1 0");
    }
    assert_int_equal(checked, count);
}

static void matches_serial_loop_on_lines(void **state)
{
    (void)state;
    check_shapes(1, (hw_index[]){90, 1, 1}, 20);
}

static void matches_serial_loop_in_2d(void **state)
{
    (void)state;
    check_shapes(2, (hw_index[]){12, 12, 1}, 60);
    check_shapes(2, (hw_index[]){200, 170, 1}, 60);
}

static void matches_serial_loop_in_3d(void **state)
{
    (void)state;
    check_shapes(3, (hw_index[]){9, 9, 9}, 60);
    check_shapes(3, (hw_index[]){60, 50, 11}, 60);
}

HW_INLINE void nearest(hw_site_i32 c, const hw_no_params *none)
{
    (void)none;
    for (int n = 0; n < NEIGHBOURS; n++)
        if (HW_NEAR(c, n) + 1 < HW_SET(c, 0)) HW_SET(c, 0) = HW_NEAR(c, n) + 1;
}
HW_FIELD_WAVE(nearest_kernel, nearest, i32, FIELDS, 1, NEIGHBOURS, hw_no_params);

static double far_but_one(void *context, const hw_index at[3])
{
    (void)context;
    return at[0] == 200 && at[1] == 100 ? 0 : 1000;
}

/* Three sweeps give every cell its city-block distance. */
static void settling_leaves_cells_out_only_if_stationary(void **state)
{
    (void)state;
    for (int stationary = 0; stationary < 2; stationary++) {
        sweep_case t = {{.size = sizeof t.grid, .dimensions = 2, .cells = {403, 203}},
                        .neighbours = {{.offset = {-1}}, {.offset = {1}}, {.offset = {0, -1}}, {.offset = {0, 1}}},
                        {0, 1, 2, 3}};
        describe(&t, &nearest_kernel);
        t.desc.direction_count = 4;
        t.desc.is_stationary = stationary;
        hw_grid *grid = create_fields(&t, "2", "auto", "auto");
        hw_field_fill(t.fields[0], far_but_one, NULL);
        hw_wave *wave;
        hw_wave_progress progress = {0};
        hw_wave_report report = {.size = sizeof report};
        hw_summary summary;
        assert_ok(hw_sweep_create(&t.desc, &wave));
        assert_ok(hw_wave_settle(wave, 100, &progress));
        assert_ok(hw_wave_summarise(wave, &report));
        assert_ok(hw_field_summarise(t.fields[0], &summary));
        assert_true(progress.settled && progress.sweeps == 7);
        assert_true(stationary ? report.cells < 4 * 401 * 201 : report.cells == 7 * 401 * 201);
        assert_int_equal((int)summary.sum,
                         1000 * (403 * 203 - 401 * 201) + 201 * (19900 + 20301) + 401 * (4950 + 5151));
        hw_wave_destroy(wave);
        destroy_fields(&t, grid);
    }
}

static void bad_descriptors_are_refused(void **state)
{
    (void)state;
    sweep_case t = {.grid = {.size = sizeof t.grid, .dimensions = 2, .cells = {9, 7}}};
    hw_wave *wave;
    describe(&t, &f64_kernel);
    hw_grid *grid = create_fields(&t, "1", "auto", "auto");
    t.neighbours[1].offset[2] = 1;
    assert_refused(hw_sweep_create(&t.desc, &wave), HW_ERR_ARGUMENT, "along z");
    t.neighbours[1] = (hw_neighbour){.field = 3};
    assert_refused(hw_sweep_create(&t.desc, &wave), HW_ERR_ARGUMENT, "field 3");
    t.neighbours[1].field = 0;
    t.directions[0] = HW_FALLING_Z;
    assert_refused(hw_sweep_create(&t.desc, &wave), HW_ERR_ARGUMENT, "no direction 4");
    t.directions[0] = HW_FORWARD;
    t.desc.kernel = &i32_kernel;
    assert_refused(hw_sweep_create(&t.desc, &wave), HW_ERR_ARGUMENT, "another type");
    t.desc.kernel = &f64_kernel;
    t.desc.fields = (hw_field *[]){t.fields[0], t.fields[1], t.fields[0], NULL};
    assert_refused(hw_sweep_create(&t.desc, &wave), HW_ERR_ARGUMENT, "only once");
    t.desc.fields = t.fields;
    assert_ok(hw_sweep_create(&t.desc, &wave));
    assert_refused(hw_wave_get(wave, 0, 0, &(double){0}), HW_ERR_ARGUMENT, "hw_wave_create");
    assert_ok(hw_field_map(t.fields[2], HW_READ, &(hw_view){0}));
    assert_refused(hw_wave_run(wave, 0, 1), HW_ERR_STATE, "mapped");
    hw_field_unmap(t.fields[2]);
    hw_wave_destroy(wave);
    destroy_fields(&t, grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_serial_loop_on_lines), cmocka_unit_test(matches_serial_loop_in_2d),
        cmocka_unit_test(matches_serial_loop_in_3d),    cmocka_unit_test(settling_leaves_cells_out_only_if_stationary),
        cmocka_unit_test(bad_descriptors_are_refused),
    };
    return run_on_ranks("sweeps over fields", tests, sizeof tests / sizeof *tests);
}
