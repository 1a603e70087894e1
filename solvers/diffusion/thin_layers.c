#include "diffusion/thin_layers.h"

#include "diffusion/centre_link.h"

#include <stdlib.h>

enum { SLAB_CELLS = 1 << 19 };

static void mend_link(centre_link link, const hw_lattice *lattice, const hw_index at[3], double *value)
{
    for (int axis = 0; axis < 3; axis++) {
        const double share = axis != link.axis ? 0.5 : link.face_at + (link.face_at < 1 ? nudge : -nudge);
        link.box.lo[axis] = lattice->origin[axis] + (double)at[axis] * lattice->spacing[axis];
        link.box.hi[axis] = link.box.lo[axis] + lattice->spacing[axis];
        link.centre[axis] = link.box.lo[axis] + share * lattice->spacing[axis];
    }
    (link.joining ? link_join : link_seal)(&link, value);
}

/* Only links whose arithmetic or harmonic mean is far from their value are looked into. */
static hw_status mend_slab(const centre_link *self, const hw_means_desc *given, hw_box cells, double *means)
{
    const hw_view view = view_packed(means, cells);
    hw_means_desc request = integrand_request(given->lattice, cells, &view);
    request.mean = self->joining ? HW_MEAN_ARITHMETIC : HW_MEAN_HARMONIC;
    request.flags = HW_MEANS_POSITIVE;
    HW_TRY(integrand_means(self->conductivity, &request, NULL));
#pragma omp parallel for collapse(2) schedule(dynamic, 4) num_threads(self->conductivity->threads)
    for (hw_index k = cells.lo[2]; k < cells.hi[2]; k++)
        for (hw_index j = cells.lo[1]; j < cells.hi[1]; j++)
            for (hw_index i = cells.lo[0]; i < cells.hi[0]; i++) {
                const double mean = HW_AT(view, double, i, j, k);
                const hw_index at[3] = {i, j, k};
                double *value = given->values;
                for (int axis = 0; axis < 3; axis++) value += (at[axis] - given->lo[axis]) * given->stride[axis];
                if (self->joining ? mean > least_contrast * *value : *value > least_contrast * mean)
                    mend_link(*self, &given->lattice, at, value);
            }
    return HW_OK;
}

static hw_status mend(centre_link self, const hw_means_desc *request)
{
    hw_box cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.lo[axis] = request->lo[axis];
        cells.hi[axis] = request->hi[axis];
    }
    if (hw_box_cells(cells) == 0) return HW_OK;
    const int across = self.conductivity->shape->dimensions - 1;
    const hw_index end = cells.hi[across], layer = hw_box_cells(cells) / (end - cells.lo[across]);
    const hw_index thickness = 1 + SLAB_CELLS / layer;
    double *means = malloc(layer * thickness * sizeof *means);
    hw_status status = means ? HW_OK : hw_error_set(HW_ERR_MEMORY, "out of memory for the means of the conductivity.");
    for (; cells.lo[across] < end && status == HW_OK; cells.lo[across] += thickness) {
        cells.hi[across] = cells.lo[across] + thickness < end ? cells.lo[across] + thickness : end;
        status = mend_slab(&self, request, cells, means);
    }
    free(means);
    return status;
}

hw_status thin_layers_join(const integrand *conductivity, const hw_means_desc *request, double face_at)
{
    return mend((centre_link){conductivity, true, (int)request->axis, .face_at = face_at}, request);
}

hw_status thin_layers_seal(const integrand *conductivity, const hw_means_desc *request, double face_at)
{
    return mend((centre_link){conductivity, false, (int)request->axis, .face_at = face_at}, request);
}
