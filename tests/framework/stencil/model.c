#include "model.h"

#include <stdlib.h>

static double rounded(const model *problem, double value)
{
    return problem->type == HW_F32 ? (float)value : value;
}

static double wall_value(int64_t flags, const hw_index index[3], hw_index step)
{
    const hw_index place = flags & HW_BOUNDARY_UNIFORM ? 0 : index[0] + 37 * index[1] + 101 * index[2];
    return 0.013 * (double)place + 0.7 * (double)(flags & HW_BOUNDARY_STEADY ? 1 : step);
}

static void wall_function(void *context, hw_index step, hw_box cells, double *values)
{
    hw_index at[3];
    for (at[2] = cells.lo[2]; at[2] < cells.hi[2]; at[2]++)
        for (at[1] = cells.lo[1]; at[1] < cells.hi[1]; at[1]++)
            for (at[0] = cells.lo[0]; at[0] < cells.hi[0]; at[0]++)
                *values++ = wall_value(((const hw_boundary *)context)->flags, at, step);
}

static void invent_stage(model_stage *stage, int dimensions, uint64_t *random)
{
    static const int radii[] = {0, 1, 1, 1, 1, 2, 2, 4};
    stage->radius = radii[random_between(random, 0, 7)];
    stage->shape = random_between(random, 0, 1) ? HW_BOX : HW_STAR;
    for (int tap = 0; tap < TAPS; tap++) {
        const hw_index only = random_between(random, 0, dimensions - 1);
        for (int axis = 0; axis < dimensions; axis++)
            if (stage->shape == HW_BOX || axis == only)
                stage->offset[tap][axis] = (int)random_between(random, -stage->radius, stage->radius);
        stage->weight[tap] = (float)(random_unit(random) * 0.6 - 0.1);
    }
    /* The last field is never written. */
    stage->output_count = (int)random_between(random, 1, 2);
    stage->partial = stage->output_count == 2 && random_between(random, 0, 1);
    stage->outputs[0] = (int)random_between(random, 0, FIELDS - 2);
    stage->outputs[1] = (stage->outputs[0] + 1) % (FIELDS - 1);
    stage->inputs[0] = random_between(random, 0, 2) ? stage->outputs[0] : (int)random_between(random, 0, FIELDS - 1);
    stage->inputs[1] = (int)random_between(random, 0, FIELDS - 1);
}

static void invent_wall(hw_boundary *wall, int field, uint64_t *random)
{
    *wall = (hw_boundary){.size = sizeof *wall, .mirror = random_unit(random) * 2 - 1, .value = random_unit(random)};
    const hw_index kind = random_between(random, 0, 5);
    if (kind < 2) wall->function = wall_function;
    wall->context = wall;
    wall->flags = random_between(random, 0, HW_BOUNDARY_UNIFORM | HW_BOUNDARY_STEADY);
    if (field != FIELDS - 1) return;
    if (kind > 3) wall->flags = HW_BOUNDARY_STORED;
    if (kind == 1) wall->flags |= HW_BOUNDARY_STEADY;
}

static hw_index count_cells(const model *problem)
{
    return problem->grid.cells[0] * problem->grid.cells[1] * problem->grid.cells[2];
}

static void locate(const model *problem, hw_index cell, hw_index index[3])
{
    for (int axis = 0; axis < 3; axis++) {
        index[axis] = cell % problem->grid.cells[axis];
        cell /= problem->grid.cells[axis];
    }
}

