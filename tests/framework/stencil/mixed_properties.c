/* Hand-written tile functions with everything that a stage can have, against the naive model. */
#include "mixed_model.h"
#include "random_cases.h"

#include <math.h>
#include <stdatomic.h>

typedef struct {
    const mixed_model *model;
    const mixed_stage *stage;
} stage_params;

typedef struct {
    mixed_model model;
    stage_params params[MOST_STAGES];
    hw_grid *grid;
    hw_stencil *stencil;
    hw_field *fields[MOST_FIELDS], *tally;
    hw_reduction *reductions[2]; /* for the run, and for each step */
    hw_receivers *receivers[MOST_STAGES];
} setting;

// clang-format off
#define EACH_TYPE(f) \
    f(HW_F64, double) f(HW_F32, float) f(HW_I64, int64_t) f(HW_I32, int32_t) f(HW_U32, uint32_t) \
    f(HW_I16, int16_t) f(HW_U16, uint16_t) f(HW_I8, int8_t) f(HW_U8, uint8_t)
// clang-format on
#define LOAD(code, cell) \
    if (type == (code)) return (double)((const cell *)cells)[offset];
#define STORE(code, cell) \
    if (type == (code)) ((cell *)cells)[offset] = (cell)value;

static double load(hw_type type, const void *cells, hw_index offset)
{
    EACH_TYPE(LOAD)
    return NAN;
}

static void store(hw_type type, void *cells, hw_index offset, double value)
{
    EACH_TYPE(STORE)
}

static hw_index offset_of(const hw_index at[3], const hw_box *box, const hw_index stride[3])
{
    return at[0] - box->lo[0] + (at[1] - box->lo[1]) * stride[1] + (at[2] - box->lo[2]) * stride[2];
}

/* Unless it claims to work in place, it first spoils its outputs. */
static void compute_tile(const hw_tile *tile)
{
    const stage_params *params = tile->params;
    const mixed_stage *stage = params->stage;
    for (hw_index count = 0, at[3]; next_cell(&tile->box, &count, at);) {
        const hw_index offset = offset_of(at, &tile->box, tile->stride);
        for (int i = 0; !stage->in_place && i < stage->output_count; i++)
            store(stage->outputs[i].type, tile->out[i], offset, 1);
        double taps[HW_MAX_FIELDS][2];
        for (int i = 0; i < 2 * stage->input_count; i++) {
            const mixed_input *input = &stage->inputs[i / 2];
            const int *shift = input->offsets[i % 2];
            taps[i / 2][i % 2] = load(params->model->types[input->field], tile->in[i / 2],
                                      offset + shift[0] + shift[1] * tile->stride[1] + shift[2] * tile->stride[2]);
        }
        for (int i = 0; i < stage->output_count; i++)
            store(stage->outputs[i].type, tile->out[i], offset, mixed_result(stage, i, taps, at, tile->step));
    }
}

static hw_status give_amplitudes(void *context, hw_index step, double *amplitudes)
{
    (void)context;
    for (int point = 0; point < POINTS; point++) amplitudes[point] = mixed_amplitude(point, step);
    return HW_OK;
}

/* In slices along x, so that there are many. */
static hw_status give_boxes(void *model, hw_index step, hw_box cells, hw_source_boxes *boxes)
{
    const hw_box heated = mixed_heated_box(model, step);
    for (int axis = 0; axis < 3; axis++) {
        if (cells.lo[axis] < heated.lo[axis]) cells.lo[axis] = heated.lo[axis];
        if (cells.hi[axis] > heated.hi[axis]) cells.hi[axis] = heated.hi[axis];
    }
    for (hw_box slice = cells; slice.lo[0] < cells.hi[0]; slice.lo[0] = slice.hi[0]) {
        double *values;
        slice.hi[0] = slice.lo[0] + 7 < cells.hi[0] ? slice.lo[0] + 7 : cells.hi[0];
        HW_TRY(hw_source_add_box(boxes, slice, &values));
        for (hw_index count = 0, at[3]; next_cell(&slice, &count, at);) *values++ = mixed_heating(model, at, step);
    }
    return HW_OK;
}

