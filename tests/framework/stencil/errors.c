/* Mistakes give every rank the same status and a message that names the cause. On 3 ranks. */
#include "../support.h"

HW_INLINE void add(hw_point_f64 p, const double *amount)
{
    HW_OUT(p, 0) = HW_IN(p, 0, 0, 0, 0) + *amount;
}
HW_STENCIL(add_kernel, add, f64, 1, 1, double);

static const double one = 1;
static const hw_grid_desc plate = {sizeof plate, 2, .cells = {7, 5}, {1, 0}};
static hw_grid *grid;
static hw_field *u;
static hw_stencil *stencil;

static int set_up(void **state)
{
    (void)state;
    return hw_grid_create(MPI_COMM_WORLD, &plate, NULL, &grid) || hw_field_create(grid, "u", HW_F64, 1, &u) ||
           hw_stencil_create(grid, &stencil);
}

static int tear_down(void **state)
{
    (void)state;
    hw_stencil_destroy(stencil);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    return 0;
}

static void assert_untouched(void)
{
    hw_summary summary;
    assert_ok(hw_field_summarise(u, &summary));
    assert_true(summary.max == 0);
}

static void bad_grids_are_refused(void **state)
{
    (void)state;
    hw_grid *none;
    hw_grid_desc desc = plate;
    desc.size = 0;
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &none), HW_ERR_ARGUMENT, "sizeof(hw_grid_desc)");
    desc = plate;
    desc.cells[1] = world_rank() == 2 ? 0 : 5;
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &none), HW_ERR_ARGUMENT, "0 cells along y");
    desc.cells[1] = 5 + world_rank();
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &none), HW_ERR_ARGUMENT, "different grids");
    desc.cells[0] = desc.cells[1] = INT64_MAX;
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &desc, NULL, &none), HW_ERR_ARGUMENT, "limit");
    assert_null(none);
}

static void bad_orders_of_axes_are_refused(void **state)
{
    (void)state;
    hw_grid *none;
    const MPI_Comm comm = MPI_COMM_WORLD;
    assert_refused(hw_grid_create_transposed(comm, &plate, 3, (int[3]){1, 0, 2}, NULL, &none), HW_ERR_ARGUMENT,
                   "1 to 2 axes");
    assert_refused(hw_grid_create_transposed(comm, &plate, 2, (int[3]){1, 1}, NULL, &none), HW_ERR_ARGUMENT,
                   "each once");
    assert_refused(hw_grid_create_transposed(comm, &plate, 1, (int[3]){1}, NULL, &none), HW_ERR_ARGUMENT,
                   "lacks x, which has 7 cells");
    assert_null(none);
}

static void descriptors_of_other_releases_are_read_by_their_size(void **state)
{
    (void)state;
    struct {
        hw_grid_desc known;
        int64_t newer;
    } desc = {plate, 1};
    hw_grid *other;
    desc.known.size = sizeof desc;
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &desc.known, NULL, &other), HW_ERR_ARGUMENT, "lacks");
    desc.known.size = offsetof(hw_grid_desc, periodic);
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &desc.known, NULL, &other));
    assert_int_equal(hw_grid_describe(other)->periodic[0], 0);
    hw_grid_destroy(other);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    hw_options *options;
    hw_grid *none;
    assert_ok(hw_options_create(&options));
    assert_refused(hw_options_set(options, "tiles", "4"), HW_ERR_ARGUMENT, "no option 'tiles'");
    assert_refused(hw_options_set(options, "depth", "0"), HW_ERR_ARGUMENT, "1 to 1024");
    assert_refused(hw_options_set(options, "tile", "1 2 3 4"), HW_ERR_ARGUMENT, "up to three");
    assert_refused(hw_options_set(options, "tile", "8x8"), HW_ERR_ARGUMENT, "8x8");
    assert_ok(hw_options_set(options, "ISA", "Portable"));
    assert_int_equal(hw_options_isa(options), HW_ISA_PORTABLE);
    assert_ok(hw_options_set(options, "layout", "2 0"));
    assert_refused(hw_grid_create(MPI_COMM_WORLD, &plate, options, &none), HW_ERR_ARGUMENT, "3 ranks");
    hw_options_destroy(options);
}

