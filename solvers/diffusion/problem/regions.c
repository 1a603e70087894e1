#include "diffusion/problem/regions.h"

#include "diffusion/problem/metric.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_BYTES = 64 };

const char *regions_key(const quantity_reader *reader, const char *section, const char *name)
{
    char key[256];
    const int length = snprintf(key, sizeof key, "%s.%s", section, name);
    if (!run_file_find(reader->file, key)) return NULL;
    return memcpy(formula_pool_allocate(reader->shape->pool, length + 1, 1), key, length);
}

int regions_find(const region_list *self, const char *name)
{
    for (int number = 0; number < self->count; number++)
        if (strcasecmp(self->list[number].name, name) == 0) return number;
    return NO_REGION;
}

/* A name goes into HDF5 paths and JSON, beside the balance's own entries. */
static hw_status check_name(const run_file *file, const region *self)
{
    static const char *const taken[] = {"stored", "source", "error", "xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
    const char *key = run_file_key_at(file, self->section, 0);
    bool is_plain = strlen(self->name) <= NAME_BYTES;
    for (const char *letter = self->name; *letter; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("_- ", *letter);
    if (!is_plain)
        return run_file_error(file, key,
                              "is in a region that needs a name of up to %d ASCII letters, digits, spaces, _ and -.",
                              NAME_BYTES);
    for (size_t entry = 0; entry < sizeof taken / sizeof *taken; entry++)
        if (strcasecmp(self->name, taken[entry]) == 0)
            return run_file_error(file, key,
                                  "is in a region whose name, %s, is taken by an entry of the heat balance. "
                                  "Choose another.",
                                  taken[entry]);
    return HW_OK;
}

/* 0.5e-3 + 10e-6 is not quite 0.51e-3, and a sliver of what lies beneath could insulate two boxes from each other. */
static double snap(const geometry *shape, int axis, double edge)
{
    const double position = (metric_to_grid(shape, axis, edge) - shape->origin[axis]) / shape->spacing[axis];
    const double face = round(position);
    if (face >= 0 && face <= (double)shape->cells[axis] && fabs(position - face) < 1e-9 + 1e-14 * face)
        return metric_face(shape, axis, (hw_index)face);
    char digits[32];
    snprintf(digits, sizeof digits, "%.14g", edge);
    return fabs(strtod(digits, NULL) - edge) < 1e-9 * shape->spacing[axis] ? strtod(digits, NULL) : edge;
}

/* An edge on or beyond a wall is left out, so that the box holds the wall itself. */
static void add_edge(const geometry *shape, int face, double edge, region *self)
{
    const int axis = face / 2;
    const double wall_at = metric_face(shape, axis, face % 2 * shape->cells[axis]);
    if (face % 2 ? edge >= wall_at : edge <= wall_at) return;
    formula_pool *pool = shape->pool;
    const char *text = face % 2 ? "a and b < c" : "a and b >= c";
    const expression along = formula_variable(pool, axis);
    self->where = FORMULA(pool, text, self->where, along, formula_number(pool, edge));
    self->on_grid = FORMULA(pool, text, self->on_grid, along, formula_number(pool, metric_to_grid(shape, axis, edge)));
}

static hw_status read_box(const quantity_reader *reader, const char *key, region *self)
{
    const geometry *shape = reader->shape;
    int count;
    HW_TRY(run_file_numbers(reader->file, key, 6, self->box, &count));
    if (count != 2 * shape->dimensions)
        return run_file_error(reader->file, key,
                              "has %d value%s, but the grid is %dD. Give the low and the high end "
                              "along each axis in turn.",
                              count, count == 1 ? "" : "s", shape->dimensions);
    self->where = self->on_grid = formula_number(shape->pool, 1);
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double low = snap(shape, axis, self->box[2 * axis]), high = snap(shape, axis, self->box[2 * axis + 1]);
        const double first = metric_face(shape, axis, 0), last = metric_face(shape, axis, shape->cells[axis]);
        if (!(low < high))
            return run_file_error(reader->file, key,
                                  "goes from %g to %g along %c. Give the low and then the high end "
                                  "along each axis in turn.",
                                  low, high, "xyz"[axis]);
        if (high <= first || low >= last)
            return run_file_error(reader->file, key, "lies outside the grid, where %c goes from %.15g to %.15g.",
                                  "xyz"[axis], first, last);
        add_edge(shape, 2 * axis, low, self);
        add_edge(shape, 2 * axis + 1, high, self);
    }
    return HW_OK;
}

static hw_status read_shape(quantity_reader *reader, region *self)
{
    const run_file *file = reader->file;
    const char *box = regions_key(reader, self->section, "box"), *where = regions_key(reader, self->section, "where");
    self->shape_key = box ? box : where;
    if (box && where) return run_file_error(file, where, "conflicts with %s. Give one of them.", box);
    if (box) return read_box(reader, box, self);
    if (!where)
        return run_file_error(file, run_file_key_at(file, self->section, 0),
                              "is in a region with no shape. Give [%s] a box or a where, or check its spelling.",
                              self->section);
    quantity condition;
    HW_TRY(quantity_read(reader, where, run_file_find(file, where), QUANTITY_STEADY | QUANTITY_LINEAR | QUANTITY_FILE,
                         &condition));
    self->where = FORMULA(reader->shape->pool, "not not a", reader->last->as_written);
    self->on_grid = metric_on_grid(reader->shape, self->where);
    return HW_OK;
}

static hw_status read_wall(quantity_reader *reader, const char *key, wall **read)
{
    if (!key) return HW_OK;
    *read = formula_pool_allocate(reader->shape->pool, 1, sizeof **read);
    HW_TRY(wall_read(reader, key, *read));
    if ((*read)->kind != WALL_PERIODIC) return HW_OK;
    return run_file_error(reader->file, key, "cannot be met: only a whole face of the grid can be periodic.");
}

static hw_status read_walls(quantity_reader *reader, const wall walls[6], region_list *all, region *self)
{
    HW_TRY(read_wall(reader, regions_key(reader, self->section, "outside"), &self->outside));
    bool has_walls = false;
    for (int face = 0; face < 6; face++) {
        const char *key = regions_key(reader, self->section, wall_face_names[face]);
        if (!key) continue;
        HW_TRY(read_wall(reader, key, &self->walls[face]));
        HW_TRY(wall_check_face(reader, key, face, self->walls[face]));
        if (self->outside)
            return run_file_error(reader->file, key, "has no effect, as the region is outside the body.");
        if (walls[face].kind == WALL_PERIODIC)
            return run_file_error(reader->file, key, "is on a periodic face, which has no wall.");
        has_walls = true;
    }
    self->account = has_walls || self->outside ? all->account_count++ : NO_REGION;
    all->has_walls |= has_walls;
    all->has_outside |= self->outside != NULL;
    return HW_OK;
}

static hw_status read_contact(quantity_reader *reader, const region_list *all, int number, const char *key,
                              contact *self)
{
    const run_file *file = reader->file;
    self->other = regions_find(all, strrchr(key, '.') + 1);
    if (self->other == NO_REGION)
        return run_file_error(file, key, "names no region: there is no [region.%.64s].", strrchr(key, '.') + 1);
    const region *own = &all->list[number], *other = &all->list[self->other];
    if (own == other) return run_file_error(file, key, "names its own region. Name the one that it touches.");
    if (own->outside || other->outside)
        return run_file_error(file, key, "involves a region that is outside the body. Use its wall's film instead.");
    HW_TRY(quantity_read(reader, key, run_file_find(file, key),
                         QUANTITY_NOT_NEGATIVE | QUANTITY_STEADY | QUANTITY_LINEAR, &self->resistance));
    for (const contact *back = other->contacts; back < other->contacts + other->contact_count; back++)
        if (back->other == number && !hw_expression_equal(back->resistance.formula, self->resistance.formula))
            return run_file_error(file, key, "differs from %s, which is the same contact. Give one of them.",
                                  back->resistance.key);
    return HW_OK;
}

static hw_status read_contacts(quantity_reader *reader, region_list *all, int number)
{
    region *self = &all->list[number];
    char section[128];
    snprintf(section, sizeof section, "%s.contact", self->section);
    int count = 0;
    while (run_file_key_at(reader->file, section, count)) count++;
    self->contacts = formula_pool_allocate(reader->shape->pool, count, sizeof *self->contacts);
    for (; self->contact_count < count; self->contact_count++)
        HW_TRY(read_contact(reader, all, number, run_file_key_at(reader->file, section, self->contact_count),
                            &self->contacts[self->contact_count]));
    all->has_contacts |= count > 0;
    return HW_OK;
}

hw_status regions_read(quantity_reader *reader, const wall walls[6], region_list *self)
{
    const run_file *file = reader->file;
    *self = (region_list){0};
    while (self->count <= MOST_REGIONS && run_file_section_at(file, "region", self->count)) self->count++;
    if (self->count > MOST_REGIONS)
        return run_file_error(file, run_file_key_at(file, run_file_section_at(file, "region", MOST_REGIONS), 0),
                              "is past the limit of %d regions. Use a map for so many parts.", MOST_REGIONS);
    self->list = formula_pool_allocate(reader->shape->pool, self->count, sizeof *self->list);
    for (int number = 0; number < self->count; number++) {
        region *next = &self->list[number];
        next->section = run_file_section_at(file, "region", number);
        next->name = strchr(next->section, '.') + 1;
        HW_TRY(check_name(file, next));
        HW_TRY(read_shape(reader, next));
        HW_TRY(read_walls(reader, walls, self, next));
    }
    for (int number = 0; number < self->count; number++) HW_TRY(read_contacts(reader, self, number));
    return HW_OK;
}