static atomic_int calls_by_thread[4];
static atomic_bool broke_promise;

static void visit_cells(const stage_params *params, const hw_visit *visit, bool writes)
{
    const mixed_stage *stage = params->stage;
    const int fields[2] = {stage->outputs[0].field, stage->visited_field};
    if (calls_by_thread[visit->thread]++ > 0 || hw_box_cells(visit->cells) == 0) broke_promise = true;
    for (hw_index count = 0, at[3]; next_cell(&visit->cells, &count, at);) {
        double before[2], after[2];
        for (int i = 0; i < 2; i++) {
            const hw_type type = params->model->types[fields[i]];
            const hw_view *old = &visit->before[i], *now = &visit->after[i];
            before[i] = mixed_keeps_before(stage, fields[i])
                            ? load(type, old->data, offset_of(at, &old->owned, old->stride))
                            : 0;
            after[i] = load(type, now->data, offset_of(at, &now->owned, now->stride));
        }
        const double value =
            mixed_visit(before, after, visit->step, &HW_AT(visit->after[2], double, at[0], at[1], at[2]));
        const hw_view *output = &visit->after[0];
        if (writes) store(stage->outputs[0].type, output->data, offset_of(at, &output->owned, output->stride), value);
    }
    calls_by_thread[visit->thread]--;
}

static void read_cells(void *params, const hw_visit *visit)
{
    visit_cells(params, visit, false);
}

static void change_cells(void *params, const hw_visit *visit)
{
    visit_cells(params, visit, true);
}

static void add_visitors(setting *test, int number)
{
    const mixed_stage *given = &test->model.stages[number];
    for (int i = 0; i < given->visitor_count; i++) {
        hw_field *fields[] = {test->fields[given->outputs[0].field], test->fields[given->visited_field], test->tally,
                              NULL};
        const int64_t flags = given->visitor_flags & ~(i * HW_VISITOR_WRITES);
        const hw_visitor visitor = {sizeof visitor, flags & HW_VISITOR_WRITES ? change_cells : read_cells,
                                    &test->params[number], fields, flags};
        assert_ok(hw_stencil_add_visitor(test->stencil, &visitor));
    }
}

static void add_extras(setting *test, int number)
{
    mixed_model *model = &test->model;
    const mixed_stage *given = &model->stages[number];
    hw_field *output = given->outputs[0].field == NONE ? NULL : test->fields[given->outputs[0].field];
    hw_field *constant = test->fields[model->field_count - 1];
    const hw_points points = {.size = sizeof points, .count = POINTS, .positions = model->positions[0]};
    hw_source in_boxes = {.size = sizeof(hw_source), .context = model, .factor = &model->factor};
    in_boxes.scale = given->scaled ? constant : NULL;
    in_boxes.reduction = given->source_reduction == NONE ? NULL : test->reductions[given->source_reduction];
    hw_source at_points = in_boxes;
    in_boxes.boxes = give_boxes;
    at_points.points = &points;
    at_points.amplitudes = give_amplitudes;
    assert_ok(hw_receivers_create(test->grid, &points, &test->receivers[number]));
    if (given->recorded) assert_ok(hw_stencil_add_receivers(test->stencil, output, test->receivers[number]));
    if (given->point_source) assert_ok(hw_stencil_add_source(test->stencil, output, &at_points));
    if (given->box_source) assert_ok(hw_stencil_add_source(test->stencil, output, &in_boxes));
    const hw_wall_flow flow = {.size = sizeof flow,
                               .field = test->fields[given->flow_field],
                               .face = given->flow_face,
                               .reduction = test->reductions[given->flow_reduction],
                               .factor = &model->factor,
                               .weights = given->flow_weighted ? constant : NULL,
                               .cells = &given->flow_cells};
    if (given->flow_face != NONE) assert_ok(hw_stencil_add_wall_flow(test->stencil, &flow));
}

