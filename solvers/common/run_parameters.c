/* The [parameters] section: named expressions that any value may use. */
#include "common/allocate.h"
#include "common/run_entries.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char section[] = "parameters";

/* Each is a whole value of some key that also takes a number. */
static const char *const keywords[] = {"auto", "never", "inf", "infinity", "nan", NULL};

bool run_name_listed(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (strcasecmp(*names, name) == 0) return true;
    return false;
}

bool run_text_names(const char *text, const char *name)
{
    while (text && *text) {
        size_t length = 0;
        while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.') length++;
        if (length == strlen(name) && strncasecmp(text, name, length) == 0) return true;
        text += length ? length : 1;
    }
    return false;
}

/* A parameter's name is the end of its key. */
static const char *key_of(const hw_parameter *parameter)
{
    return parameter->name - sizeof section;
}

hw_status run_parameter_error(const run_file *file, int64_t position)
{
    return run_file_error(file, key_of(&file->parameters[position]), "is not a valid parameter: %s",
                          hw_error_message());
}

static hw_status check_name(const run_file *file, const hw_parameter *parameter, const char *const *datasets)
{
    const char *name = parameter->name;
    const bool is_dataset = run_name_listed(datasets, name) && !run_name_listed(file->variables, name);
    if (!is_dataset && !run_name_listed(keywords, name)) return HW_OK;
    return run_file_error(file, key_of(parameter),
                          "is not a valid parameter: the name %s is taken by %s. Choose another.", name,
                          is_dataset ? "a dataset of the output" : "a keyword");
}

static bool is_named_anywhere(const run_file *file, const char *name)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        const bool may_be_arithmetic =
            !entry->input && entry->line != FROM_DEFAULT && !run_same_section(entry->key, "run");
        if (may_be_arithmetic && run_text_names(entry->value, name)) return true;
    }
    return false;
}

/* Any name is a valid key of this section, so a misspelt override would otherwise change nothing, unseen. */
static hw_status refuse_unused(const run_file *file, const run_entry *added)
{
    const run_entry *nearest = NULL;
    int least = INT_MAX;
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (entry->added || !run_same_section(entry->key, section)) continue;
        const int distance = hw_spelling_distance(added->key, entry->key);
        if (distance >= least) continue;
        least = distance;
        nearest = entry;
    }
    return run_line_error(file, added->line, "%.*s is not in the run file, and no value uses it. %s%.*s.",
                          run_quoted_length(added->key), added->key,
                          nearest ? "The nearest parameter is " : "Use it in a value, or leave it out",
                          nearest ? run_quoted_length(nearest->key) : 0, nearest ? nearest->key : "");
}

hw_status run_file_define_parameters(run_file *file, const char *const *variables, const char *const *datasets)
{
    const run_entry *const end = file->entries + file->count;
    file->variables = variables;
    file->parameters = allocate(file->count + 1, sizeof *file->parameters);
    for (const run_entry *entry = file->entries; entry < end; entry++)
        if (*entry->value && run_same_section(entry->key, section))
            file->parameters[file->parameter_count++] = (hw_parameter){entry->key + sizeof section, entry->value};
    for (int i = 0; i < file->parameter_count; i++) HW_TRY(check_name(file, &file->parameters[i], datasets));

    int64_t faulty;
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .variables = variables,
                                     .parameters = file->parameters,
                                     .parameter_count = file->parameter_count,
                                     .faulty_parameter = &faulty};
    const hw_status status = hw_expression_check_parameters(&desc);
    if (status != HW_OK) return faulty < 0 ? status : run_parameter_error(file, faulty);
    for (const run_entry *entry = file->entries; entry < end; entry++)
        if (entry->added && run_same_section(entry->key, section) &&
            !is_named_anywhere(file, entry->key + sizeof section))
            return refuse_unused(file, entry);
    return HW_OK;
}
