#include "dense.h"

static double wall_value(const hw_condition *wall, int face, const hw_index at[3], double time)
{
    if (!wall->function) return wall->value;
    return cos(face + time) + (wall->flags ? 0 : sin((double)(at[0] + 2 * at[1] + 3 * at[2])));
}

static hw_status give_values(void *context, hw_face face, const hw_interval *when, const hw_view *values)
{
    const problem *self = context;
    EACH_CELL (values->owned, at) *cell_of(values, at) = wall_value(&self->desc.walls[face], (int)face, at, when->time);
    return HW_OK;
}

static hw_condition random_wall(uint64_t *seed, bool conducts, problem *self)
{
    hw_condition wall = {.kind = random_between(seed, conducts, 2), .context = self};
    const hw_index form = random_between(seed, 0, 2);
    if (wall.kind == HW_ROBIN) wall.film = 0.1 + 10 * random_unit(seed);
    if (form == 0) wall.value = random_unit(seed);
    if (form > 0) wall.function = give_values;
    if (form == 2) wall.flags = HW_BOUNDARY_UNIFORM;
    return wall;
}

static double width_of(const problem *self, int axis)
{
    return hw_cell_width(hw_grid_describe(self->grid), axis, 0);
}

/* Per volume. `other` becomes the cell beyond the face, or -1 at a wall. */
static double conductance_of(const problem *self, const hw_index at[3], int face, hw_index *other)
{
    const hw_grid_desc *shape = hw_grid_describe(self->grid);
    const int axis = face / 2;
    const double h = width_of(self, axis), half = h / 2 / self->conductivity[number_of(shape, at)];
    hw_index beyond[3] = {at[0], at[1], at[2]};
    beyond[axis] += face % 2 ? 1 : -1;
    if (shape->periodic[axis]) beyond[axis] = (beyond[axis] + shape->cells[axis]) % shape->cells[axis];
    *other = beyond[axis] < 0 || beyond[axis] == shape->cells[axis] ? -1 : number_of(shape, beyond);
    if (*other >= 0 && self->closed[axis][face % 2 ? *other : number_of(shape, at)]) return 0;
    if (*other >= 0) return 1 / (h * (half + h / 2 / self->conductivity[*other]));
    const hw_condition *wall = &self->desc.walls[face];
    return wall->kind == HW_NEUMANN ? 0 : 1 / (h * (half + (wall->kind == HW_ROBIN ? 1 / wall->film : 0)));
}

static void give_faces(problem *self, int axis)
{
    const hw_grid_desc *shape = hw_grid_describe(self->grid);
    const hw_box box = hw_grid_owned(self->grid);
    const hw_index width = box.hi[0] - box.lo[0];
    hw_view view = {NULL, {1, width, hw_box_cells(box)}, box};
    if (axis >= shape->dimensions) {
        view.data = self->desc.side_faces[axis].data;
        if (!view.data) view.data = calloc(2 * hw_box_cells(box) + 1, sizeof(double));
        self->desc.side_faces[axis] = view;
    } else {
        const hw_boundary stored = {.size = sizeof stored, .flags = HW_BOUNDARY_STORED};
        if (!self->desc.faces[axis]) self->desc.faces[axis] = field_of(self->grid, NULL, 0);
        if (!shape->periodic[axis]) assert_ok(hw_field_set_boundary(self->desc.faces[axis], 2 * axis + 1, &stored));
        assert_ok(hw_field_map(self->desc.faces[axis], HW_WRITE, &view));
    }
    hw_index other;
    EACH_CELL (box, at)
        for (int side = 0; side < 2; side++)
            cell_of(&view, at)[side * view.stride[axis]] = conductance_of(self, at, 2 * axis + side, &other);
    if (self->desc.faces[axis]) hw_field_unmap(self->desc.faces[axis]);
}

