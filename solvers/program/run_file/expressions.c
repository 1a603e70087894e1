/* A run file's expressions and constants, with the names that it defines. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* `text` is the key's value, an end of it, or a copy of a part of it. */
static int64_t offset_in_value(const run_file *file, const char *key, const char *text)
{
    const char *value = run_file_find(file, key);
    if (!value || strlen(value) < strlen(text)) return 0;
    const char *end = value + strlen(value) - strlen(text), *found = strcmp(end, text) == 0 ? end : strstr(value, text);
    return found ? found - value : 0;
}

/* The position of a name in a list, or -1. */
static int position_of(const char *name, const char *const *names)
{
    for (int i = 0; names && names[i]; i++)
        if (strcasecmp(name, names[i]) == 0) return i;
    return -1;
}

/* A map that the text uses and the descriptor does not offer, or NULL. */
static const char *map_not_offered(const run_file *file, hw_expression_desc desc)
{
    const char *const *offered = desc.variables, *found = NULL;
    desc.variables = file->variables;
    hw_expression *expression;
    if (file->maps.count == 0 || hw_expression_create(&desc, &expression) != HW_OK) return NULL;
    for (int i = file->variable_count; file->variables[i] && !found; i++)
        if (hw_expression_uses(expression, i) && position_of(file->variables[i], offered) < 0)
            found = file->variables[i];
    hw_expression_destroy(expression);
    return found;
}

static hw_status refuse_expression(const run_file *file, const char *key, const hw_expression_desc *desc)
{
    char *reason = allocated(strdup(hw_error_message()));
    const char *map = map_not_offered(file, *desc);
    const hw_status status = map ? run_file_error(file, key, "uses the map %s, but this key cannot use a map.", map)
                                 : run_file_error(file, key, "is not a valid expression: %s", reason);
    free(reason);
    return status;
}

static void mark_used(const run_file *file, const hw_expression *expression, const char *const *variables)
{
    for (int i = 0; i < file->parameters.count; i++)
        file->parameters.entries[i]->used |= hw_expression_uses_parameter(expression, i);
    for (int i = 0; i < file->tables.count; i++)
        file->tables.entries[i]->used |= hw_expression_uses_function(expression, i);
    for (int i = 0; i < file->maps.count; i++)
        file->maps.entries[i]->used |=
            hw_expression_uses(expression, position_of(run_file_map_name(file, i), variables));
}

/* The tables must be loaded. */
static hw_expression_desc describe(const run_file *file, const char *key, const char *text)
{
    return (hw_expression_desc){.size = sizeof(hw_expression_desc),
                                .text = text,
                                .parameters = file->parameter_texts,
                                .parameter_count = file->parameters.count,
                                .text_offset = offset_in_value(file, key, text),
                                .functions = file->loaded ? file->loaded->functions : NULL,
                                .function_count = file->loaded ? file->loaded->count : 0};
}

hw_status run_file_expression(const run_file *file, const char *key, const char *text, const char *const *variables,
                              hw_expression **expression)
{
    *expression = NULL;
    HW_TRY(run_tables_load(file));
    hw_expression_desc desc = describe(file, key, text);
    desc.variables = variables;
    desc.reserved = file->variables;
    const hw_status status = hw_expression_create(&desc, expression);
    if (status == HW_OK) mark_used(file, *expression, variables);
    return status == HW_ERR_ARGUMENT ? refuse_expression(file, key, &desc) : status;
}

hw_status run_file_offer_names(const run_file *file, hw_expression_desc *desc)
{
    HW_TRY(run_tables_load(file));
    *desc = describe(file, "", "");
    return HW_OK;
}

void run_file_note_usage(const run_file *file, const run_usage usage)
{
    for (int i = 0; i < file->parameters.count; i++) file->parameters.entries[i]->used |= usage[i];
    for (int i = 0; i < file->tables.count; i++) file->tables.entries[i]->used |= usage[file->parameters.count + i];
}

hw_status run_file_term(const run_file *file, const char *key, const char *text, hw_graph *graph, hw_language language,
                        run_usage usage, int *node)
{
    HW_TRY(run_tables_load(file));
    const hw_expression_desc desc = describe(file, key, text);
    language.size = sizeof language;
    language.used_parameters = usage;
    language.used_functions = usage + file->parameters.count;
    const hw_status status = hw_graph_parse(graph, &desc, &language, node);
    run_file_note_usage(file, usage);
    if (status != HW_ERR_ARGUMENT) return status;
    return run_file_error(file, key, "is not a valid expression: %s", hw_error_message());
}

void run_file_use_map(const run_file *file, int position)
{
    file->maps.entries[position]->used = true;
}

hw_status run_file_constant(const run_file *file, const char *key, const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end) {
        hw_expression *expression;
        HW_TRY(run_file_expression(file, key, text, NULL, &expression));
        *value = hw_expression_value(expression, NULL);
        hw_expression_destroy(expression);
    }
    if (isfinite(*value)) return HW_OK;
    if (text == run_file_find(file, key)) return run_file_error(file, key, "is not a finite number.");
    return run_file_error(file, key, "has '%.*s', which is not a finite number.", run_quoted_length(text), text);
}
