/* [probes]: points, lines of receivers, and statistics. */
#include "equations/problem/language.h"
#include "program/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

enum { MOST_ITEMS = 16, MOST_POINTS = 100000 };

/* The words and numbers of a probe that are still to be read. */
typedef struct {
    char **next, **end;
} item_list;

static hw_status refuse_form(const equation_system *self, const char *key)
{
    static const char *const points[] = {"X", "X Y", "X Y Z"};
    const char *point = points[self->dimensions - 1], *name = self->unknowns[0].name;
    return run_file_error(self->file, key,
                          "is not valid. On a %dD grid a probe is '%s at %s', '%s from %s to %s count N', or max, min, "
                          "mean or total of an expression.",
                          self->dimensions, name, point, name, point, point);
}

static bool is_word(const item_list *items, int ahead, const char *word)
{
    return items->end - items->next > ahead && strcasecmp(items->next[ahead], word) == 0;
}

static bool take_word(item_list *items, const char *word)
{
    const bool found = is_word(items, 0, word);
    items->next += found;
    return found;
}

static hw_status take_point(const equation_system *self, const char *key, item_list *items, double point[3])
{
    for (int axis = 0; axis < self->dimensions; axis++) {
        if (items->next == items->end || is_word(items, 0, "to") || is_word(items, 0, "count"))
            return refuse_form(self, key);
        HW_TRY(run_file_constant(self->file, key, *items->next++, &point[axis]));
        HW_TRY(run_file_check_inside(self->file, key, axis, system_wall_place(self, 2 * axis),
                                     system_wall_place(self, 2 * axis + 1), &point[axis]));
    }
    return HW_OK;
}

static hw_status take_line_end(const equation_system *self, item_list *items, reading *probe)
{
    double count;
    if (!take_word(items, "to")) return refuse_form(self, probe->key);
    HW_TRY(take_point(self, probe->key, items, probe->to));
    if (!take_word(items, "count") || items->next == items->end) return refuse_form(self, probe->key);
    HW_TRY(run_file_constant(self->file, probe->key, *items->next++, &count));
    if (count < 1 || count > MOST_POINTS || fabs(count - round(count)) > 1e-9 * count)
        return run_file_error(self->file, probe->key, "needs a count from 1 to %d.", MOST_POINTS);
    probe->count = llround(count);
    return HW_OK;
}

static hw_status read_points(const equation_system *self, item_list items, reading *probe)
{
    if (is_word(&items, 0, "sum") || is_word(&items, 0, "average")) return refuse_form(self, probe->key);
    const bool is_named = is_word(&items, 1, "at") || is_word(&items, 1, "from");
    if (is_named && strpbrk(*items.next, "()+-*/^'"))
        return run_file_error(
            self->file, probe->key,
            "is not valid: a point reads a field, and no expression. Write total EXPRESSION*delta(...) for that.");
    if (is_named)
        HW_TRY(system_find_field(self, probe->key, *items.next++, &probe->field));
    else if (self->field_count > 1)
        return refuse_form(self, probe->key);
    const bool is_line = take_word(&items, "from");
    if (!is_line && !take_word(&items, "at") && items.end - items.next != self->dimensions)
        return refuse_form(self, probe->key);
    HW_TRY(take_point(self, probe->key, &items, probe->from));
    if (is_line) HW_TRY(take_line_end(self, &items, probe));
    const char *name = self->unknowns[probe->field].name;
    probe->checksum = crc32(0, (const Bytef *)name, (uInt)strlen(name));
    return items.next == items.end ? HW_OK : refuse_form(self, probe->key);
}

/* What follows the statistic's name, or NULL if the text starts with none. A field may be called mean or total. */
static const char *read_kind(const char *text, reading_kind *kind)
{
    static const char *const names[] = {NULL, "max", "min", "mean", "total"};
    for (*kind = READING_TOTAL; *kind > READING_POINTS; --*kind) {
        const size_t length = strlen(names[*kind]);
        if (strncasecmp(text, names[*kind], length) != 0 || !strchr(" \t(", text[length])) continue;
        const char *rest = text + length + strspn(text + length, " \t");
        if (strncasecmp(rest, "at ", 3) != 0 && strncasecmp(rest, "from ", 5) != 0) return rest;
    }
    return NULL;
}

static hw_status read_statistic(equation_system *self, const char *text, reading *probe)
{
    run_usage usage = {0};
    char *lines;
    size_t length;
    HW_TRY(language_parse(self, probe->key, text, (text_use){.kind = TEXT_PROBE, .usage = usage}, &probe->term));
    FILE *stream = allocated(open_memstream(&lines, &length));
    run_print_squeezed(stream, run_file_find(self->file, probe->key));
    run_file_print_usage(self->file, usage, stream);
    lines = allocated(fclose(stream) == 0 ? lines : NULL);
    probe->checksum = crc32(0, (const Bytef *)lines, (uInt)length);
    free(lines);
    return HW_OK;
}

static hw_status read_probe(equation_system *self, const char *key, reading *probe)
{
    *probe = (reading){key, strchr(key, '.') + 1, .column = self->sample_width};
    HW_TRY(run_file_check_probe_name(self->file, key));
    const char *expression = read_kind(run_file_find(self->file, key), &probe->kind);
    if (expression) return read_statistic(self, expression, probe);
    char **items;
    int count;
    HW_TRY(run_file_split_list(self->file, key, MOST_ITEMS, &items, &count));
    const hw_status status = read_points(self, (item_list){items, items + count}, probe);
    free(items);
    return status;
}

hw_status system_read_probes(equation_system *self)
{
    int count = 0;
    while (run_file_key_at(self->file, "probes", count)) count++;
    self->readings = allocate(count, sizeof *self->readings);
    for (self->sample_width = 1; self->reading_count < count; self->reading_count++) {
        reading *probe = &self->readings[self->reading_count];
        HW_TRY(read_probe(self, run_file_key_at(self->file, "probes", self->reading_count), probe));
        self->sample_width += reading_width(probe);
        if (self->sample_width > MOST_POINTS + 1)
            return run_file_error(self->file, probe->key, "is over the limit of %d points in all.", MOST_POINTS);
    }
    return HW_OK;
}