void problem_create(int number, bool has_diagonal, problem *self)
{
    static const hw_index longest[] = {200, 20, 7};
    enum { CONSTANT, CELLS, FACES };
    uint64_t seed = number;
    const int form = number / 3 % 3;
    hw_grid_desc shape = {.dimensions = 1 + number % 3};
    for (int axis = 0; axis < 3; axis++) {
        const hw_index most = axis < shape.dimensions ? longest[shape.dimensions - 1] : 1;
        shape.cells[axis] = random_between(&seed, number % 4 ? (most + 1) / 2 : 1, most);
        shape.periodic[axis] = axis < shape.dimensions && (axis > 0 || has_diagonal) && random_unit(&seed) < 0.25;
        shape.spacing[axis] = 0.05 + 0.1 * random_unit(&seed);
    }
    *self = (problem){.grid = grid_of(shape), .desc = {.size = sizeof self->desc, .tolerance = 1e-12}};
    self->count = (int)hw_box_cells(all_cells(&shape));
    for (int face = 0; face < 6; face++)
        if (!shape.periodic[face / 2] && (face < 2 * shape.dimensions || random_unit(&seed) < 0.4))
            self->desc.walls[face] = random_wall(&seed, face == 0 && !has_diagonal, self);
    const double contrast = number / 9 % 2 ? 1e3 : 5;
    const bool diagonal_varies = has_diagonal && random_unit(&seed) < 0.5;
    for (int i = 0; i < self->count; i++) {
        self->conductivity[i] = form == CONSTANT ? 1.5 : pow(contrast, random_unit(&seed));
        self->diagonal[i] = diagonal_varies ? 1 + 9 * random_unit(&seed) : 3 * has_diagonal;
        self->volumes[i] = 1;
        self->b[i] = 100 * random_unit(&seed) - 40;
    }
    if (form == CONSTANT) self->desc.conductivity.value = self->conductivity[0];
    if (form == CELLS) self->desc.conductivity.field = field_of(self->grid, self->conductivity, 0);
    for (int axis = 0; axis < 3 && form == FACES; axis++) give_faces(self, axis);
    if (diagonal_varies)
        self->desc.diagonal.field = field_of(self->grid, self->diagonal, 0);
    else
        self->desc.diagonal.value = self->diagonal[0];
}

void problem_store(problem *self)
{
    const hw_multigrid_desc *desc = &self->desc;
    if (desc->conductivity.field) store(desc->conductivity.field, self->conductivity, 0);
    if (desc->diagonal.field) store(desc->diagonal.field, self->diagonal, 0);
    if (desc->sink.field) store(desc->sink.field, self->sink, 0);
    if (desc->volumes) store(desc->volumes, self->volumes, 0);
    for (int axis = 0; axis < 3 && desc->faces[0]; axis++) give_faces(self, axis);
}

void problem_release(problem *self)
{
    hw_field_destroy(self->desc.conductivity.field);
    hw_field_destroy(self->desc.diagonal.field);
    hw_field_destroy(self->desc.sink.field);
    hw_field_destroy(self->desc.volumes);
    for (int axis = 0; axis < 3; axis++) {
        hw_field_destroy(self->desc.faces[axis]);
        free(self->desc.side_faces[axis].data);
    }
    hw_grid_destroy(self->grid);
}

static void eliminate(int count, double matrix[][MOST_CELLS], double *x)
{
    for (int pivot = 0; pivot < count; pivot++)
        for (int row = pivot + 1; row < count; row++) {
            const double factor = matrix[row][pivot] / matrix[pivot][pivot];
            for (int column = pivot; factor != 0 && column < count; column++)
                matrix[row][column] -= factor * matrix[pivot][column];
            x[row] -= factor * x[pivot];
        }
    for (int row = count - 1; row >= 0; row--) {
        for (int column = row + 1; column < count; column++) x[row] -= matrix[row][column] * x[column];
        x[row] /= matrix[row][row];
    }
}

/* What enters a cell that holds x through one face, if that is on a wall. */
static double inflow_of(const problem *self, const hw_index at[3], int face, double time, double x)
{
    hw_index other;
    const hw_condition *wall = &self->desc.walls[face];
    const double conductance = conductance_of(self, at, face, &other);
    const double value = self->homogeneous ? 0 : wall_value(wall, face, at, time);
    return other >= 0 ? 0 : wall->kind == HW_NEUMANN ? value / width_of(self, face / 2) : conductance * (value - x);
}

