#include "diffusion/problem/problem.h"

#include "diffusion/problem/metric.h"

#include <stdlib.h>
#include <strings.h>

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
    substance *body = &self->body;
    self->steps = 0;
    self->step = 1;
    body->change_count = 0;
    if (body->capacity.uses[TIME] || body->capacity.uses[STATE])
        body->capacity = quantity_derive(&body->capacity, formula_number(self->pool, 1));
    for (const statement *next = self->reader.first; next; next = next->next)
        if (next->given.uses[TIME] && !(next->given.flags & (QUANTITY_TRANSIENT | QUANTITY_READING)))
            return run_file_error(self->file, next->given.key, "uses t, but time.scheme is steady.");
    return HW_OK;
}

static hw_status read_accuracy(heat_problem *self)
{
    self->accuracy = DEFAULT_ACCURACY;
    if (run_file_find(self->file, "time.accuracy"))
        HW_TRY(run_file_positive(self->file, "time.accuracy", &self->accuracy));
    if (self->accuracy >= 1e-9 && self->accuracy < 1) return HW_OK;
    return run_file_error(self->file, "time.accuracy", "is a share of the range of u, from 1e-9 to below 1.");
}

static hw_status read_time(heat_problem *self)
{
    static const char *const schemes[] = {"explicit", "backward-euler", "crank-nicolson", "steady", "adaptive", NULL};
    const run_file *file = self->file;
    int scheme;
    HW_TRY(run_file_choice(file, "time.scheme", schemes, &scheme));
    self->scheme = scheme;
    HW_TRY(run_file_positive(file, "time.tolerance", &self->tolerance));
    if (self->tolerance >= 1) return run_file_error(file, "time.tolerance", "is relative, so it must be less than 1.");
    HW_TRY(read_accuracy(self));
    if (scheme == SCHEME_STEADY) return read_steady(self);
    HW_TRY(read_length(self));
    if (!run_file_is(file, "time.step", "auto")) HW_TRY(run_file_positive(file, "time.step", &self->step));
    if (run_file_find(file, "output.every")) HW_TRY(run_file_positive(file, "output.every", &self->every));
    if (scheme == SCHEME_ADAPTIVE) self->step = 0;
    if (scheme == SCHEME_ADAPTIVE && self->steps >= 0)
        return run_file_error(file, "time.steps",
                              "does not suit scheme = adaptive, which chooses them. Give time.end.");
    if (scheme == SCHEME_EXPLICIT || scheme == SCHEME_ADAPTIVE || self->step > 0) return HW_OK;
    return run_file_error(file, "time.step",
                          "suits only the explicit scheme. Any step is stable with %s, so give the one that the "
                          "accuracy needs, such as a hundredth of the run, or use scheme = adaptive.",
                          schemes[scheme]);
}

static hw_status read_fields(heat_problem *self)
{
    if (!run_file_find(self->file, "output.fields")) return HW_OK;
    char **words;
    int count;
    HW_TRY(run_file_split_list(self->file, "output.fields", 8, &words, &count));
    bool known = true;
    for (int word = 0; word < count; word++) {
        const bool flux = strcasecmp(words[word], "flux") == 0, peak = strcasecmp(words[word], "peak") == 0;
        self->wants_flux |= flux;
        self->wants_peak |= peak;
        known &= flux || peak || strcasecmp(words[word], "u") == 0;
    }
    free(words);
    return known ? HW_OK : run_file_error(self->file, "output.fields", "is not valid. Give flux, peak or both.");
}

bool problem_next_wall(const heat_problem *self, int *position, problem_wall *next)
{
    enum { EACH = 7 };
    for (; *position < EACH * (self->regions.count + 1); ++*position) {
        const int owner = *position / EACH - 1, face = *position % EACH - 1;
        const region *own = owner == NO_REGION ? NULL : &self->regions.list[owner];
        const wall *edge = own            ? (face == BODY ? own->outside : own->walls[face])
                           : face == BODY ? NULL
                                          : &self->walls[face];
        if (!edge || !wall_passes_heat(edge)) continue;
        *next = (problem_wall){edge, face, owner};
        ++*position;
        return true;
    }
    return false;
}

