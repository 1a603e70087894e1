/* Small problems with known answers, on 4 ranks. */
#include "../support.h"

#include <float.h>

HW_INLINE void average(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    double sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += HW_IN(p, 0, dx, dy, 0);
    HW_OUT(p, 0) = sum / 9;
}
HW_STENCIL(average_kernel, average, f64, 1, 1, hw_no_params);

HW_INLINE void scale(hw_point_f64 p, const double *factor)
{
    HW_OUT(p, 0) = *factor * HW_IN(p, 0, 0, 0, 0);
}
HW_STENCIL(scale_kernel, scale, f64, 1, 1, double);

HW_INLINE void take_east(hw_point_f64 p, const hw_no_params *none)
{
    (void)none;
    HW_OUT(p, 0) = HW_IN(p, 0, 1, 0, 0);
}
HW_STENCIL(east_kernel, take_east, f64, 1, 1, hw_no_params);

typedef struct {
    hw_grid *grid;
    hw_field *u, *v;
    hw_stencil *stencil;
} torus;

static torus create_torus(hw_index cells, const char *depth)
{
    torus t;
    hw_options *options;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "layout", "2, 2"));
    assert_ok(hw_options_set(options, "threads", "2"));
    assert_ok(hw_options_set(options, "depth", depth));
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &(hw_grid_desc){sizeof(hw_grid_desc), 2, .cells = {cells, cells}, {1, 1}},
                             options, &t.grid));
    hw_options_destroy(options);
    assert_ok(hw_field_create(t.grid, "u", HW_F64, 0, &t.u));
    assert_ok(hw_field_create(t.grid, "v", HW_F64, 0, &t.v));
    assert_ok(hw_stencil_create(t.grid, &t.stencil));
    return t;
}

static void destroy_torus(torus *t)
{
    hw_stencil_destroy(t->stencil);
    hw_field_destroy(t->u);
    hw_field_destroy(t->v);
    hw_grid_destroy(t->grid);
}

static double spike(void *height, const hw_index index[3])
{
    return index[0] == 0 && index[1] == 0 ? *(const double *)height : 0;
}

static hw_summary summarise(const hw_field *field)
{
    hw_summary summary;
    assert_ok(hw_field_summarise(field, &summary));
    return summary;
}

static void average_spreads_a_corner_spike_over_nine_cells(void **state)
{
    (void)state;
    torus t = create_torus(6, "auto");
    hw_field_fill(t.u, spike, &(double){1});
    const hw_stage stage = {sizeof stage, &average_kernel, NULL, {t.u}, {t.u}, 1, .shape = HW_BOX};
    assert_ok(hw_stencil_add_stage(t.stencil, &stage));
    assert_ok(hw_stencil_run(t.stencil, 0, 1));
    hw_view view;
    assert_ok(hw_field_map(t.u, HW_READ, &view));
    bool wrong = false;
    for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
        for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++)
            wrong |= HW_AT(view, double, x, y, 0) != ((x + 1) % 6 < 3 && (y + 1) % 6 < 3 ? 1.0 / 9 : 0);
    hw_field_unmap(t.u);
    assert_false(on_any_rank(wrong));
    destroy_torus(&t);
}

static void subnormals_are_flushed_only_on_request(void **state)
{
    (void)state;
    for (int flush = 0; flush < 2; flush++) {
        torus t = create_torus(37, "2");
        hw_field_fill(t.u, spike, &(double){DBL_MIN});
        const double half = 0.5;
        const hw_stage stage = {sizeof stage, &scale_kernel, &half,
                                {t.u},        {t.u},         .flags = flush ? HW_STAGE_FLUSH_SUBNORMALS : 0};
        assert_ok(hw_stencil_add_stage(t.stencil, &stage));
        assert_ok(hw_stencil_run(t.stencil, 0, 2));
        assert_true(summarise(t.u).max == (flush ? 0 : DBL_MIN / 4));
        volatile double tiny = DBL_MIN;
        assert_true(tiny / 2 > 0); /* the caller's mode is its own again */
        destroy_torus(&t);
    }
}

static void coefficients_changed_on_one_rank_reach_its_neighbours(void **state)
{
    (void)state;
    torus t = create_torus(8, "2");
    const hw_stage stage = {sizeof stage, &east_kernel, NULL, {t.v}, {t.u}, 1, .shape = HW_STAR};
    assert_ok(hw_stencil_add_stage(t.stencil, &stage));
    assert_ok(hw_stencil_run(t.stencil, 0, 2));
    if (world_rank() == 0) hw_field_fill(t.v, spike, &(double){5});
    assert_ok(hw_stencil_run(t.stencil, 2, 2));
    assert_true(summarise(t.u).sum == 5);
    destroy_torus(&t);
}

static void interior_and_rim_cover_each_owned_cell_once(void **state)
{
    (void)state;
    torus t = create_torus(11, "auto");
    for (hw_index width = 0; width <= 7; width++) {
        hw_box boxes[7];
        const int count = 1 + hw_halo_split(t.grid, width, &boxes[0], &boxes[1]);
        int visits[11][11] = {{0}};
        for (const hw_box *box = boxes; box < boxes + count; box++)
            for (hw_index y = box->lo[1]; y < box->hi[1]; y++)
                for (hw_index x = box->lo[0]; x < box->hi[0]; x++) visits[y][x]++;
        MPI_Allreduce(MPI_IN_PLACE, visits, 11 * 11, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        for (int cell = 0; cell < 11 * 11; cell++) assert_int_equal(visits[cell / 11][cell % 11], 1);
        if (width <= 2) assert_int_equal(boxes[0].lo[0], hw_grid_owned(t.grid).lo[0] + width);
    }
    destroy_torus(&t);
}

static void coarse_cells_belong_to_the_rank_of_their_first_fine_cell(void **state)
{
    (void)state;
    const hw_grid_desc desc = {.size = sizeof desc, .dimensions = 1, .cells = {11}, .periodic = {1}};
    hw_grid *fine, *coarse;
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &fine));
    assert_refused(hw_grid_coarsen(fine, (hw_index[3]){0}, &coarse), HW_ERR_ARGUMENT, "by 0 along x");
    assert_ok(hw_grid_coarsen(fine, (hw_index[3]){4}, &coarse));
    assert_int_equal(hw_grid_describe(coarse)->cells[0], 3);
    assert_true(hw_grid_describe(coarse)->periodic[0]);
    const hw_box mine = hw_grid_owned(fine), under = hw_grid_owned(coarse);
    for (hw_index cell = 0; cell < 3; cell++)
        assert_int_equal(under.lo[0] <= cell && cell < under.hi[0], mine.lo[0] <= 4 * cell && 4 * cell < mine.hi[0]);
    hw_grid_destroy(coarse);
    hw_grid_destroy(fine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(average_spreads_a_corner_spike_over_nine_cells),
        cmocka_unit_test(subnormals_are_flushed_only_on_request),
        cmocka_unit_test(coefficients_changed_on_one_rank_reach_its_neighbours),
        cmocka_unit_test(interior_and_rim_cover_each_owned_cell_once),
        cmocka_unit_test(coarse_cells_belong_to_the_rank_of_their_first_fine_cell),
    };
    return run_on_ranks("stencil cases", tests, sizeof tests / sizeof *tests);
}
