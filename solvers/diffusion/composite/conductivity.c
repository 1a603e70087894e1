#include "diffusion/composite/conductivity.h"

#include "diffusion/composite/apportion.h"
#include "diffusion/composite/crack_mouths.h"
#include "diffusion/composite/dead_ends.h"
#include "diffusion/composite/narrow_gaps.h"
#include "diffusion/composite/thin_layers.h"

#include <stdlib.h>

hw_lattice conductivity_wall_lattice(const geometry *shape, int face)
{
    hw_lattice lattice = geometry_lattice(shape, face);
    const int axis = face / 2;
    lattice.spacing[axis] = shape->spacing[axis] / 2;
    lattice.origin[axis] -= face % 2 * lattice.spacing[axis];
    return lattice;
}

static double in_series(double first, double second)
{
    return first == second ? first : 2 / (1 / first + 1 / second);
}

/* A block's faces across `axis`, limited to the indices [first, beyond). */
static hw_box faces_of(hw_box block, int axis, hw_index first, hw_index beyond)
{
    block.hi[axis] = block.hi[axis] + 1 < beyond ? block.hi[axis] + 1 : beyond;
    block.lo[axis] = block.lo[axis] > first ? block.lo[axis] : first;
    return block;
}

static hw_status face_means(const integrand *formula, cut_cells *cuts, hw_means_desc request, int axis, double face_at,
                            hw_box layer, const hw_view *into)
{
    request.mean = HW_MEAN_SERIES;
    request.axis = axis;
    request.flags = HW_MEANS_POSITIVE;
    HW_TRY(integrand_means(formula, &request, NULL));
    HW_TRY(thin_layers_correct(formula, &request, face_at, THIN_CONDUCTOR));
    HW_TRY(apportion_means(cuts, formula, &request, axis, layer, into));
    return thin_layers_correct(formula, &request, face_at, THIN_INSULATOR);
}

static hw_status integrate_wall(const integrand *formula, cut_cells *cuts, int face, hw_box layer, const hw_view *into)
{
    const hw_means_desc request = integrand_request(conductivity_wall_lattice(formula->shape, face), layer, into);
    return face_means(formula, cuts, request, face / 2, face % 2, layer, into);
}

static void series_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const hw_view *halves = context;
    double *first = span_in(&halves[0], cells);
    const double *second = span_in(&halves[1], cells);
    for (int i = 0; i < cells->count; i++) first[i] = in_series(first[i], second[i]);
}

/* The two ends of a periodic axis are one face, with a half cell from each end in series. */
static hw_status integrate_periodic_face(const integrand *formula, cut_cells *cuts, int axis, hw_box layer,
                                         const hw_view *faces)
{
    const axis_order *order = &formula->shape->order;
    const hw_view halves[2] = {*faces, axis_order_packed(order, malloc(hw_box_cells(layer) * sizeof(double)), layer)};
    if (!halves[1].data) return hw_error_set(HW_ERR_MEMORY, "out of memory for the conductivity of a periodic wall.");
    hw_box other = layer;
    other.hi[axis] = (other.lo[axis] = formula->shape->cells[axis] - layer.lo[axis]) + 1;
    const hw_view across = axis_order_packed(order, halves[1].data, other);
    const int face = 2 * axis + (layer.lo[axis] > 0);
    hw_status status = integrate_wall(formula, cuts, face, layer, faces);
    if (status == HW_OK) status = integrate_wall(formula, cuts, face ^ 1, other, &across);
    if (status == HW_OK) axis_order_each(order, layer, series_span, halves);
    free(halves[1].data);
    return status;
}

static hw_box wall_faces(const geometry *shape, hw_box block, int face)
{
    const hw_index number = face % 2 * shape->cells[face / 2];
    return faces_of(block, face / 2, number, number + 1);
}