static void find_conducting_faces(heat_problem *self)
{
    for (int face = 0; face < 6; face++)
        self->conducts[face] = problem_is_periodic(self, face / 2) && self->shape.cells[face / 2] > 1;
    problem_wall next;
    for (int position = 0; problem_next_wall(self, &position, &next);)
        if (next.face != BODY) self->conducts[next.face] |= wall_feels_state(next.edge);
}

static bool changes(const quantity *given)
{
    return given->uses[TIME] || given->uses[STATE];
}

static bool limit_changes(const heat_problem *self)
{
    const substance *body = &self->body;
    bool found = changes(&body->capacity) || body->source.uses[STATE];
    for (int axis = 0; axis < self->shape.dimensions; axis++) found |= changes(&body->conductivity[axis]);
    problem_wall next;
    for (int position = 0; problem_next_wall(self, &position, &next);)
        found |= changes(&next.edge->film) || next.edge->value.uses[STATE];
    return found;
}

static bool is_linear_box(const heat_problem *self)
{
    const substance *body = &self->body;
    const region_list *regions = &self->regions;
    const quantity *conductivity = &body->conductivity[0];
    for (int face = 0; face < 2 * self->shape.dimensions; face++)
        if (!quantity_is_constant(&self->walls[face].film) || self->walls[face].value.maps) return false;
    if (conductivity->maps ? formula_uses(conductivity->formula, SPACE_SET) : formula_is(conductivity->formula, 0))
        return false;
    return self->scheme != SCHEME_ADAPTIVE && metric_is_plain(&self->shape) && !self->limit_changes &&
           body->is_isotropic && body->change_count == 0 && !(body->source.maps && body->source.uses[TIME]) &&
           !regions->has_outside && !regions->has_walls && !regions->has_contacts;
}

/* An explicit step reads a wall from its ghost cells. The linear solver needs none for an axis of one cell. */
static axis_order choose_order(const heat_problem *self)
{
    bool needed[3] = {false};
    for (int face = 0; face < 2 * self->shape.dimensions; face++)
        needed[face / 2] |=
            self->is_linear_box && self->scheme == SCHEME_EXPLICIT && wall_passes_heat(&self->walls[face]);
    return axis_order_choose(self->shape.cells, needed);
}

static hw_status check_table_units(const heat_problem *self)
{
    for (const statement *next = self->reader.first; next; next = next->next)
        if (next->given.uses[TIME] && self->scheme != SCHEME_STEADY)
            HW_TRY(run_file_check_table_units(self->file, next->given.key, next->as_written, TIME));
    return HW_OK;
}

hw_status problem_check_tables(const heat_problem *self, double end)
{
    for (const statement *next = self->reader.first; next; next = next->next)
        if (next->given.uses[TIME] && self->scheme != SCHEME_STEADY && end > 0)
            HW_TRY(run_file_check_tables(self->file, next->given.key, next->as_written, TIME, end));
    return HW_OK;
}

hw_status problem_read(const run_file *file, heat_problem *self)
{
    *self = (heat_problem){.file = file, .pool = formula_pool_create(), .end = -1, .steps = -1};
    HW_TRY(geometry_read(file, self->pool, &self->shape));
    HW_TRY(quantity_reader_start(file, &self->shape, &self->reader));
    HW_TRY(walls_read(&self->reader, self->walls));
    HW_TRY(regions_read(&self->reader, self->walls, &self->regions));
    HW_TRY(substance_read(&self->reader, &self->regions, &self->body));
    HW_TRY(read_time(self));
    HW_TRY(read_fields(self));
    HW_TRY(probe_list_read(&self->reader, &self->regions, &self->probes));
    find_conducting_faces(self);
    self->limit_changes = limit_changes(self);
    self->is_linear_box = is_linear_box(self);
    if (self->is_linear_box) HW_TRY(quantity_lift_zeros(&self->shape, self->body.conductivity));
    self->chooses_steps =
        self->scheme == SCHEME_ADAPTIVE || (self->scheme == SCHEME_EXPLICIT && self->step == 0 && self->limit_changes);
    if (self->chooses_steps && self->steps >= 0 && self->every > 0)
        return run_file_error(file, "output.every",
                              "needs time.end or a time.step, as steps that follow the solution end at no known time.");
    self->shape.order = choose_order(self);
    HW_TRY(check_table_units(self));
    return problem_check_tables(self, self->end);
}

void problem_release(heat_problem *self)
{
    formula_pool_destroy(self->pool);
}