static void add_stage(setting *test, int number)
{
    const mixed_stage *given = &test->model.stages[number];
    test->params[number] = (stage_params){&test->model, given};
    hw_kernel kernel = {sizeof kernel,       HW_F64,       given->input_count,
                        given->output_count, compute_tile, .flags = given->in_place ? HW_KERNEL_IN_PLACE : 0};
    hw_stage stage = {sizeof stage, &kernel, &test->params[number], .shape = given->shape, .flags = HW_STAGE_RADII};
    for (int i = 0; i < given->input_count; i++) {
        stage.inputs[i] = test->fields[given->inputs[i].field];
        kernel.input_types[i] = hw_field_type(stage.inputs[i]);
        memcpy(stage.radii[i], given->inputs[i].radius, sizeof stage.radii[i]);
    }
    for (int i = 0; i < given->output_count; i++) {
        const mixed_output *output = &given->outputs[i];
        kernel.output_types[i] = output->type;
        if (output->field != NONE) stage.outputs[i] = test->fields[output->field];
        if (output->reduction != NONE) stage.reductions[i] = test->reductions[output->reduction];
    }
    assert_ok(hw_stencil_add_stage(test->stencil, &stage));
    add_visitors(test, number);
    add_extras(test, number);
}

/* Copies the model's values into a field, or compares them. */
static bool visit_field(setting *test, int field, hw_access access)
{
    hw_view view;
    bool differs = false;
    assert_ok(hw_field_map(test->fields[field], access, &view));
    for (hw_index count = 0, at[3]; next_cell(&view.owned, &count, at);) {
        const double expected = test->model.values[field][mixed_cell_number(&test->model, at)];
        const hw_index offset = offset_of(at, &view.owned, view.stride);
        if (access == HW_WRITE) store(test->model.types[field], view.data, offset, expected);
        differs |= load(test->model.types[field], view.data, offset) != expected;
    }
    hw_field_unmap(test->fields[field]);
    return differs;
}

static bool tally_differs(const setting *test)
{
    hw_view view;
    bool differs = broke_promise;
    assert_ok(hw_field_map(test->tally, HW_READ, &view));
    for (hw_index count = 0, at[3]; next_cell(&view.owned, &count, at);)
        differs |= HW_AT(view, double, at[0], at[1], at[2]) != test->model.tally[mixed_cell_number(&test->model, at)];
    hw_field_unmap(test->tally);
    return differs;
}

static void set_up(setting *test)
{
    const mixed_model *model = &test->model;
    for (int field = 0; field < model->field_count; field++) {
        assert_ok(hw_field_create(test->grid, "field", model->types[field], 0, &test->fields[field]));
        for (int face = 0; face < 2 * model->grid.dimensions; face++)
            if (!model->grid.periodic[face / 2])
                assert_ok(hw_field_set_boundary(test->fields[field], (hw_face)face, &model->walls[field][face]));
        visit_field(test, field, HW_WRITE);
    }
    for (int i = 0; i < 2; i++)
        assert_ok(hw_reduction_create(test->grid, HW_REDUCE_SUM | HW_REDUCE_EXTREMES | i * HW_REDUCE_EACH_STEP,
                                      &test->reductions[i]));
    assert_ok(hw_field_create(test->grid, "tally", HW_F64, 0, &test->tally));
    assert_ok(hw_stencil_create(test->grid, &test->stencil));
    for (int stage = 0; stage < model->stage_count; stage++) add_stage(test, stage);
    if (model->level_count) assert_ok(hw_stencil_add_rotation(test->stencil, test->fields, model->level_count));
}

static bool total_differs(const hw_reduced *result, const mixed_total *expected)
{
    return result->sum != hw_sum_value(&expected->sum) || result->min != expected->min || result->max != expected->max;
}

