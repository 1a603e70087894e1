/* Each fine cell works out its share of a coarse coefficient, and restriction adds the shares up. */
#include "solve/coarsen.h"

#include <string.h>

typedef struct {
    const hwi_intergrid *between;
    const hwi_cell_widths *widths;
    int axis;
    bool high_wall; /* rather than every cell's low face */
} face_arguments;

/* How much of the way across its pair's inner face lies between a cell and the pair's centre. */
static double centre_distance(const face_arguments *job, hw_index index)
{
    const hw_index last = job->between->fine->shape.cells[job->axis] - 1, partner = index ^ 1;
    if (partner > last) return 0;
    if ((index | 1) < last) return 0.5;
    const double whole = (double)job->widths->width[job->axis], cut = (double)job->widths->last[job->axis];
    return (partner == last ? cut : whole) / (whole + cut);
}

/* `before` is the face below `low`. */
static double share_at(const face_arguments *job, hw_index index, const double *before, double low, double high)
{
    const hw_grid_desc *shape = &job->between->fine->shape;
    const hw_index last = shape->cells[job->axis] - 1;
    const int halved = job->between->halved[job->axis];
    const bool periodic = shape->periodic[job->axis];
    if (job->high_wall ? index != last : (index & halved) || (periodic && last <= halved)) return 0;
    const double face = job->high_wall ? high : low, inner = job->high_wall ? low : high;
    if (!halved || face == 0) return face;
    const double own = centre_distance(job, index);
    const double other =
        job->high_wall || (index == 0 && !periodic) ? 0 : centre_distance(job, index ? index - 1 : last);
    return face / (1 + (own > 0 ? own * face / inner : 0) + (other > 0 ? other * face / *before : 0));
}

static void share_faces(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const face_arguments *job = context;
    const hwi_matrix *fine = job->between->fine;
    const int axis = job->axis;
    const hwi_matrix_row row = hwi_matrix_row_of(fine, cells, (int)fine->shape.dimensions);
    const double *before = span_in(&fine->faces[axis], cells) - fine->faces[axis].stride[axis];
    double *share = span_in(&job->between->scratch->view, cells);
    for (int i = 0; i < cells->count; i++)
        share[i] = share_at(job, cells->at[axis] + (axis ? 0 : i), before + i, row.low[axis][i], row.high[axis][i]);
}

typedef struct {
    const hw_view *from, *to;
    hw_index offset;
} copy_arguments;

static void copy_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const copy_arguments *job = context;
    memcpy(span_in(job->to, cells) + job->offset, span_in(job->from, cells), cells->count * sizeof(double));
}

/* The part of a block within `layers` of the grid's high end. */
static hw_box last_layers(const hwi_matrix *matrix, int axis, hw_index layers)
{
    hw_box box = matrix->box;
    if (box.lo[axis] < matrix->shape.cells[axis] - layers) box.lo[axis] = matrix->shape.cells[axis] - layers;
    return box;
}

static hw_status coarsen_faces(face_arguments job, const hwi_vector *spare, const hwi_matrix *coarse,
                               const hwi_vector *faces)
{
    const hwi_matrix *fine = job.between->fine;
    spans_each(fine->box, share_faces, &job);
    HW_TRY(hwi_intergrid_restrict(job.between, &faces->view));
    if (!fine->shape.periodic[job.axis]) {
        job.high_wall = true;
        spans_each(last_layers(fine, job.axis, 2), share_faces, &job);
        HW_TRY(hwi_intergrid_restrict(job.between, &spare->view));
        spans_each(last_layers(coarse, job.axis, 1), copy_span,
                   &(copy_arguments){&spare->view, &faces->view, faces->view.stride[job.axis]});
    }
    return hwi_vector_exchange(faces, HW_STAR);
}

static hw_status add_up_children(const hwi_intergrid *between, const hw_view *fine, const hw_view *coarse)
{
    spans_each(between->fine->box, copy_span, &(copy_arguments){fine, &between->scratch->view, 0});
    return hwi_intergrid_restrict(between, coarse);
}

hw_status hwi_coarsen_coefficients(const hwi_intergrid *between, const hwi_cell_widths *fine, const hwi_vector *spare,
                                   hwi_matrix *coarse, hwi_coarse_coefficients *self, bool with_faces)
{
    for (int axis = 0; with_faces && axis < coarse->shape.dimensions; axis++) {
        if (!self->faces[axis].field) HW_TRY(hwi_vector_create(coarse->grid, "coarse conductance", &self->faces[axis]));
        HW_TRY(coarsen_faces((face_arguments){between, fine, axis, false}, spare, coarse, &self->faces[axis]));
        coarse->faces[axis] = self->faces[axis].view;
    }
    if (!self->mass.field) HW_TRY(hwi_vector_create(coarse->grid, "coarse capacity", &self->mass));
    coarse->mass = self->mass.view;
    HW_TRY(add_up_children(between, &between->fine->mass, &coarse->mass));
    if (!between->fine->sink.data) return HW_OK;
    if (!self->sink.field) HW_TRY(hwi_vector_create(coarse->grid, "coarse sink", &self->sink));
    coarse->sink = self->sink.view;
    return add_up_children(between, &between->fine->sink, &coarse->sink);
}

void hwi_coarsen_release(hwi_coarse_coefficients *self)
{
    for (int axis = 0; axis < 3; axis++) hwi_vector_destroy(&self->faces[axis]);
    hwi_vector_destroy(&self->mass);
    hwi_vector_destroy(&self->sink);
}

hwi_cell_widths hwi_coarsen_widths(const hwi_intergrid *between, hwi_cell_widths fine)
{
    for (int axis = 0; axis < 3; axis++) {
        if (!between->halved[axis]) continue;
        if (between->fine->shape.cells[axis] % 2 == 0) fine.last[axis] += fine.width[axis];
        fine.width[axis] *= 2;
    }
    return fine;
}
