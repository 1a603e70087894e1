/* The [parameters] section: named expressions that any value may use. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <limits.h>
#include <strings.h>

static const char section[] = "parameters";

/* Each already has a meaning as the whole value of some key that takes a number. */
static const char *const keywords[] = {"auto", "never", "inf", "infinity", "nan", NULL};

/* A parameter's name is the end of its key. */
static const char *key_of(const hw_parameter *parameter)
{
    return parameter->name - sizeof section;
}

void run_file_define_parameters(run_file *file, const char *const *variables)
{
    file->variables = variables;
    file->parameters = allocate(file->count + 1, sizeof *file->parameters);
    file->used_parameters = allocate(file->count + 1, sizeof *file->used_parameters);
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (*entry->value && run_same_section(entry->key, section))
            file->parameters[file->parameter_count++] = (hw_parameter){entry->key + sizeof section, entry->value};
}

static hw_status refuse_names(const run_file *file, const char *const *names, const char *owner)
{
    for (; names && *names; names++)
        for (int i = 0; i < file->parameter_count; i++)
            if (strcasecmp(file->parameters[i].name, *names) == 0)
                return run_file_error(file, key_of(&file->parameters[i]),
                                      "is not a valid parameter: the name %s is taken by %s. Choose another.", *names,
                                      owner);
    return HW_OK;
}

hw_status run_file_check_parameters(const run_file *file, const char *const *datasets)
{
    HW_TRY(refuse_names(file, keywords, "a keyword"));
    HW_TRY(refuse_names(file, datasets, "a dataset of the output"));
    int64_t faulty;
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .variables = file->variables,
                                     .parameters = file->parameters,
                                     .parameter_count = file->parameter_count,
                                     .faulty_parameter = &faulty};
    const hw_status status = hw_expression_check_parameters(&desc);
    if (status == HW_OK || faulty < 0) return status;
    return run_file_error(file, key_of(&file->parameters[faulty]), "is not a valid parameter: %s", hw_error_message());
}

static bool is_used(const run_file *file, const run_entry *entry)
{
    for (int i = 0; i < file->parameter_count; i++)
        if (key_of(&file->parameters[i]) == entry->key) return file->used_parameters[i];
    return false;
}

static hw_status refuse_unused(const run_file *file, const char *key)
{
    const char *nearest = NULL;
    int least = INT_MAX;
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (entry->added || !run_same_section(entry->key, section)) continue;
        const int distance = hw_spelling_distance(key, entry->key);
        if (distance >= least) continue;
        least = distance;
        nearest = entry->key;
    }
    return run_line_error(
        file, FROM_COMMAND_LINE, "%.*s is not in the run file, and no value uses it. %s%.80s.", run_quoted_length(key),
        key, nearest ? "The nearest one there is " : "Use it in a value, or leave it out", nearest ? nearest : "");
}

hw_status run_file_check_added_parameters(const run_file *file)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (entry->added && run_same_section(entry->key, section) && !is_used(file, entry))
            return refuse_unused(file, entry->key);
    return HW_OK;
}
