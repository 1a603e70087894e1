#include "diffusion/problem/probe_list.h"

#include "diffusion/problem/metric.h"
#include "program/run_file/grid.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static hw_status place_point(const quantity_reader *reader, probe_point *probe)
{
    const geometry *shape = reader->shape;
    for (int axis = 0; axis < shape->dimensions; axis++) {
        const double low = metric_face(shape, axis, 0), high = metric_face(shape, axis, shape->cells[axis]);
        HW_TRY(run_file_check_inside(reader->file, probe->key, axis, low, high, &probe->at[axis]));
        probe->at[axis] = metric_to_grid(shape, axis, probe->at[axis]);
    }
    return HW_OK;
}

/* What follows the statistic's name, or NULL if the text starts with none. */
static const char *read_kind(const char *text, statistic_kind *kind)
{
    static const char *const names[] = {"max", "min", "mean", "total"};
    for (*kind = PROBE_MAX; *kind <= PROBE_TOTAL; ++*kind) {
        const size_t length = strlen(names[*kind]);
        if (strncasecmp(text, names[*kind], length) == 0 && strchr(" \t(", text[length]))
            return text + length + strspn(text + length, " \t");
    }
    return NULL;
}

static const char *find_in(const char *text)
{
    for (const char *next = text; *next; next++)
        if (isblank((unsigned char)*next) && strncasecmp(next + 1, "in", 2) == 0 && isblank((unsigned char)next[3]))
            return next;
    return NULL;
}

static hw_status read_statistic(quantity_reader *reader, const region_list *regions, const char *key, const char *text,
                                probe_statistic *self)
{
    const run_file *file = reader->file;
    const char *in = find_in(text), *name = in ? in + 3 + strspn(in + 3, " \t") : NULL;
    if (!*text) return run_file_error(file, key, "needs an expression, as in max u.");
    self->region = in ? regions_find(regions, name) : NO_REGION;
    if (in && self->region == NO_REGION)
        return run_file_error(file, key, "names no region: there is no [region.%.64s].", name);
    if (in && regions->list[self->region].outside)
        return run_file_error(file, key, "names a region that is outside the body, where u has no value.");
    if (in) text = memcpy(formula_pool_allocate(reader->shape->pool, in - text + 1, 1), text, in - text);
    return quantity_read(reader, key, text, QUANTITY_READING, &self->of);
}

/* max(0.1, 0.2) is a point in 1D, and max(u) is a statistic. */
static hw_status read_probe(quantity_reader *reader, const region_list *regions, int column, probe_list *self)
{
    const char *key = run_file_key_at(reader->file, "probes", column);
    self->names[column] = strchr(key, '.') + 1;
    HW_TRY(run_file_check_probe_name(reader->file, key));
    probe_point point = {key, column, {0}};
    const hw_status status = run_file_point(reader->file, key, reader->shape->dimensions, point.at);
    if (status == HW_OK) {
        self->points[self->point_count] = point;
        return place_point(reader, &self->points[self->point_count++]);
    }
    probe_statistic *statistic = &self->statistics[self->statistic_count++];
    statistic->column = column;
    const char *rest = read_kind(run_file_find(reader->file, key), &statistic->kind);
    if (rest) return read_statistic(reader, regions, key, rest, statistic);
    if (!isalpha((unsigned char)*run_file_find(reader->file, key))) return status;
    return hw_error_set(status, "%s A probe is a point, or max, min, mean or total of an expression.",
                        hw_error_message());
}

hw_status probe_list_read(quantity_reader *reader, const region_list *regions, probe_list *self)
{
    formula_pool *pool = reader->shape->pool;
    *self = (probe_list){0};
    while (run_file_key_at(reader->file, "probes", self->count)) self->count++;
    self->names = formula_pool_allocate(pool, self->count, sizeof *self->names);
    self->points = formula_pool_allocate(pool, self->count, sizeof *self->points);
    self->statistics = formula_pool_allocate(pool, self->count, sizeof *self->statistics);
    for (int column = 0; column < self->count; column++) HW_TRY(read_probe(reader, regions, column, self));
    return HW_OK;
}
