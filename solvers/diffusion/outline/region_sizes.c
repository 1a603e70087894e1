#include "diffusion/outline/region_sizes.h"

#include "diffusion/problem/metric.h"

#include <strings.h>

/* The volume of the body where a condition holds, or 0 if that is rounding. Errors name the quantity's key. */
static hw_status measure(const body_cells *body, const quantity *given, expression where, double *volume)
{
    const hw_index *cells = body->problem->shape.cells;
    quantity inside = quantity_derive(given, where);
    inside.flags &= ~QUANTITY_POSITIVE;
    hw_field *scratch;
    hw_summary summary = {0};
    HW_TRY(hw_field_create(body->site.maps->grid, "a region's volumes", HW_F64, 0, &scratch));
    hw_status status = fill_density(&body->site, &inside, scratch, NULL);
    if (status == HW_OK) status = hw_field_summarise(scratch, &summary);
    hw_field_destroy(scratch);
    const bool is_rounding = summary.sum <= 1e-12 * body->volume / (double)(cells[0] * cells[1] * cells[2]);
    *volume = is_rounding ? 0 : summary.sum * metric_unit_volume(&body->problem->shape);
    return status;
}

hw_status region_sizes_spread_powers(heat_problem *problem, const body_cells *body)
{
    double *volumes = formula_pool_allocate(problem->pool, problem->regions.count, sizeof *volumes);
    bool has_power = false;
    for (int number = 0; number < problem->regions.count; number++) {
        const quantity *power = &problem->body.heats[number].power;
        if (!power->formula) continue;
        has_power = true;
        HW_TRY(measure(body, power, regions_uncovered(&problem->regions, problem->pool, number), &volumes[number]));
        if (volumes[number] == 0)
            return run_file_error(problem->file, power->key,
                                  "has nowhere to go: its region lies outside the grid, or later ones cover it.");
    }
    if (has_power) substance_spread_powers(&problem->body, &problem->regions, problem->pool, volumes);
    return HW_OK;
}

/* Layers are numbered from 1 at the top, and what lies beneath them all comes last. */
typedef struct {
    const cell_maps *maps;
    expression number;
    unsigned char *is_seen;
} layer_search;

static void search_row(const void *context, const row *next)
{
    const layer_search *job = context;
    double numbers[SPAN_CELLS];
    maps_evaluate(job->maps, job->number, &next->cells, 0, NULL, numbers);
    for (int i = 0; i < next->cells.count; i++) {
        if (i > 0 && numbers[i] == numbers[i - 1]) continue;
#pragma omp atomic write
        job->is_seen[(int)numbers[i]] = 1;
    }
}

static expression number_layers(formula_pool *pool, const quantity_layer *top, int number)
{
    const expression own = formula_number(pool, number);
    return top ? FORMULA(pool, "a ? b : c", top->where, own, number_layers(pool, top->beneath, number + 1)) : own;
}

/* Most layers hold at some cell's centre, which costs far less to find than their volumes. */
static hw_status search_centres(const body_cells *body, const quantity *given, layer_search *job)
{
    const heat_problem *problem = body->problem;
    job->maps = body->site.maps;
    job->number = number_layers(problem->pool, given->layers, 1);
    const expression in_body =
        body->site.body ? FORMULA(problem->pool, "a ? b : 0", body->site.body, job->number) : job->number;
    HW_TRY(maps_load(body->site.maps, in_body));
    hw_field *cells;
    HW_TRY(hw_field_create(job->maps->grid, "the regions' cells", HW_F64, 0, &cells));
    const hw_status status =
        rows_each(&(row_pass){&problem->shape.order, search_row, &(layer_search){job->maps, in_body, job->is_seen},
                              .fields = {cells}},
                  NULL);
    hw_field_destroy(cells);
    MPI_Allreduce(MPI_IN_PLACE, job->is_seen, MOST_REGIONS + 2, MPI_UNSIGNED_CHAR, MPI_BOR,
                  hw_grid_comm(job->maps->grid));
    return status;
}

static hw_status find_layer(const body_cells *body, const quantity *given, const layer_search *job, int number,
                            bool *holds)
{
    formula_pool *pool = body->problem->pool;
    double volume = job->is_seen[number];
    if (volume == 0)
        HW_TRY(measure(body, given, FORMULA(pool, "a == b", job->number, formula_number(pool, number)), &volume));
    *holds = volume > 0;
    return HW_OK;
}

typedef struct {
    const char *key;
    bool holds;
} key_finding;

/* A key may be covered along one axis and hold along another. */
static bool holds_along_any_axis(const key_finding *findings, int count, const char *key)
{
    for (const key_finding *next = findings; next < findings + count; next++)
        if (next->holds && strcmp(next->key, key) == 0) return true;
    return false;
}

static hw_status check_conductivities(const body_cells *body)
{
    const heat_problem *problem = body->problem;
    key_finding findings[3 * MOST_REGIONS];
    int count = 0;
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++) {
        const quantity *given = &problem->body.conductivity[axis];
        if (!given->layers) continue;
        layer_search job = {.is_seen = (unsigned char[MOST_REGIONS + 2]){0}};
        HW_TRY(search_centres(body, given, &job));
        int number = 1;
        for (const quantity_layer *layer = given->layers; layer; layer = layer->beneath, number++, count++) {
            findings[count].key = layer->key;
            HW_TRY(find_layer(body, given, &job, number, &findings[count].holds));
        }
    }
    for (const key_finding *next = findings; next < findings + count; next++)
        if (!holds_along_any_axis(findings, count, next->key))
            return run_file_error(problem->file, next->key,
                                  "has no effect: its region is empty or outside the body, or later ones cover it. "
                                  "Check its shape, and write a small part after the one that it lies in.");
    return HW_OK;
}

/* The first capacity that is far above the default, which is 1. */
static const quantity *real_capacity(const heat_problem *problem)
{
    for (const statement *next = problem->reader.first; next; next = next->next)
        if (strcasecmp(strrchr(next->given.key, '.'), ".capacity") == 0 &&
            hw_expression_value(next->given.formula, (const double[VARIABLES]){0}) > 1000)
            return &next->given;
    return NULL;
}

static hw_status check_capacities(const body_cells *body)
{
    const heat_problem *problem = body->problem;
    const quantity *given = &problem->body.capacity, *real = real_capacity(problem);
    if (problem->scheme == SCHEME_STEADY || !real || !run_file_is(problem->file, "material.capacity", "1"))
        return HW_OK;
    layer_search job = {.is_seen = (unsigned char[MOST_REGIONS + 2]){0}};
    HW_TRY(search_centres(body, given, &job));
    int beneath = 1;
    for (const quantity_layer *layer = given->layers; layer; layer = layer->beneath) beneath++;
    bool holds;
    HW_TRY(find_layer(body, given, &job, beneath, &holds));
    if (!holds) return HW_OK;
    return run_file_error(problem->file, real->key,
                          "is far above the default capacity of 1, which a part of the body is left with. Give that "
                          "part's region a capacity, or give material.capacity, as 1.0 if 1 is meant.");
}

hw_status region_sizes_check(const body_cells *body)
{
    HW_TRY(check_conductivities(body));
    return check_capacities(body);
}
