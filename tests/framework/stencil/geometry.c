/* Layouts and schedules, without MPI or threads. */
#include "../support.h"

#include "stencil/schedule.h"

static void layouts_cut_slow_axes_first_and_leave_no_rank_idle(void **state)
{
    (void)state;
    static const struct {
        int dimensions;
        hw_index cells[3], ranks, parts[3];
    } cases[] = {
        {2, {8192, 8192, 1}, 2, {1, 2, 1}}, {2, {10000, 10, 1}, 4, {4, 1, 1}}, {2, {3, 3, 1}, 9, {3, 3, 1}},
        {3, {400, 400, 400}, 7, {1, 1, 7}}, {1, {3, 1, 1}, 5, {5, 1, 1}},      {2, {4096, 4096, 1}, 64, {4, 16, 1}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hw_index parts[3];
        assert_true(hwi_choose_layout(cases[i].cells, cases[i].dimensions, cases[i].ranks, (hw_index[3]){0}, parts));
        assert_memory_equal(parts, cases[i].parts, sizeof parts);
    }
}

enum { SIDE = 64, MOST_LEVELS = 5 };

static void count_cells(int counts[SIDE][SIDE], hw_box box, int mark, bool add)
{
    for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
        for (hw_index x = box.lo[0]; x < box.hi[0]; x++) {
            if (!add) assert_true(counts[y][x] == 0 || counts[y][x] == mark);
            counts[y][x] = add ? counts[y][x] + mark : mark;
        }
}

static void check_schedule(hwi_axis_cuts cuts[3], const hwi_level_shape *levels, hw_index count, hw_box owned,
                           int threads)
{
    const hw_box domain = {{0, 0, 0}, {SIDE, SIDE, 1}};
    int computed[MOST_LEVELS][SIDE][SIDE] = {{{0}}};
    for (int phase = 0; phase < 4; phase++) {
        if (phase == 2) hwi_share_gaps(cuts, 1, threads, hwi_least_piece(levels, count, 0));
        int touched_by[SIDE][SIDE] = {{0}};
        for (hw_index number = 0; number < hwi_count_patches(cuts, phase); number++) {
            hwi_span patch[3];
            hwi_find_patch(cuts, phase, number, patch);
            for (hw_index level = 0; level < count; level++) {
                const hw_box box = hwi_patch_box(patch, &levels[level]);
                if (hw_box_cells(box) == 0) continue;
                const hw_box read = hwi_box_intersect(hwi_box_widen(box, levels[level].radius), domain);
                count_cells(computed[level], box, 1, true);
                count_cells(touched_by, read, (int)number + 1, false);
                if (phase == 0) assert_true(hwi_box_contains(&owned, &read));
            }
        }
    }
    for (hw_index level = 0; level < count; level++) count_cells(computed[level], levels[level].region, -1, true);
    static const int nothing_left[MOST_LEVELS][SIDE][SIDE];
    assert_memory_equal(computed, nothing_left, sizeof computed);
}

static void patches_cover_each_level_once_and_concurrent_ones_never_touch(void **state)
{
    (void)state;
    const hwi_partition partition = {.dimensions = 2, .cells = {SIDE, SIDE, 1}};
    uint64_t random = 3;
    for (int trial = 0; trial < 500; trial++) {
        hw_box owned = {{0, 0, 0}, {1, 1, 1}};
        for (int axis = 0; axis < 2; axis++) {
            owned.lo[axis] = hwi_max(0, random_between(&random, -10, 25));
            owned.hi[axis] = hwi_min(SIDE, random_between(&random, 26, SIDE + 10));
        }
        hwi_level_shape levels[MOST_LEVELS];
        const hw_index count = random_between(&random, 1, MOST_LEVELS);
        for (hwi_level_shape *level = levels; level < levels + count; level++) {
            *level = (hwi_level_shape){.radius = {random_between(&random, 0, 2), random_between(&random, 0, 2)},
                                       .margin = {random_between(&random, 0, 8), random_between(&random, 0, 8)}};
            level->region = hwi_widen_block(&partition, owned, level->margin);
        }
        hwi_lag_levels(levels, count);
        hwi_axis_cuts cuts[3];
        for (int axis = 0; axis < 3; axis++)
            cuts[axis] = hwi_cut_axis(&partition, owned, axis, random_between(&random, 1, 4),
                                      hwi_least_piece(levels, count, axis), true);
        check_schedule(cuts, levels, count, owned, (int)random_between(&random, 1, 16));
    }
}

static void two_threads_share_the_gap_between_them(void **state)
{
    (void)state;
    hwi_axis_cuts cuts[3] = {{0, 100, 1, {0}}, {0, 100, 1, {0}}, {0, 100, 2, {0}}};
    hwi_share_gaps(cuts, 2, 2, 51);
    assert_int_equal(hwi_count_patches(cuts, 4), 1);
    hwi_share_gaps(cuts, 2, 2, 50);
    assert_int_equal(hwi_count_patches(cuts, 4), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_cut_slow_axes_first_and_leave_no_rank_idle),
        cmocka_unit_test(patches_cover_each_level_once_and_concurrent_ones_never_touch),
        cmocka_unit_test(two_threads_share_the_gap_between_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