double problem_flux(const problem *self, int cell)
{
    hw_index at[3];
    index_in(all_cells(hw_grid_describe(self->grid)), cell, at);
    double flux = 0;
    for (int face = 0; face < 6; face++)
        if (self->desc.walls[face].kind == HW_NEUMANN) flux += inflow_of(self, at, face, 0, 0);
    return flux;
}

/* Returns whether any of them is held by a diagonal, a sink or a wall. */
static bool flood(const problem *self, double shift, int cell, int part, int *parts)
{
    hw_index at[3], other;
    index_in(all_cells(hw_grid_describe(self->grid)), cell, at);
    bool is_held = shift * self->diagonal[cell] + self->sink[cell] > 0;
    parts[cell] = part;
    for (int face = 0; face < 6; face++)
        if (conductance_of(self, at, face, &other) > 0)
            is_held |= other < 0 || (parts[other] == INERT && flood(self, shift, (int)other, part, parts));
    return is_held;
}

void problem_find_parts(const problem *self, double shift, int *parts, bool *floats)
{
    int sizes[MOST_CELLS] = {0};
    for (int i = 0; i < self->count; i++) parts[i] = INERT;
    for (int i = 0; i < self->count; i++) floats[i] = parts[i] == INERT && !flood(self, shift, i, i, parts);
    for (int i = 0; i < self->count; i++) sizes[parts[i]]++;
    for (int i = 0; i < self->count; i++) {
        if (!floats[i] || sizes[i] > 1 || self->count == 1) continue;
        parts[i] = INERT;
        floats[i] = false;
    }
}

static void restore_means(const problem *self, const int *parts, const bool *floats, const double *old, double *x)
{
    double lack[MOST_CELLS] = {0}, volumes[MOST_CELLS] = {0};
    for (int i = 0; i < self->count; i++) {
        if (parts[i] == INERT) x[i] = old[i];
        if (parts[i] == INERT || !floats[parts[i]]) continue;
        lack[parts[i]] += self->volumes[i] * (old[i] - x[i]);
        volumes[parts[i]] += self->volumes[i];
    }
    for (int i = 0; i < self->count; i++)
        if (parts[i] != INERT && floats[parts[i]]) x[i] += lack[parts[i]] / volumes[parts[i]];
}

void problem_solve(const problem *self, double shift, double time, const double *b, double *x, double flows[6])
{
    static double matrix[MOST_CELLS][MOST_CELLS];
    const hw_grid_desc *shape = hw_grid_describe(self->grid);
    int parts[MOST_CELLS];
    bool floats[MOST_CELLS];
    double old[MOST_CELLS];
    problem_find_parts(self, shift, parts, floats);
    memcpy(old, x, self->count * sizeof *x);
    memset(matrix, 0, self->count * sizeof *matrix);
    EACH_CELL (all_cells(shape), at) {
        hw_index row = number_of(shape, at), other;
        const bool is_pinned = parts[row] == INERT || floats[row];
        matrix[row][row] = is_pinned ? 1 : shift * self->diagonal[row] + self->sink[row];
        x[row] = is_pinned ? 0 : b[row];
        for (int face = 0; face < 6 && !is_pinned; face++) {
            const double conductance = conductance_of(self, at, face, &other);
            x[row] += inflow_of(self, at, face, time, 0);
            matrix[row][row] += conductance;
            if (other >= 0) matrix[row][other] -= conductance;
        }
    }
    eliminate(self->count, matrix, x);
    restore_means(self, parts, floats, old, x);
    for (int face = 0; flows && face < 6; face++) {
        flows[face] = 0;
        EACH_CELL (all_cells(shape), at)
            if (parts[number_of(shape, at)] != INERT)
                flows[face] += inflow_of(self, at, face, time, x[number_of(shape, at)]);
    }
}
