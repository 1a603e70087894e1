/* The names that a run file defines for its expressions: [parameters], [tables] and [maps]. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *section, *noun;
} kinds[] = {{"parameters", "parameter"}, {"tables", "table"}, {"maps", "map"}};

enum { KINDS = sizeof kinds / sizeof *kinds };

/* Each already has a meaning as the whole value of some key that takes a number. */
static const char *const keywords[] = {"auto", "never", "inf", "infinity", "nan", NULL};

/* The position in `kinds`, or -1 if the entry defines no name. */
static int kind_of(const run_entry *entry)
{
    for (int kind = 0; kind < KINDS; kind++)
        if (run_in_section(entry->key, kinds[kind].section)) return kind;
    return -1;
}

static run_definitions collect(const run_file *file, const char *section)
{
    run_definitions found = {.entries = allocate(file->count, sizeof(run_entry *))};
    for (run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (*entry->value && run_in_section(entry->key, section)) found.entries[found.count++] = entry;
    return found;
}

void run_file_define_names(run_file *file, const char *const *variables)
{
    file->parameters = collect(file, "parameters");
    file->tables = collect(file, "tables");
    file->maps = collect(file, "maps");
    file->loaded = allocate(1, sizeof *file->loaded);
    file->loaded->tables = allocate(file->tables.count, sizeof(table_function *));
    file->loaded->functions = allocate(file->tables.count, sizeof(hw_function));
    file->parameter_texts = allocate(file->parameters.count, sizeof *file->parameter_texts);
    for (int i = 0; i < file->parameters.count; i++)
        file->parameter_texts[i] =
            (hw_parameter){run_entry_name(file->parameters.entries[i]), file->parameters.entries[i]->value};
    while (variables && variables[file->variable_count]) file->variable_count++;
    file->variables = allocate(file->variable_count + file->maps.count + 1, sizeof *file->variables);
    for (int i = 0; i < file->variable_count; i++) file->variables[i] = variables[i];
    for (int i = 0; i < file->maps.count; i++) file->variables[file->variable_count + i] = run_file_map_name(file, i);
}

int run_file_map_count(const run_file *file)
{
    return file->maps.count;
}

const char *run_file_map_key(const run_file *file, int position)
{
    return file->maps.entries[position]->key;
}

const char *run_file_map_name(const run_file *file, int position)
{
    return run_entry_name(file->maps.entries[position]);
}

static hw_status refuse_taken(const run_file *file, const run_entry *entry, const char *name, const char *owner)
{
    return run_file_error(file, entry->key, "is not a valid %s: the name %s is taken by %s. Choose another.",
                          kinds[kind_of(entry)].noun, name, owner);
}

static hw_status refuse_among(const run_file *file, const run_entry *entry, const char *const *names, const char *owner)
{
    for (; names && *names; names++)
        if (strcasecmp(run_entry_name(entry), *names) == 0) return refuse_taken(file, entry, *names, owner);
    return HW_OK;
}

/* The library knows which names are well formed and not its own, and says so of a parameter. */
static hw_status check_with_library(const run_file *file, const run_entry *entry)
{
    const char **variables = allocate(file->variable_count + 1, sizeof *variables);
    memcpy(variables, file->variables, file->variable_count * sizeof *variables);
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .variables = variables,
                                     .parameters = &(hw_parameter){run_entry_name(entry), "0"},
                                     .parameter_count = 1};
    const hw_status status = hw_expression_check_parameters(&desc);
    free(variables);
    if (status != HW_ERR_ARGUMENT) return status;
    return run_file_error(file, entry->key, "is not a valid %s: %s", kinds[kind_of(entry)].noun, hw_error_message());
}

static hw_status check_name(const run_file *file, const run_entry *entry, const char *const *datasets)
{
    HW_TRY(refuse_among(file, entry, keywords, "a keyword"));
    HW_TRY(refuse_among(file, entry, datasets, "a dataset of the output"));
    for (const run_entry *earlier = file->entries; earlier < entry; earlier++)
        if (*earlier->value && strcasecmp(run_entry_name(earlier), run_entry_name(entry)) == 0 && kind_of(earlier) >= 0)
            return refuse_taken(file, entry, run_entry_name(entry), earlier->key);
    return check_with_library(file, entry);
}

static hw_status check_maps(const run_file *file)
{
    if (file->maps.count > RUN_FILE_MAPS)
        return run_file_error(file, run_file_map_key(file, RUN_FILE_MAPS), "is over the limit of %d maps.",
                              RUN_FILE_MAPS);
    for (int i = 0; i < file->maps.count; i++)
        if (!file->maps.entries[i]->input)
            return run_file_error(file, run_file_map_key(file, i),
                                  "names no map. Write FILE.tif, FILE.npy, FILE.h5:/name or FILE.nc:/name. An "
                                  "expression belongs under [parameters].");
    return HW_OK;
}

hw_status run_file_check_parameters(const run_file *file)
{
    int64_t faulty;
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .variables = file->variables,
                                     .parameters = file->parameter_texts,
                                     .parameter_count = file->parameters.count,
                                     .faulty_parameter = &faulty,
                                     .functions = file->loaded->functions,
                                     .function_count = file->loaded->count};
    const hw_status status = hw_expression_check_parameters(&desc);
    if (status == HW_OK || faulty < 0) return status;
    return run_file_error(file, file->parameters.entries[faulty]->key, "is not a valid parameter: %s",
                          hw_error_message());
}

hw_status run_file_check_names(const run_file *file, const char *const *datasets)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (*entry->value && kind_of(entry) >= 0) HW_TRY(check_name(file, entry, datasets));
    HW_TRY(check_maps(file));
    return run_tables_load(file);
}

static hw_status refuse_unused(const run_file *file, const char *key)
{
    const char *nearest = NULL;
    int least = INT_MAX;
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (entry->added || kind_of(entry) < 0) continue;
        const int distance = hw_spelling_distance(key, entry->key);
        if (distance >= least) continue;
        least = distance;
        nearest = entry->key;
    }
    return run_line_error(
        file, FROM_COMMAND_LINE, "%.*s is not in the run file, and no value uses it. %s%.80s.", run_quoted_length(key),
        key, nearest ? "The nearest one there is " : "Use it in a value, or leave it out", nearest ? nearest : "");
}

hw_status run_file_check_added_names(const run_file *file)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (entry->added && kind_of(entry) >= 0 && !entry->used) return refuse_unused(file, entry->key);
    return HW_OK;
}
