/* Checking a run file against the keys of its solver: unknown keys, defaults and paths. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *name_of(const char *key)
{
    return strchr(key, '.') + 1;
}

static bool is_open(const run_key *rule)
{
    return strcmp(name_of(rule->key), "*") == 0;
}

static const run_key *find_rule(const run_key *const *tables, const char *key)
{
    for (; *tables; tables++)
        for (const run_key *rule = *tables; rule->key; rule++)
            if (is_open(rule) ? run_same_section(key, rule->key) : strcasecmp(key, rule->key) == 0) return rule;
    return NULL;
}

/* The right name in the wrong section is as likely a slip as a wrong letter. */
static int distance_between(const char *key, const char *valid)
{
    const int whole = 2 * hw_spelling_distance(key, valid);
    return whole > 3 && strcasecmp(name_of(key), name_of(valid)) == 0 ? 3 : whole;
}

static hw_status refuse_unknown(const run_file *file, const run_entry *entry, const run_key *const *tables)
{
    char nearest[128] = "", valid[sizeof nearest];
    int least = INT_MAX;
    for (; *tables; tables++)
        for (const run_key *rule = *tables; rule->key; rule++) {
            snprintf(valid, sizeof valid, "%.*s%s", (int)(name_of(rule->key) - rule->key), rule->key,
                     name_of(is_open(rule) ? entry->key : rule->key));
            /* An open section fits any name, so it is suggested only if the section's name is nearly right. */
            const int distance =
                is_open(rule) ? 2 * hw_spelling_distance(entry->key, valid) + 1 : distance_between(entry->key, valid);
            if (distance >= least || (is_open(rule) && distance > 5)) continue;
            least = distance;
            memcpy(nearest, valid, sizeof nearest);
        }
    return run_line_error(file, entry->line, "unknown key %.*s. The nearest valid key is %s; halowave keys lists all.",
                          run_quoted_length(entry->key), entry->key, nearest);
}

const char *run_file_dataset_colon(const char *value)
{
    /* No expression has a division after a colon, or a colon without a question mark. */
    const char *colon = NULL;
    for (const char *next = value; (next = strstr(next, ":/")); next++) colon = next;
    return colon || strchr(value, '?') ? colon : strrchr(value, ':');
}

static bool holds_path(const run_key *rule, const char *value)
{
    if (rule->kind == KEY_FIELD) return run_file_dataset_colon(value) != NULL;
    return rule->kind == KEY_PATH || rule->kind == KEY_RECORD ||
           (rule->kind == KEY_WORD_OR_PATH && strpbrk(value, "./"));
}

static hw_status make_absolute(const run_file *file, run_entry *entry)
{
    /* A shell leaves the tilde in section.key=~/name alone, too. */
    const char *home = strncmp(entry->value, "~/", 2) == 0 ? getenv("HOME") : NULL;
    const char *slash = entry->line == FROM_COMMAND_LINE ? NULL : strrchr(file->path, '/');
    char *folder = home ? allocate_text("%s", home)
                        : allocate_text("%.*s.", slash ? (int)(slash - file->path + 1) : 0, file->path);
    char *absolute = realpath(folder, NULL);
    hw_status status = HW_OK;
    if (!absolute) {
        status = run_file_error(file, entry->key, "is relative to %s: %s.", folder, strerror(errno));
    } else if (strpbrk(absolute, "\r\n")) {
        status = run_file_error(file, entry->key, "is in a folder whose name has a line break. Rename that.");
    } else {
        entry->written = entry->value;
        entry->value = allocate_text("%s/%s", absolute[1] ? absolute : "", entry->written + (home ? 2 : 0));
    }
    free(absolute);
    free(folder);
    return status;
}