hw_status conductivity_integrate(const heat_problem *problem, const integrand *formula, cut_cells *cuts, int axis,
                                 const hw_view *faces)
{
    const hw_index cells = problem->shape.cells[axis];
    if (hw_box_cells(faces->owned) == 0) return HW_OK;
    const hw_box inner = faces_of(faces->owned, axis, 1, cells);
    hw_means_desc request = integrand_request(geometry_lattice(&problem->shape, BODY), inner, faces);
    request.lattice.origin[axis] += problem->shape.spacing[axis] / 2;
    request.lattice.cells[axis]--;
    request.lo[axis] = inner.lo[axis] - 1;
    request.hi[axis] = inner.hi[axis] - 1;
    HW_TRY(face_means(formula, cuts, request, axis, 0.5, inner, faces));
    for (int face = 2 * axis; face < 2 * axis + 2; face++) {
        const hw_box layer = wall_faces(&problem->shape, faces->owned, face);
        if (!conductivity_acts_on(problem, face) || hw_box_cells(layer) == 0) continue;
        HW_TRY(problem_is_periodic(problem, axis) ? integrate_periodic_face(formula, cuts, axis, layer, faces)
                                                  : integrate_wall(formula, cuts, face, layer, faces));
    }
    return HW_OK;
}

hw_status conductivity_follow_thin(const heat_problem *problem, const integrand *formula, const hw_grid *grid,
                                   const hw_view faces[3])
{
    thin_cells found = {.problem = problem, .conductivity = formula, .grid = grid, .faces = faces};
    hw_status status = thin_cells_find(&found);
    if (status == HW_OK) status = dead_ends_connect(&found);
    if (status == HW_OK) status = hw_error_agree(hw_grid_comm(grid), narrow_gaps_check(&found));
    if (status == HW_OK) crack_mouths_open(&found);
    thin_cells_release(&found);
    return status;
}

hw_status conductivity_add_film(const heat_problem *problem, const hw_options *options, cut_cells *cuts, int face,
                                const hw_view *faces)
{
    const quantity *given = &problem->body.conductivity[0];
    const hw_box layer = wall_faces(&problem->shape, faces->owned, face);
    if (hw_box_cells(faces->owned) == 0 || hw_box_cells(layer) == 0) return HW_OK;
    const double film = 2 / (problem->walls[face].film.value * problem->shape.spacing[face / 2]);
    const quantity filmed = quantity_derive(
        given, FORMULA(problem->pool, "1/(1/a + b)", given->formula, formula_number(problem->pool, film)));
    integrand formula = {0};
    hw_status status = integrand_create(&filmed, filmed.formula, &problem->shape, options, &formula);
    if (status == HW_OK) status = integrate_wall(&formula, cuts, face, layer, faces);
    integrand_release(&formula);
    return status;
}

typedef struct {
    const hw_view *map, *faces;
    hw_index offsets[2]; /* from a face's index to its two cells in the map */
} combination;

static void combine_span(const void *context, const span *cells, double *unused)
{
    (void)unused;
    const combination *job = context;
    const double *map = span_in(job->map, cells);
    double *faces = span_in(job->faces, cells);
    for (int i = 0; i < cells->count; i++) faces[i] = in_series(map[i + job->offsets[0]], map[i + job->offsets[1]]);
}

void conductivity_combine(const heat_problem *problem, const hw_view *map, int axis, const hw_view *faces)
{
    const axis_order *order = &problem->shape.order;
    const hw_index cells = problem->shape.cells[axis], before = -map->stride[axis];
    if (hw_box_cells(faces->owned) == 0) return;
    axis_order_each(order, faces_of(faces->owned, axis, 1, cells), combine_span,
                    &(combination){map, faces, {before, 0}});
    for (int side = 0; side < 2; side++) {
        combination job = {map, faces, {before, 0}};
        if (!problem_is_periodic(problem, axis)) job.offsets[0] = job.offsets[1] = side * before;
        if (conductivity_acts_on(problem, 2 * axis + side))
            axis_order_each(order, wall_faces(&problem->shape, faces->owned, 2 * axis + side), combine_span, &job);
    }
}
