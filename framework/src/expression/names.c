#include "expression/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    hwi_operation operation;
} functions[] = {
    {"sin", HWI_SIN},     {"cos", HWI_COS},     {"tan", HWI_TAN},     {"asin", HWI_ASIN},   {"acos", HWI_ACOS},
    {"atan", HWI_ATAN},   {"sinh", HWI_SINH},   {"cosh", HWI_COSH},   {"tanh", HWI_TANH},   {"asinh", HWI_ASINH},
    {"acosh", HWI_ACOSH}, {"atanh", HWI_ATANH}, {"exp", HWI_EXP},     {"log", HWI_LOG},     {"ln", HWI_LOG},
    {"log2", HWI_LOG2},   {"log10", HWI_LOG10}, {"sqrt", HWI_SQRT},   {"abs", HWI_ABS},     {"sign", HWI_SIGN},
    {"floor", HWI_FLOOR}, {"ceil", HWI_CEIL},   {"round", HWI_ROUND}, {"rint", HWI_RINT},   {"erf", HWI_ERF},
    {"erfc", HWI_ERFC},   {"atan2", HWI_ATAN2}, {"pow", HWI_POWER},   {"hypot", HWI_HYPOT}, {"mod", HWI_MOD},
    {"min", HWI_MIN},     {"max", HWI_MAX},
};

enum { FUNCTIONS = sizeof functions / sizeof *functions };

/* The token's entry, which is free if the name is unknown. The hash is FNV-1a. */
static hwi_name *find_entry(const hwi_names *names, hwi_token token)
{
    uint32_t hash = 2166136261U;
    for (int i = 0; i < token.length; i++) hash = (hash ^ (unsigned char)hwi_lower_case(token.start[i])) * 16777619U;
    for (hash ^= hash >> 16;; hash++) {
        hwi_name *entry = &names->table[hash & (names->size - 1)];
        if (!entry->text || hwi_token_is(token, entry->text)) return entry;
    }
}

hw_status hwi_names_add(hwi_names *names, const char *text, hwi_name_kind kind, int index)
{
    static const char *const kinds[] = {"the constant",  "the function", "the variable", "the variable",
                                        "the parameter", "the field",    "the scalar",   "the variable",
                                        "the function",  "the variable", "the operator", "the variable"};
    const hwi_token token = hwi_token_read(text);
    const bool is_whole = token.start == text && !text[token.length];
    if (is_whole && (token.kind == HWI_TOKEN_NOT || token.kind == HWI_TOKEN_OPERATOR))
        return hw_error_set(HW_ERR_ARGUMENT, "the name %s is taken by an operator. Choose another.", text);
    if (!is_whole || token.kind != HWI_TOKEN_NAME)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "a name is made of ASCII letters, digits and _, and does not start with a digit.");
    hwi_name *entry = find_entry(names, token);
    if (entry->text)
        return hw_error_set(HW_ERR_ARGUMENT, "the name %.64s is taken by %s %.64s%s. Choose another.", text,
                            kinds[entry->kind], entry->text,
                            strcmp(text, entry->text) ? ", as names ignore letter case" : "");
    *entry = (hwi_name){text, kind, index, NULL};
    names->has_fields |= kind == HWI_NAME_FIELD;
    names->has_words |= kind == HWI_NAME_WORD;
    names->has_indexed_words |= kind == HWI_NAME_INDEXED_WORD;
    return HW_OK;
}

void hwi_names_add_default(hwi_names *names, const char *text, hwi_name_kind kind, int index)
{
    hwi_name *entry = find_entry(names, hwi_token_read(text));
    if (!entry->text) *entry = (hwi_name){text, kind, index, NULL};
    if (strcmp(entry->text, text) != 0) entry->hides = text;
}

int hwi_names_count(const char *const *list)
{
    int count = 0;
    while (list && list[count]) count++;
    return count;
}

