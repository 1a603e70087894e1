/* What holds of an integral on any workers: its bits, its saved state and its failures. */
#include "integrate.h"

#include <stdlib.h>

/* Of both signs and many magnitudes, so that any rounded sum would depend on its order. */
static double rough(void *context, const double *x)
{
    const hw_integral_desc *desc = context;
    double value = 1;
    for (int axis = 0; axis < desc->dimensions; axis++) {
        if (x[axis] <= desc->lower[axis] || x[axis] >= desc->upper[axis]) return NAN;
        value *= (x[axis] - 0.3) / (x[axis] * x[axis] + 0.01);
    }
    return value;
}

static double step(void *context, const double *x)
{
    return rough(context, x) > 0 ? 0.1 : 0;
}

static hw_integral_desc random_problem(uint64_t *random, int trial)
{
    const int64_t dimensions = trial % 5 ? random_between(random, 1, 6) : HW_INTEGRAL_MAX_DIMENSIONS;
    hw_integral_desc desc = over_unit_cube(trial % 4 ? rough : step, dimensions, trial % METHODS,
                                           random_between(random, 2, trial % 7 ? 30000 : 200));
    for (int axis = 0; trial % 2 && axis < dimensions; axis++) {
        desc.lower[axis] = -random_unit(random);
        desc.upper[axis] = 0.5 + random_unit(random);
    }
    desc.seed = random_bits(random);
    desc.schedule = random_between(random, 0, 2);
    desc.tolerance = trial % 8 < 2 ? 0.01 : 0;
    return desc;
}

static void assert_same_bits(hw_estimate found, hw_estimate expected)
{
    assert_false(on_any_rank(memcmp((const char *)&found, (const char *)&expected, sizeof found) != 0));
}

static void ranks_threads_schedule_and_instruction_set_change_no_bit(void **state)
{
    (void)state;
    uint64_t random = 3;
    for (int trial = 0; trial < 42; trial++) {
        hw_integral_desc desc = random_problem(&random, trial);
        desc.context = &desc;
        const int variant = trial / 3 + world_rank();
        const hw_estimate alone = complete(create_integral(MPI_COMM_SELF, &desc, 1, HW_ISA_PORTABLE));
        assert_same_bits(complete(create_integral(MPI_COMM_WORLD, &desc, 1 + variant % 2, variant % 3)), alone);
        if (desc.tolerance == 0) assert_int_equal(alone.samples, desc.samples);
    }
}

static void a_state_saved_inside_a_round_goes_on_to_the_same_bits(void **state)
{
    (void)state;
    uint64_t random = 4;
    for (int trial = 1; trial < 10; trial++) {
        hw_integral_desc desc = random_problem(&random, trial);
        desc.context = &desc;
        desc.samples = 60000 + trial;
        desc.tolerance = trial > 6 ? 1e-300 : 0;
        hw_integral *first = create_integral(MPI_COMM_SELF, &desc, 1, HW_ISA_AVX512);
        const hw_estimate *estimate = hw_integral_estimate(first);
        while (estimate->drawn < 2000 * trial || estimate->drawn == estimate->samples) {
            assert_false(estimate->finished);
            assert_ok(hw_integral_advance(first, 1e-12));
        }
        hw_integral *second = create_integral(MPI_COMM_WORLD, &desc, 2, HW_ISA_PORTABLE);
        size_t bytes;
        const void *saved = hw_integral_state(first, &bytes);
        void *restored = hw_integral_state(second, &bytes);
        memcpy(restored, saved, bytes);
        hw_integral_destroy(first);
        assert_same_bits(complete(second), integrate_alone(&desc));
    }
}

