#include "program/inspect/captions.h"

#include "program/plot/chart.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char blanks[] = " \t";

caption caption_format(const char *format, ...)
{
    caption result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

caption caption_label(const char *name, const char *units)
{
    return *units ? caption_format("%s%s(%s)", name, *name ? " " : "", units) : caption_format("%s", name);
}

static caption look_up(const run_file *settings, const char *key, const hw_array *dataset, const char *attribute,
                       const char *fallback)
{
    const char *given = key ? run_file_find(settings, key) : NULL;
    char *stored = hw_array_attribute(dataset, attribute);
    const caption found = caption_format("%s", given ? given : stored && *stored ? stored : fallback);
    free(stored);
    return found;
}

caption_quantity caption_of_dataset(const hw_reader *file, const run_file *settings, const hw_array *dataset)
{
    const hw_array *peak_of = inspect_peak_of(file, settings, dataset);
    if (peak_of) dataset = peak_of;
    const bool is_main = dataset == inspect_main_field(file, settings);
    caption_quantity quantity = {
        look_up(settings, is_main ? "output.label" : NULL, dataset, "long_name", dataset->name),
        look_up(settings, is_main ? "output.units" : NULL, dataset, "units", "")};
    if (peak_of) quantity.name = caption_format("peak %s", quantity.name.text);
    return quantity;
}

/* The length of `text` without an "in REGION" at its end. */
static size_t without_region(const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 1; text[at - 1]; at++)
        if (strchr(" \t)", text[at - 1]) && strncasecmp(text + at, "in", 2) == 0 && strspn(text + at + 2, blanks) > 0)
            length = at;
    while (length > 0 && strchr(blanks, text[length - 1])) length--;
    return length;
}

/* The length of what comes before an "at" or a "from"; 0 without either. */
static size_t before_place(const char *text)
{
    for (size_t length = strcspn(text, blanks); text[length];) {
        const char *word = text + length + strspn(text + length, blanks);
        const size_t letters = strcspn(word, blanks);
        if ((letters == 2 && strncasecmp(word, "at", 2) == 0) || (letters == 4 && strncasecmp(word, "from", 4) == 0))
            return length;
        length = (size_t)(word - text) + letters;
    }
    return 0;
}

static caption unless_field(const char *expression, size_t length, const char *field)
{
    const bool is_field = length == strlen(field) && strncasecmp(expression, field, length) == 0;
    return caption_format("%.*s", is_field ? 0 : (int)length, expression);
}

caption caption_of_probe(const char *definition, const char *field)
{
    if (before_place(definition) > 0) return unless_field(definition, before_place(definition), field);
    static const char *const reductions[] = {"total", "max", "min", "mean"};
    for (size_t which = 0; which < sizeof reductions / sizeof *reductions; which++) {
        const size_t word = strlen(reductions[which]);
        /* A bracket straight after the word makes a function, in the position of a point. */
        if (strncasecmp(definition, reductions[which], word) != 0 || strspn(definition + word, blanks) == 0) continue;
        const char *expression = definition + word + strspn(definition + word, blanks);
        const size_t length = without_region(expression);
        return which > 0 ? unless_field(expression, length, field)
                         : caption_format("total %.*s", (int)length, expression);
    }
    return (caption){""};
}

caption caption_of_measure(const hw_reader *file, const run_file *settings, const hw_array *series)
{
    const char *name = inspect_probe_name(series);
    const char *definition = name ? run_file_find(settings, caption_format("probes.%s", name).text) : NULL;
    const hw_array *field = inspect_main_field(file, settings);
    return caption_of_probe(definition ? definition : "", field ? field->name : "u");
}

const hw_array *caption_measured_field(const hw_reader *file, const run_file *settings, const caption *measure)
{
    const hw_array *field = *measure->text ? hw_reader_find(file, measure->text) : inspect_main_field(file, settings);
    return field && !inspect_is_coordinate(field) ? field : NULL;
}