/* The colon of FILE:NAME follows the longest start of the value that is a file. NULL if that is all of it, or none. */
static const char *record_colon(const char *value)
{
    char *path = allocated(strdup(value));
    const char *colon = NULL;
    struct stat kind;
    bool found = stat(path, &kind) == 0;
    for (char *last; !found && (last = strrchr(path, ':'));) {
        *last = '\0';
        found = stat(path, &kind) == 0 && !S_ISDIR(kind.st_mode);
        if (found) colon = value + (last - path);
    }
    free(path);
    return colon;
}

static hw_status resolve_path(const run_file *file, const run_key *rule, run_entry *entry)
{
    if (*entry->value != '/') HW_TRY(make_absolute(file, entry));
    const char *colon = rule->kind == KEY_FIELD    ? run_file_dataset_colon(entry->value)
                        : rule->kind == KEY_RECORD ? record_colon(entry->value)
                                                   : NULL;
    entry->input = allocated(colon ? strndup(entry->value, colon - entry->value) : strdup(entry->value));
    return HW_OK;
}

const char *run_file_input(const run_file *file, const char *key, const char **name)
{
    const run_entry *entry = run_entry_find(file, key);
    const char *rest = entry && entry->input ? entry->value + strlen(entry->input) : "";
    *name = *rest ? rest + 1 + strspn(rest + 1, " \t") : NULL;
    return entry ? entry->input : NULL;
}

static bool same_file(const char *a, const char *b)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

hw_status run_file_spare_inputs(const run_file *file, const char *output)
{
    if (same_file(output, file->path))
        return hw_error_set(HW_ERR_ARGUMENT, "the output %s is the run file itself. Give -o another name.", output);
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (entry->input && same_file(output, entry->input))
            return run_file_error(file, entry->key, "would be overwritten by the output. Give -o another name.");
    return HW_OK;
}

const char *run_file_input_at(const run_file *file, int position, const char **key)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (!entry->input || position-- > 0) continue;
        *key = entry->key;
        return entry->input;
    }
    return NULL;
}

hw_status run_file_check_inputs(const run_file *file)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        struct stat kind;
        if (!entry->input) continue;
        if (stat(entry->input, &kind) != 0 || access(entry->input, R_OK) != 0)
            return run_file_error(file, entry->key, "cannot be opened: %s.", strerror(errno));
        if (!S_ISREG(kind.st_mode))
            return run_file_error(file, entry->key, "is not a plain file, so a job could not read it later.");
    }
    return HW_OK;
}

static void drop_alternatives(run_file *file, const run_entry *chosen, const run_key *const *tables)
{
    for (run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (entry->line > 0 && run_same_section(entry->key, chosen->key) &&
            find_rule(tables, entry->key)->kind == KEY_ALTERNATIVE)
            *entry->value = '\0';
}

static void add_default(run_file *file, const run_key *rule)
{
    run_entry *entry = run_entry_find(file, rule->key);
    if (!entry) {
        run_entry_add(file, rule->key, rule->fallback, FROM_DEFAULT);
    } else if (!*entry->value) {
        free(entry->value);
        entry->value = allocated(strdup(rule->fallback));
        entry->line = FROM_DEFAULT;
    }
}

hw_status run_file_resolve(run_file *file, const run_key *const *tables)
{
    run_entry *const end = file->entries + file->count;
    for (const run_entry *entry = file->entries; entry < end; entry++)
        if (!find_rule(tables, entry->key)) return refuse_unknown(file, entry, tables);
    for (run_entry *entry = file->entries; entry < end; entry++) {
        const run_key *rule = find_rule(tables, entry->key);
        if (!*entry->value) continue;
        if (!is_open(rule)) memcpy(entry->key, rule->key, strlen(rule->key));
        if (rule->kind == KEY_ALTERNATIVE && entry->line == FROM_COMMAND_LINE) drop_alternatives(file, entry, tables);
        if (holds_path(rule, entry->value)) HW_TRY(resolve_path(file, rule, entry));
    }
    for (; *tables; tables++)
        for (const run_key *rule = *tables; rule->key; rule++)
            if (rule->fallback) add_default(file, rule);
    return HW_OK;
}
