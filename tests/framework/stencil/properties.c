/* Random grids, stages, walls, rank counts and tunings against the naive model.
 * Usage: stencil_properties [CASES [FIRST_SEED]] */
#include "model.h"
#include "random_cases.h"

#define TAP(p, k, tap) \
    ((k)->weight[tap] * HW_IN(p, (tap) % 2, (k)->offset[tap][0], (k)->offset[tap][1], (k)->offset[tap][2]))
#define TAP_SUM(p, k)                                                                                          \
    (model_forcing(HW_INDEX(p, 0), HW_INDEX(p, 1), HW_INDEX(p, 2), HW_STEP(p)) + TAP(p, k, 0) + TAP(p, k, 1) + \
     TAP(p, k, 2) + TAP(p, k, 3))
#define KERNELS(type)                                                              \
    HW_INLINE void one_##type(hw_point_##type p, const model_stage *k)             \
    {                                                                              \
        HW_OUT(p, 0) = TAP_SUM(p, k);                                              \
    }                                                                              \
    HW_INLINE void two_##type(hw_point_##type p, const model_stage *k)             \
    {                                                                              \
        const double sum = TAP_SUM(p, k);                                          \
        HW_OUT(p, 0) = sum;                                                        \
        HW_OUT(p, 1) = HW_IN(p, 0, 0, 0, 0) - 0.5 * sum;                           \
    }                                                                              \
    HW_INLINE void partial_##type(hw_point_##type p, const model_stage *k)         \
    {                                                                              \
        const double sum = TAP_SUM(p, k);                                          \
        const int third = model_third(HW_INDEX(p, 0), HW_INDEX(p, 1), HW_STEP(p)); \
        HW_OUT(p, 0) = sum;                                                        \
        if (third == 0) HW_OUT(p, 1) = HW_IN(p, 0, 0, 0, 0) - 0.5 * sum;           \
        if (third == 1) HW_OUT(p, 1) += HW_IN(p, 0, 0, 0, 0) - 0.5 * sum;          \
    }                                                                              \
    HW_STENCIL(partial_output_##type, partial_##type, type, 2, 2, model_stage);    \
    HW_STENCIL(one_output_##type, one_##type, type, 2, 1, model_stage);            \
    HW_STENCIL(two_outputs_##type, two_##type, type, 2, 2, model_stage)

KERNELS(f64);
KERNELS(f32);

typedef struct {
    model problem;
    hw_grid *grid;
    hw_field *fields[FIELDS];
} setting;

static void *cell_at(const hw_view *view, hw_type type, const hw_index at[3])
{
    if (type == HW_F32) return &HW_AT(*view, float, at[0], at[1], at[2]);
    return &HW_AT(*view, double, at[0], at[1], at[2]);
}

static void create_field(setting *test, int number)
{
    const model *problem = &test->problem;
    assert_ok(hw_field_create(test->grid, "field", problem->type, STORED_GHOSTS, &test->fields[number]));
    hw_view view;
    assert_ok(hw_field_map(test->fields[number], HW_WRITE, &view));
    hw_box box = view.owned;
    for (int face = 0; face < 2 * problem->grid.dimensions; face++) {
        const hw_boundary *wall = &problem->walls[number][face];
        if (problem->grid.periodic[face / 2]) continue;
        assert_ok(hw_field_set_boundary(test->fields[number], (hw_face)face, wall));
        if (!(wall->flags & HW_BOUNDARY_STORED) || hw_box_cells(view.owned) == 0) continue;
        if (face % 2 == 0 && box.lo[face / 2] == 0) box.lo[face / 2] -= STORED_GHOSTS;
        if (face % 2 == 1 && box.hi[face / 2] == problem->grid.cells[face / 2]) box.hi[face / 2] += STORED_GHOSTS;
    }
    for (hw_index count = 0, at[3]; next_cell(&box, &count, at);) {
        if (problem->type == HW_F32)
            *(float *)cell_at(&view, HW_F32, at) = (float)model_initial(problem, number, at);
        else
            *(double *)cell_at(&view, HW_F64, at) = model_initial(problem, number, at);
    }
    hw_field_unmap(test->fields[number]);
}

/* Over the owned cells and `width` ghosts of `shape`. */
static bool field_differs(setting *test, int number, hw_index width, hw_shape shape, hw_index step)
{
    hw_view view;
    assert_ok(hw_field_map(test->fields[number], HW_READ, &view));
    hw_box box = view.owned;
    for (int axis = 0; hw_box_cells(view.owned) > 0 && axis < test->problem.grid.dimensions; axis++) {
        box.lo[axis] -= width;
        box.hi[axis] += width;
    }
    bool differs = false;
    for (hw_index count = 0, at[3]; next_cell(&box, &count, at);) {
        int outside = 0;
        for (int axis = 0; axis < 3; axis++)
            outside += at[axis] < view.owned.lo[axis] || at[axis] >= view.owned.hi[axis];
        if (outside > 1 && shape == HW_STAR) continue;
        const void *cell = cell_at(&view, test->problem.type, at);
        const double value = test->problem.type == HW_F32 ? *(const float *)cell : *(const double *)cell;
        differs |= value != model_value(&test->problem, number, at, step);
    }
    hw_field_unmap(test->fields[number]);
    return differs;
}

static bool stencil_differs(setting *test, uint64_t *random)
{
    static const hw_kernel *const kernels[2][3] = {{&one_output_f64, &two_outputs_f64, &partial_output_f64},
                                                   {&one_output_f32, &two_outputs_f32, &partial_output_f32}};
    model *problem = &test->problem;
    hw_stencil *stencil;
    assert_ok(hw_stencil_create(test->grid, &stencil));
    for (const model_stage *given = problem->stages; given < problem->stages + problem->stage_count; given++) {
        hw_stage stage = {.size = sizeof stage, .params = given, .radius = given->radius, .shape = given->shape};
        stage.kernel = kernels[problem->type == HW_F32][given->output_count - 1 + given->partial];
        for (int i = 0; i < 2; i++) stage.inputs[i] = test->fields[given->inputs[i]];
        for (int i = 0; i < given->output_count; i++) stage.outputs[i] = test->fields[given->outputs[i]];
        assert_ok(hw_stencil_add_stage(stencil, &stage));
    }
    hw_index step = random_between(random, 0, 5);
    for (int run = 0; run < 2; run++) {
        const hw_index steps =
            random_between(random, 0, 1) ? random_between(random, 0, 1) : random_between(random, 2, 7);
        assert_ok(hw_stencil_run(stencil, step, steps));
        for (const hw_index end = step + steps; step < end; step++) model_step(problem, step);
    }
    hw_stencil_destroy(stencil);
    bool differs = false;
    for (int field = 0; field < FIELDS; field++) differs |= field_differs(test, field, 0, HW_BOX, 0);
    return differs;
}

static bool halo_differs(setting *test, uint64_t *random)
{
    const hw_index width = random_between(random, 0, STORED_GHOSTS), step = random_between(random, 0, 9);
    const hw_shape shape = random_between(random, 0, 1) ? HW_BOX : HW_STAR;
    for (int field = 0; field < FIELDS; field++) assert_ok(hw_halo_begin(test->fields[field], width, shape, step));
    bool differs = false;
    for (int field = FIELDS - 1; field >= 0; field--) {
        assert_ok(hw_halo_end(test->fields[field]));
        differs |= field_differs(test, field, width, shape, step);
    }
    return differs;
}

static bool case_differs(MPI_Comm comm, int ranks, uint64_t *random, bool (*check)(setting *, uint64_t *))
{
    setting test;
    model_invent(&test.problem, random);
    hw_options *options = invent_options(random, (int)test.problem.grid.dimensions, ranks);
    assert_ok(hw_grid_create(comm, &test.problem.grid, options, &test.grid));
    for (int field = 0; field < FIELDS; field++) create_field(&test, field);
    const bool differs = check(&test, random);
    for (int field = 0; field < FIELDS; field++) hw_field_destroy(test.fields[field]);
    hw_grid_destroy(test.grid);
    hw_options_destroy(options);
    model_release(&test.problem);
    return differs;
}

static bool stencil_case_differs(MPI_Comm comm, int ranks, uint64_t *random)
{
    return case_differs(comm, ranks, random, stencil_differs);
}

static bool halo_case_differs(MPI_Comm comm, int ranks, uint64_t *random)
{
    return case_differs(comm, ranks, random, halo_differs);
}

static void stencils_match_the_model_under_any_tuning(void **state)
{
    (void)state;
    check_cases(stencil_case_differs, case_count);
}

static void ghost_cells_match_the_model_at_any_width(void **state)
{
    (void)state;
    check_cases(halo_case_differs, case_count / 2);
}

int main(int argc, char **argv)
{
    read_case_arguments(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ghost_cells_match_the_model_at_any_width),
        cmocka_unit_test(stencils_match_the_model_under_any_tuning),
    };
    return run_on_ranks("stencil properties", tests, sizeof tests / sizeof *tests);
}
