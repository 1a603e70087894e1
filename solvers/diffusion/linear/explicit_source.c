#include "diffusion/linear/explicit_source.h"

#include "program/allocate.h"

#include <stdlib.h>

/* How many steps ahead factors are worked out. */
enum { TABLE_STEPS = 4096 };

/* A product that covers less than this share of the grid costs less as boxes than as a field. */
static const double least_share = 0.125;

typedef struct {
    product *given;
    hw_field *profile; /* NULL if it is uniform */
    double total;      /* of the profile over the cells */
    double factors[TABLE_STEPS];
} tabled_term;

struct explicit_source {
    const heat_problem *problem;
    const grid_material *material;
    const time_plan *plan;
    hw_grid *grid;
    forcing *given; /* NULL if the source does not change */
    tabled_term *terms;
    int count;
    hw_reduction *added; /* the boxes' values times the gain, for each step; NULL if there are none */
};

int explicit_source_terms(forcing *given, update_terms *terms)
{
    for (int count = 0;; count++) {
        const product *next = forcing_product(given, count);
        if (!next) return count;
        const hw_index *cells = next->site->shape->cells;
        const bool wide = (double)hw_box_cells(next->support) >= least_share * (double)(cells[0] * cells[1] * cells[2]);
        if (product_is_uniform(next))
            terms->uniform_source = true;
        else if (terms->source_fields < MOST_SOURCE_FIELDS && (wide || !forcing_product(given, 1)))
            terms->source_fields++;
        else
            return count;
    }
}

static hw_status fill_term(const explicit_source *self, tabled_term *term)
{
    const geometry *shape = &self->problem->shape;
    term->total = (double)(shape->cells[0] * shape->cells[1] * shape->cells[2]);
    if (product_is_uniform(term->given)) return HW_OK;
    hw_view view;
    hw_summary summary;
    HW_TRY(hw_field_create(self->grid, self->problem->body.source.key, HW_F64, 0, &term->profile));
    HW_TRY(axis_order_map(&shape->order, term->profile, HW_WRITE, &view));
    const hw_status status = product_profile(term->given, view.owned, &view);
    hw_field_unmap(term->profile);
    HW_TRY(hw_error_agree(hw_grid_comm(self->grid), status));
    HW_TRY(hw_field_summarise(term->profile, &summary));
    term->total = summary.sum;
    return HW_OK;
}

hw_status explicit_source_create(const heat_problem *problem, const grid_material *material, const time_plan *plan,
                                 hw_grid *grid, update_terms *terms, hw_field *fields[UPDATE_FIELDS],
                                 explicit_source **result)
{
    explicit_source *self = *result = allocate(1, sizeof *self);
    *self = (explicit_source){problem, material, plan, .grid = grid};
    hw_field **next_field = &fields[FIELD_SOURCE];
    if (!problem->body.source.uses[TIME]) {
        *next_field = material->source.field;
        terms->source_fields = material->source.field != NULL;
        terms->uniform_source = !material->source.field && material->source.least != 0;
        return HW_OK;
    }
    HW_TRY(hw_error_agree(hw_grid_comm(grid),
                          material_forcing(problem, material, BODY, hw_grid_options(grid), &self->given)));
    self->count = explicit_source_terms(self->given, terms);
    self->terms = allocate(self->count, sizeof *self->terms);
    for (tabled_term *term = self->terms; term < self->terms + self->count; term++) {
        term->given = forcing_product(self->given, (int)(term - self->terms));
        HW_TRY(fill_term(self, term));
        if (term->profile) *next_field++ = term->profile;
    }
    return HW_OK;
}

void explicit_source_destroy(explicit_source *self)
{
    if (!self) return;
    hw_reduction_destroy(self->added);
    for (int number = 0; number < self->count; number++) hw_field_destroy(self->terms[number].profile);
    free(self->terms);
    forcing_destroy(self->given);
    free(self);
}

void explicit_source_set_scalars(explicit_source *self, hw_scalar scalars[UPDATE_SCALARS])
{
    static const double zero = 0, one = 1;
    hw_scalar *next_factor = &scalars[SCALAR_FACTOR];
    scalars[SCALAR_SOURCE].values = self->given ? &zero : &self->material->source.least;
    for (int number = 0; number < MOST_SOURCE_FIELDS; number++) next_factor[number].values = &one;
    for (int number = 0; number < self->count; number++) {
        hw_scalar *scalar = self->terms[number].profile ? next_factor++ : &scalars[SCALAR_SOURCE];
        scalar->values = self->terms[number].factors;
        scalar->period = TABLE_STEPS;
    }
}

typedef struct {
    const axis_order *order;
    hw_source_boxes *boxes;
} engine_boxes;

static hw_status open_box(void *context, hw_box box, hw_view *view)
{
    const engine_boxes *into = context;
    double *values;
    HW_TRY(hw_source_add_box(into->boxes, axis_order_stored_box(into->order, box), &values));
    *view = axis_order_packed(into->order, values, box);
    return HW_OK;
}

static hw_status give_boxes(void *context, hw_index step, hw_box cells, hw_source_boxes *boxes)
{
    const explicit_source *self = context;
    engine_boxes into = {&self->problem->shape.order, boxes};
    return forcing_add(self->given, self->count, plan_span(self->plan, step), axis_order_user_box(into.order, cells),
                       (box_sink){open_box, &into});
}

hw_status explicit_source_attach(explicit_source *self, hw_stencil *stencil, hw_field *u, const double *gain)
{
    if (!self->given || !forcing_has_more(self->given, self->count)) return HW_OK;
    HW_TRY(hw_reduction_create(self->grid, HW_REDUCE_SUM | HW_REDUCE_EACH_STEP, &self->added));
    const hw_source source = {.size = sizeof source,
                              .boxes = give_boxes,
                              .context = self,
                              .factor = gain,
                              .scale = self->material->capacity.field,
                              .reduction = self->added};
    return hw_stencil_add_source(stencil, u, &source);
}

bool explicit_source_has_boxes(const explicit_source *self)
{
    return self->added;
}

hw_status explicit_source_begin(explicit_source *self, hw_index first, hw_index *steps)
{
    if (!self->given) return HW_OK;
    if (*steps > TABLE_STEPS) *steps = TABLE_STEPS;
    time_span when = plan_span(self->plan, first);
    for (hw_index step = first; step < first + *steps; step++, when.number++)
        for (tabled_term *term = self->terms; term < self->terms + self->count; term++)
            HW_TRY(product_factor(term->given, when, &term->factors[step % TABLE_STEPS]));
    return HW_OK;
}

/* Each step's heat is rounded by itself, so that it does not matter how steps are grouped. */
void explicit_source_add_heat(explicit_source *self, hw_index first, hw_index steps, hw_sum increments[INFLOWS])
{
    if (!self->given) return;
    const hw_reduced *added = self->added ? hw_reduction_read(self->added) : NULL;
    int rank;
    MPI_Comm_rank(hw_grid_comm(self->grid), &rank);
    if (rank > 0) return;
    const coefficient *capacity = &self->material->capacity;
    const double length = plan_span(self->plan, first).length;
    double heats[TABLE_STEPS];
    for (hw_index done = 0; done < steps; done++) {
        heats[done] = added ? added[done].sum * (capacity->field ? 1 : capacity->least) : 0;
        for (const tabled_term *term = self->terms; term < self->terms + self->count; term++)
            heats[done] += length * (term->factors[(first + done) % TABLE_STEPS] * term->total);
    }
    hw_sum_add(&increments[INFLOW_SOURCE], heats, steps);
}
