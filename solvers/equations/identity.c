#include "equations/identity.h"

#include "program/allocate.h"

#include <inttypes.h>

static void print_axes(FILE *text, const char *key, const double *values, int count)
{
    fprintf(text, "\n%s =", key);
    for (int axis = 0; axis < count; axis++) run_print_number(text, values[axis]);
}

static void print_value(FILE *text, const equation_system *system, const char *key)
{
    run_print_squeezed(text, key ? run_file_find(system->file, key) : "0");
}

static void print_unknown(FILE *text, const equation_system *system, int number)
{
    const unknown *own = &system->unknowns[number];
    fprintf(text, "\ninitial.%s =", own->name);
    if (own->initial_key && run_file_names_map(system->file, own->initial_key))
        fputs(" a map", text);
    else
        print_value(text, system, own->initial_key);
    if (number >= system->field_count) return;
    fprintf(text, "\n%s.%s%s =", system->method == METHOD_UPDATES ? "updates" : "equations", own->name,
            system->method == METHOD_UPDATES ? ""
            : own->partner < 0               ? "'"
                                             : "''");
    print_value(text, system, own->key);
    if (system->method == METHOD_UPDATES) fprintf(text, " as update %d", number + 1);
    for (int face = 0; face < 2 * system->dimensions; face++) {
        fprintf(text, "\nboundary.%s.%c%s =", own->name, "xyz"[face / 2], face % 2 ? "max" : "min");
        print_value(text, system, own->edges[face].key);
    }
}

char *system_identity(const equation_system *system, const uint64_t *checksums)
{
    const hw_grid_desc *grid = &system->grid;
    char *lines;
    size_t length;
    FILE *text = allocated(open_memstream(&lines, &length));
    fputs("run.solver = equations", text);
    print_axes(text, "grid.cells", (double[]){(double)grid->cells[0], (double)grid->cells[1], (double)grid->cells[2]},
               system->dimensions);
    print_axes(text, "grid.size", grid->extent, system->dimensions);
    print_axes(text, "grid.origin", grid->origin, system->dimensions);
    fprintf(text, "\ngrid.order = %d\ngrid.precision = %s", system->order,
            system->type == HW_F32 ? "single" : "double");
    for (int i = 0; i < system->unknown_count; i++) print_unknown(text, system, i);
    run_file_print_usage(system->file, system->usage, text);
    for (int i = 0; i < system->map_count; i++)
        if (system->maps[i].key && system->maps[i].is_used)
            fprintf(text, "\nthe map of %s = checksum %016" PRIx64, system->maps[i].key, checksums[i]);
    if (system->wants_peaks) fputs("\noutput.fields = peak", text);
    if (system->method != METHOD_UPDATES) fprintf(text, "\ntime.scheme = %s", time_method_names[system->method]);
    if (system->step > 0)
        print_axes(text, "time.step", &system->step, 1);
    else
        fputs("\ntime.step = auto", text);
    return allocated(fclose(text) == 0 ? lines : NULL);
}
