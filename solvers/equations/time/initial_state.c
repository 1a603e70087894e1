/* The arrays at the start of a run: coefficients, fields, and what follows from them. */
#include "equations/engine/cells.h"
#include "equations/time/evolution.h"

#include <math.h>

static hw_status check_conductivities(evolution *self, steady_terms *maps)
{
    const discretiser *form = &self->model.form;
    for (int i = 0; i < form->conductivity_count; i++) {
        double range[2];
        bool is_repeated = false;
        for (int earlier = 0; earlier < i; earlier++)
            is_repeated |= form->conductivities[earlier] == form->conductivities[i];
        if (is_repeated) continue;
        HW_TRY(steady_range(maps, form->conductivities[i], range));
        if (range[0] < 0 && range[1] > 0)
            return run_file_error(
                self->system->file, "[equations]",
                "gives diffuse a conductivity that changes its sign from place to place, with a factor "
                "from %g to %g.",
                range[0], range[1]);
    }
    return HW_OK;
}

static hw_status fill_coefficients(evolution *self, steady_terms *maps)
{
    for (int array = 0; array < self->model.form.array_count; array++) {
        const array_form *form = &self->model.form.arrays[array];
        hw_field *field;
        if (form->role != ARRAY_COEFFICIENT || !self->work.is_read[array]) continue;
        HW_TRY(workspace_field(&self->work, array, &field));
        HW_TRY(steady_fill(maps, form->definition, field, form->reach));
    }
    return check_conductivities(self, maps);
}

/* A layer that drew still water of depth 1 to 0 would drain the grid. */
static hw_status choose_level(evolution *self, int number, const hw_summary *whole)
{
    const unknown *field = &self->system->unknowns[number];
    double range[2] = {INFINITY, -INFINITY};
    for (int face = 0; face < 6; face++)
        if (field->edges[face].kind == EDGE_ABSORBING)
            HW_TRY(cells_widen_by_wall(self->work.fields[number], face, range));
    const double middle = (range[0] + range[1]) / 2, nearest = range[0] > 0 ? range[0] : -range[1];
    const bool is_uniform = range[1] - range[0] <= 1e-3 * (whole->max - whole->min);
    self->work.scalars.fixed[SCALAR_LEVELS + number] = is_uniform && nearest > range[1] - range[0] ? middle : 0;
    if (is_uniform || nearest <= 0.01 * fmax(-whole->min, whole->max)) return HW_OK;
    return run_file_error(self->system->file, unknown_layer_key(field),
                          "needs the level at which %s rests, since it starts from %g to %g there. Give that after a "
                          "comma, as in %s.all = absorbing WIDTH, %g. It may use x, y, z and maps.",
                          field->name, range[0], range[1], field->name, middle);
}

static hw_status fill_initial(evolution *self, steady_terms *maps, const unknown *own, int array)
{
    hw_field *field;
    hw_summary summary;
    cell_finding worst;
    HW_TRY(workspace_field(&self->work, array, &field));
    if (own->initial == ZERO) return HW_OK;
    HW_TRY(steady_fill(maps, discretise_in_place(&self->model.form, own->initial), field, 0));
    HW_TRY(hw_field_summarise(field, &summary));
    self->initial_size = fmax(self->initial_size, fmax(-summary.min, summary.max));
    const bool lacks_level = array < self->system->field_count && self->model.lacks_level[array];
    if (summary.nonfinite == 0) return lacks_level ? choose_level(self, array, &summary) : HW_OK;
    HW_TRY(cells_find_worst(self->system, field, &worst));
    return run_file_error(self->system->file, own->initial_key, "is %g at %s, and must be finite.", worst.value,
                          worst.place);
}

hw_status initial_state_fill(evolution *self, steady_terms *maps)
{
    const equation_system *system = self->system;
    HW_TRY(fill_coefficients(self, maps));
    for (int i = 0; i < system->unknown_count; i++) {
        const unknown *own = &system->unknowns[i];
        HW_TRY(fill_initial(self, maps, own, i < self->model.rate_count ? i : self->previous[own->partner]));
    }
    for (int i = 0; i < system->field_count && system->wants_peaks; i++)
        HW_TRY(cells_copy(&self->work, self->peaks[i], i));
    return point_sources_create(self, maps);
}
