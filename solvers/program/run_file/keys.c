/* Matching a run file's keys with the rules of its solver, and explaining those that match none. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_BYTES = 100, KEY_BYTES = 3 * NAME_BYTES };

static const char *after_part(const char *key)
{
    key += strcspn(key, ".");
    return key + (*key == '.');
}

static const char *last_part(const char *key)
{
    return strrchr(key, '.') + 1;
}

/* As "probes.*". */
static bool is_open(const run_key *rule)
{
    return strcmp(after_part(rule->key), "*") == 0;
}

/* As "region.*.box". */
static bool is_named(const run_key *rule)
{
    return strncmp(after_part(rule->key), "*.", 2) == 0;
}

static bool matches(const char *pattern, const char *key)
{
    for (;; pattern++, key++) {
        const size_t wanted = strcspn(pattern, "."), length = strcspn(key, ".");
        if (*pattern == '*' ? length == 0 : length != wanted || strncasecmp(pattern, key, length) != 0) return false;
        pattern += wanted;
        key += length;
        if (!*pattern || !*key) return *pattern == *key;
    }
}

static bool same_family(const run_key *rule, const char *key)
{
    return strncasecmp(rule->key, key, after_part(rule->key) - rule->key) == 0;
}

const run_key *run_rule_find(const run_key *const *tables, const char *key)
{
    for (; *tables; tables++)
        for (const run_key *rule = *tables; rule->key; rule++)
            if (same_family(rule, key) && (is_open(rule) || matches(rule->key, key))) return rule;
    return NULL;
}

/* The rule's key, with the names that `key` has in the places of its stars. */
static void fill_pattern(const run_key *rule, const char *key, char valid[KEY_BYTES])
{
    const char *name = after_part(key), *rest = after_part(name), *tail = after_part(after_part(rule->key));
    const int family = (int)(after_part(rule->key) - rule->key), fixed = (int)strcspn(tail, "*");
    if (!is_named(rule))
        snprintf(valid, KEY_BYTES, "%.*s%s", family, rule->key, is_open(rule) ? name : rule->key + family);
    else if (!*rest)
        snprintf(valid, KEY_BYTES, "%.*sNAME.%.*s%s", family, rule->key, fixed, tail, tail[fixed] ? "NAME" : "");
    else
        snprintf(valid, KEY_BYTES, "%.*s%.*s%.*s%s", family, rule->key, (int)(rest - name), name, fixed, tail,
                 !tail[fixed]        ? ""
                 : strchr(rest, '.') ? last_part(rest)
                                     : "NAME");
}

static int distance_between(const char *key, const char *valid, const run_key *rule)
{
    const int whole = 2 * hw_spelling_distance(key, valid);
    /* An open section fits any name, so it is suggested only if the section's name is nearly right. */
    if (is_open(rule)) return whole < 5 ? whole + 1 : INT_MAX;
    if (run_in_section(valid, key)) return 1;
    /* The right name in the wrong section is as likely a slip as a wrong letter. */
    const bool same_name = *last_part(rule->key) != '*' && strcasecmp(last_part(key), last_part(valid)) == 0;
    return whole > 3 && same_name ? 3 : whole;
}

/* Names that people try, which no spelling leads from to the key that they mean. */
static const struct {
    const char *tried[5], *meant, *note;
} other_names[] = {
    {{"k", "lambda", "kappa", "thermal_conductivity"}, "conductivity", ""},
    {{"density", "rho", "specific_heat", "cp", "heat_capacity"}, "capacity", ", which is density times specific heat"},
    {{"dt"}, "step", ""},
    {{"left"}, "xmin", ""},
    {{"right"}, "xmax", ""},
    {{"bottom"}, "ymin", ", or zmin if z points up"},
    {{"top"}, "ymax", ", or zmax if z points up"},
};

/* HW_OK unless the key ends in one of those, and its section has the one that is meant. */
static hw_status refuse_other_name(const run_file *file, const run_entry *entry, const run_key *const *tables)
{
    const char *key = entry->key, *name = last_part(key);
    for (size_t row = 0; row < sizeof other_names / sizeof *other_names; row++)
        for (size_t i = 0; i < sizeof other_names->tried / sizeof(char *) && other_names[row].tried[i]; i++) {
            char meant[KEY_BYTES];
            snprintf(meant, sizeof meant, "%.*s%s", (int)(name - key), key, other_names[row].meant);
            if (strcasecmp(name, other_names[row].tried[i]) == 0 && run_rule_find(tables, meant))
                return run_line_error(file, entry->line, "unknown key %.*s. Use %s%s.", run_quoted_length(key), key,
                                      meant, other_names[row].note);
        }
    return HW_OK;
}

