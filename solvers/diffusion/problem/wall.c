#include "diffusion/problem/wall.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const face_keys[] = {"boundary.xmin", "boundary.xmax", "boundary.ymin",
                                        "boundary.ymax", "boundary.zmin", "boundary.zmax"};
const char *const wall_kind_names[] = {"insulated", "periodic", "fixed", "flux", "convection"};
const char *const wall_face_names[6] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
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
    if (strncasecmp(*rest, "radiat", strlen("radiat")) == 0)
        return run_file_error(file, key,
                              "is not valid. Write radiation as a flux, with u in kelvin: flux 0.9*5.67e-8*(300^4 - "
                              "u^4) for an emissivity of 0.9 and surroundings at 300 K.");
    const bool is_whole_face = strncmp(key, "boundary.", strlen("boundary.")) == 0;
    return run_file_error(file, key,
                          "is not valid. Use insulated, %sfixed VALUE, flux INFLOW or convection FILM AMBIENT.",
                          is_whole_face ? "periodic, " : "");
}

static hw_status read_film(quantity_reader *reader, const char *key, wall *self, const char **rest)
{
    const run_file *file = reader->file;
    const size_t length = run_word_length(*rest);
    const char *after = *rest + length;
    if (*after == ',' && isdigit((unsigned char)after[1]) && strpbrk(after, " \t"))
        return run_file_error(file, key, "has a comma inside a number. Write numbers like 1000 and 7.5.");
    char *word = memcpy(formula_pool_allocate(reader->shape->pool, length + 1, 1), *rest, length);
    *rest += length + strspn(*rest + length, separators);
    const hw_status status = **rest ? quantity_read(reader, key, word, 0, &self->film) : HW_OK;
    if (status != HW_OK)
        return hw_error_set(status, "%s The film coefficient comes first, in brackets if it has spaces.",
                            hw_error_message());
    self->film.flags = QUANTITY_NOT_NEGATIVE;
    if (**rest && self->film.value >= 0) return HW_OK;
    return run_file_error(file, key,
                          "needs a film coefficient, which is at least 0, and then the ambient value, as in "
                          "convection 750 20.");
}

/* In "convection 5 + 2*y 20" the film would be 5, and the rest no expression. In "convection 5 + 2*y", it would be. */
static bool starts_with_operator(const char *text)
{
    return strchr("*/^", *text) || (strchr("+-", *text) && isspace((unsigned char)text[1]));
}

hw_status wall_read(quantity_reader *reader, const char *key, wall *self)
{
    const run_file *file = reader->file;
    const char *rest;
    *self = (wall){0};
    HW_TRY(read_kind(file, key, self, &rest));
    const char *name = wall_kind_names[self->kind];
    const bool takes_value = wall_passes_heat(self);
    if (self->kind == WALL_CONVECTION) HW_TRY(read_film(reader, key, self, &rest));
    if (takes_value && !*rest) return run_file_error(file, key, "needs a value, as in %s 0.", name);
    if (!takes_value && *rest) return run_file_error(file, key, "is not valid: %s takes no value.", name);
    const hw_status status = quantity_read(reader, key, takes_value ? rest : "0",
                                           self->kind == WALL_FIXED ? QUANTITY_LINEAR : 0, &self->value);
    if (self->kind != WALL_CONVECTION || !starts_with_operator(rest)) return status;
    if (status == HW_OK && quantity_is_constant(&self->value) && *rest == '-') return HW_OK;
    return run_file_error(file, key, "needs brackets around a film that has spaces, as in convection (5 + 2*y) 20.");
}

static bool is_on_axis(const geometry *shape, int face)
{
    return face == HW_XMIN && shape->kind != CARTESIAN && shape->origin[0] == 0;
}

hw_status wall_check_face(const quantity_reader *reader, const char *key, int face, const wall *self)
{
    const geometry *shape = reader->shape;
    if (face >= 2 * shape->dimensions)
        return run_file_error(reader->file, key, "names a face that a %dD grid lacks.", shape->dimensions);
    if (face < 2 && shape->kind != CARTESIAN && self->kind == WALL_PERIODIC)
        return run_file_error(reader->file, key, "cannot be met: x is the radius, which is not periodic.");
    if (!is_on_axis(shape, face) || !wall_passes_heat(self)) return HW_OK;
    return run_file_error(reader->file, key,
                          "lies at radius 0, which has no area. Leave it out, or give grid.origin an inner radius.");
}

static hw_status read_face(quantity_reader *reader, int face, const wall *all, wall *self)
{
    const bool is_named = run_file_find(reader->file, face_keys[face]);
    if (!is_named && face >= 2 * reader->shape->dimensions) return HW_OK;
    *self = *all;
    if (is_named) HW_TRY(wall_read(reader, face_keys[face], self));
    if (!is_named && is_on_axis(reader->shape, face))
        *self = (wall){.value = quantity_derive(&all->value, formula_number(reader->shape->pool, 0))};
    return wall_check_face(reader, self->value.key, face, self);
}

hw_status walls_read(quantity_reader *reader, wall walls[6])
{
    const run_file *file = reader->file;
    wall all; /* read even if every face overrides it, so that a mistake in it never goes unseen */
    HW_TRY(wall_read(reader, "boundary.all", &all));
    bool is_used = false;
    for (int face = 0; face < 2 * reader->shape->dimensions; face++) is_used |= !run_file_find(file, face_keys[face]);
    if (!is_used) reader->first = reader->last = NULL;
    for (int face = 0; face < 6; face++) HW_TRY(read_face(reader, face, &all, &walls[face]));
    for (int face = 0; face < 2 * reader->shape->dimensions; face++) {
        if (walls[face].kind != WALL_PERIODIC || walls[face ^ 1].kind == WALL_PERIODIC) continue;
        const int named = run_file_find(file, face_keys[face]) ? face : face ^ 1;
        return run_file_error(file, face_keys[named],
                              "does not match %s: opposite faces are both periodic, or neither.", face_keys[named ^ 1]);
    }
    return HW_OK;
}

wall_closure wall_closure_of(const wall *self, double conductivity, double spacing)
{
    const double resistance = spacing / (2 * conductivity), biot = self->film.value * resistance;
    switch (self->kind) {
    case WALL_FIXED: return (wall_closure){0, 1};
    case WALL_FLUX: return (wall_closure){1, resistance};
    case WALL_CONVECTION: return (wall_closure){1 / (1 + biot), 1 / (1 + 1 / biot)};
    default: return (wall_closure){1, 0};
    }
}

double wall_conductance(const wall *self, double conductivity, double spacing)
{
    if (self->kind == WALL_FLUX || conductivity == 0) return 0;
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
