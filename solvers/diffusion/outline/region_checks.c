#include "diffusion/outline/region_checks.h"

#include "diffusion/inputs/inspect.h"
#include "diffusion/outline/region_sizes.h"

#include <stdio.h>
#include <strings.h>

/* Layers are numbered from 1 at the top, and what lies beneath them all comes last. */
typedef struct {
    const cell_maps *maps;
    expression number;
    unsigned char *is_seen;
    int bottom;
    double first; /* the position of the first cell in the bottom layer; infinite if there is none */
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
        if (numbers[i] != job->bottom) continue;
        const geometry *shape = job->maps->names->shape;
        hw_index cell[3];
        row_cell(&shape->order, &next->cells, i, cell);
        *next->greatest = greater(*next->greatest, -inspect_position(shape, cell));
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
    job->bottom = 1;
    for (const quantity_layer *layer = given->layers; layer; layer = layer->beneath) job->bottom++;
    job->is_seen = formula_pool_allocate(problem->pool, MOST_REGIONS + 2, 1);
    const expression in_body =
        body->site.body ? FORMULA(problem->pool, "a ? b : 0", body->site.body, job->number) : job->number;
    HW_TRY(maps_load(body->site.maps, in_body));
    hw_field *cells;
    HW_TRY(hw_field_create(job->maps->grid, "the regions' cells", HW_F64, 0, &cells));
    row_totals found = {0};
    const hw_status status = rows_each(
        &(row_pass){&problem->shape.order, search_row,
                    &(layer_search){job->maps, in_body, job->is_seen, .bottom = job->bottom}, .fields = {cells}},
        &found);
    job->first = -*found.greatest;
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
        HW_TRY(region_sizes_measure(body, given, FORMULA(pool, "a == b", job->number, formula_number(pool, number)),
                                    &volume));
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

static hw_status check_conductivities(const body_cells *body, layer_search searches[3])
{
    const heat_problem *problem = body->problem;
    key_finding findings[3 * MOST_REGIONS];
    int count = 0;
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++) {
        const quantity *given = &problem->body.conductivity[axis];
        if (!given->layers) continue;
        HW_TRY(search_centres(body, given, &searches[axis]));
        int number = 1;
        for (const quantity_layer *layer = given->layers; layer; layer = layer->beneath, number++, count++) {
            findings[count].key = layer->key;
            HW_TRY(find_layer(body, given, &searches[axis], number, &findings[count].holds));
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

/* Beside real capacities, a default of 1 under the regions is a material that was forgotten. */
static bool may_be_forgotten(const heat_problem *problem, const quantity *given)
{
    return given->layers && run_file_is_default(problem->file, given->key) && real_capacity(problem);
}

static hw_status check_default(const body_cells *body, const quantity *given, const layer_search *job)
{
    const heat_problem *problem = body->problem;
    bool holds;
    HW_TRY(find_layer(body, given, job, job->bottom, &holds));
    if (!holds) return HW_OK;
    const char *name = strrchr(given->key, '.') + 1;
    char part[256] = "a sliver of the body between its regions";
    if (isfinite(job->first)) {
        hw_index cell[3];
        inspect_cell_at(&problem->shape, job->first, cell);
        snprintf(part, sizeof part, "the body at %s",
                 geometry_name(&problem->shape, geometry_centre(&problem->shape, cell, 0), false).text);
    }
    return run_file_error(problem->file, real_capacity(problem)->key,
                          "is that of a real material, but %s is left with the default %s of 1. Give its region a "
                          "%s, or give %s.",
                          part, name, name, given->key);
}

static const wall *insulated_wall(const region *own, int face)
{
    const wall *edge = face == BODY ? own->outside : own->walls[face];
    return edge && !wall_passes_heat(edge) ? edge : NULL;
}

static hw_status mark_wall(const body_cells *body, int face, unsigned char *is_seen)
{
    const heat_problem *problem = body->problem;
    cell_maps *maps = body->site.maps;
    HW_TRY(maps_load(maps, regions_label_wall(&problem->regions, problem->pool, face)));
    cell_labels labels;
    const hw_status status = body_label_wall(body, face, &labels);
    if (status == HW_OK) labels_mark(&labels, face, is_seen);
    labels_release(&labels);
    return hw_error_agree(hw_grid_comm(maps->grid), status);
}

/* The regions' walls on an hw_face, or for BODY their holes. Those that pass heat are checked with their facets. */
static hw_status check_insulated(const body_cells *body, int face)
{
    const region_list *regions = &body->problem->regions;
    const region *next = regions->list, *beyond = next + regions->count;
    while (next < beyond && !insulated_wall(next, face)) next++;
    if (next == beyond) return HW_OK;
    unsigned char is_seen[MOST_REGIONS + 1] = {0};
    if (face == BODY)
        labels_mark(&body->labels, BODY, is_seen);
    else
        HW_TRY(mark_wall(body, face, is_seen));
    MPI_Allreduce(MPI_IN_PLACE, is_seen, MOST_REGIONS + 1, MPI_UNSIGNED_CHAR, MPI_BOR,
                  hw_grid_comm(body->site.maps->grid));
    while (next < beyond && (!insulated_wall(next, face) || is_seen[next - regions->list + 1])) next++;
    if (next == beyond) return HW_OK;
    if (face == BODY)
        return run_file_error(
            body->problem->file, next->shape_key,
            "makes no hole: it lies outside the grid, or later regions cover it. Check its shape, and "
            "write a hole after the part that it lies in.");
    return run_file_error(body->problem->file,
                          regions_key(&body->problem->reader, next->section, wall_face_names[face]),
                          "has no effect: what later regions leave of this one does not reach that wall.");
}

hw_status region_checks_run(const body_cells *body)
{
    const heat_problem *problem = body->problem;
    for (int face = BODY; face < 2 * problem->shape.dimensions; face++) HW_TRY(check_insulated(body, face));
    const quantity *capacity = &problem->body.capacity, *conductivity = problem->body.conductivity;
    layer_search of_capacity = {0}, of_conductivity[3] = {0};
    HW_TRY(check_conductivities(body, of_conductivity));
    if (problem->scheme != SCHEME_STEADY && may_be_forgotten(problem, capacity)) {
        HW_TRY(search_centres(body, capacity, &of_capacity));
        HW_TRY(check_default(body, capacity, &of_capacity));
    }
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++)
        if (may_be_forgotten(problem, &conductivity[axis]))
            HW_TRY(check_default(body, &conductivity[axis], &of_conductivity[axis]));
    return HW_OK;
}
