/* Random text stages under random ranks, threads and tilings, against a serial loop over their graph.
 *
 * The first few are compiled, and the others interpreted. Arguments: [STAGES [COMPILED [SEED]]]. */
#include "../expression/numbers.h"
#include "core/subnormals.h"
#include "random_update.h"
#include "text_stage/description.h"

#include <stdlib.h>

enum { FIRST_STEP = 3, PERIOD = 5 };

static int stage_count = 60, compiled_count = 6;
static uint64_t first_seed = 1;
static const double p = 0.3, q[PERIOD] = {-1.7, 0.25, 2, 0, 1e-3};

typedef struct {
    random_update drawn;
    hw_grid_desc grid;
    hw_text_stage_desc desc;
    hw_index cells, steps;
    char *initial[MOST_FIELDS];
    double *expected[MOST_FIELDS];
} test_case;

/* The serial loop. Its walls are periodic, or mirrors. */

/* Passing through a float flushes what is subnormal in one, and an integer has no -0. */
static double as_stored(hw_type type, double value)
{
    return type == HW_F64 ? value : type == HW_F32 ? (float)value : value + 0;
}

static double read_cell(const test_case *self, int field, const hw_index cell[3], const int offset[3])
{
    hw_index at = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const hw_index cells = self->grid.cells[axis];
        const hw_index index = hwi_wrap(cell[axis] + offset[axis], self->grid.periodic[axis] ? cells : 2 * cells);
        at = at * cells + (index < cells ? index : 2 * cells - 1 - index);
    }
    return as_stored(self->drawn.types[field], self->expected[field][at]);
}

static double in_single_precision(const hwi_node *node, float a, float b, float c)
{
    switch (node->operation) {
    case HWI_ADD: return a + b;
    case HWI_SUBTRACT: return a - b;
    case HWI_MULTIPLY: return a * b;
    case HWI_DIVIDE: return a / b;
    case HWI_SQRT: return sqrtf(a);
    default: return (float)hwi_node_value(node, a, b, c);
    }
}

static void evaluate(const test_case *self, const hwi_update *update, const hw_index cell[3], hw_index step,
                     double *values)
{
    const double variables[] = {
        (double)cell[0], (double)cell[1], (double)cell[2], (double)step, [HWI_UNIFORM_BIT + HWI_UNIFORM_SCALARS] = p,
        q[step % PERIOD]};
    for (int i = 0; i < update->graph.count; i++) {
        const hwi_node *node = &update->graph.nodes[i];
        const int *from = node->operands;
        if (hwi_node_is_read(node)) {
            const hwi_read *read = hwi_update_read(update, node);
            values[i] = read_cell(self, update->inputs[read->input].field, cell, read->offset);
        } else if (node->operation <= HWI_VARIABLE) {
            values[i] = node->variables ? variables[hwi_variable_number(node)] : node->number;
        } else if (hwi_update_is_single(update, node)) {
            values[i] =
                in_single_precision(node, (float)values[from[0]], (float)values[from[1]], (float)values[from[2]]);
        } else {
            values[i] = hwi_node_value(node, values[from[0]], values[from[1]], values[from[2]]);
        }
    }
}

static void take_serial_step(test_case *self, const hwi_update *update, hw_index step)
{
    const hw_index *cells = self->grid.cells;
    double *next[MOST_FIELDS] = {0}, values[update->graph.count];
    for (int i = 0; i < update->output_count; i++) next[i] = malloc(self->cells * sizeof(double));
    for (hw_index at = 0; at < self->cells; at++) {
        evaluate(self, update, (hw_index[3]){at % cells[0], at / cells[0] % cells[1], at / cells[0] / cells[1]}, step,
                 values);
        for (int i = 0; i < update->output_count; i++)
            next[i][at] = as_stored(update->outputs[i].type, values[update->results[i]]);
    }
    for (int i = 0; i < update->output_count; i++) {
        free(self->expected[update->outputs[i].field]);
        self->expected[update->outputs[i].field] = next[i];
    }
}

static void run_serially(test_case *self)
{
    hwi_update update;
    assert_ok(hwi_text_stage_parse(NULL, &self->desc, &(hw_text_stage_desc){0}, &update));
    const uint64_t mode = hwi_float_mode();
    hwi_float_mode_set(hwi_float_mode_flushing(mode, self->drawn.flags));
    for (hw_index step = FIRST_STEP; step < FIRST_STEP + self->steps; step++) take_serial_step(self, &update, step);
    hwi_float_mode_set(mode);
    hwi_update_release(&update);
}

/* The library */

static void set_numbers(hw_options *options, const char *key, hw_index a, hw_index b, hw_index c)
{
    char text[64];
    snprintf(text, sizeof text, b < 0 ? "%d" : "%d %d %d", (int)a, (int)b, (int)c);
    assert_ok(hw_options_set(options, key, text));
}

static hw_grid *draw_grid(uint64_t *seed, const test_case *self, bool compiled)
{
    static const char *const isas[] = {"portable", "avx2", "avx512"};
    hw_options *options;
    assert_ok(hw_options_create(&options));
    assert_ok(hw_options_set(options, "compile", compiled ? "always" : "never"));
    assert_ok(hw_options_set(options, "isa", isas[random_between(seed, 0, hw_options_isa(NULL))]));
    set_numbers(options, "threads", random_between(seed, 1, 3), -1, -1);
    set_numbers(options, "depth", random_between(seed, 1, 4), -1, -1);
    const hw_index tile[] = {random_between(seed, 0, 1) * random_between(seed, 1, 30), random_between(seed, 0, 6),
                             random_between(seed, 0, 3)};
    set_numbers(options, "tile", tile[0], tile[1], tile[2]);
    hw_grid *grid;
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &self->grid, options, &grid));
    hw_options_destroy(options);
    return grid;
}

