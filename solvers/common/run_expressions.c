/* A run file's expressions and constants, with its parameters. */
#include "common/allocate.h"
#include "common/run_entries.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const no_variables[] = {NULL};

static int count_names(const char *const *names)
{
    int count = 0;
    while (names[count]) count++;
    return count;
}

/* The key's variables, then the solver's others, so that a message can say that one of those is out of place. */
static void list_variables(const run_file *file, const char *const *variables, const char **all)
{
    int count = count_names(variables);
    memcpy(all, variables, (count + 1) * sizeof *all);
    for (const char *const *name = file->variables; name && *name && count < HW_EXPRESSION_MAX_VARIABLES; name++) {
        if (run_name_listed(variables, *name)) continue;
        all[count++] = *name;
        all[count] = NULL;
    }
}

/* `text` is the key's value, an end of it, or a copy of a part of it. */
static int64_t offset_in_value(const run_file *file, const char *key, const char *text)
{
    const char *value = run_file_find(file, key);
    if (!value || strlen(value) < strlen(text)) return 0;
    const char *end = value + strlen(value) - strlen(text), *found = end == text ? end : strstr(value, text);
    return found ? found - value : 0;
}

static hw_status refuse_variable(const run_file *file, const char *key, const char *name, const char *const *allowed)
{
    const char *through = run_text_names(run_file_find(file, key), name) ? "" : " through a parameter";
    if (!*allowed) return run_file_error(file, key, "uses %s%s, but must be a constant.", name, through);
    char list[HW_EXPRESSION_MAX_VARIABLES * 16] = "";
    for (int i = 0; allowed[i]; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%.8s",
                 i == 0           ? ""
                 : allowed[i + 1] ? ", "
                                  : " and ",
                 allowed[i]);
    return run_file_error(file, key, "uses %s%s, but may depend only on %s.", name, through, list);
}

hw_status run_file_expression(const run_file *file, const char *key, const char *text, const char *const *variables,
                              hw_expression **expression)
{
    const char *all[HW_EXPRESSION_MAX_VARIABLES + 1];
    list_variables(file, variables, all);
    int64_t faulty;
    const hw_expression_desc desc = {.size = sizeof desc,
                                     .text = text,
                                     .variables = all,
                                     .parameters = file->parameters,
                                     .parameter_count = file->parameter_count,
                                     .text_offset = offset_in_value(file, key, text),
                                     .faulty_parameter = &faulty};
    const hw_status status = hw_expression_create(&desc, expression);
    if (status == HW_ERR_ARGUMENT && faulty >= 0) return run_parameter_error(file, faulty);
    if (status == HW_ERR_ARGUMENT)
        return run_file_error(file, key, "is not a valid expression: %s", hw_error_message());
    HW_TRY(status);
    for (int variable = count_names(variables); all[variable]; variable++) {
        if (!hw_expression_uses(*expression, variable)) continue;
        hw_expression_destroy(*expression);
        *expression = NULL;
        return refuse_variable(file, key, all[variable], variables);
    }
    return HW_OK;
}

hw_status run_file_constant(const run_file *file, const char *key, const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end) {
        hw_expression *expression;
        HW_TRY(run_file_expression(file, key, text, no_variables, &expression));
        *value = hw_expression_value(expression, NULL);
        hw_expression_destroy(expression);
    }
    if (isfinite(*value)) return HW_OK;
    if (text == run_file_find(file, key)) return run_file_error(file, key, "is not a finite number.");
    return run_file_error(file, key, "has '%.*s', which is not a finite number.", run_quoted_length(text), text);
}

void run_print_number(FILE *stream, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    fprintf(stream, strtod(digits, NULL) == number ? " %.15g" : " %.17g", number);
}

void run_print_squeezed(FILE *stream, const char *text)
{
    fputc(' ', stream);
    for (; *text; text++)
        if (!isspace((unsigned char)*text)) fputc(tolower((unsigned char)*text), stream);
}

static void print_parameter(FILE *stream, const hw_parameter *parameter)
{
    fputs("\nparameters.", stream);
    for (const char *letter = parameter->name; *letter; letter++) fputc(tolower((unsigned char)*letter), stream);
    fputs(" =", stream);
    char *end;
    const double number = strtod(parameter->text, &end);
    if (*end)
        run_print_squeezed(stream, parameter->text);
    else
        run_print_number(stream, number);
}

void run_file_print_parameters(const run_file *file, const hw_expression *const *expressions, int count, FILE *stream)
{
    for (int parameter = 0; parameter < file->parameter_count; parameter++) {
        bool used = false;
        for (int i = 0; i < count; i++)
            used |= expressions[i] && hw_expression_uses_parameter(expressions[i], parameter);
        if (used) print_parameter(stream, &file->parameters[parameter]);
    }
}
