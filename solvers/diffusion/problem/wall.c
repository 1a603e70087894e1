#include "diffusion/problem/wall.h"

#include "program/allocate.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const face_keys[] = {"boundary.xmin", "boundary.xmax", "boundary.ymin",
                                        "boundary.ymax", "boundary.zmin", "boundary.zmax"};
const char *const wall_kind_names[] = {"insulated", "periodic", "fixed", "flux", "convection"};
static const char separators[] = " \t,";

static hw_status read_kind(const run_file *file, const char *key, wall *self, const char **rest)
{
    HW_TRY(run_file_text(file, key, rest));
    for (self->kind = WALL_INSULATED; self->kind <= WALL_CONVECTION; self->kind++) {
        const size_t length = strlen(wall_kind_names[self->kind]);
        if (strncasecmp(*rest, wall_kind_names[self->kind], length) != 0 || isalpha((unsigned char)(*rest)[length]))
            continue;
        *rest += length + strspn(*rest + length, separators);
        return HW_OK;
    }
    return run_file_error(
        file, key, "is not valid. Use insulated, periodic, fixed VALUE, flux INFLOW or convection FILM AMBIENT.");
}

static hw_status read_film(const run_file *file, const char *key, wall *self, const char **rest)
{
    const size_t length = run_word_length(*rest);
    const char *after = *rest + length;
    if (*after == ',' && isdigit((unsigned char)after[1]) && strpbrk(after, " \t"))
        return run_file_error(file, key, "has a comma inside a number. Write numbers like 1000 and 7.5.");
    char *word = allocated(strndup(*rest, length));
    *rest += length + strspn(*rest + length, separators);
    const hw_status status = **rest ? run_file_constant(file, key, word, &self->film) : HW_OK;
    free(word);
    if (status != HW_OK) return hw_error_set(status, "%s The film coefficient comes first.", hw_error_message());
    if (**rest && self->film >= 0) return HW_OK;
    return run_file_error(
        file, key,
        "needs a film coefficient, which is a number of at least 0, and then the ambient value, as in "
        "convection 750 20.");
}

static hw_status read_wall(const run_file *file, const char *key, const geometry *shape, wall *self)
{
    const char *rest;
    HW_TRY(read_kind(file, key, self, &rest));
    const char *name = wall_kind_names[self->kind];
    const bool takes_value = self->kind != WALL_INSULATED && self->kind != WALL_PERIODIC;
    if (self->kind == WALL_CONVECTION) HW_TRY(read_film(file, key, self, &rest));
    if (takes_value && !*rest) return run_file_error(file, key, "needs a value, as in %s 0.", name);
    if (!takes_value && *rest) return run_file_error(file, key, "is not valid: %s takes no value.", name);
    return quantity_read(file, key, takes_value ? rest : "0", shape, 0, &self->value);
}

hw_status walls_read(const run_file *file, const geometry *shape, wall walls[6])
{
    wall all = {0}; /* read even if every face overrides it, so that a mistake in it never goes unseen */
    const hw_status status = read_wall(file, "boundary.all", shape, &all);
    quantity_release(&all.value);
    HW_TRY(status);
    for (int face = 0; face < 6; face++) {
        const char *key = run_file_find(file, face_keys[face]) ? face_keys[face] : NULL;
        if (face < 2 * shape->dimensions)
            HW_TRY(read_wall(file, key ? key : "boundary.all", shape, &walls[face]));
        else if (key)
            return run_file_error(file, key, "names a face that a %dD grid lacks.", shape->dimensions);
    }
    for (int face = 0; face < 2 * shape->dimensions; face++) {
        if (walls[face].kind != WALL_PERIODIC || walls[face ^ 1].kind == WALL_PERIODIC) continue;
        const int named = run_file_find(file, face_keys[face]) ? face : face ^ 1;
        return run_file_error(file, face_keys[named],
                              "does not match %s: opposite faces are both periodic, or neither.", face_keys[named ^ 1]);
    }
    return HW_OK;
}

wall_closure wall_closure_of(const wall *self, double conductivity, double spacing)
{
    const double resistance = spacing / (2 * conductivity), biot = self->film * resistance;
    switch (self->kind) {
    case WALL_FIXED: return (wall_closure){0, 1};
    case WALL_FLUX: return (wall_closure){1, resistance};
    case WALL_CONVECTION: return (wall_closure){1 / (1 + biot), 1 / (1 + 1 / biot)};
    default: return (wall_closure){1, 0};
    }
}

double wall_conductance(const wall *self, double conductivity, double spacing)
{
    if (self->kind == WALL_FLUX) return 0;
    return wall_closure_of(self, conductivity, spacing).gain * 2 * conductivity / (spacing * spacing);
}

hw_box wall_cells(const wall *self, const geometry *shape, int face, hw_box block)
{
    const int axis = face / 2;
    const hw_index layer = face % 2 ? shape->cells[axis] - 1 : 0;
    if (!wall_passes_heat(self) || layer < block.lo[axis] || layer >= block.hi[axis]) return (hw_box){{0}, {0}};
    block.lo[axis] = layer;
    block.hi[axis] = layer + 1;
    return block;
}
