/* Random grids, types and walls, against a serial reference that works out each ghost cell when it is read. */
#include "cells.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CELLS = 4096, FIRST_STEP = 5 };

/* Field 0 changes, and no stage writes field 1. All values stay between 0 and 100, which every type holds. */
typedef struct {
    hw_grid_desc desc;
    hw_type types[2];
    hw_boundary walls[2][6];
    hw_index radius, radii[3], steps;
    hw_shape shape;
    double values[2][MOST_CELLS];
    hw_grid *grid;
    hw_field *fields[2];
} problem;

static double rounded(hw_type type, double value)
{
    return type == HW_F64 ? value : type == HW_F32 ? (float)value : nearbyint(value);
}

static double pattern(const hw_index at[3], hw_index step)
{
    return (double)((at[0] * 7 + at[1] * 13 + at[2] * 29 + step * 31) % 97) + 0.7;
}

static hw_index step_seen(const hw_boundary *wall, hw_index step)
{
    return wall->flags & HW_BOUNDARY_STEADY ? 0 : step;
}

static double nonlinear(double inside, double adjacent, const hw_index at[3], hw_index step, hw_index face,
                        hw_index layer)
{
    return fmod(inside * pattern(at, step) + adjacent * adjacent + (double)(3 * face + 11 * layer), 99);
}

static void nonlinear_row(void *wall, const hw_wall_row *row, double *ghosts)
{
    hw_index at[3] = {row->cell[0], row->cell[1], row->cell[2]};
    for (hw_index i = 0; i < row->count; i++, at[row->axis]++)
        ghosts[i] = nonlinear(row->inside[i], row->adjacent[i], at, step_seen(wall, row->step), row->face, row->layer);
}

static void pattern_values(void *wall, hw_index step, hw_box cells, double *values)
{
    EACH_CELL (at, cells) *values++ = pattern(at, step_seen(wall, step));
}

static void invent_wall(hw_boundary *wall, bool steady, uint64_t *random)
{
    *wall = (hw_boundary){.size = sizeof *wall, .context = wall, .flags = steady ? HW_BOUNDARY_STEADY : 0};
    switch (random_between(random, 0, 5)) {
    case 0: wall->mirror = 1; break;
    case 1:
        wall->mirror = -1;
        wall->value = 100;
        break;
    case 2: wall->function = pattern_values; break;
    default: wall->ghost_function = nonlinear_row;
    }
}

static void invent(problem *self, hw_type type, uint64_t *random)
{
    static const hw_index widest[3][3] = {{500, 1, 1}, {40, 30, 1}, {11, 9, 8}};
    const int dimensions = (int)random_between(random, 1, 3);
    *self = (problem){.desc = {.size = sizeof self->desc, .dimensions = dimensions},
                      .types = {type, (hw_type)random_between(random, HW_F64, HW_U32)}};
    self->radius = random_between(random, 1, dimensions == 3 ? 2 : 3);
    self->steps = random_between(random, 1, 7);
    self->shape = (hw_shape)random_between(random, HW_STAR, HW_BOX);
    for (int axis = 0; axis < 3; axis++) {
        const hw_index most = widest[dimensions - 1][axis];
        self->desc.cells[axis] = random_between(random, 1, most > 1 && !random_between(random, 0, 5) ? 3 : most);
        self->desc.periodic[axis] = axis < dimensions && !random_between(random, 0, 3);
        self->radii[axis] = axis < dimensions ? self->radius : 0;
    }
    if (dimensions == 2 && !random_between(random, 0, 7)) { /* a wall longer than any row that its function gets */
        self->desc.cells[0] = 601;
        self->desc.cells[1] = 3;
    }
    for (int field = 0; field < 2; field++) {
        const bool steady = random_between(random, 0, 3) < 1 + 2 * field;
        for (int face = 0; face < 6; face++) invent_wall(&self->walls[field][face], steady, random);
        for (int cell = 0; cell < MOST_CELLS; cell++)
            self->values[field][cell] = rounded(self->types[field], 99 * random_unit(random));
    }
}

static hw_index cell_number(const problem *self, const hw_index at[3])
{
    return at[0] + self->desc.cells[0] * (at[1] + self->desc.cells[1] * at[2]);
}

