#include "diffusion/composite/thin_layers.h"

#include "diffusion/composite/centre_link.h"

#include <stdlib.h>

enum { SLAB_CELLS = 1 << 19 };

/* The links are the cells of a staggered grid. */
static void correct_link(centre_link link, const hw_lattice *lattice, const hw_index at[3], double *value)
{
    hw_grid_desc links = {.size = sizeof links, .dimensions = link.conductivity->shape->dimensions};
    for (int axis = 0; axis < links.dimensions; axis++) {
        links.cells[axis] = lattice->cells[axis];
        links.origin[axis] = lattice->origin[axis];
        links.spacing[axis] = lattice->spacing[axis];
    }
    for (int axis = 0; axis < links.dimensions; axis++) {
        const double width = hw_cell_width(&links, axis, at[axis]);
        const double share = axis != link.axis ? 0.5 : link.face_at + (link.face_at < 1 ? perturbation : -perturbation);
        link.box.lo[axis] = hw_cell_face(&links, axis, at[axis]);
        link.box.hi[axis] = link.box.lo[axis] + width;
        link.centre[axis] = link.box.lo[axis] + share * width;
    }
    (link.is_conductor ? link_correct_conductor : link_correct_insulator)(&link, value);
}

/* Only links whose arithmetic or harmonic mean is far from their series mean can hold a layer. */
static hw_status correct_slab(const centre_link *self, const hw_means_desc *given, hw_box cells, double *means)
{
    const hw_view view = view_packed(means, cells);
    hw_means_desc request = integrand_request(given->lattice, cells, &view);
    request.mean = self->is_conductor ? HW_MEAN_ARITHMETIC : HW_MEAN_HARMONIC;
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
                if (self->is_conductor ? mean > least_contrast * *value : *value > least_contrast * mean)
                    correct_link(*self, &given->lattice, at, value);
            }
    return HW_OK;
}

hw_status thin_layers_correct(const integrand *conductivity, const hw_means_desc *request, double face_at,
                              layer_kind kind)
{
    const centre_link self = {conductivity, kind == THIN_CONDUCTOR, (int)request->axis, .face_at = face_at};
    hw_box cells = {{request->lo[0], request->lo[1], request->lo[2]}, {request->hi[0], request->hi[1], request->hi[2]}};
    if (hw_box_cells(cells) == 0) return HW_OK;
    const int across = conductivity->shape->dimensions - 1;
    const hw_index end = cells.hi[across], layer = hw_box_cells(cells) / (end - cells.lo[across]);
    const hw_index thickness = 1 + SLAB_CELLS / layer;
    double *means = malloc(layer * thickness * sizeof *means);
    hw_status status = means ? HW_OK : hw_error_set(HW_ERR_MEMORY, "out of memory for the means of the conductivity.");
    for (; cells.lo[across] < end && status == HW_OK; cells.lo[across] += thickness) {
        cells.hi[across] = cells.lo[across] + thickness < end ? cells.lo[across] + thickness : end;
        status = correct_slab(&self, request, cells, means);
    }
    free(means);
    return status;
}