void model_invent(model *problem, uint64_t *random)
{
    static const hw_index widest[3] = {700, 70, 26};
    const int dimensions = (int)random_between(random, 1, 3);
    *problem = (model){.grid = {.size = sizeof problem->grid, .dimensions = dimensions, .cells = {1, 1, 1}}};
    for (int axis = 0; axis < dimensions; axis++) {
        problem->grid.cells[axis] =
            random_between(random, 1, random_between(random, 0, 3) ? widest[dimensions - 1] : 4);
        problem->grid.periodic[axis] = random_between(random, 0, 2) == 0;
    }
    if (dimensions == 3 && random_between(random, 0, 2) == 0) { /* rows that are long enough to be cut into strips */
        problem->grid.cells[0] = random_between(random, 380, 600);
        for (int axis = 1; axis < 3; axis++) problem->grid.cells[axis] = random_between(random, 1, 3);
    }
    problem->type = random_between(random, 0, 3) ? HW_F64 : HW_F32;
    problem->stage_count = random_between(random, 0, 1) ? 1 : (int)random_between(random, 2, STAGES);
    for (int stage = 0; stage < problem->stage_count; stage++)
        invent_stage(&problem->stages[stage], dimensions, random);
    for (int field = 0; field < FIELDS; field++) {
        for (int face = 0; face < 6; face++) invent_wall(&problem->walls[field][face], field, random);
        problem->values[field] = malloc((size_t)count_cells(problem) * sizeof(double));
        for (hw_index cell = 0, index[3]; cell < count_cells(problem); cell++) {
            locate(problem, cell, index);
            problem->values[field][cell] = model_initial(problem, field, index);
        }
    }
}

void model_release(model *problem)
{
    for (int field = 0; field < FIELDS; field++) free(problem->values[field]);
}

double model_initial(const model *problem, int field, const hw_index index[3])
{
    uint64_t seed = (uint64_t)(field + 5 * (index[0] + 1000 * (index[1] + 1000 * index[2])));
    return rounded(problem, random_unit(&seed));
}

double model_value(const model *problem, int field, const hw_index index[3], hw_index step)
{
    const hw_index *cells = problem->grid.cells;
    hw_index at[3], nearest[3];
    bool inside = true;
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = index[axis];
        while (problem->grid.periodic[axis] && (at[axis] < 0 || at[axis] >= cells[axis]))
            at[axis] += at[axis] < 0 ? cells[axis] : -cells[axis];
        nearest[axis] = at[axis] < 0 ? 0 : at[axis] < cells[axis] ? at[axis] : cells[axis] - 1;
        inside &= at[axis] == nearest[axis];
    }
    if (inside) return problem->values[field][at[0] + cells[0] * (at[1] + cells[1] * at[2])];
    for (int axis = 2; axis >= 0; axis--) {
        const hw_boundary *wall = &problem->walls[field][2 * axis + (at[axis] > 0)];
        if (at[axis] == nearest[axis] || wall->flags & HW_BOUNDARY_STORED) continue;
        at[axis] = (at[axis] < 0 ? -1 : 2 * cells[axis] - 1) - at[axis];
        const double value = wall->function ? wall_value(wall->flags, nearest, step) : wall->value;
        return rounded(problem, wall->mirror * model_value(problem, field, at, step) + value);
    }
    return model_initial(problem, field, at);
}

static void apply(model *problem, const model_stage *stage, hw_index step)
{
    double *results[2];
    for (int i = 0; i < 2; i++) results[i] = malloc((size_t)count_cells(problem) * sizeof(double));
    for (hw_index cell = 0, at[3]; cell < count_cells(problem); cell++) {
        locate(problem, cell, at);
        double sum = model_forcing(at[0], at[1], at[2], step);
        for (int tap = 0; tap < TAPS; tap++) {
            const int *offset = stage->offset[tap];
            const hw_index from[3] = {at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]};
            sum += stage->weight[tap] * model_value(problem, stage->inputs[tap % 2], from, step);
        }
        results[0][cell] = rounded(problem, sum);
        const double second = problem->values[stage->inputs[0]][cell] - 0.5 * sum;
        const double old = problem->values[stage->outputs[1]][cell];
        const int third = stage->partial ? model_third(at[0], at[1], step) : 0;
        results[1][cell] = rounded(problem, third == 0 ? second : third == 1 ? old + second : old);
    }
    for (int i = 0; i < stage->output_count; i++)
        memcpy(problem->values[stage->outputs[i]], results[i], (size_t)count_cells(problem) * sizeof(double));
    for (int i = 0; i < 2; i++) free(results[i]);
}

void model_step(model *problem, hw_index step)
{
    for (int stage = 0; stage < problem->stage_count; stage++) apply(problem, &problem->stages[stage], step);
}