static hw_status add_function(hwi_names *names, const hw_function *function, int index)
{
    if (!function->name || !function->expression)
        return hw_error_set(HW_ERR_ARGUMENT, "function %d lacks its name or its expression.", index);
    HW_TRY(hwi_names_add(names, function->name, HWI_NAME_GIVEN_FUNCTION, index));
    const uint32_t variables = hw_expression_variables(function->expression);
    const int least = variables ? 32 - __builtin_clz(variables) : 1;
    if (function->arguments >= least && function->arguments <= HW_EXPRESSION_MAX_VARIABLES) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT, "function %.64s is given %lld arguments, but its expression needs %d to %d.",
                        function->name, (long long)function->arguments, least, HW_EXPRESSION_MAX_VARIABLES);
}

hw_status hwi_names_create(const hw_expression_desc *desc, size_t more, hwi_names *names)
{
    const int variables = hwi_names_count(desc->variables), reserved = hwi_names_count(desc->reserved);
    if (variables > HW_EXPRESSION_MAX_VARIABLES)
        return hw_error_set(HW_ERR_ARGUMENT, "there are %d variables, but the limit is %d.", variables,
                            HW_EXPRESSION_MAX_VARIABLES);
    const size_t most = 1 + FUNCTIONS + variables + reserved + desc->parameter_count + desc->function_count + more;
    for (names->size = 1; names->size < most + most / 2;) names->size *= 2;
    if (!(names->table = calloc(names->size, sizeof *names->table))) return hwi_out_of_memory("an expression's names");
    HW_TRY(hwi_names_add(names, "pi", HWI_NAME_PI, 0));
    for (int i = 0; i < FUNCTIONS; i++)
        HW_TRY(hwi_names_add(names, functions[i].name, HWI_NAME_FUNCTION, (int)functions[i].operation));
    for (int i = 0; i < variables; i++) HW_TRY(hwi_names_add(names, desc->variables[i], HWI_NAME_VARIABLE, i));
    for (int i = 0; i < reserved; i++) {
        const hwi_name *known = hwi_names_find(names, hwi_token_read(desc->reserved[i]));
        if (!known || known->kind != HWI_NAME_VARIABLE)
            HW_TRY(hwi_names_add(names, desc->reserved[i], HWI_NAME_RESERVED, i));
    }
    for (int i = 0; i < desc->parameter_count; i++) {
        if (hwi_names_add(names, desc->parameters[i].name, HWI_NAME_PARAMETER, i) == HW_OK) continue;
        if (desc->faulty_parameter) *desc->faulty_parameter = i;
        return HW_ERR_ARGUMENT;
    }
    for (int i = 0; i < desc->function_count; i++) {
        if (add_function(names, &desc->functions[i], i) == HW_OK) continue;
        if (desc->faulty_function) *desc->faulty_function = i;
        return HW_ERR_ARGUMENT;
    }
    return HW_OK;
}

void hwi_names_release(hwi_names *names)
{
    free(names->table);
    *names = (hwi_names){0};
}

const hwi_name *hwi_names_find(const hwi_names *names, hwi_token token)
{
    const hwi_name *entry = find_entry(names, token);
    return entry->text ? entry : NULL;
}

const hwi_name *hwi_names_nearest(const hwi_names *names, hwi_token token, bool function, int most)
{
    char word[64];
    const int length = (int)hwi_min(token.length, sizeof word - 1);
    snprintf(word, sizeof word, "%.*s", length, token.start);
    const hwi_name *nearest = NULL;
    int least = (int)hwi_min(most, length / 2);
    for (const hwi_name *name = names->table; name < names->table + names->size; name++) {
        const bool is_function = name->kind == HWI_NAME_FUNCTION || name->kind == HWI_NAME_GIVEN_FUNCTION ||
                                 name->kind == HWI_NAME_CALLED_WORD;
        if (!name->text || name->kind == HWI_NAME_RESERVED || is_function != function) continue;
        const int distance = hw_spelling_distance(word, name->text);
        if (distance > least || (distance == least && nearest && strcmp(name->text, nearest->text) > 0)) continue;
        least = distance;
        nearest = name;
    }
    return nearest;
}
