#include "diffusion/problem/problem.h"

#include "program/allocate.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_NAME_BYTES = 64 };

static hw_status read_field(const heat_problem *self, const char *key, int flags, quantity *value)
{
    return quantity_read(self->file, key, run_file_find(self->file, key), &self->shape, flags | QUANTITY_MAP, value);
}

static hw_status read_length(heat_problem *self)
{
    const run_file *file = self->file;
    const bool has_end = run_file_find(file, "time.end"), has_steps = run_file_find(file, "time.steps");
    if (has_end && has_steps) return run_file_error(file, "time.steps", "conflicts with time.end. Give one of them.");
    if (has_steps) return run_file_integer(file, "time.steps", 0, MOST_STEPS, &self->steps);
    if (!has_end) return run_file_error(file, "time.end", "is missing. Add 'end = ...' or 'steps = ...' under [time].");
    HW_TRY(run_file_number(file, "time.end", &self->end));
    return self->end >= 0 ? HW_OK : run_file_error(file, "time.end", "must not be negative.");
}

/* A steady run is a plan of no steps and one frame. Keys that only transient runs use are ignored. */
static hw_status read_steady(heat_problem *self)
{
    self->steps = 0;
    self->step = 1;
    for (int face = -1; face < 2 * self->shape.dimensions; face++) {
        const quantity *given = face < 0 ? &self->source : &self->walls[face].value;
        if (given->uses[TIME]) return run_file_error(self->file, given->key, "uses t, but time.scheme is steady.");
    }
    return HW_OK;
}

static hw_status read_time(heat_problem *self)
{
    static const char *const schemes[] = {"explicit", "backward-euler", "crank-nicolson", "steady", NULL};
    const run_file *file = self->file;
    int scheme;
    HW_TRY(run_file_choice(file, "time.scheme", schemes, &scheme));
    self->scheme = scheme;
    HW_TRY(run_file_positive(file, "time.tolerance", &self->tolerance));
    if (self->tolerance >= 1) return run_file_error(file, "time.tolerance", "is relative, so it must be less than 1.");
    if (scheme == SCHEME_STEADY) return read_steady(self);
    HW_TRY(read_length(self));
    if (!run_file_is(file, "time.step", "auto")) HW_TRY(run_file_positive(file, "time.step", &self->step));
    if (run_file_find(file, "output.every")) HW_TRY(run_file_positive(file, "output.every", &self->every));
    if (scheme == SCHEME_EXPLICIT || self->step > 0) return HW_OK;
    return run_file_error(file, "time.step",
                          "suits only the explicit scheme. Any step is stable with %s, so give the one that the "
                          "accuracy needs, such as a hundredth of the run.",
                          schemes[scheme]);
}

/* A name goes into HDF5 paths, JSON and the resolved run file. */
static bool is_probe_name(const char *name)
{
    if (!*name || *name == '.' || strlen(name) > PROBE_NAME_BYTES) return false;
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr("_-. ", *name)) return false;
    return true;
}

static hw_status read_probe(const heat_problem *self, const char *key, probe_point *probe)
{
    const geometry *shape = &self->shape;
    *probe = (probe_point){key, strchr(key, '.') + 1, {0}};
    if (!is_probe_name(probe->name))
        return run_file_error(self->file, key, "needs a name of up to %d ASCII letters, digits, spaces, _, - and dots.",
                              PROBE_NAME_BYTES);
    HW_TRY(geometry_read_point(shape, self->file, key, probe->at));
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double low = geometry_wall(shape, 2 * axis), high = geometry_wall(shape, 2 * axis + 1);
        const double slack = 4 * DBL_EPSILON * fmax(fabs(low), fabs(high)); /* 0.8 is on the wall at 0.1 + 0.7 */
        if (probe->at[axis] < low - slack || probe->at[axis] > high + slack)
            return run_file_error(self->file, key, "lies outside the grid, where %c goes from %.15g to %.15g.",
                                  "xyz"[axis], low, high);
        if (probe->at[axis] < low + slack) probe->at[axis] = low;
        if (probe->at[axis] > high - slack) probe->at[axis] = high;
    }
    return HW_OK;
}

static hw_status read_probes(heat_problem *self)
{
    while (run_file_key_at(self->file, "probes", self->probe_count)) self->probe_count++;
    self->probes = allocate(self->probe_count, sizeof *self->probes);
    for (int i = 0; i < self->probe_count; i++)
        HW_TRY(read_probe(self, run_file_key_at(self->file, "probes", i), &self->probes[i]));
    return HW_OK;
}

/* An explicit step reads a wall from its ghost cells. The linear solver needs none for an axis of one cell. */
static axis_order choose_order(const heat_problem *self)
{
    bool needed[3] = {false};
    for (int face = 0; face < 2 * self->shape.dimensions; face++)
        needed[face / 2] |= self->scheme == SCHEME_EXPLICIT && wall_passes_heat(&self->walls[face]);
    return axis_order_choose(self->shape.cells, needed);
}

hw_status problem_read(const run_file *file, heat_problem *self)
{
    *self = (heat_problem){.file = file, .end = -1, .steps = -1};
    HW_TRY(geometry_read(file, &self->shape));
    HW_TRY(read_field(self, "material.conductivity", QUANTITY_POSITIVE | QUANTITY_STEADY, &self->conductivity));
    HW_TRY(read_field(self, "material.capacity", QUANTITY_POSITIVE | QUANTITY_STEADY, &self->capacity));
    HW_TRY(read_field(self, "material.source", 0, &self->source));
    HW_TRY(read_field(self, "initial.u", 0, &self->initial));
    HW_TRY(walls_read(file, &self->shape, self->walls));
    HW_TRY(read_time(self));
    self->shape.order = choose_order(self);
    return read_probes(self);
}

void problem_release(heat_problem *self)
{
    quantity_release(&self->conductivity);
    quantity_release(&self->capacity);
    quantity_release(&self->source);
    quantity_release(&self->initial);
    for (int face = 0; face < 6; face++) quantity_release(&self->walls[face].value);
    free(self->probes);
}
