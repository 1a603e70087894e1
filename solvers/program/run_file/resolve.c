/* Checking a run file against the keys of its solver: alternatives, defaults and paths. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

const char *run_file_dataset_colon(const char *value)
{
    /* No expression has a division after a colon, or a colon without a question mark. */
    const char *colon = NULL;
    for (const char *next = value; (next = strstr(next, ":/")); next++) colon = next;
    return colon || strchr(value, '?') ? colon : strrchr(value, ':');
}

/* Such a file holds one array, and no expression has one of these endings. */
static bool has_array_ending(const char *value)
{
    const char *dot = strrchr(value, '.');
    return dot && (strcasecmp(dot, ".tif") == 0 || strcasecmp(dot, ".tiff") == 0 || strcasecmp(dot, ".npy") == 0);
}

/* Rows have spaces or commas. They start no path, and their only letter after a point is that of 1.e3. */
static bool names_table_file(const char *value)
{
    for (const char *dot = value; (dot = strchr(dot, '.')); dot++) {
        const bool exponent = tolower((unsigned char)dot[1]) == 'e' && !isalpha((unsigned char)dot[2]);
        if (isalpha((unsigned char)dot[1]) && !exponent) return true;
    }
    return !strpbrk(value, " \t,") || strchr("/~", value[strspn(value, ".")]);
}

static bool holds_path(run_key_kind kind, const char *value)
{
    if (kind == KEY_TABLE) return names_table_file(value);
    if (kind == KEY_FIELD) return has_array_ending(value) || run_file_dataset_colon(value);
    return kind == KEY_PATH || kind == KEY_RECORD || (kind == KEY_WORD_OR_PATH && strpbrk(value, "./"));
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

/* Where the path ends, or NULL at the end of the value.
 * Only the disk tells the dataset in maps.h5:/scan.tif from the file at 12:30/scan.tif. */
static const char *path_end(run_key_kind kind, const char *value)
{
    if (kind == KEY_FIELD && !has_array_ending(value)) return run_file_dataset_colon(value);
    const char *colon = kind == KEY_FIELD || kind == KEY_RECORD || kind == KEY_TABLE ? record_colon(value) : NULL;
    return colon || kind != KEY_TABLE ? colon : value + table_length_before_options(value);
}

static hw_status resolve_path(const run_file *file, run_key_kind kind, run_entry *entry)
{
    if (*entry->value != '/') HW_TRY(make_absolute(file, entry));
    const char *end = path_end(kind, entry->value);
    entry->input = allocated(end ? strndup(entry->value, end - entry->value) : strdup(entry->value));
    return HW_OK;
}

const char *run_file_input(const run_file *file, const char *key, const char **name)
{
    const run_entry *entry = run_entry_find(file, key);
    const char *rest = entry && entry->input ? entry->value + strlen(entry->input) : "";
    *name = *rest ? rest + 1 + strspn(rest + 1, " \t") : NULL;
    return entry ? entry->input : NULL;
}

bool run_file_names_map(const run_file *file, const char *key)
{
    const run_entry *entry = run_entry_find(file, key);
    return entry && entry->input;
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
    const int section = run_section_length(file, chosen->key);
    for (run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (entry->line > 0 && strncmp(entry->key, chosen->key, section + 1) == 0 &&
            run_rule_find(tables, entry->key)->kind == KEY_ALTERNATIVE)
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
    HW_TRY(run_keys_match(file, tables));
    for (run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        if (!*entry->value) continue;
        const run_key_kind kind =
            run_in_section(entry->key, "maps") ? KEY_FIELD : run_rule_find(tables, entry->key)->kind;
        if (kind == KEY_ALTERNATIVE && entry->line == FROM_COMMAND_LINE) drop_alternatives(file, entry, tables);
        if (holds_path(kind, entry->value)) HW_TRY(resolve_path(file, kind, entry));
    }
    for (; *tables; tables++)
        for (const run_key *rule = *tables; rule->key; rule++)
            if (rule->fallback) add_default(file, rule);
    return HW_OK;
}