/* Restores the integral if `flags` say so. Its state is kept as raw bytes, as release 0.1.0 did, or as named values. */
static hw_output *open_output(hw_integral *integral, bool raw, int64_t flags)
{
    hw_output *output;
    hw_output_desc desc = {.size = sizeof desc, .path = "integral.h5", .identity = "problem = rough", .flags = flags};
    if (raw) desc.state = hw_integral_state(integral, &desc.state_bytes);
    assert_ok(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    if (!raw) assert_ok(hw_output_add_integral(output, integral));
    assert_ok(hw_output_restore(output, &(hw_index){0}));
    assert_ok(hw_output_begin(output, 1));
    return output;
}

static void a_checkpoint_gives_back_the_whole_state_from_named_values_or_raw_bytes(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * METHODS; trial++) {
        const hw_integral_desc desc = over_unit_cube(rough, 3, trial % METHODS, 1000);
        hw_integral *first = create_integral(MPI_COMM_WORLD, &desc, 1, HW_ISA_PORTABLE);
        hw_integral *second = create_integral(MPI_COMM_WORLD, &desc, 1, HW_ISA_PORTABLE);
        size_t bytes;
        int64_t *words = hw_integral_state(first, &bytes);
        for (size_t word = 0; word < bytes / sizeof *words; word++) words[word] = (int64_t)word + 1;
        hw_output *output = open_output(first, trial >= METHODS, HW_OUTPUT_REPLACE);
        assert_ok(hw_output_checkpoint(output));
        hw_output_destroy(output);
        hw_output_destroy(open_output(second, false, HW_OUTPUT_RESUME));
        assert_memory_equal(hw_integral_state(second, &bytes), words, bytes);
        hw_integral_destroy(first);
        hw_integral_destroy(second);
    }
}

static double bad_in_a_corner(void *context, const double *x)
{
    return x[0] > 0.98 && x[1] < 0.01 ? *(const double *)context : 1;
}

static void a_nan_or_an_infinity_names_the_same_point_on_any_workers(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * METHODS; trial++) {
        hw_integral_desc desc = over_unit_cube(bad_in_a_corner, 2, trial % METHODS, 1000000);
        desc.context = &(double){trial % 2 ? NAN : -INFINITY};
        char messages[2][512];
        for (int alone = 0; alone < 2; alone++) {
            hw_integral *integral = create_integral(alone ? MPI_COMM_SELF : MPI_COMM_WORLD, &desc, 2 - alone, alone);
            assert_refused(hw_integral_run(integral), HW_ERR_FAILED, trial % 2 ? "is NaN at" : "is -infinity at");
            snprintf(messages[alone], sizeof *messages, "%s", hw_error_message());
            hw_integral_destroy(integral);
        }
        assert_string_equal(messages[0], messages[1]);
        char *rest;
        const double x = strtod(strchr(messages[0], '(') + 1, &rest), y = strtod(rest + 1, NULL);
        assert_false(isfinite(bad_in_a_corner(desc.context, (double[]){x, y})));
    }
}

static void bad_descriptors_are_refused(void **state)
{
    (void)state;
    hw_integral *integral;
    const hw_integral_desc good = over_unit_cube(rough, 2, HW_SAMPLING_PLAIN, 100);
    hw_integral_desc bad[] = {good, good, good, good, good, good, good, good, good};
    const char *const words[] = {"one integrand",  "33 dimensions", "outside 2",  "tolerance",       "hw_sampling",
                                 "must be finite", "ascend",        "the volume", "hw_farm_schedule"};
    bad[0].point = NULL;
    bad[1].dimensions = 33;
    bad[2].samples = 1;
    bad[3].tolerance = NAN;
    bad[4].method = 3;
    bad[5].upper[1] = INFINITY;
    bad[6].lower[0] = 1;
    bad[7].upper[0] = bad[7].upper[1] = 1e200;
    bad[8].schedule = -1;
    for (size_t which = 0; which < sizeof bad / sizeof *bad; which++) {
        assert_refused(hw_integral_create(MPI_COMM_WORLD, &bad[which], NULL, &integral), HW_ERR_ARGUMENT, words[which]);
        assert_null(integral);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_threads_schedule_and_instruction_set_change_no_bit),
        cmocka_unit_test(a_state_saved_inside_a_round_goes_on_to_the_same_bits),
        cmocka_unit_test(a_checkpoint_gives_back_the_whole_state_from_named_values_or_raw_bytes),
        cmocka_unit_test(a_nan_or_an_infinity_names_the_same_point_on_any_workers),
        cmocka_unit_test(bad_descriptors_are_refused),
    };
    return run_on_ranks("integral", tests, sizeof tests / sizeof *tests);
}
