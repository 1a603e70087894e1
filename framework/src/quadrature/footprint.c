/* The latest window is kept, with its arrays for the boxes of cells that have been asked for. */
#include "core/box.h"
#include "quadrature/factor_arrays.h"
#include "quadrature/tile.h"

#include <omp.h>
#include <stdlib.h>

/* Fewer steps are computed at once where they would take more memory, or would keep the caller from stopping. */
enum { MOST_VALUES = 1 << 19, MOST_STEPS = 64 };
static const double longest_seconds = 0.2;

typedef struct kept_arrays {
    struct kept_arrays *next;
    hw_box cells;
    int axis;
    hw_index first, beyond; /* the steps that they hold, counted in the window */
    hwi_factor_arrays terms[];
} kept_arrays;

struct hw_footprint {
    hw_quadrature *quadrature;
    hw_lattice lattice; /* that the window is of, but for its number of steps */
    hwi_window window;
    kept_arrays *kept, *found;
    hw_box cells;   /* those that were asked for last */
    hw_index step;  /* the one that was found, counted in the window */
    hw_index reach; /* how many steps to compute next */
};

hw_status hw_footprint_create(const hw_expression *expression, const hw_options *options, hw_footprint **footprint)
{
    hw_quadrature *quadrature;
    *footprint = NULL;
    HW_TRY(hw_quadrature_create(expression, options, &quadrature));
    if (!(*footprint = malloc(sizeof **footprint))) {
        hw_quadrature_destroy(quadrature);
        return hwi_out_of_memory("a quadrature");
    }
    **footprint = (hw_footprint){quadrature, .reach = 1};
    return HW_OK;
}

static void forget_window(hw_footprint *self)
{
    for (kept_arrays *next; self->kept; self->kept = next) {
        next = self->kept->next;
        for (int which = 0; which < self->window.count; which++) hwi_factor_arrays_release(&self->kept->terms[which]);
        free(self->kept);
    }
    hwi_window_release(&self->window);
    self->found = NULL;
}

void hw_footprint_destroy(hw_footprint *footprint)
{
    if (!footprint) return;
    forget_window(footprint);
    hw_quadrature_destroy(footprint->quadrature);
    free(footprint);
}

static hw_status check_request(const hw_footprint_desc *desc)
{
    if (desc->axis < 0 || desc->axis > 2)
        return hw_error_set(HW_ERR_ARGUMENT, "hw_footprint_desc needs an axis from 0 to 2.");
    const hw_index *lo = desc->cells.lo, *hi = desc->cells.hi;
    return hwi_check_cells(&desc->lattice, (const hw_index[]){lo[0], lo[1], lo[2], desc->step},
                           (const hw_index[]){hi[0], hi[1], hi[2], desc->step + (desc->step < INT64_MAX)});
}

static hw_status find_window(hw_footprint *self, const hw_footprint_desc *desc)
{
    hw_lattice lattice = desc->lattice;
    lattice.cells[HWI_TIME_AXIS] = 1;
    const hw_index step = desc->step - self->window.first;
    if (hwi_is_same_lattice(&lattice, &self->lattice) && step >= 0 && step < self->window.lattice.cells[HWI_TIME_AXIS])
        return HW_OK;
    forget_window(self);
    self->lattice = lattice;
    return hwi_window_create(self->quadrature, &lattice, desc->step, &self->window);
}

static kept_arrays *find_arrays(hw_footprint *self, const hw_footprint_desc *desc)
{
    for (kept_arrays *kept = self->kept; kept; kept = kept->next)
        if (kept->axis == desc->axis && hwi_box_contains(&kept->cells, &desc->cells)) return kept;
    kept_arrays *added = malloc(sizeof *added + self->window.count * sizeof *added->terms);
    if (!added) return NULL;
    *added = (kept_arrays){self->kept, desc->cells, (int)desc->axis, 0, 0};
    for (int which = 0; which < self->window.count; which++)
        added->terms[which] = (hwi_factor_arrays){.box = hwi_box_intersect(self->window.terms[which].box, desc->cells),
                                                  .axis = added->axis};
    return self->kept = added;
}

static hw_status fill_steps(hw_footprint *self, hw_index steps, hw_means_report *report)
{
    kept_arrays *kept = self->found;
    hw_status status = HW_OK;
    *report = (hw_means_report){0};
    for (int which = 0; which < self->window.count && status == HW_OK; which++) {
        status = hwi_factor_arrays_fill(&kept->terms[which], self->quadrature, &self->window,
                                        &self->window.terms[which], self->step, self->step + steps, report);
        if (status != HW_OK) hwi_factor_arrays_release(&kept->terms[which]);
    }
    kept->first = self->step;
    kept->beyond = self->step + (status == HW_OK ? steps : 0);
    return status;
}

/* Only the step's own means can fail it. */
static hw_status fill_ahead(hw_footprint *self, hw_index steps_left, hw_means_report *report)
{
    hw_index size = 1;
    for (int which = 0; which < self->window.count; which++)
        size += hwi_factor_arrays_step_size(&self->found->terms[which], &self->window.terms[which]);
    const hw_index most = hwi_min(steps_left, self->window.lattice.cells[HWI_TIME_AXIS] - self->step);
    const hw_index steps = hwi_clamp(hwi_min(self->reach, MOST_VALUES / size), 1, most);
    const double started = omp_get_wtime();
    const hw_status status = fill_steps(self, steps, report);
    if (status != HW_OK || omp_get_wtime() - started > longest_seconds)
        self->reach = (steps + 3) / 4;
    else
        self->reach = hwi_max(self->reach, hwi_min(2 * steps, MOST_STEPS));
    return status != HW_OK && steps > 1 ? fill_steps(self, 1, report) : status;
}

static hw_status find(hw_footprint *self, const hw_footprint_desc *desc, hw_means_report *report)
{
    HW_TRY(find_window(self, desc));
    if (!(self->found = find_arrays(self, desc))) return hwi_out_of_memory("a quadrature");
    self->cells = desc->cells;
    self->step = desc->step - self->window.first;
    if (self->step >= self->found->first && self->step < self->found->beyond) return HW_OK;
    return fill_ahead(self, desc->lattice.cells[HWI_TIME_AXIS] - desc->step, report);
}

hw_status hw_footprint_find(hw_footprint *footprint, const hw_footprint_desc *given, int64_t *count,
                            hw_means_report *report)
{
    hw_footprint_desc desc;
    *report = (hw_means_report){0};
    *count = 0;
    HW_TRY(hwi_read_descriptor("hw_footprint_desc", given, &desc, sizeof desc));
    HW_TRY(check_request(&desc));
    const hw_status status = find(footprint, &desc, report);
    if (status != HW_OK) forget_window(footprint);
    *count = footprint->window.count;
    return status;
}

hw_box hw_footprint_box(const hw_footprint *footprint, int64_t term)
{
    return footprint->window.terms[term].box;
}

void hw_footprint_add(const hw_footprint *footprint, int64_t term, double *values, const hw_index stride[3])
{
    const hwi_outer_product *product = &footprint->window.terms[term];
    const hwi_factor_arrays part =
        hwi_factor_arrays_part(&footprint->found->terms[term], footprint->cells,
                               (footprint->step - footprint->found->first) * product->points);
    hwi_factor_arrays_add(&part, product, footprint->quadrature->threads, values, stride);
}
