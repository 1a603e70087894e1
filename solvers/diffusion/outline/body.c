#include "diffusion/outline/body.h"

#include "diffusion/outline/gaps.h"
#include "diffusion/problem/metric.h"

/* Less of a cell than this is rounding. */
static const double least_fraction = 1e-12;

static const hw_part *body_part(const hw_part *parts, int64_t count)
{
    for (const hw_part *part = parts; part < parts + count; part++)
        if (part->label == 0) return part;
    return NULL;
}

static void measure_row(const void *context, const row *next)
{
    const body_cells *self = context;
    const geometry *shape = &self->problem->shape;
    double *volumes = next->values[0], *fractions = next->values[1];
    const double unit = metric_unit_volume(shape);
    for (int i = 0; i < next->cells.count; i++) {
        hw_index cell[3];
        row_cell(&shape->order, &next->cells, i, cell);
        int label;
        const hw_cut *cut = labels_cut(&self->labels, cell, &label);
        const hw_part *part = cut ? body_part(cut->parts, cut->part_count) : NULL;
        const double whole = metric_cell_volume(shape, cell);
        double fraction = part ? metric_volume(shape, part->size, part->centroid[0]) / whole : !cut && label == 0;
        fraction = fraction < least_fraction ? 0 : part ? fmin(fraction, 1 - 0x1p-50) : fraction;
        volumes[i] = fraction * whole / unit;
        if (fractions) fractions[i] = fraction;
    }
    hw_sum_add(next->exact, volumes, next->cells.count);
}

static const char *first_outside_key(const region_list *regions)
{
    const region *next = regions->list;
    while (!next->outside) next++;
    return next->shape_key;
}

static hw_status find_outlines(body_cells *self, cell_maps *maps)
{
    const heat_problem *problem = self->problem;
    const expression label = regions_label_outside(&problem->regions, problem->pool);
    self->site.body = regions_body(&problem->regions, problem->pool);
    HW_TRY(maps_load(maps, label));
    HW_TRY(
        hw_error_agree(hw_grid_comm(maps->grid), labels_create(maps, label, labels_surround(maps),
                                                               first_outside_key(&problem->regions), &self->labels)));
    return cell_array_create(maps->grid, &problem->shape.order, "the body's fractions", 1, &self->fractions);
}

static void move_inside(const void *context, const span *cells, double places[][SPAN_CELLS])
{
    const body_cells *self = context;
    const geometry *shape = &self->problem->shape;
    const double *fractions = span_in(&self->fractions.view, cells);
    for (int i = 0; i < cells->count; i++) {
        if (fractions[i] == 0 || fractions[i] == 1) continue;
        hw_index cell[3];
        double variables[VARIABLES];
        row_cell(&shape->order, cells, i, cell);
        maps_variables(self->site.maps, cell, variables);
        if (hw_expression_value(self->site.body, variables) != 0 || !body_centroid(self, cell, variables)) continue;
        for (int axis = 0; axis < shape->dimensions; axis++) places[axis][i] = variables[axis];
    }
}

hw_status body_create(const heat_problem *problem, cell_maps *maps, body_cells *self)
{
    const geometry *shape = &problem->shape;
    *self = (body_cells){problem,
                         {shape, .maps = maps},
                         .labels.shape = shape,
                         .volume = (double)(shape->cells[0] * shape->cells[1] * shape->cells[2])};
    if (metric_is_plain(shape) && !problem->regions.has_outside) return HW_OK;
    if (problem->regions.has_outside) HW_TRY(find_outlines(self, maps));
    HW_TRY(hw_field_create(maps->grid, "the body's volumes", HW_F64, 0, &self->site.volumes));
    self->site.fractions = self->fractions.field;
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&shape->order, measure_row, self, 2, {self->site.volumes, self->fractions.field}},
                     &found));
    self->volume = found.exact;
    if (self->volume == 0)
        return run_file_error(problem->file, first_outside_key(&problem->regions),
                              "leaves no body: all of the grid is outside it.");
    if (!self->fractions.field) return HW_OK;
    HW_TRY(cell_array_exchange(&self->fractions));
    maps->move_inside = move_inside;
    maps->body = self;
    return gaps_check(self);
}

void body_release(body_cells *self)
{
    labels_release(&self->labels);
    cell_array_release(&self->fractions);
    hw_field_destroy(self->site.volumes);
}

hw_status body_label_wall(const body_cells *self, int face, cell_labels *labels)
{
    const heat_problem *problem = self->problem;
    const region_list *regions = &problem->regions;
    const hw_box owned = geometry_owned(&problem->shape, self->site.maps->grid);
    const hw_box box = wall_cells(&(wall){.kind = WALL_FIXED}, &problem->shape, face, owned);
    *labels = (cell_labels){.shape = &problem->shape, .box = box};
    if (!regions->has_outside && !regions->has_walls) return HW_OK;
    return labels_create(self->site.maps, regions_label_wall(regions, problem->pool, face), box,
                         regions->list->shape_key, labels);
}

double body_open_area(const body_cells *self, const hw_index cell[3], int face)
{
    if (body_fraction(self, cell) == 0) return 0;
    hw_part whole;
    const hw_part *parts;
    const int count = labels_on_face(&self->labels, cell, face, &whole, &parts);
    const hw_part *open = body_part(parts, count);
    return open ? open->size * metric_revolution(&self->problem->shape, open->centroid[0]) : 0;
}