static bool reduction_differs(setting *test, int number, hw_index steps)
{
    const mixed_total *totals = test->model.totals[number];
    const hw_reduced *results = hw_reduction_read(test->reductions[number]);
    mixed_total run = {.min = INFINITY, .max = -INFINITY};
    for (hw_index row = 0; row < steps; row++) {
        hw_sum_merge(&run.sum, &totals[row].sum);
        run.min = fmin(run.min, totals[row].min);
        run.max = fmax(run.max, totals[row].max);
    }
    hw_sum sum = {0};
    hw_reduction_add_to(test->reductions[number], &sum);
    hw_sum_reduce(hw_grid_comm(test->grid), &sum, 1);
    bool differs = hw_sum_value(&sum) != hw_sum_value(&run.sum) || (number == 0 && total_differs(results, &run));
    for (hw_index row = 0; number == 1 && row < steps; row++) differs |= total_differs(&results[row], &totals[row]);
    return differs;
}

static bool uses_reduction(const mixed_model *model, int reduction)
{
    for (const mixed_stage *stage = model->stages; stage < model->stages + model->stage_count; stage++) {
        if (stage->flow_face != NONE && stage->flow_reduction == reduction) return true;
        if ((stage->point_source || stage->box_source) && stage->source_reduction == reduction) return true;
        for (int i = 0; i < stage->output_count; i++)
            if (stage->outputs[i].reduction == reduction) return true;
    }
    return false;
}

static bool receivers_differ(setting *test, int number, hw_index steps)
{
    const mixed_model *model = &test->model;
    const double *received = hw_receivers_read(test->receivers[number]);
    const int field = model->stages[number].outputs[0].field;
    bool differs = false;
    double sampled[POINTS];
    assert_ok(hw_receivers_sample(test->receivers[number], test->fields[field], sampled));
    for (hw_index i = 0; i < steps * POINTS; i++)
        differs |= received[i] != model->received[number][i / POINTS][i % POINTS];
    const bool final = steps > 0 && number == model->stage_count - 1 && field >= model->level_count;
    for (int i = 0; final && i < POINTS; i++) differs |= sampled[i] != model->received[number][steps - 1][i];
    return differs;
}

static bool run_differs(setting *test, hw_index first, hw_index steps)
{
    const mixed_model *model = &test->model;
    assert_ok(hw_stencil_run(test->stencil, first, steps));
    mixed_run(&test->model, first, steps);
    bool differs = tally_differs(test);
    for (int field = 0; field < model->field_count; field++) differs |= visit_field(test, field, HW_READ);
    for (int i = 0; i < 2; i++) differs |= uses_reduction(model, i) && reduction_differs(test, i, steps);
    for (int i = 0; i < model->stage_count; i++)
        differs |= model->stages[i].recorded && receivers_differ(test, i, steps);
    return differs;
}

static bool case_differs(MPI_Comm comm, int ranks, uint64_t *random)
{
    static setting test;
    mixed_invent(&test.model, random);
    hw_options *options = invent_options(random, (int)test.model.grid.dimensions, ranks);
    assert_ok(hw_grid_create(comm, &test.model.grid, options, &test.grid));
    set_up(&test);
    bool differs = false;
    for (hw_index run = 0, first = random_between(random, 0, 5), steps; run < 2; run++, first += steps) {
        steps = random_between(random, 0, random_between(random, 0, 2) ? MOST_STEPS : 1);
        test.model.factor = random_unit(random);
        differs |= run_differs(&test, first, steps);
    }
    hw_stencil_destroy(test.stencil);
    for (int i = 0; i < test.model.stage_count; i++) hw_receivers_destroy(test.receivers[i]);
    for (int i = 0; i < 2; i++) hw_reduction_destroy(test.reductions[i]);
    for (int i = 0; i < test.model.field_count; i++) hw_field_destroy(test.fields[i]);
    hw_field_destroy(test.tally);
    hw_grid_destroy(test.grid);
    hw_options_destroy(options);
    mixed_release(&test.model);
    return differs;
}

static void mixed_stencils_match_the_model_under_any_tuning(void **state)
{
    (void)state;
    check_cases(case_differs, case_count);
}

int main(int argc, char **argv)
{
    read_case_arguments(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(mixed_stencils_match_the_model_under_any_tuning)};
    return run_on_ranks("mixed stencil properties", tests, 1);
}
