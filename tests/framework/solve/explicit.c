/* The explicit steppers against the textbook's loops and analytic answers. */
#include "cells.h"

#include <halowave/text_stage.h>

/* A damped, driven wave: du/dt = v and dv/dt = laplace(u) - u v + t, periodic in y, with u given beyond x's walls.
 * Two stages find the rates, one of them through a field of its own. */
enum { WIDTH = 37, HEIGHT = 23, CELLS = WIDTH * HEIGHT, STEPS = 11 };

static double beyond_wall(double time, hw_index y)
{
    return time * time + 0.01 * (double)y;
}

static void give_wall(void *context, hw_index substep, hw_box cells, double *values)
{
    for (hw_index y = cells.lo[1]; y < cells.hi[1]; y++) *values++ = beyond_wall(hw_clock_time(context, substep), y);
}

HW_INLINE void laplace(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    HW_OUT(p, 0) = HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0) + HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0) -
                   4 * HW_IN(p, 0, 0, 0, 0);
}
HW_STENCIL(laplace_kernel, laplace, f64, 1, 1, hw_no_params);

HW_INLINE void wave(hw_point_f64 p, const hw_clock *clock)
{
    HW_OUT(p, 0) = HW_IN(p, 1, 0, 0, 0);
    HW_OUT(p, 1) =
        HW_IN(p, 2, 0, 0, 0) - HW_IN(p, 0, 0, 0, 0) * HW_IN(p, 1, 0, 0, 0) + hw_clock_time(clock, HW_STEP(p));
}
HW_STENCIL(wave_kernel, wave, f64, 3, 2, hw_clock);

typedef struct {
    double at[2 * CELLS]; /* u, then v */
} wave_state;

static wave_state first_state(void)
{
    wave_state state;
    for (int i = 0; i < 2 * CELLS; i++) state.at[i] = sin(i * i);
    return state;
}

static wave_state rates_of(wave_state state, double time)
{
    wave_state rates;
    const double *u = state.at, *v = u + CELLS;
    for (int i = 0; i < CELLS; i++) {
        const double wall = beyond_wall(time, i / WIDTH);
        const double west = i % WIDTH ? u[i - 1] : wall, east = (i + 1) % WIDTH ? u[i + 1] : wall;
        rates.at[i] = v[i];
        rates.at[CELLS + i] =
            west + east + u[(i + CELLS - WIDTH) % CELLS] + u[(i + WIDTH) % CELLS] - 4 * u[i] - u[i] * v[i] + time;
    }
    return rates;
}

static wave_state plus(wave_state a, double factor, wave_state b)
{
    for (int i = 0; i < 2 * CELLS; i++) a.at[i] += factor * b.at[i];
    return a;
}

static wave_state reference_step(hw_time_method method, wave_state y, double t, double h)
{
    const wave_state k1 = rates_of(y, t);
    if (method == HW_FORWARD_EULER) return plus(y, h, k1);
    const wave_state k2 = rates_of(plus(y, h / 2, k1), t + h / 2), k3 = rates_of(plus(y, h / 2, k2), t + h / 2);
    return plus(y, h / 6, plus(plus(plus(k1, 2, k2), 2, k3), 1, rates_of(plus(y, h, k3), t + h)));
}

/* The steps after `change` are half as long. Powers of 2 keep the times exact. */
static wave_state run_wave(hw_time_method method, const char *const *settings, hw_index change)
{
    hw_options *options;
    hw_grid *grid;
    assert_ok(hw_options_create(&options));
    for (; *settings; settings += 2) assert_ok(hw_options_set(options, settings[0], settings[1]));
    const hw_grid_desc shape = {.size = sizeof shape, .dimensions = 2, .cells = {WIDTH, HEIGHT}, .periodic = {0, 1}};
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &shape, options, &grid));
    wave_state state = first_state();
    hw_field *fields[5] = {field_of(grid, state.at, 0), field_of(grid, state.at + CELLS, 0)};
    for (int i = 2; i < 5; i++) fields[i] = field_of(grid, NULL, NAN);
    hw_clock clock = {.start = 0.25, .step = 0.125};
    const hw_boundary wall = {.size = sizeof wall, .function = give_wall, .context = &clock};
    for (int face = HW_XMIN; face <= HW_XMAX; face++) assert_ok(hw_field_set_boundary(fields[0], (hw_face)face, &wall));
    const hw_stage first = {
        .size = sizeof first, .kernel = &laplace_kernel, .inputs = {fields[0]}, .outputs = {fields[4]}, .radius = 1};
    const hw_stage second = {.size = sizeof second,
                             .kernel = &wave_kernel,
                             .params = &clock,
                             .inputs = {fields[0], fields[1], fields[4]},
                             .outputs = {fields[2], fields[3]}};
    const hw_explicit_desc desc = {sizeof desc,
                                   method,
                                   &clock,
                                   (hw_field *[]){fields[0], fields[1], NULL},
                                   (hw_field *[]){fields[2], fields[3], NULL},
                                   (const hw_stage *[]){&first, &second, NULL}};
    hw_explicit *stepper;
    assert_ok(hw_explicit_create(grid, &desc, &stepper));
    assert_ok(hw_explicit_run(stepper, 0, change));
    clock = (hw_clock){.start = clock.start + (double)change * clock.step, .step = clock.step / 2, .first = change};
    assert_ok(hw_explicit_run(stepper, change, STEPS - change));
    gather(fields[0], state.at);
    gather(fields[1], state.at + CELLS);
    hw_explicit_destroy(stepper);
    for (int i = 0; i < 5; i++) hw_field_destroy(fields[i]);
    hw_grid_destroy(grid);
    hw_options_destroy(options);
    return state;
}