static hw_status suggest_nearest(const run_file *file, const run_entry *entry, const run_key *const *tables)
{
    char nearest[KEY_BYTES] = "", valid[KEY_BYTES];
    int least = INT_MAX;
    for (; *tables; tables++)
        for (const run_key *rule = *tables; rule->key; rule++) {
            fill_pattern(rule, entry->key, valid);
            const int distance = distance_between(entry->key, valid, rule);
            if (distance >= least) continue;
            least = distance;
            memcpy(nearest, valid, sizeof nearest);
        }
    return run_line_error(file, entry->line, "unknown key %.*s. The nearest valid key is %s; halowave keys lists all.",
                          run_quoted_length(entry->key), entry->key, nearest);
}

/* How many dots come before the end of a key that would fit the rule but for its section's name; 0 if none would. */
static int dots_before_tail(const run_key *rule, const char *key)
{
    const size_t family = strcspn(rule->key, ".");
    if (!is_named(rule) || strncasecmp(key, rule->key, family) != 0 || isalpha((unsigned char)key[family])) return 0;
    for (int dots = 1; *(key = after_part(key)); dots++)
        if (matches(rule->key + family + strlen(".*."), key)) return dots;
    return 0;
}

static hw_status refuse_unknown(const run_file *file, const run_entry *entry, const run_key *const *tables)
{
    const char *key = entry->key;
    for (const run_key *const *table = tables; *table; table++)
        for (const run_key *rule = *table; rule->key; rule++) {
            const int dots = dots_before_tail(rule, key), family = (int)strcspn(rule->key, ".");
            if (dots > 2)
                return run_line_error(file, entry->line, "in %.*s, the name of the %.*s has a dot. Use _ or - instead.",
                                      run_quoted_length(key), key, family, rule->key);
            if (dots > 0)
                return run_line_error(file, entry->line,
                                      "in %.*s, the %.*s needs a name after a dot. Head its section [%.*s.NAME].",
                                      run_quoted_length(key), key, family, rule->key, family, rule->key);
        }
    HW_TRY(refuse_other_name(file, entry, tables));
    return suggest_nearest(file, entry, tables);
}

/* It must come back the same from a heading, and from the left of a line. */
static bool is_section_name(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)name[i]) || strchr("[]=:#;<>?*&|", name[i])) return false;
    return length <= NAME_BYTES && *name != ' ' && name[length - 1] != ' ' && !run_has_invisible(name, length);
}

/* Letter case is all that changes. */
static hw_status respell(const run_file *file, run_entry *entry, const run_key *rule)
{
    char *part = entry->key;
    for (const char *pattern = rule->key; *pattern; pattern = after_part(pattern), part += after_part(part) - part)
        if (*pattern != '*')
            memcpy(part, pattern, strcspn(pattern, "."));
        else if (is_named(rule) && !is_section_name(part, strcspn(part, ".")))
            return run_line_error(file, entry->line,
                                  "%.*s has a name that cannot be used. One has up to %d bytes, no space at either "
                                  "end, and none of [ ] = : # ; < > ? * & |.",
                                  run_quoted_length(entry->key), entry->key, NAME_BYTES);
    for (int i = 0; is_named(rule) && i < file->section_count; i++)
        if (run_in_section(entry->key, file->sections[i]))
            memcpy(entry->key, file->sections[i], strlen(file->sections[i]));
    return HW_OK;
}

static void keep_named_sections(run_file *file, const run_key *const *tables)
{
    int kept = 0;
    for (int i = 0; i < file->section_count; i++) {
        const char *key = run_file_key_at(file, file->sections[i], 0);
        if (key && is_named(run_rule_find(tables, key)))
            file->sections[kept++] = file->sections[i];
        else
            free(file->sections[i]);
    }
    file->section_count = kept;
}

hw_status run_keys_match(run_file *file, const run_key *const *tables)
{
    for (run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        const run_key *rule = run_rule_find(tables, entry->key);
        HW_TRY(rule ? respell(file, entry, rule) : refuse_unknown(file, entry, tables));
    }
    keep_named_sections(file, tables);
    return HW_OK;
}