/* The last axis that a cell is outside along has the last word. */
// NOLINTNEXTLINE(misc-no-recursion)
static double reference(const problem *self, int field, const hw_index at[3], hw_index step)
{
    hw_index nearest[3];
    int outside = -1;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index cells = self->desc.cells[axis];
        nearest[axis] = self->desc.periodic[axis] ? (at[axis] % cells + cells) % cells
                        : at[axis] < 0            ? 0
                        : at[axis] < cells        ? at[axis]
                                                  : cells - 1;
        if (!self->desc.periodic[axis] && nearest[axis] != at[axis]) outside = axis;
    }
    if (outside < 0) return self->values[field][cell_number(self, nearest)];
    const int face = 2 * outside + (at[outside] > 0);
    const hw_boundary *wall = &self->walls[field][face];
    hw_index mirror[3] = {at[0], at[1], at[2]}, adjacent[3] = {at[0], at[1], at[2]};
    mirror[outside] = face % 2 * self->desc.cells[outside] * 2 - 1 - at[outside];
    adjacent[outside] = nearest[outside];
    const double inside = reference(self, field, mirror, step);
    if (wall->ghost_function)
        return rounded(self->types[field],
                       nonlinear(inside, reference(self, field, adjacent, step), nearest, step_seen(wall, step), face,
                                 llabs(at[outside] - nearest[outside]) - 1));
    return rounded(self->types[field],
                   wall->mirror * inside + (wall->function ? pattern(nearest, step_seen(wall, step)) : wall->value));
}

/* Each cell that the shape reaches has a weight of its own, and the others have 0. */
static double weight(const problem *self, const hw_index offset[3])
{
    if (self->shape == HW_STAR && (offset[0] != 0) + (offset[1] != 0) + (offset[2] != 0) > 1) return 0;
    return (double)(200 + offset[0] + 7 * offset[1] + 49 * offset[2]);
}

static hw_box neighbourhood(const problem *self)
{
    return widened((hw_box){{0, 0, 0}, {1, 1, 1}}, self->radii);
}

static void advance_reference(problem *self, hw_index step)
{
    static double next[MOST_CELLS];
    const hw_box all = {{0}, {self->desc.cells[0], self->desc.cells[1], self->desc.cells[2]}},
                 near = neighbourhood(self);
    EACH_CELL (at, all) {
        double sum = 0;
        EACH_CELL (offset, near) {
            const hw_index there[3] = {at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]};
            if (weight(self, offset) != 0)
                sum += weight(self, offset) * (reference(self, 0, there, step) + 2 * reference(self, 1, there, step));
        }
        next[cell_number(self, at)] = (double)((int64_t)sum % 97);
    }
    memcpy(self->values[0], next, sizeof next);
}

static void write_whole(hw_type type, void *cells, hw_index offset, int64_t value)
{
    const hw_index size = hw_type_size(type);
    if (type == HW_F64)
        ((double *)cells)[offset] = (double)value;
    else if (type == HW_F32)
        ((float *)cells)[offset] = (float)value;
    else
        memcpy((char *)cells + offset * size, &value, (size_t)size); /* both processors are little-endian */
}

static void compute_tile(const hw_tile *tile)
{
    const problem *self = tile->params;
    const hw_box near = neighbourhood(self);
    EACH_CELL (at, tile->box) {
        const hw_index here = offset_of(at, tile->box.lo, tile->stride);
        double sum = 0;
        EACH_CELL (offset, near) {
            const hw_index there = here + offset_of(offset, (hw_index[3]){0}, tile->stride);
            if (weight(self, offset) != 0)
                sum += weight(self, offset) * (read_cell(self->types[0], tile->in[0], there) +
                                               2 * read_cell(self->types[1], tile->in[1], there));
        }
        write_whole(self->types[0], tile->out[0], here, (int64_t)sum % 97);
    }
}

typedef struct {
    const problem *owner;
    int field;
} field_of_problem;

static double initial_value(void *context, const hw_index at[3])
{
    const field_of_problem *which = context;
    return which->owner->values[which->field][cell_number(which->owner, at)];
}

static void set_number(hw_options *options, const char *key, hw_index value, int repeats)
{
    char text[64] = "";
    for (int i = 0; i < repeats; i++) snprintf(text + strlen(text), 16, i ? " %d" : "%d", (int)value);
    assert_ok(hw_options_set(options, key, text));
}

