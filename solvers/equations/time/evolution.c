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

hw_status evolution_create(evolution *self, MPI_Comm comm, const hw_options *options, steady_terms *maps)
{
    const equation_system *system = self->system;
    HW_TRY(hw_grid_create(comm, &system->grid, options, &self->work.grid));
    HW_TRY(check_memory(self));
    *maps = (steady_terms){.work = &self->work};
    const hw_status status = initial_state_fill(self, maps);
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
    pulse_watch_destroy(self->pulses.watch);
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