static void every_tiling_has_the_bits_of_the_textbook_loop(void **state)
{
    (void)state;
    static const char *const settings[][7] = {{NULL},
                                              {"depth", "1", "isa", "portable"},
                                              {"depth", "3", "threads", "2"},
                                              {"depth", "8", "tile", "16 5", "layout", "1 0"}};
    for (hw_time_method method = HW_FORWARD_EULER; method <= HW_RK4; method++)
        for (int trial = 0; trial < 4; trial++) {
            const hw_index change = 3 * trial;
            wave_state expected = first_state();
            double time = 0.25;
            for (int step = 0; step < STEPS; step++) {
                const double length = step < change ? 0.125 : 0.0625;
                expected = reference_step(method, expected, time, length);
                time += length;
            }
            const wave_state found = run_wave(method, settings[trial], change);
            assert_true(largest_difference(found.at, expected.at, 2 * CELLS) == 0);
        }
}

/* du/dt = -2 t u^2 has the solution 1 / (1 + t^2). */
#define DECAY(type, real)                                                                                           \
    HW_INLINE void decay_##type(hw_point_##type p, const hw_clock *clock)                                           \
    {                                                                                                               \
        HW_OUT(p, 0) = (real)(-2 * hw_clock_time(clock, HW_STEP(p))) * HW_IN(p, 0, 0, 0, 0) * HW_IN(p, 0, 0, 0, 0); \
    }                                                                                                               \
    HW_STENCIL(decay_kernel_##type, decay_##type, type, 1, 1, hw_clock)
DECAY(f64, double);
DECAY(f32, float);

static double constant(void *context, const hw_index at[3])
{
    (void)at;
    return *(double *)context;
}

typedef struct {
    hw_grid *grid;
    hw_clock clock;
    hw_field *fields[3], *rates[3];
    hw_stage stage;
    const hw_stage *stages[2];
    hw_explicit_desc desc;
} decay;

static void decay_create(hw_time_method method, hw_type type, decay *self)
{
    *self = (decay){.grid = grid_of((hw_grid_desc){.dimensions = 1, .cells = {2}}), .stages = {&self->stage}};
    assert_ok(hw_field_create(self->grid, "u", type, 0, &self->fields[0]));
    assert_ok(hw_field_create(self->grid, "rate", type, 0, &self->rates[0]));
    self->stage = (hw_stage){.size = sizeof self->stage,
                             .kernel = type == HW_F64 ? &decay_kernel_f64 : &decay_kernel_f32,
                             .params = &self->clock,
                             .inputs = {self->fields[0]},
                             .outputs = {self->rates[0]}};
    self->desc = (hw_explicit_desc){sizeof self->desc, method, &self->clock, self->fields, self->rates, self->stages};
}

static void decay_release(decay *self)
{
    hw_field_destroy(self->fields[0]);
    hw_field_destroy(self->rates[0]);
    hw_grid_destroy(self->grid);
}

/* A run of NaN comes first, and must leave nothing behind. */
static double error_with(hw_time_method method, hw_type type, int steps)
{
    decay run;
    hw_explicit *stepper;
    double found[2];
    decay_create(method, type, &run);
    run.clock.step = 2. / steps;
    assert_ok(hw_explicit_create(run.grid, &run.desc, &stepper));
    for (int trial = 0; trial < 2; trial++) {
        hw_field_fill(run.fields[0], constant, &(double){trial ? 1 : NAN});
        assert_ok(hw_explicit_run(stepper, 0, steps));
    }
    gather(run.fields[0], found);
    hw_explicit_destroy(stepper);
    decay_release(&run);
    return fabs(found[1] - 0.2);
}

static void orders_are_one_and_four(void **state)
{
    (void)state;
    assert_near(log2(error_with(HW_FORWARD_EULER, HW_F64, 40) / error_with(HW_FORWARD_EULER, HW_F64, 80)), 1, 0.1);
    assert_near(log2(error_with(HW_RK4, HW_F64, 40) / error_with(HW_RK4, HW_F64, 80)), 4, 0.1);
    for (hw_time_method method = HW_FORWARD_EULER; method <= HW_RK4; method++)
        assert_near(error_with(method, HW_F32, 10), error_with(method, HW_F64, 10), 1e-6);
}

/* Two steps of RK4 from u = 1, of length 1. */
static hw_status step_text(const char *text, bool has_clock, double *result)
{
    decay run;
    hw_text_stage *stage;
    hw_explicit *stepper;
    double found[2];
    decay_create(HW_RK4, HW_F64, &run);
    const hw_text_stage_desc desc = {.size = sizeof desc,
                                     .text = text,
                                     .fields = (hw_field *[]){run.fields[0], run.rates[0], NULL},
                                     .scalars = &(hw_scalar){"trace", (const double[]){3, 5, 100}, 3},
                                     .scalar_count = 1,
                                     .steps = 2,
                                     .clock = has_clock ? &run.clock : NULL};
    assert_ok(hw_text_stage_create(run.grid, &desc, &stage));
    run.stages[0] = hw_text_stage_describe(stage);
    run.clock.step = 1;
    hw_field_fill(run.fields[0], constant, &(double){1});
    const hw_status status = hw_explicit_create(run.grid, &run.desc, &stepper);
    if (status == HW_OK) assert_ok(hw_explicit_run(stepper, 0, 2));
    gather(run.fields[0], found);
    *result = found[0];
    hw_explicit_destroy(stepper);
    hw_text_stage_destroy(stage);
    decay_release(&run);
    return status;
}

/* A step of RK4 on du/dt = -u is the Taylor series of exp(-step) to its fourth power. It integrates a cubic exactly. */
static void a_text_stage_gives_the_rates(void **state)
{
    (void)state;
    double found;
    assert_ok(step_text("rate = -u", false, &found));
    assert_near(found, pow(1. / 2 - 1. / 6 + 1. / 24, 2), 1e-15);
    assert_ok(step_text("rate = t^3", true, &found));
    assert_near(found, 1 + 4, 1e-14);
    assert_ok(step_text("rate = trace + step", true, &found));
    assert_near(found, 1 + 3 + 5 + 1, 1e-14);
    assert_refused(step_text("rate = step", false, &found), HW_ERR_ARGUMENT, "lacks the stepper's clock");
    assert_refused(step_text("rate = trace", false, &found), HW_ERR_ARGUMENT, "lacks the stepper's clock");
}

static void mistakes_are_refused(void **state)
{
    (void)state;
    decay run, other;
    hw_explicit *stepper;
    decay_create(HW_RK4, HW_F64, &run);
    decay_create(HW_RK4, HW_F32, &other);
    hw_field *const u = run.fields[0], *const rate = run.rates[0];
    const struct {
        hw_field *fields[3], *rates[3];
        const char *words;
    } lists[] = {{{NULL}, {NULL}, "0 fields"},
                 {{u}, {NULL}, "1 fields and 0 rates"},
                 {{u, u}, {rate, rate}, "listed twice"},
                 {{rate}, {u}, "a stage writes field 'rate'"},
                 {{u}, {u}, "no stage writes field 'u'"},
                 {{u}, {other.rates[0]}, "both have type"},
                 {{other.fields[0]}, {rate}, "another grid"}};
    hw_explicit_desc desc = run.desc;
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        desc.fields = lists[i].fields;
        desc.rates = lists[i].rates;
        assert_refused(hw_explicit_create(run.grid, &desc, &stepper), HW_ERR_ARGUMENT, lists[i].words);
        assert_null(stepper);
    }
    desc = run.desc, desc.method = HW_CRANK_NICOLSON;
    assert_refused(hw_explicit_create(run.grid, &desc, &stepper), HW_ERR_ARGUMENT, "method = 4");
    desc = run.desc, desc.clock = NULL;
    assert_refused(hw_explicit_create(run.grid, &desc, &stepper), HW_ERR_ARGUMENT, "is NULL");

    assert_ok(hw_explicit_create(run.grid, &run.desc, &stepper));
    assert_refused(hw_explicit_run(stepper, 0, 1), HW_ERR_ARGUMENT, "hw_clock.step = 0");
    run.clock.step = 1;
    assert_refused(hw_explicit_run(stepper, 1, INT64_MAX), HW_ERR_ARGUMENT, "cannot take");
    run.clock.start = NAN;
    assert_refused(hw_explicit_run(stepper, 0, 1), HW_ERR_ARGUMENT, "hw_clock.start = nan");
    hw_explicit_destroy(stepper);
    decay_release(&run);
    decay_release(&other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tiling_has_the_bits_of_the_textbook_loop), cmocka_unit_test(orders_are_one_and_four),
        cmocka_unit_test(a_text_stage_gives_the_rates), cmocka_unit_test(mistakes_are_refused)};
    return run_on_ranks("explicit steppers", tests, sizeof tests / sizeof *tests);
}
