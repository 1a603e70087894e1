#include "mixed_model.h"

#include <math.h>
#include <stdlib.h>

static bool is_real(hw_type type)
{
    return type == HW_F64 || type == HW_F32;
}

static double rounded(hw_type type, double value)
{
    return type == HW_F32 ? (float)value : value;
}

static bool chance(uint64_t *random, int one_in)
{
    return random_between(random, 1, one_in) == 1;
}

static int pick(uint64_t *random, int count)
{
    return (int)random_between(random, 0, count - 1);
}

static hw_type invent_type(uint64_t *random)
{
    return (hw_type)random_between(random, HW_F64, chance(random, 2) ? HW_F32 : HW_U32);
}

static double radiated(double inside, double adjacent, hw_index step)
{
    return inside - 0.25 * adjacent / (1 + adjacent * adjacent) + 0.125 * (double)step;
}

static void radiate(void *context, const hw_wall_row *row, double *ghosts)
{
    (void)context;
    for (hw_index i = 0; i < row->count; i++) ghosts[i] = radiated(row->inside[i], row->adjacent[i], row->step);
}

static hw_boundary invent_wall(hw_type type, bool constant, uint64_t *random)
{
    hw_boundary wall = {.size = sizeof wall, .mirror = pick(random, 2)};
    if (wall.mirror == 0) wall.value = pick(random, 9);
    if (is_real(type)) wall.mirror -= 0.3;
    if (is_real(type) && chance(random, constant ? 20 : 4))
        wall = (hw_boundary){sizeof wall, .ghost_function = radiate};
    return wall;
}

static void invent_input(const mixed_model *model, hw_shape shape, mixed_input *input, uint64_t *random)
{
    static const int radii[] = {0, 0, 1, 1, 1, 2, 3};
    const int dimensions = chance(random, 3) ? 0 : (int)model->grid.dimensions;
    input->field = pick(random, model->field_count);
    for (int axis = 0; axis < dimensions; axis++) input->radius[axis] = radii[pick(random, 7)];
    for (int tap = 0; tap < 2 && dimensions > 0; tap++)
        for (int axis = 0, only = pick(random, dimensions); axis < dimensions; axis++)
            if (shape == HW_BOX || axis == only)
                input->offsets[tap][axis] = (int)input->radius[axis] * (chance(random, 2) ? 1 : -1);
}

static void invent_outputs(const mixed_model *model, mixed_stage *stage, uint64_t *random)
{
    const int written = model->field_count - 1, first = pick(random, written);
    for (int i = 0; i < stage->output_count; i++) {
        mixed_output *output = &stage->outputs[i];
        output->field = chance(random, 5) ? NONE : (first + i) % written;
        output->type = output->field == NONE ? invent_type(random) : model->types[output->field];
        output->reduction = output->field == NONE || chance(random, 4) ? pick(random, 2) : NONE;
    }
    const bool stored = stage->outputs[0].field != NONE, real = stored && is_real(stage->outputs[0].type);
    if (stored && chance(random, 2)) stage->inputs[0].field = stage->outputs[0].field;
    stage->recorded = stored && chance(random, 2);
    stage->point_source = real && chance(random, 2);
    stage->box_source = real && chance(random, 2);
    stage->scaled = chance(random, 2);
    stage->source_reduction = pick(random, 3) - 1;
}

static void invent_flow(const mixed_model *model, mixed_stage *stage, uint64_t *random)
{
    stage->flow_face = pick(random, 2 * (int)model->grid.dimensions);
    stage->flow_field = pick(random, model->field_count);
    stage->flow_reduction = pick(random, 2);
    stage->flow_weighted = chance(random, 2);
    if (model->grid.periodic[stage->flow_face / 2] || !is_real(model->types[stage->flow_field]))
        stage->flow_face = NONE;
    for (int axis = 0; axis < 3; axis++) {
        stage->flow_cells.lo[axis] = chance(random, 6) ? pick(random, (int)model->grid.cells[axis]) : 0;
        stage->flow_cells.hi[axis] = model->grid.cells[axis];
    }
}

static void invent_stage(const mixed_model *model, mixed_stage *stage, uint64_t *random)
{
    const bool wide = model->field_count == MOST_FIELDS;
    stage->input_count = wide ? HW_MAX_FIELDS : 1 + pick(random, 3);
    stage->output_count = wide ? HW_MAX_FIELDS : 1 + pick(random, 3);
    stage->shape = chance(random, 2) ? HW_BOX : HW_STAR;
    stage->in_place = !chance(random, 4);
    for (int i = 0; i < stage->input_count; i++) invent_input(model, stage->shape, &stage->inputs[i], random);
    invent_outputs(model, stage, random);
    invent_flow(model, stage, random);
}

