/* Seeded cases on many rank counts and tunings. A test that uses this takes the arguments [CASES [FIRST_SEED]]. */
#ifndef TESTS_STENCIL_RANDOM_CASES_H
#define TESTS_STENCIL_RANDOM_CASES_H

#include "../support.h"

#include <inttypes.h>
#include <stdlib.h>

static uint64_t case_count = 120, first_seed = 1;

static void read_case_arguments(int argc, char **argv)
{
    if (argc > 1) case_count = strtoull(argv[1], NULL, 10);
    if (argc > 2) first_seed = strtoull(argv[2], NULL, 10);
}

static void set_option(hw_options *options, const char *key, hw_index a, hw_index b, hw_index c, int count)
{
    char text[64];
    snprintf(text, sizeof text, count == 1 ? "%d" : "%d %d %d", (int)a, (int)b, (int)c);
    assert_ok(hw_options_set(options, key, text));
}

/* Threads, tile and instruction set differ from rank to rank. */
static hw_options *invent_options(uint64_t *random, int dimensions, int ranks)
{
    static const char *const isas[] = {"portable", "avx2", "avx512"};
    uint64_t own = random_bits(random) + (uint64_t)world_rank();
    hw_options *options;
    assert_ok(hw_options_create(&options));
    set_option(options, "threads", random_between(&own, 1, 4), 0, 0, 1);
    const hw_index tile[3] = {random_between(&own, 0, 40), random_between(&own, 0, 9), random_between(&own, 0, 5)};
    set_option(options, "tile", random_between(&own, 0, 2) ? tile[0] : 0, tile[1], tile[2], 3);
    assert_ok(hw_options_set(options, "isa", isas[random_between(&own, 0, hw_options_isa(NULL))]));
    if (random_between(random, 0, 4)) set_option(options, "depth", random_between(random, 1, 6), 0, 0, 1);
    if (dimensions > 1 && !random_between(random, 0, 3)) set_option(options, "layout", ranks, 0, 0, 1);
    assert_ok(hw_options_set(options, "overlap", random_between(random, 0, 3) ? "on" : "off"));
    assert_ok(hw_options_set(options, "halo", random_between(random, 0, 3) ? "messages" : "one-sided"));
    return options;
}

static bool next_cell(const hw_box *box, hw_index *number, hw_index at[3])
{
    if (*number >= hw_box_cells(*box)) return false;
    hw_index rest = (*number)++;
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = box->lo[axis] + rest % (box->hi[axis] - box->lo[axis]);
        rest /= box->hi[axis] - box->lo[axis];
    }
    return true;
}

/* The cases go through every rank count from a third of the launch up, and get fewer as the launch grows. */
static void check_cases(bool (*case_fails)(MPI_Comm comm, int ranks, uint64_t *random), uint64_t count)
{
    const int least = world_size() / 3 + 1;
    for (uint64_t seed = first_seed; seed < first_seed + count / (uint64_t)least; seed++) {
        const int ranks = least + (int)(seed % (uint64_t)(world_size() - least + 1));
        uint64_t random = seed * 1000 + (uint64_t)ranks;
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, world_rank() < ranks, 0, &comm);
        const bool differs = world_rank() < ranks && case_fails(comm, ranks, &random);
        MPI_Comm_free(&comm);
        if (on_any_rank(differs)) fail_msg("seed %" PRIu64 " differs on %d ranks", seed, ranks);
    }
}

#endif
