/* The random numbers, against Philox's published answers and Random123; and sample numbers past 32 bits. */
#include "integral/estimate.h"
#include "integral/kernels.h"
#include "integrate.h"

#include <Random123/philox.h>
#include <stdlib.h>

static double as_uniform(uint32_t word)
{
    return (word + 0.5) * 0x1p-32;
}

/* The stream as the manual defines it. */
static double coordinate(uint64_t seed, uint32_t axis, int64_t sample)
{
    const uint64_t block = sample / 64 * 16 + sample % 16;
    const philox4x32_ctr_t counter = {{axis, (uint32_t)block, (uint32_t)(block >> 32), 0}};
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    return as_uniform(philox4x32(counter, key).v[sample / 16 % 4]);
}

static void philox_gives_its_known_answers(void **state)
{
    (void)state;
    static const struct {
        uint32_t counter[4];
        uint64_t key;
        uint32_t words[4];
    } known[] = {
        {{0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{~0u, ~0u, ~0u, ~0u}, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         0x299f31d0a4093822,
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (hw_isa isa = 0; isa <= hw_options_isa(NULL); isa++)
        for (size_t which = 0; which < sizeof known / sizeof *known; which++) {
            double group[4][HWI_GROUP_BLOCKS];
            hwi_kernels_for(isa)->uniform(known[which].key, known[which].counter, 1, (double *)group);
            for (int word = 0; word < 4; word++) assert_true(group[word][0] == as_uniform(known[which].words[word]));
        }
}

static void every_instruction_set_gives_the_stream_of_random123(void **state)
{
    (void)state;
    enum { GROUPS = 7 };
    uint64_t random = 5;
    for (int trial = 0; trial < 300; trial++) {
        const uint64_t seed = random_bits(&random);
        const int axis = (int)random_between(&random, 0, 31);
        /* Every other trial crosses a carry into the counter's third word. */
        const hw_index first = trial % 2 ? (random_between(&random, 1, 1 << 27) << 28) - trial % GROUPS
                                         : random_between(&random, 0, INT64_C(1) << trial % 56);
        for (hw_isa isa = 0; isa <= hw_options_isa(NULL); isa++) {
            double drawn[GROUPS * HWI_GROUP];
            hwi_draw(hwi_kernels_for(isa), seed, axis, first, GROUPS, drawn);
            for (int i = 0; i < GROUPS * HWI_GROUP; i++)
                assert_true(drawn[i] == coordinate(seed, axis, first * HWI_GROUP + i));
        }
    }
}

enum { SAMPLES = 5003 };

typedef struct {
    int count;
    double points[2 * SAMPLES][2];
} point_log;

static double note_point(void *context, const double *x)
{
    point_log *seen = context;
    assert_true(seen->count < 2 * SAMPLES);
    memcpy(seen->points[seen->count++], x, sizeof *seen->points);
    return 1;
}

static int by_coordinates(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(double));
}

static void seeds_0_and_1_share_no_samples(void **state)
{
    (void)state;
    static point_log seen;
    for (int method = 0; method < METHODS; method++) {
        hw_integral_desc desc = over_unit_cube(note_point, 2, method, SAMPLES);
        desc.context = &seen;
        seen.count = 0;
        for (desc.seed = 0; desc.seed < 2; desc.seed++) integrate_alone(&desc);
        assert_int_equal(seen.count, 2 * SAMPLES);
        qsort(seen.points, seen.count, sizeof *seen.points, by_coordinates);
        for (int i = 1; i < seen.count; i++) assert_true(by_coordinates(seen.points[i - 1], seen.points[i]) != 0);
    }
}

/* The state is set as if all but the last samples had been drawn, and were zero. */
static void samples_are_numbered_and_counted_in_64_bits(void **state)
{
    (void)state;
    static point_log seen;
    const int64_t totals[] = {SAMPLES, (INT64_C(1) << 32) + 77, (INT64_C(1) << 34) + 77, INT64_C(1) << 62};
    for (size_t which = 0; which < sizeof totals / sizeof *totals; which++) {
        hw_integral_desc desc = over_unit_cube(note_point, 2, HW_SAMPLING_PLAIN, totals[which]);
        desc.context = &seen;
        desc.seed = (UINT64_C(3) << 40) + which;
        seen.count = 0;
        hw_integral *integral = create_integral(MPI_COMM_SELF, &desc, 1, HW_ISA_AVX512);
        size_t bytes;
        hwi_estimator *estimator = hw_integral_state(integral, &bytes);
        const int64_t first = estimator->estimate.samples = desc.samples - SAMPLES;
        const hw_estimate found = complete(integral);
        assert_int_equal(found.samples, desc.samples);
        assert_true(found.value == SAMPLES / (double)desc.samples);
        assert_int_equal(seen.count, SAMPLES);
        for (int i = 0; i < SAMPLES; i++)
            for (int axis = 0; axis < 2; axis++)
                assert_true(seen.points[i][axis] == coordinate(desc.seed, axis, first + i));
    }
}

static void check_round(const hw_integral_desc *desc, const hwi_round *round)
{
    assert_int_equal(hwi_round_batch_start(round, 0), round->first);
    const hw_index batches[] = {0, round->batches / 2, round->batches - 1};
    for (int which = 0; which < 3; which++)
        assert_in_range(hwi_round_batch_start(round, batches[which] + 1) - hwi_round_batch_start(round, batches[which]),
                        2, HWI_LONGEST_BATCH);
    if (desc->method == HW_SAMPLING_PLAIN) return;
    assert_true(round->each >= 2);
    assert_int_equal(round->cells * round->each + round->fuller, round->samples);
    for (int axis = 0; desc->method == HW_SAMPLING_VEGAS && axis < desc->dimensions; axis++) {
        assert_in_range(round->bins[axis], 1, HWI_MOST_BINS);
        assert_true(round->bins[axis] % round->strata[axis] == 0 || round->strata[axis] % round->bins[axis] == 0);
    }
}

static void rounds_share_out_any_number_of_samples(void **state)
{
    (void)state;
    uint64_t random = 9;
    for (int trial = 0; trial < 1500; trial++) {
        const int64_t most = INT64_C(1) << random_between(&random, 1, 62);
        hw_integral_desc desc =
            over_unit_cube(NULL, 1 + random_between(&random, 0, trial % 2 ? 31 : 2), trial % METHODS,
                           trial < 60 ? INT64_C(1) << 62 : random_between(&random, 2, most));
        desc.tolerance = trial % 5 < 2;
        hw_index first = 0;
        const hw_index rounds = hwi_round_count(&desc);
        for (hw_index number = 0; number < rounds; number++) {
            const hwi_round round = hwi_round_plan(&desc, number, first);
            check_round(&desc, &round);
            assert_int_equal(round.last, number == rounds - 1);
            first += round.samples;
        }
        assert_int_equal(first, desc.samples);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_its_known_answers),
        cmocka_unit_test(every_instruction_set_gives_the_stream_of_random123),
        cmocka_unit_test(seeds_0_and_1_share_no_samples),
        cmocka_unit_test(samples_are_numbered_and_counted_in_64_bits),
        cmocka_unit_test(rounds_share_out_any_number_of_samples),
    };
    return run_on_ranks("streams", tests, sizeof tests / sizeof *tests);
}