static bool reads_other_cells(const mixed_input *input)
{
    return input->radius[0] || input->radius[1] || input->radius[2];
}

/* An earlier stage can have a visitor that writes if all later ones read at the point. */
static void invent_visitors(mixed_model *model, uint64_t *random)
{
    bool may_write = true;
    for (mixed_stage *stage = model->stages + model->stage_count; stage-- > model->stages;) {
        stage->visitor_count = stage->outputs[0].field == NONE ? 0 : pick(random, 3);
        stage->visited_field = pick(random, model->field_count);
        stage->visitor_flags = (may_write && chance(random, 2)) * HW_VISITOR_WRITES;
        if (chance(random, 2)) stage->visitor_flags |= HW_VISITOR_NEEDS_BEFORE;
        for (int i = 0; i < stage->input_count; i++) may_write &= !reads_other_cells(&stage->inputs[i]);
        may_write &= stage->flow_face == NONE;
    }
}

static hw_index count_cells(const mixed_model *model)
{
    return model->grid.cells[0] * model->grid.cells[1] * model->grid.cells[2];
}

hw_index mixed_cell_number(const mixed_model *model, const hw_index at[3])
{
    return at[0] + model->grid.cells[0] * (at[1] + model->grid.cells[1] * at[2]);
}

static void invent_grid(mixed_model *model, bool small, uint64_t *random)
{
    static const int widest[2][3] = {{900, 56, 18}, {40, 12, 5}};
    const int dimensions = 1 + pick(random, 3);
    model->grid = (hw_grid_desc){sizeof model->grid, dimensions, .cells = {1, 1, 1}};
    for (int axis = 0; axis < dimensions; axis++) {
        model->grid.cells[axis] = 1 + pick(random, chance(random, 6) ? 3 : widest[small][dimensions - 1]);
        model->grid.periodic[axis] = chance(random, 3);
        for (int point = 0; point < POINTS; point++)
            model->positions[point][axis] = pick(random, 4 * (int)model->grid.cells[axis] + 1) / 4.0 - 0.5;
    }
    memcpy(model->positions[1], model->positions[0], sizeof *model->positions);
}

void mixed_invent(mixed_model *model, uint64_t *random)
{
    *model = (mixed_model){.field_count = chance(random, 15) ? MOST_FIELDS : 4 + pick(random, 2)};
    invent_grid(model, model->field_count == MOST_FIELDS, random);
    model->level_count = chance(random, 2) ? 0 : 2 + pick(random, 2);
    for (int field = 0; field < model->field_count; field++) {
        const bool constant = field == model->field_count - 1;
        hw_type *type = &model->types[field];
        *type = field > 0 && field < model->level_count ? model->types[0] : invent_type(random);
        if (constant && !is_real(*type)) *type = HW_F64;
        for (int face = 0; face < 6; face++) model->walls[field][face] = invent_wall(*type, constant, random);
        model->values[field] = malloc((size_t)count_cells(model) * sizeof(double));
        for (hw_index cell = 0; cell < count_cells(model); cell++)
            model->values[field][cell] = is_real(*type) ? rounded(*type, random_unit(random)) : pick(random, 100);
    }
    model->stage_count = 1 + pick(random, MOST_STAGES);
    for (int stage = 0; stage < model->stage_count; stage++) invent_stage(model, &model->stages[stage], random);
    invent_visitors(model, random);
    model->tally = calloc((size_t)count_cells(model), sizeof(double));
}

void mixed_release(mixed_model *model)
{
    for (int field = 0; field < model->field_count; field++) free(model->values[field]);
    free(model->tally);
}

double mixed_result(const mixed_stage *stage, int output, double taps[][2], const hw_index at[3], hw_index step)
{
    const hw_type type = stage->outputs[output].type;
    double sum = (double)(at[0] + 3 * at[1] + 7 * at[2] + 11 * step + output) * 0x1p-10;
    for (int i = 0; i < stage->input_count; i++) sum += (0.4 * taps[i][0] - 0.3 * taps[i][1]) / (1 + i + output);
    const bool is_signed = type == HW_I8 || type == HW_I16 || type == HW_I32 || type == HW_I64;
    return is_real(type) ? rounded(type, sum) : floor(fmod(1000 * fabs(sum), 120)) - 60 * is_signed;
}

