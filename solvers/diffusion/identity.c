#include "diffusion/identity.h"

#include "program/allocate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <zlib.h>

typedef struct {
    const heat_problem *problem;
    const cell_maps *maps;
    FILE *text;
} writer;

static void print_map(const writer *self, int variable)
{
    fprintf(self->text, " a map with checksum %016" PRIx64, self->maps->checksums[variable]);
}

static void print_quantity(const writer *self, const quantity *given)
{
    if (given->flags & QUANTITY_FILE && run_file_names_map(given->file, given->key))
        print_map(self, given->map);
    else if (!quantity_is_constant(given))
        run_print_squeezed(self->text, given->text);
    else
        run_print_number(self->text, given->value);
}

static void print_list(const writer *self, const char *key, const double *numbers, int count)
{
    fprintf(self->text, "\n%s =", key);
    for (int which = 0; which < count; which++) run_print_number(self->text, numbers[which]);
}

static void print_wall(const writer *self, const wall *edge)
{
    fprintf(self->text, "\n%s = %s", edge->value.key, wall_kind_names[edge->kind]);
    if (edge->kind == WALL_CONVECTION) print_quantity(self, &edge->film);
    if (wall_passes_heat(edge)) print_quantity(self, &edge->value);
}

static void print_grid(const writer *self)
{
    const geometry *shape = &self->problem->shape;
    const double cells[3] = {(double)shape->cells[0], (double)shape->cells[1], (double)shape->cells[2]};
    print_list(self, "grid.cells", cells, shape->dimensions);
    print_list(self, "grid.size", shape->size, shape->dimensions);
    print_list(self, "grid.origin", shape->origin, shape->dimensions);
    if (shape->kind != CARTESIAN)
        fprintf(self->text, "\ngrid.geometry = %s", shape->kind == SPHERICAL ? "spherical" : "cylindrical");
    for (int axis = 0; axis < shape->dimensions; axis++)
        if (shape->faces[axis])
            fprintf(self->text, "\ngrid.%c = graded, with checksum %08lx", "xyz"[axis],
                    crc32_z(0, (const Bytef *)shape->faces[axis], (shape->cells[axis] + 1) * sizeof(double)));
}

static bool is_wall_key(const char *key)
{
    const char *name = strrchr(key, '.') + 1;
    if (strcasestr(key, ".contact.")) return false;
    for (int face = 0; face < 6; face++)
        if (strcasecmp(name, wall_face_names[face]) == 0) return true;
    return strcasecmp(name, "all") == 0 || strcasecmp(name, "outside") == 0;
}

static void print_melting(const writer *self, const char *section)
{
    const char *key = regions_key(&self->problem->reader, section, "melting");
    double range[2];
    int count;
    if (key && run_file_numbers(self->problem->file, key, 2, range, &count) == HW_OK)
        print_list(self, key, range, count);
}

static void print_regions(const writer *self)
{
    const region_list *regions = &self->problem->regions;
    for (const region *next = regions->list; next < regions->list + regions->count; next++) {
        fprintf(self->text, "\n%s = number %d", next->section, (int)(next - regions->list) + 1);
        if (regions_key(&self->problem->reader, next->section, "box"))
            print_list(self, next->shape_key, next->box, 2 * self->problem->shape.dimensions);
        if (next->outside) print_wall(self, next->outside);
        for (int face = 0; face < 6; face++)
            if (next->walls[face]) print_wall(self, next->walls[face]);
        print_melting(self, next->section);
    }
}

/* A constant counts by its value, whatever parameters gave it. */
static void print_names(const writer *self)
{
    const heat_problem *problem = self->problem;
    int count = 0;
    uint32_t maps = 0;
    for (const statement *next = problem->reader.first; next; next = next->next) count++;
    expression *formulas = allocate(count, sizeof(expression));
    count = 0;
    for (const statement *next = problem->reader.first; next; next = next->next) {
        if (quantity_is_constant(&next->given) || next->given.flags & QUANTITY_READING) continue;
        formulas[count++] = next->as_written;
        maps |= next->given.maps;
    }
    run_file_print_parameters(problem->file, formulas, count, self->text);
    free(formulas);
    for (int map = 0; map < run_file_map_count(problem->file); map++) {
        if (!(maps >> (FIRST_MAP + map) & 1)) continue;
        fprintf(self->text, "\n%s =", run_file_map_key(problem->file, map));
        print_map(self, FIRST_MAP + map);
    }
}

char *identity_describe(const heat_problem *problem, const cell_maps *maps)
{
    char *lines;
    size_t length;
    const writer self = {problem, maps, allocated(open_memstream(&lines, &length))};
    fputs("run.solver = diffusion", self.text);
    print_grid(&self);
    for (const statement *next = problem->reader.first; next; next = next->next) {
        if (next->given.flags & QUANTITY_READING || is_wall_key(next->given.key)) continue;
        fprintf(self.text, "\n%s =", next->given.key);
        print_quantity(&self, &next->given);
    }
    for (int face = 0; face < 2 * problem->shape.dimensions; face++) print_wall(&self, &problem->walls[face]);
    print_melting(&self, "material");
    print_regions(&self);
    print_names(&self);
    if (problem->wants_peak) fputs("\noutput.fields = peak", self.text);
    fputs("\ntime.scheme =", self.text);
    run_print_squeezed(self.text, run_file_find(problem->file, "time.scheme"));
    if (problem->step > 0)
        print_list(&self, "time.step", &problem->step, 1);
    else
        fputs("\ntime.step = auto", self.text);
    return allocated(fclose(self.text) == 0 ? lines : NULL);
}

char *identity_of_statistic(const heat_problem *problem, const probe_statistic *given)
{
    char *lines;
    size_t length;
    FILE *text = allocated(open_memstream(&lines, &length));
    run_print_squeezed(text, run_file_find(problem->file, given->of.key));
    for (const statement *next = problem->reader.first; next; next = next->next)
        if (next->given.key == given->of.key) run_file_print_parameters(problem->file, &next->as_written, 1, text);
    return allocated(fclose(text) == 0 ? lines : NULL);
}
