#include "diffusion/identity.h"

#include "program/allocate.h"

#include <inttypes.h>
#include <stdio.h>

static void print_quantity(FILE *text, const quantity *given, uint64_t checksum)
{
    if (given->dataset)
        fprintf(text, " a map with checksum %016" PRIx64, checksum);
    else if (quantity_varies(given) || given->uses[TIME])
        run_print_squeezed(text, given->text);
    else
        run_print_number(text, given->value);
}

static void print_field(FILE *text, const quantity *given, uint64_t checksum)
{
    fprintf(text, "\n%s =", given->key);
    print_quantity(text, given, checksum);
}

static void print_list(FILE *text, const char *key, const double *numbers, int count)
{
    fprintf(text, "\n%s =", key);
    for (int which = 0; which < count; which++) run_print_number(text, numbers[which]);
}

static void print_wall(FILE *text, const wall *edge)
{
    fprintf(text, "\n%s = %s", edge->value.key, wall_kind_names[edge->kind]);
    if (edge->kind == WALL_CONVECTION) run_print_number(text, edge->film);
    if (edge->kind != WALL_INSULATED && edge->kind != WALL_PERIODIC) print_quantity(text, &edge->value, 0);
}

/* A constant counts by its value, whatever parameters gave it. */
static const hw_expression *formula_as_text(const quantity *given)
{
    return quantity_varies(given) || given->uses[TIME] ? given->formula : NULL;
}

static void print_parameters(FILE *text, const heat_problem *problem)
{
    const hw_expression *formulas[4 + 6] = {formula_as_text(&problem->conductivity),
                                            formula_as_text(&problem->capacity), formula_as_text(&problem->source),
                                            formula_as_text(&problem->initial)};
    const int faces = 2 * problem->shape.dimensions;
    for (int face = 0; face < faces; face++) formulas[4 + face] = formula_as_text(&problem->walls[face].value);
    run_file_print_parameters(problem->file, formulas, 4 + faces, text);
}

char *identity_describe(const heat_problem *problem, const grid_material *material, uint64_t initial_checksum)
{
    char *lines;
    size_t length;
    FILE *text = allocated(open_memstream(&lines, &length));
    const geometry *shape = &problem->shape;
    const double cells[3] = {(double)shape->cells[0], (double)shape->cells[1], (double)shape->cells[2]};
    fputs("run.solver = diffusion", text);
    print_list(text, "grid.cells", cells, shape->dimensions);
    print_list(text, "grid.size", shape->size, shape->dimensions);
    print_list(text, "grid.origin", shape->origin, shape->dimensions);
    print_field(text, &problem->conductivity, material->conductivity.checksum);
    print_field(text, &problem->capacity, material->capacity.checksum);
    print_field(text, &problem->source, material->source.checksum);
    print_field(text, &problem->initial, initial_checksum);
    for (int face = 0; face < 2 * shape->dimensions; face++) print_wall(text, &problem->walls[face]);
    print_parameters(text, problem);
    fputs("\ntime.scheme =", text);
    run_print_squeezed(text, run_file_find(problem->file, "time.scheme"));
    if (problem->step > 0)
        print_list(text, "time.step", &problem->step, 1);
    else
        fputs("\ntime.step = auto", text);
    return allocated(fclose(text) == 0 ? lines : NULL);
}