static void a_field_beyond_memory_is_refused(void **state)
{
    (void)state;
    const hw_grid_desc vast = {sizeof vast, 2, .cells = {1 << 23, 1 << 23}};
    hw_grid *large;
    hw_field *none;
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &vast, NULL, &large));
    assert_refused(hw_field_create(large, "vast", HW_F64, 1, &none), HW_ERR_MEMORY, "field 'vast' needs");
    hw_grid_destroy(large);
}

static void bad_stages_are_refused(void **state)
{
    (void)state;
    hw_field *single;
    assert_ok(hw_field_create(grid, "single", HW_F32, 0, &single));
    assert_refused(hw_stencil_run(stencil, 0, 1), HW_ERR_STATE, "no stages");
    hw_stage stage = {sizeof stage, &add_kernel, NULL, {u}, {u}, .radius = 1};
    assert_refused(hw_stencil_add_stage(stencil, &stage), HW_ERR_ARGUMENT, "params is NULL");
    stage.params = &one;
    stage.inputs[1] = u;
    assert_refused(hw_stencil_add_stage(stencil, &stage), HW_ERR_ARGUMENT, "inputs[1]");
    stage.inputs[0] = single;
    stage.inputs[1] = NULL;
    assert_refused(hw_stencil_add_stage(stencil, &stage), HW_ERR_ARGUMENT, "has type HW_F32");
    hw_field_destroy(single);
}

static void a_field_mapped_on_one_rank_stops_all(void **state)
{
    (void)state;
    hw_view view;
    assert_ok(hw_stencil_add_stage(stencil, &(hw_stage){sizeof(hw_stage), &add_kernel, &one, {u}, {u}, .radius = 1}));
    for (int prepared = 0; prepared < 2; prepared++) {
        if (world_rank() == 1) assert_ok(hw_field_map(u, HW_READ, &view));
        assert_refused(hw_stencil_run(stencil, 0, 1), HW_ERR_STATE, "'u' is mapped");
        if (world_rank() == 1) hw_field_unmap(u);
        assert_ok(hw_stencil_prepare(stencil));
    }
    assert_untouched();
}

static void misused_halos_and_walls_are_refused(void **state)
{
    (void)state;
    const hw_boundary stored = {sizeof stored, .flags = HW_BOUNDARY_STORED};
    assert_refused(hw_field_set_boundary(u, HW_XMIN, &stored), HW_ERR_ARGUMENT, "periodic along x");
    assert_refused(hw_field_set_boundary(u, HW_ZMAX, &stored), HW_ERR_ARGUMENT, "no face");
    assert_refused(hw_halo_end(u), HW_ERR_STATE, "hw_halo_begin");
    assert_refused(hw_halo_begin(u, 2, HW_STAR, 0), HW_ERR_ARGUMENT, "created with 1");
    assert_ok(hw_halo_begin(u, 1, HW_STAR, 0));
    assert_refused(hw_halo_begin(u, 1, HW_STAR, 0), HW_ERR_STATE, "hw_halo_end");
    assert_ok(hw_halo_end(u));
    assert_ok(hw_field_set_boundary(u, HW_YMIN, &stored));
    assert_ok(hw_stencil_add_stage(stencil, &(hw_stage){sizeof(hw_stage), &add_kernel, &one, {u}, {u}, .radius = 1}));
    assert_refused(hw_stencil_run(stencil, 0, 1), HW_ERR_ARGUMENT, "stored wall");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_grids_are_refused),
        cmocka_unit_test(bad_orders_of_axes_are_refused),
        cmocka_unit_test(descriptors_of_other_releases_are_read_by_their_size),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(a_field_beyond_memory_is_refused),
        cmocka_unit_test_setup_teardown(bad_stages_are_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_field_mapped_on_one_rank_stops_all, set_up, tear_down),
        cmocka_unit_test_setup_teardown(misused_halos_and_walls_are_refused, set_up, tear_down),
    };
    return run_on_ranks("stencil errors", tests, sizeof tests / sizeof *tests);
}