static void create(problem *self, hw_index ghosts, uint64_t *random)
{
    hw_options *options;
    assert_ok(hw_options_create(&options));
    set_number(options, "threads", random_between(random, 1, world_size() > 1 ? 1 : 3), 1);
    set_number(options, "depth", random_between(random, 1, 4), 1);
    set_number(options, "tile", random_between(random, 0, 9), (int)self->desc.dimensions);
    assert_ok(hw_options_set(options, "halo", random_between(random, 0, 3) ? "messages" : "one-sided"));
    assert_ok(hw_grid_create(MPI_COMM_WORLD, &self->desc, options, &self->grid));
    hw_options_destroy(options);
    for (int field = 0; field < 2; field++) {
        assert_ok(
            hw_field_create(self->grid, field ? "constant" : "u", self->types[field], ghosts, &self->fields[field]));
        hw_field_fill(self->fields[field], initial_value, &(field_of_problem){self, field});
        for (int face = 0; face < 2 * self->desc.dimensions; face++)
            if (!self->desc.periodic[face / 2])
                assert_ok(hw_field_set_boundary(self->fields[field], (hw_face)face, &self->walls[field][face]));
    }
}

/* Compares field 0 as far as `widths` beyond the block, and then destroys the problem. */
static bool finish_and_find_difference(problem *self, const hw_index widths[3], hw_index step)
{
    hw_view view;
    assert_ok(hw_field_map(self->fields[0], HW_READ, &view));
    const hw_box reached = widened(view.owned, widths);
    bool differs = false;
    EACH_CELL (at, reached)
        if (self->shape == HW_BOX || axes_outside(&view.owned, at) <= 1)
            differs |= read_view(self->types[0], &view, at) != reference(self, 0, at, step);
    hw_field_unmap(self->fields[0]);
    for (int field = 0; field < 2; field++) hw_field_destroy(self->fields[field]);
    hw_grid_destroy(self->grid);
    return on_any_rank(differs);
}

static void halos_of_every_type_match_the_reference(void **state)
{
    (void)state;
    static problem self;
    uint64_t random = 11;
    for (int trial = 0; trial < 135; trial++) {
        invent(&self, (hw_type)(HW_F64 + trial % HW_U32), &random);
        create(&self, self.radius, &random);
        assert_ok(hw_halo_begin(self.fields[0], self.radius, self.shape, trial));
        assert_ok(hw_halo_end(self.fields[0]));
        if (finish_and_find_difference(&self, self.radii, trial)) fail_msg("trial %d differs", trial);
    }
}

static void tiled_steps_match_the_reference(void **state)
{
    (void)state;
    static problem self;
    uint64_t random = 12;
    for (int trial = 0; trial < 63; trial++) {
        invent(&self, (hw_type)(HW_F64 + trial % HW_U32), &random);
        create(&self, 0, &random);
        const hw_kernel kernel = {.size = sizeof kernel,
                                  .type = self.types[0],
                                  .inputs = 2,
                                  .outputs = 1,
                                  .portable = compute_tile,
                                  .input_types = {0, self.types[1]}};
        const hw_stage stage = {.size = sizeof stage,
                                .kernel = &kernel,
                                .params = &self,
                                .inputs = {self.fields[0], self.fields[1]},
                                .outputs = {self.fields[0]},
                                .radius = self.radius,
                                .shape = self.shape};
        hw_stencil *stencil;
        assert_ok(hw_stencil_create(self.grid, &stencil));
        assert_ok(hw_stencil_add_stage(stencil, &stage));
        const hw_index early = random_between(&random, 0, self.steps / 2);
        assert_ok(hw_stencil_run(stencil, FIRST_STEP, early));
        assert_ok(hw_stencil_run(stencil, FIRST_STEP + early, self.steps - early));
        hw_stencil_destroy(stencil);
        for (hw_index step = 0; step < self.steps; step++) advance_reference(&self, FIRST_STEP + step);
        if (finish_and_find_difference(&self, (hw_index[3]){0}, 0)) fail_msg("trial %d differs", trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halos_of_every_type_match_the_reference),
        cmocka_unit_test(tiled_steps_match_the_reference),
    };
    return run_on_ranks("walls", tests, sizeof tests / sizeof *tests);
}
