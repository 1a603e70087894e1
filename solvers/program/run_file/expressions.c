/* A run file's expressions and constants, with its parameters. */
#include "program/run_file/entries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* `text` is the key's value, an end of it, or a copy of a part of it. */
static int64_t offset_in_value(const run_file *file, const char *key, const char *text)
{
    const char *value = run_file_find(file, key);
    if (!value || strlen(value) < strlen(text)) return 0;
    const char *end = value + strlen(value) - strlen(text), *found = strcmp(end, text) == 0 ? end : strstr(value, text);
    return found ? found - value : 0;
}

hw_status run_file_expression(const run_file *file, const char *key, const char *text, const char *const *variables,
                              hw_expression **expression)
{
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .text = text,
                                     .variables = variables,
                                     .reserved = file->variables,
                                     .parameters = file->parameters,
                                     .parameter_count = file->parameter_count,
                                     .text_offset = offset_in_value(file, key, text)};
    const hw_status status = hw_expression_create(&desc, expression);
    if (status == HW_ERR_ARGUMENT)
        return run_file_error(file, key, "is not a valid expression: %s", hw_error_message());
    HW_TRY(status);
    for (int i = 0; i < file->parameter_count; i++)
        file->used_parameters[i] |= hw_expression_uses_parameter(*expression, i);
    return HW_OK;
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
