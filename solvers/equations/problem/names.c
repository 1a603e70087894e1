/* The names that a run file of equations gives. */
#include "equations/problem/language.h"

#include <string.h>
#include <strings.h>

static hw_status check_field_name(const equation_system *system, const unknown *field)
{
    static const char *const taken[] = {"time", HW_PROBES_GROUP, HW_HISTORY_GROUP, "auto", "never", NULL};
    const char *names[LANGUAGE_WORDS + 1] = {NULL}, *name = field->name;
    for (int i = 0; i < LANGUAGE_WORDS; i++) names[i] = language_words[i].name;
    const hw_expression_desc desc = {
        .size = sizeof desc, .variables = names, .parameters = &(hw_parameter){name, "0"}, .parameter_count = 1};
    if (hw_expression_check_parameters(&desc) != HW_OK)
        return run_file_error(system->file, field->key, "is not a valid field: %s", hw_error_message());
    bool is_taken = *name == '_' || strlen(name) > 64;
    for (int i = 0; taken[i]; i++) is_taken |= strcasecmp(name, taken[i]) == 0;
    if (!is_taken) return HW_OK;
    return run_file_error(
        system->file, field->key,
        "is not a valid field: the output cannot use that name. Choose another, of up to 64 letters.");
}

static hw_status check_defined_name(const equation_system *system, const char *key)
{
    const char *name = strchr(key, '.') + 1;
    for (int i = 0; i < LANGUAGE_WORDS + system->field_count; i++) {
        const char *other = i < LANGUAGE_WORDS ? language_words[i].name : system->unknowns[i - LANGUAGE_WORDS].name;
        if (strcasecmp(name, other) != 0) continue;
        return run_file_error(system->file, key, "is not valid: the name %s is taken by the %s %s%s. Choose another.",
                              name, i < LANGUAGE_WORDS ? "operator" : "field", other,
                              strcmp(name, other) ? ", as names ignore letter case" : "");
    }
    return HW_OK;
}

static hw_status check_parameter(equation_system *system, const char *key)
{
    run_usage usage = {0};
    int term;
    return language_parse(system, key, run_file_find(system->file, key),
                          (text_use){.kind = TEXT_PARAMETER, .usage = usage}, &term);
}

hw_status language_check_names(equation_system *system)
{
    static const char *const sections[] = {"parameters", "tables", "maps"};
    const char *key;
    for (int i = 0; i < system->field_count; i++) HW_TRY(check_field_name(system, &system->unknowns[i]));
    for (int section = 0; section < 3; section++)
        for (int i = 0; (key = run_file_key_at(system->file, sections[section], i)); i++)
            HW_TRY(check_defined_name(system, key));
    for (int i = 0; (key = run_file_key_at(system->file, "parameters", i)); i++) HW_TRY(check_parameter(system, key));
    return HW_OK;
}