double body_link_area(const body_cells *self, const hw_index cell[3], int face)
{
    const geometry *shape = &self->problem->shape;
    const int axis = face / 2;
    if (geometry_on_wall(shape, cell, face) && (!problem_is_periodic(self->problem, axis) || shape->cells[axis] == 1))
        return 0;
    if (!self->fractions.field) return metric_face_area(shape, cell, face);
    hw_index other[3] = {cell[0], cell[1], cell[2]};
    other[axis] += face % 2 ? 1 : -1;
    return fmin(body_open_area(self, cell, face), body_open_area(self, other, face ^ 1));
}

/* The centroid of a part that is not convex may lie outside it. One of those of its open faces will not. */
bool body_centroid(const body_cells *self, const hw_index cell[3], double variables[VARIABLES])
{
    const geometry *shape = &self->problem->shape;
    int label;
    const hw_cut *cut = labels_cut(&self->labels, cell, &label);
    const hw_part *whole = cut ? body_part(cut->parts, cut->part_count) : NULL;
    maps_variables(self->site.maps, cell, variables);
    for (int face = -1; whole && face < 2 * shape->dimensions; face++) {
        const hw_part *part = face < 0 ? whole : body_part(cut->faces[face], cut->face_counts[face]);
        for (int axis = 0; part && axis < shape->dimensions; axis++)
            variables[axis] = metric_to_grid(
                shape, axis, part->centroid[axis] + 1e-3 * (whole->centroid[axis] - part->centroid[axis]));
        if (part && hw_expression_value(self->site.body, variables) != 0) return true;
    }
    return false;
}

/* The share of the larger cell's amount that the smaller gets. With all its links it then has at least the capacity
 * that whole cells have for as much open area. */
static double lent_share(const body_cells *self, const hw_index cell[3], int face, double small, double large)
{
    if (!(small < large / 2)) return 0;
    const geometry *shape = &self->problem->shape;
    const double area = body_link_area(self, cell, face);
    return area > 0 ? area / metric_face_area(shape, cell, face) * (1 - 2 * small / large) / (2 * shape->dimensions + 1)
                    : 0;
}

typedef struct {
    const body_cells *body;
    const hw_view *amounts;
} lending;

static void lend_row(const void *context, const row *next)
{
    const lending *job = context;
    const geometry *shape = &job->body->problem->shape;
    for (int i = 0; i < next->cells.count; i++) {
        hw_index cell[3];
        row_cell(&shape->order, &next->cells, i, cell);
        const double own = body_fraction(job->body, cell), amount = *view_at(job->amounts, cell);
        double total = amount;
        for (int face = 0; face < 2 * shape->dimensions && own > 0; face++) {
            if (shape->cells[face / 2] == 1) continue;
            hw_index other[3] = {cell[0], cell[1], cell[2]};
            other[face / 2] += face % 2 ? 1 : -1;
            const double theirs = body_fraction(job->body, other);
            if (theirs > own) total += lent_share(job->body, cell, face, own, theirs) * *view_at(job->amounts, other);
            if (theirs < own) total -= lent_share(job->body, cell, face, theirs, own) * amount;
        }
        next->values[0][i] = total;
    }
}

hw_status body_lend(const body_cells *self, const cell_array *amounts)
{
    if (!self->fractions.field) return HW_OK;
    const axis_order *order = &self->problem->shape.order;
    HW_TRY(cell_array_exchange(amounts));
    hw_field *lent;
    HW_TRY(hw_field_create(self->site.maps->grid, "lent amounts", HW_F64, 0, &lent));
    hw_status status = rows_each(&(row_pass){order, lend_row, &(lending){self, &amounts->view}, 1, {lent}}, NULL);
    if (status == HW_OK) status = rows_copy(order, amounts->field, lent);
    hw_field_destroy(lent);
    return status;
}

static void fill_row(const void *context, const row *next)
{
    const double value = *(const double *)context, *fractions = next->values[1];
    double *values = next->values[0];
    for (int i = 0; i < next->cells.count; i++) values[i] = fractions[i] > 0 ? values[i] : value;
}

hw_status body_fill_outside(const body_cells *self, hw_field *field, double value)
{
    if (!self->fractions.field) return HW_OK;
    return rows_each(&(row_pass){&self->problem->shape.order, fill_row, &value, 1, {field, self->fractions.field}},
                     NULL);
}

static void summarise_row(const void *context, const row *next)
{
    (void)context;
    const double *values = next->values[0], *volumes = next->values[1];
    double weighed[SPAN_CELLS];
    for (int i = 0; i < next->cells.count; i++) {
        weighed[i] = volumes[i] > 0 ? volumes[i] * values[i] : 0;
        if (volumes[i] == 0) continue;
        next->sums[0] += !isfinite(values[i]);
        next->greatest[0] = greater(values[i], next->greatest[0]);
        next->greatest[1] = greater(-values[i], next->greatest[1]);
    }
    hw_sum_add(next->exact, weighed, next->cells.count);
}

hw_status body_summarise(const body_cells *self, hw_field *field, hw_summary *summary)
{
    if (!self->site.volumes) return hw_field_summarise(field, summary);
    row_totals found;
    HW_TRY(rows_each(&(row_pass){&self->problem->shape.order, summarise_row, .fields = {field, self->site.volumes}},
                     &found));
    *summary = (hw_summary){-found.greatest[1], found.greatest[0], found.exact, (hw_index)found.sums[0]};
    return HW_OK;
}