/* Sets the field to its initial values, or counts the cells that are not as expected. */
static int visit_cells(const test_case *self, int which, hw_field *field, hw_access access)
{
    const hw_type type = self->drawn.types[which];
    const hw_index *cells = self->grid.cells, size = hw_type_size(type);
    hw_view view;
    int wrong = 0;
    assert_ok(hw_field_map(field, access, &view));
    for (hw_index z = view.owned.lo[2]; z < view.owned.hi[2]; z++)
        for (hw_index y = view.owned.lo[1]; y < view.owned.hi[1]; y++)
            for (hw_index x = view.owned.lo[0]; x < view.owned.hi[0]; x++) {
                const hw_index at = x + cells[0] * (y + cells[1] * z),
                               offset = &HW_AT(view, char, x, y, z) - (char *)view.data;
                if (access == HW_WRITE)
                    memcpy((char *)view.data + offset * size, self->initial[which] + at * size, size);
                if (access == HW_READ)
                    wrong += !same_bits(cell_value(type, view.data, offset), self->expected[which][at]);
            }
    hw_field_unmap(field);
    return wrong;
}

/* A mirror's value of -0 keeps the sign of a zero. */
static hw_field *create_field(const test_case *self, hw_grid *grid, int which)
{
    hw_field *field;
    assert_ok(hw_field_create(grid, self->drawn.names[which], self->drawn.types[which], 0, &field));
    const hw_boundary mirror = {.size = sizeof mirror, .mirror = 1, .value = -0.0};
    for (int face = 0; face < 2 * self->grid.dimensions; face++)
        if (!self->grid.periodic[face / 2]) assert_ok(hw_field_set_boundary(field, (hw_face)face, &mirror));
    visit_cells(self, which, field, HW_WRITE);
    return field;
}

static void run_and_compare(uint64_t *seed, const test_case *self, bool compiled)
{
    hw_grid *grid = draw_grid(seed, self, compiled);
    hw_field *fields[MOST_FIELDS + 1] = {0};
    for (int i = 0; i < self->drawn.field_count; i++) fields[i] = create_field(self, grid, i);
    hw_text_stage_desc desc = self->desc;
    desc.fields = fields;
    hw_text_stage *stage;
    hw_stencil *stencil;
    assert_ok(hw_text_stage_create(grid, &desc, &stage));
    assert_int_equal(hw_text_stage_is_compiled(stage), compiled);
    assert_ok(hw_stencil_create(grid, &stencil));
    assert_ok(hw_stencil_add_stage(stencil, hw_text_stage_describe(stage)));
    assert_ok(hw_stencil_run(stencil, FIRST_STEP, self->steps));
    hw_stencil_destroy(stencil);
    hw_text_stage_destroy(stage);
    for (int i = 0; i < self->drawn.field_count; i++) {
        if (on_any_rank(visit_cells(self, i, fields[i], HW_READ)))
            fail_msg("%s: field %d of type %d differs, with flags %d", desc.text, i, self->drawn.types[i],
                     self->drawn.flags);
        hw_field_destroy(fields[i]);
    }
    hw_grid_destroy(grid);
}

static void draw_case(uint64_t *seed, test_case *self)
{
    static const hw_index most[3][3] = {{700, 1, 1}, {70, 25, 1}, {27, 11, 9}};
    static const hw_scalar scalars[] = {{"p", &p, 0}, {"q", q, PERIOD}};
    *self = (test_case){.cells = 1, .steps = random_between(seed, 1, 5)};
    const random_update *drawn = &self->drawn;
    draw_update(seed, &self->drawn);
    self->grid = (hw_grid_desc){.size = sizeof self->grid, .dimensions = drawn->dimensions};
    for (int axis = 0; axis < 3; axis++) {
        self->cells *= self->grid.cells[axis] = random_between(seed, 1, most[drawn->dimensions - 1][axis]);
        self->grid.periodic[axis] = axis < drawn->dimensions && random_between(seed, 0, 1);
    }
    self->desc = (hw_text_stage_desc){.size = sizeof self->desc,
                                      .text = drawn->text,
                                      .names = drawn->names,
                                      .scalars = scalars,
                                      .scalar_count = 2,
                                      .flags = drawn->flags,
                                      .dimensions = drawn->dimensions,
                                      .types = drawn->types,
                                      .functions = random_functions(),
                                      .function_count = FUNCTIONS};
    for (int i = 0; i < drawn->field_count; i++) {
        self->initial[i] = malloc(self->cells * sizeof(double));
        self->expected[i] = malloc(self->cells * sizeof(double));
        for (hw_index at = 0; at < self->cells; at++) {
            draw_cell(seed, drawn->types[i], self->initial[i], at);
            self->expected[i][at] = cell_value(drawn->types[i], self->initial[i], at);
        }
    }
}

static void any_stage_has_the_bits_of_the_serial_loop(void **unused)
{
    (void)unused;
    uint64_t seed = first_seed + 1000 * world_size();
    for (int number = 0; number < stage_count; number++) {
        test_case self;
        draw_case(&seed, &self);
        run_serially(&self);
        run_and_compare(&seed, &self, number < compiled_count);
        for (int i = 0; i < self.drawn.field_count; i++) free(self.initial[i]), free(self.expected[i]);
    }
}

int main(int count, char **words)
{
    if (count > 1) stage_count = (int)strtol(words[1], NULL, 10);
    if (count > 2) compiled_count = (int)strtol(words[2], NULL, 10);
    if (count > 3) first_seed = strtoull(words[3], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_stage_has_the_bits_of_the_serial_loop)};
    return run_on_ranks("text stages", tests, sizeof tests / sizeof *tests);
}
