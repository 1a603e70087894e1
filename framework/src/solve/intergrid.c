#include "solve/intergrid.h"

typedef struct {
    const hwi_intergrid *between;
    const hw_view *coarse;
} operands;

hwi_intergrid hwi_intergrid_create(const hwi_matrix *fine, const hwi_vector *scratch, const int halved[3])
{
    int straddles = 0;
    for (int axis = 0; axis < 3; axis++) straddles |= (int)(fine->box.lo[axis] & halved[axis]);
    MPI_Allreduce(MPI_IN_PLACE, &straddles, 1, MPI_INT, MPI_LOR, hw_grid_comm(fine->grid));
    return (hwi_intergrid){fine, scratch, {halved[0], halved[1], halved[2]}, straddles};
}

static span first_children(const hwi_intergrid *self, const span *parents)
{
    span children = *parents;
    for (int axis = 0; axis < 3; axis++) children.at[axis] <<= self->halved[axis];
    return children;
}

static void add_row(const double *fine, int pairs, int halved, int count, double *restrict coarse)
{
    for (int i = 0; i < pairs; i++) coarse[i] += fine[2 * i] + fine[2 * i + 1];
    for (int i = pairs; i < count; i++) coarse[i] += fine[i << halved];
}

static void restrict_span(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const operands *job = context;
    const hwi_intergrid *self = job->between;
    const hw_index *extent = self->fine->shape.cells;
    const span first = first_children(self, cells);
    const int pairs = self->halved[0] ? cells->count - (first.at[0] + 2 * cells->count > extent[0]) : 0;
    double *coarse = span_in(job->coarse, cells);
    for (int i = 0; i < cells->count; i++) coarse[i] = 0;
    for (hw_index z = first.at[2]; z <= first.at[2] + self->halved[2] && z < extent[2]; z++)
        for (hw_index y = first.at[1]; y <= first.at[1] + self->halved[1] && y < extent[1]; y++)
            add_row(&HW_AT(self->scratch->view, double, first.at[0], y, z), pairs, self->halved[0], cells->count,
                    coarse);
}

hw_status hwi_intergrid_restrict(const hwi_intergrid *self, const hw_view *coarse)
{
    if (self->straddles) HW_TRY(hwi_vector_exchange(self->scratch, HW_BOX));
    spans_each(coarse->owned, restrict_span, &(operands){self, coarse});
    return HW_OK;
}

static void store_parents(const void *context, const span *cells, double *sums)
{
    (void)sums;
    const operands *job = context;
    const span first = first_children(job->between, cells);
    const double *coarse = span_in(job->coarse, cells);
    double *fine = span_in(&job->between->scratch->view, &first);
    for (int i = 0; i < cells->count; i++) fine[i << job->between->halved[0]] = coarse[i];
}

/* A rank with fine cells may have no coarse ones, and so no coarse ghosts. Values therefore travel on the fine grid,
 * each in the place of its first child. */
hw_status hwi_intergrid_send(const hwi_intergrid *self, const hw_view *coarse)
{
    if (!self->straddles) return HW_OK;
    for (int axis = 0; axis < 3 && hw_box_cells(coarse->owned) > 0; axis++) {
        hw_box last = coarse->owned;
        last.lo[axis] = last.hi[axis] - 1;
        if (self->fine->box.hi[axis] & self->halved[axis]) spans_each(last, store_parents, &(operands){self, coarse});
    }
    return hwi_vector_exchange(self->scratch, HW_BOX);
}

void hwi_intergrid_add(const hwi_intergrid *self, const hw_view *coarse, const span *cells, double *restrict fine)
{
    const hw_index *lo = self->fine->box.lo;
    const int halved = self->halved[0], odd = (int)(cells->at[0] & halved), count = cells->count;
    span parent = *cells;
    for (int axis = 0; axis < 3; axis++) parent.at[axis] >>= self->halved[axis];
    const span first = first_children(self, &parent);
    const double *parents = span_in(&self->scratch->view, &first);
    if (first.at[1] < lo[1] || first.at[2] < lo[2]) {
        for (int i = 0; i < count; i++) fine[i] += parents[(i + odd) & ~halved];
        return;
    }
    if (odd) fine[0] += first.at[0] < lo[0] ? *parents : *span_in(coarse, &parent);
    if (odd == count) return;
    parent.at[0] += odd;
    const double *values = span_in(coarse, &parent);
    const int pairs = halved ? (count - odd) / 2 : 0;
    fine += odd;
    for (int i = 0; i < pairs; i++) {
        fine[2 * i] += values[i];
        fine[2 * i + 1] += values[i];
    }
    for (int i = 2 * pairs; i < count - odd; i++) fine[i] += values[i >> halved];
}
