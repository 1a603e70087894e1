#include "equations/time/evolution.h"

#include "equations/engine/cells.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A larger grid of steady, linear equations does without a copy of its state. It can hardly blow up. */
static const double always_kept_cells = 1 << 20;

static int add_stored(evolution *self, const edge_rule *edges)
{
    return discretiser_array_of(&self->model.form,
                                discretiser_add_array(&self->model.form, ARRAY_STORED, NO_TERM, edges));
}

static void carry(evolution *self, int array, char *name)
{
    self->work.names[array] = name;
    self->carried[self->carried_count] = array;
    self->copies[self->carried_count++] = add_stored(self, NULL);
}

static void list_arrays(evolution *self)
{
    const equation_system *system = self->system;
    const bool is_leapfrog = system->method == METHOD_LEAPFROG;
    for (int i = 0; i < self->model.rate_count; i++) {
        const unknown *own = &system->unknowns[i];
        carry(self, i,
              i < system->field_count ? allocate_text("%s", own->name)
                                      : allocate_text("%s_rate", system->unknowns[own->partner].name));
        self->previous[i] = add_stored(self, is_leapfrog ? own->edges : NULL);
        self->slopes[i] = self->bases[i] = add_stored(self, NULL);
        self->directions[i] = add_stored(self, NULL);
    }
    for (int i = 0; i < system->field_count && is_leapfrog; i++)
        carry(self, self->previous[i], allocate_text("%s_previous", system->unknowns[i].name));
    for (int i = 0; i < system->field_count && system->wants_peaks; i++)
        carry(self, self->peaks[i] = add_stored(self, NULL),
              system->field_count == 1 ? allocate_text("peak") : allocate_text("%s_peak", system->unknowns[i].name));
    self->keeps = system->method == METHOD_ADAPTIVE || !self->model.is_linear || !self->model.is_steady ||
                  system_cell_count(system) <= always_kept_cells;
}

static hw_status check_array_names(const evolution *self)
{
    for (const unknown *field = self->system->unknowns; field < self->system->unknowns + self->system->field_count;
         field++)
        for (int i = self->system->field_count; i < self->carried_count; i++)
            if (strcmp(field->name, self->work.names[self->carried[i]]) == 0)
                return run_file_error(self->system->file, field->key,
                                      "is not a valid field: the output needs the name %s itself. Choose another.",
                                      field->name);
    return HW_OK;
}

static hw_status attach(void *context, hw_stencil *stencil, int array)
{
    evolution *self = context;
    const bool is_leapfrog = self->system->method == METHOD_LEAPFROG;
    for (int i = 0; i < self->system->field_count; i++) {
        hw_field *const *fields = self->work.fields;
        if (array == NO_ARRAY && is_leapfrog)
            HW_TRY(hw_stencil_add_rotation(stencil, (hw_field *[]){fields[self->previous[i]], fields[i]}, 2));
        if (array != (is_leapfrog ? self->previous[i] : i)) continue;
        HW_TRY(point_sources_attach(self, stencil, i));
        if (self->receivers.of[i]) HW_TRY(hw_stencil_add_receivers(stencil, fields[array], self->receivers.of[i]));
    }
    return HW_OK;
}

static hw_status attach_sources(void *context, hw_stencil *stencil, int array)
{
    evolution *self = context;
    for (int i = 0; i < self->system->field_count; i++)
        if (array == self->previous[i]) HW_TRY(point_sources_attach(self, stencil, i));
    return HW_OK;
}

/* The first of them run at every step, or often, and the others a few times. */
enum { PASSES = 10, FREQUENT_PASSES = 6 };

static grid_pass *pass_at(evolution *self, int number)
{
    grid_pass *const passes[PASSES] = {&self->step,     &self->opening,  &self->closing,      &self->readings,
                                       &self->survey,   &self->approach, &self->first_survey, &self->forces,
                                       &self->baseline, &self->response};
    return passes[number];
}

