/* A program that the build runs. It writes the common explicit updates as C to the file that its argument names, so
 * that they need no compiler at run time. Updates that have the same text are written once. */
#include "diffusion/linear/update.h"

#include <stdlib.h>

enum { MOST_UPDATES = 256 };

typedef struct {
    update updates[MOST_UPDATES];
    hw_text_stage_desc descs[MOST_UPDATES];
    int count;
} update_list;

static void add(update_list *self, update_terms terms)
{
    update_compose(terms, NULL, &self->updates[self->count]);
    self->descs[self->count] = self->updates[self->count].desc;
    self->count++;
}

static void add_materials(update_list *self, update_terms terms)
{
    for (terms.source_fields = 0; terms.source_fields <= 1; terms.source_fields++)
        for (int material = 0; material < 4; material++) {
            terms.equal_spacings = material == 0;
            terms.conductances = material >= 2;
            terms.capacities = material == 3;
            add(self, terms);
        }
}

/* Axes that the grid lacks keep their order, so on a 1D grid z is first or last. */
static void add_axes(update_list *self)
{
    for (int dimensions = 1; dimensions <= 3; dimensions++)
        for (int stored = 1; stored <= dimensions; stored++)
            for (int z = dimensions == 3 ? 0 : 2; z <= 2; z++)
                if (stored > 1 || z != 1) add_materials(self, (update_terms){dimensions, stored, .z = z});
}

int main(int count, char **arguments)
{
    static update_list all;
    add_axes(&all);
    FILE *file = count == 2 ? fopen(arguments[1], "w") : NULL;
    if (!file) {
        fputs("write_kernels needs the name of a file that it can write.\n", stderr);
        return EXIT_FAILURE;
    }
    const hw_status status = hw_text_stage_write_source(all.descs, all.count, "diffusion_kernels", file);
    if (status != HW_OK) fprintf(stderr, "write_kernels: %s\n", hw_error_message());
    return fclose(file) == 0 && status == HW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