bool mixed_keeps_before(const mixed_stage *stage, int field)
{
    bool kept = true;
    for (int i = 0; i < stage->output_count; i++) kept &= stage->outputs[i].field != field;
    for (int i = 0; i < stage->input_count; i++)
        kept |= stage->inputs[i].field == field && reads_other_cells(&stage->inputs[i]);
    return kept || stage->visitor_flags & HW_VISITOR_NEEDS_BEFORE;
}

double mixed_visit(const double before[2], const double after[2], hw_index step, double *tally)
{
    *tally = 0.7 * *tally + before[0] - 2 * after[0] + 3 * before[1] - 5 * after[1] + (double)step;
    return floor(fmod(1000 * fabs(*tally), 7));
}

double mixed_amplitude(int point, hw_index step)
{
    return (double)((point + step) % 4) * 0.3;
}

hw_box mixed_heated_box(const mixed_model *model, hw_index step)
{
    hw_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.lo[axis] = step % 3 ? 5 * step % model->grid.cells[axis] : 0;
        box.hi[axis] = box.lo[axis] + model->grid.cells[axis] * 2 / 3 + 1;
    }
    return box;
}

static bool has_cell(const hw_box *box, const hw_index at[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (at[axis] < box->lo[axis] || at[axis] >= box->hi[axis]) return false;
    return true;
}

double mixed_heating(const mixed_model *model, const hw_index at[3], hw_index step)
{
    const hw_box box = mixed_heated_box(model, step);
    return has_cell(&box, at) ? 0.1 * (double)((mixed_cell_number(model, at) + step) % 5) : 0;
}

/* A cell, or a ghost cell at any distance. */
static double value_at(const mixed_model *model, int field, const hw_index index[3], hw_index step)
{
    const hw_index *cells = model->grid.cells;
    hw_index at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = model->grid.periodic[axis] ? (index[axis] + 9 * cells[axis]) % cells[axis] : index[axis];
    for (int axis = 2; axis >= 0; axis--) {
        if (at[axis] >= 0 && at[axis] < cells[axis]) continue;
        const bool high = at[axis] > 0;
        const hw_boundary *wall = &model->walls[field][2 * axis + high];
        at[axis] = (high ? 2 * cells[axis] - 1 : -1) - at[axis];
        const double inside = value_at(model, field, at, step);
        if (!wall->ghost_function) return rounded(model->types[field], wall->mirror * inside + wall->value);
        at[axis] = high ? cells[axis] - 1 : 0;
        return rounded(model->types[field], radiated(inside, value_at(model, field, at, step), step));
    }
    return model->values[field][mixed_cell_number(model, at)];
}

/* One step of one stage. */
typedef struct {
    mixed_model *model;
    const mixed_stage *stage;
    hw_index step, row;
    double *results[HW_MAX_FIELDS];
} pass;

static void reduce(const pass *now, int reduction, double value)
{
    if (reduction == NONE) return;
    mixed_total *total = &now->model->totals[reduction][now->row];
    hw_sum_add(&total->sum, &value, 1);
    total->min = fmin(total->min, value);
    total->max = fmax(total->max, value);
}

static void take_flow(const pass *now, const hw_index at[3])
{
    const mixed_model *model = now->model;
    const mixed_stage *stage = now->stage;
    const int axis = stage->flow_face / 2, high = stage->flow_face % 2;
    if (stage->flow_face == NONE || at[axis] != high * (model->grid.cells[axis] - 1)) return;
    if (!has_cell(&stage->flow_cells, at)) return;
    hw_index ghost[3] = {at[0], at[1], at[2]};
    ghost[axis] += high ? 1 : -1;
    const double difference =
        value_at(model, stage->flow_field, ghost, now->step) - value_at(model, stage->flow_field, at, now->step);
    const double weight =
        stage->flow_weighted ? value_at(model, model->field_count - 1, high ? ghost : at, now->step) : 1;
    reduce(now, stage->flow_reduction, model->factor * difference * weight);
}

static void compute_cell(const pass *now, const hw_index at[3])
{
    const mixed_stage *stage = now->stage;
    double taps[HW_MAX_FIELDS][2];
    for (int i = 0; i < stage->input_count; i++)
        for (int tap = 0; tap < 2; tap++) {
            const int *offset = stage->inputs[i].offsets[tap];
            const hw_index from[3] = {at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]};
            taps[i][tap] = value_at(now->model, stage->inputs[i].field, from, now->step);
        }
    for (int i = 0; i < stage->output_count; i++)
        now->results[i][mixed_cell_number(now->model, at)] = mixed_result(stage, i, taps, at, now->step);
    take_flow(now, at);
}