hw_status evolution_plan(const equation_system *system, evolution *self)
{
    self->system = system;
    HW_TRY(model_create(system, &self->model));
    workspace_start(&self->work, &self->model);
    for (int i = 0; i < PASSES; i++) *pass_at(self, i) = (grid_pass){.work = &self->work, .context = self};
    if (system->method != METHOD_ADAPTIVE) self->step.attach = attach;
    if (system->method == METHOD_LEAPFROG) self->opening.attach = attach_sources;
    list_arrays(self);
    HW_TRY(model_check_size(&self->model));
    HW_TRY(check_array_names(self));
    HW_TRY(schemes_plan(self));
    HW_TRY(guards_plan(self));
    return survey_plan(self);
}

/* The count of steps is known only where they are given, and is 0 otherwise. */
hw_status evolution_cache(evolution *self, const hw_options *options)
{
    const equation_system *system = self->system;
    const double steps = system->steps >= 0 ? (double)system->steps : system->step > 0 ? system->end / system->step : 0;
    const hw_index substeps = steps < 0x1p53 ? (hw_index)steps * evolution_substeps(self) : 0;
    for (int i = 0; i < PASSES; i++) HW_TRY(pass_cache(pass_at(self, i), options, i < FREQUENT_PASSES ? substeps : 1));
    return HW_OK;
}

/* For the state, so that the message names the key. Each further array is checked as it is made. */
static hw_status check_memory(const evolution *self)
{
    const equation_system *system = self->system;
    const hw_box block = hw_grid_owned(self->work.grid);
    double bytes = hw_box_cells(block) > 0 ? (double)hw_type_size(system->type) : 0;
    for (int axis = 0; axis < system->dimensions; axis++)
        bytes *= (double)(block.hi[axis] - block.lo[axis] + system->order);
    char *what = allocate_text("grid.cells = %s", run_file_find(system->file, "grid.cells"));
    const hw_status status =
        hw_memory_check(hw_grid_comm(self->work.grid), bytes * self->carried_count * (1 + self->keeps), what);
    free(what);
    return status;
}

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

static hw_status fill_arrays(evolution *self, steady_terms *maps)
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

hw_status evolution_create(evolution *self, MPI_Comm comm, const hw_options *options, steady_terms *maps)
{
    const equation_system *system = self->system;
    HW_TRY(hw_grid_create(comm, &system->grid, options, &self->work.grid));
    HW_TRY(check_memory(self));
    *maps = (steady_terms){.work = &self->work};
    const hw_status status = fill_arrays(self, maps);
    steady_release(maps);
    HW_TRY(status);
    HW_TRY(receivers_create(&self->work, &self->receivers));
    const double room = (1 << 22) / (double)(self->receivers.entry_count + system->sample_width);
    self->most_steps = (hw_index)fmax(1, fmin(MOST_SUBSTEPS, room) / (double)evolution_substeps(self));
    self->samples = allocate(self->most_steps * system->sample_width, sizeof *self->samples);
    for (int i = 0; i < MOST_UNKNOWNS; i++)
        memcpy(self->now.ranges[i], (double[]){INFINITY, -INFINITY}, 2 * sizeof(double));
    return HW_OK;
}

void evolution_release(evolution *self)
{
    if (self->work.model) {
        for (int i = 0; i < PASSES; i++) pass_release(pass_at(self, i));
        receivers_release(&self->receivers);
        point_sources_release(self);
        workspace_release(&self->work);
    }
    forcing_watch_destroy(self->forcing);
    free(self->samples);
    model_release(&self->model);
}

hw_status evolution_keep(evolution *self)
{
    for (int i = 0; i < self->carried_count; i++) HW_TRY(cells_copy(&self->work, self->copies[i], self->carried[i]));
    self->kept_clock = self->now;
    self->is_kept = true;
    return HW_OK;
}

hw_status evolution_go_back(evolution *self)
{
    for (int i = 0; i < self->carried_count; i++) HW_TRY(cells_copy(&self->work, self->carried[i], self->copies[i]));
    self->now = self->kept_clock;
    return HW_OK;
}