/* A unit is chosen for numbers from `from` upwards, in metres or seconds. With `from` negative, only a user chooses it.
 */
typedef struct {
    const char *name;
    double size, from;
} known_unit;

static const known_unit *const known_units[] = {[CAPTION_LENGTH] = (const known_unit[]){{"nm", 1e-9, 0},
                                                                                        {"\u00b5m", 1e-6, 1e-6},
                                                                                        {"mm", 1e-3, 1e-3},
                                                                                        {"m", 1, 0.2},
                                                                                        {"km", 1e3, 1e4},
                                                                                        {"um", 1e-6, -1},
                                                                                        {"\u03bcm", 1e-6, -1},
                                                                                        {"cm", 1e-2, -1},
                                                                                        {0}},
                                                [CAPTION_TIME] = (const known_unit[]){{"ps", 1e-12, 0},
                                                                                      {"ns", 1e-9, 1e-9},
                                                                                      {"\u00b5s", 1e-6, 1e-6},
                                                                                      {"ms", 1e-3, 1e-3},
                                                                                      {"s", 1, 0.2},
                                                                                      {"h", 3600, 1e4},
                                                                                      {"days", 86400, 4e5},
                                                                                      {"years", 31557600, 1e8},
                                                                                      {"us", 1e-6, -1},
                                                                                      {"\u03bcs", 1e-6, -1},
                                                                                      {"min", 60, -1},
                                                                                      {"d", 86400, -1},
                                                                                      {0}}};

/* 0 for an unknown one. */
static double size_of_unit(caption_dimension dimension, const char *name)
{
    const known_unit *unit = known_units[dimension];
    while (unit->name && strcmp(unit->name, name) != 0) unit++;
    return unit->size;
}

hw_status caption_choose_unit(const run_file *settings, caption_dimension dimension, const hw_array *coordinates,
                              const char *wanted, double largest, caption_unit *unit)
{
    const bool is_length = dimension == CAPTION_LENGTH;
    const caption stored =
        look_up(settings, is_length ? "output.length_units" : "output.time_units", coordinates, "units", "");
    const double size = size_of_unit(dimension, stored.text);
    *unit = (caption_unit){wanted ? caption_format("%s", wanted) : stored, 1};
    for (const known_unit *known = known_units[dimension]; known->name && !wanted && size == 1 && largest > 0; known++)
        if (known->from >= 0 && largest >= known->from * (1 - 1e-9))
            *unit = (caption_unit){caption_format("%s", known->name), known->size};
    if (!wanted || !*stored.text || strcmp(wanted, stored.text) == 0) return HW_OK;
    unit->size = size_of_unit(dimension, wanted) / size;
    if (isnormal(unit->size)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "cannot convert the output's %s to %s. The units that convert are %s.",
                        stored.text, wanted,
                        is_length ? "nm, um, mm, cm, m and km" : "ps, ns, us, ms, s, min, h, days and years");
}

static caption state(const char *name, chart_number number, const caption_unit *unit)
{
    return caption_format("%s = %s%s%s", name, number.text, *unit->name.text ? " " : "", unit->name.text);
}

caption caption_value(const char *name, double stored, const caption_unit *unit)
{
    const int figures = unit->size > 1 ? 4 : 6; /* a round number of seconds is none in days */
    return state(name, chart_format_number(stored / unit->size, figures), unit);
}

caption caption_place(const char *name, double stored, double slack, const caption_unit *unit)
{
    enum { FEWEST = 3, MOST = 15 };
    const double place = stored / unit->size;
    double rounded = place;
    for (int figures = FEWEST; figures <= MOST; figures++) {
        rounded = strtod(caption_format("%.*g", figures, place).text, NULL);
        if (fabs(rounded - place) <= slack / unit->size) break;
    }
    return state(name, chart_format_number(rounded, MOST), unit);
}
