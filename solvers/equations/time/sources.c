/* A model's point sources, as the library's. */
#include "equations/time/evolution.h"

#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_CELLS = 10 * 10 * 10 };

struct source_feed {
    const double *table; /* of the amplitude by substep, or NULL */
    double constant;
    hw_point_weight entries[MOST_CELLS];
    int count;
};

/* The cells along an axis that may have a weight. Those of a wall's image are among them. */
static int list_cells(const equation_system *system, int axis, double coordinate, hw_index *cells)
{
    const hw_index count = system->grid.cells[axis],
                   reach = axis < system->dimensions ? system_point_reach(system, axis) : 0;
    const hw_index nearest =
        axis < system->dimensions ? (hw_index)floor(hw_cell_position(&system->grid, axis, coordinate)) : 0;
    int found = 0;
    for (hw_index cell = nearest - reach; cell <= nearest + reach && found < count; cell++)
        if (system->grid.periodic[axis] || (cell >= 0 && cell < count)) cells[found++] = (cell + 2 * count) % count;
    return found;
}

static hw_status weigh_cells(const equation_system *system, steady_terms *maps, const point_source *source,
                             source_feed *feed)
{
    hw_index cells[3][10];
    int counts[3];
    for (int axis = 0; axis < 3; axis++) counts[axis] = list_cells(system, axis, source->position[axis], cells[axis]);
    const int count = counts[0] * counts[1] * counts[2];
    for (int i = 0; i < count; i++)
        for (int axis = 0, rest = i; axis < 3; rest /= counts[axis++])
            feed->entries[i].cell[axis] = cells[axis][rest % counts[axis]];
    HW_TRY(steady_weigh(maps, source->weight, feed->entries, count));
    for (int i = 0; i < count; i++)
        if (feed->entries[i].weight != 0) feed->entries[feed->count++] = feed->entries[i];
    return HW_OK;
}

hw_status point_sources_create(evolution *self, steady_terms *maps)
{
    algebra *terms = self->system->terms;
    self->feeds = allocate(self->model.source_count, sizeof *self->feeds);
    for (int i = 0; i < self->model.source_count; i++) {
        const point_source *source = &self->model.sources[i];
        source_feed *feed = &self->feeds[i];
        HW_TRY(weigh_cells(self->system, maps, source, feed));
        feed->constant = term_node(terms, source->amplitude).number;
        if (!(term_uses(terms, source->amplitude) & USES_TIME)) continue;
        const int scalar = scalars_add_input(&self->work.scalars, source->amplitude);
        if (scalar < 0) return model_refuse_size(&self->model);
        feed->table = scalars_table(&self->work.scalars, scalar);
    }
    return HW_OK;
}

static hw_status give_amplitude(void *context, hw_index substep, double *amplitude)
{
    const source_feed *feed = context;
    *amplitude = feed->table ? feed->table[substep] : feed->constant;
    return HW_OK;
}

hw_status point_sources_attach(evolution *self, hw_stencil *stencil, int field)
{
    for (int i = 0; i < self->model.source_count; i++) {
        source_feed *feed = &self->feeds[i];
        if (self->model.sources[i].field != field || feed->count == 0) continue;
        const hw_points points = {
            .size = sizeof points, .count = 1, .weights = feed->entries, .weight_count = feed->count};
        const hw_source source = {.size = sizeof source,
                                  .points = &points,
                                  .amplitudes = give_amplitude,
                                  .context = feed,
                                  .factor = &self->source_factor};
        HW_TRY(hw_stencil_add_source(stencil, self->work.fields[self->previous[field]], &source));
    }
    return HW_OK;
}

void point_sources_release(evolution *self)
{
    free(self->feeds);
}