static void add_source(const pass *now, hw_index cell, double value)
{
    const mixed_model *model = now->model;
    if (value == 0) return;
    const double scale = now->stage->scaled ? model->values[model->field_count - 1][cell] : 1;
    now->results[0][cell] = rounded(now->stage->outputs[0].type, now->results[0][cell] + model->factor * value * scale);
    reduce(now, now->stage->source_reduction, model->factor * value);
}

/* The weight of one of the eight cells round a point. */
static double corner_weight(const mixed_model *model, int point, int corner, hw_index *cell)
{
    hw_index at[3];
    double weight = 1;
    for (int axis = 0; axis < 3; axis++) {
        const hw_index cells = model->grid.cells[axis];
        double position = model->positions[point][axis];
        if (!model->grid.periodic[axis]) position = fmax(0, fmin(position, (double)cells - 1));
        const double centre = floor(position) + (corner >> axis & 1);
        weight *= 1 - fabs(position - centre);
        at[axis] = ((hw_index)centre + cells) % cells;
    }
    *cell = mixed_cell_number(model, at);
    return weight;
}

static void each_cell(const pass *now, void (*visit)(const pass *now, const hw_index at[3]))
{
    hw_index at[3];
    for (at[2] = 0; at[2] < now->model->grid.cells[2]; at[2]++)
        for (at[1] = 0; at[1] < now->model->grid.cells[1]; at[1]++)
            for (at[0] = 0; at[0] < now->model->grid.cells[0]; at[0]++) visit(now, at);
}

static void heat_cell(const pass *now, const hw_index at[3])
{
    add_source(now, mixed_cell_number(now->model, at), mixed_heating(now->model, at, now->step));
}

static void visit_cell(const pass *now, const hw_index at[3])
{
    const mixed_stage *stage = now->stage;
    const hw_index cell = mixed_cell_number(now->model, at);
    const int fields[2] = {stage->outputs[0].field, stage->visited_field};
    for (int visitor = 0; visitor < stage->visitor_count; visitor++) {
        double before[2], after[2];
        for (int i = 0; i < 2; i++) {
            after[i] = now->model->values[fields[i]][cell];
            before[i] = mixed_keeps_before(stage, fields[i]) ? after[i] : 0;
            for (int output = 0; output < stage->output_count; output++)
                if (stage->outputs[output].field == fields[i]) after[i] = now->results[output][cell];
        }
        const double value = mixed_visit(before, after, now->step, &now->model->tally[cell]);
        if (visitor == 0 && stage->visitor_flags & HW_VISITOR_WRITES) now->results[0][cell] = value;
    }
}

static void apply_stage(mixed_model *model, int number, hw_index step, hw_index row)
{
    const mixed_stage *stage = &model->stages[number];
    const size_t bytes = (size_t)count_cells(model) * sizeof(double);
    pass now = {model, stage, step, row, {0}};
    for (int i = 0; i < stage->output_count; i++) now.results[i] = malloc(bytes);
    each_cell(&now, compute_cell);
    for (int i = 0; stage->point_source && i < 8 * POINTS; i++) {
        hw_index cell;
        const double weight = corner_weight(model, i / 8, i % 8, &cell);
        add_source(&now, cell, weight * mixed_amplitude(i / 8, step));
    }
    if (stage->box_source) each_cell(&now, heat_cell);
    each_cell(&now, visit_cell);
    for (int i = 0; i < 8 * POINTS; i++) {
        hw_index cell;
        const double weight = corner_weight(model, i / 8, i % 8, &cell);
        model->received[number][row][i / 8] += weight * now.results[0][cell];
    }
    for (int i = 0; i < stage->output_count; i++) {
        const mixed_output *output = &stage->outputs[i];
        for (hw_index cell = 0; cell < count_cells(model); cell++)
            reduce(&now, output->reduction, now.results[i][cell]);
        if (output->field != NONE) memcpy(model->values[output->field], now.results[i], bytes);
        free(now.results[i]);
    }
}

void mixed_run(mixed_model *model, hw_index first, hw_index steps)
{
    memset(model->received, 0, sizeof model->received);
    for (hw_index row = 0; row < steps; row++) {
        model->totals[0][row] = model->totals[1][row] = (mixed_total){.min = INFINITY, .max = -INFINITY};
        for (int stage = 0; stage < model->stage_count; stage++) apply_stage(model, stage, first + row, row);
        double *oldest = model->values[0];
        for (int level = 0; level < model->level_count; level++)
            model->values[level] = level + 1 < model->level_count ? model->values[level + 1] : oldest;
    }
}
