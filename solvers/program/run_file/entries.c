/* Keeping a run file's keys, and saying where each came from. */
#include "program/run_file/entries.h"

#include "program/allocate.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MESSAGE_BYTES = 1800, QUOTED_BYTES = 160 };

run_entry *run_entry_find(const run_file *file, const char *key)
{
    for (int i = 0; i < file->count; i++)
        if (strcasecmp(file->entries[i].key, key) == 0) return &file->entries[i];
    return NULL;
}

void run_entry_add(run_file *file, const char *key, const char *value, int line)
{
    file->entries = allocated(realloc(file->entries, (file->count + 1) * sizeof *file->entries));
    file->entries[file->count++] = (run_entry){.key = allocated(strdup(key)),
                                               .value = allocated(strdup(value)),
                                               .line = line,
                                               .added = line == FROM_COMMAND_LINE};
    if (strchr(key, '.') != strrchr(key, '.')) run_section_add(file, key);
}

const char *run_entry_name(const run_entry *entry)
{
    return strchr(entry->key, '.') + 1;
}

bool run_in_section(const char *key, const char *section)
{
    const size_t length = strlen(section);
    return strncasecmp(key, section, length) == 0 && key[length] == '.';
}

int run_section_length(const run_file *file, const char *key)
{
    for (int i = 0; i < file->section_count; i++)
        if (run_in_section(key, file->sections[i])) return (int)strlen(file->sections[i]);
    return (int)strcspn(key, ".");
}

void run_section_add(run_file *file, const char *key)
{
    const char *name = strchr(key, '.') + 1;
    const size_t length = name - key + strcspn(name, ".");
    for (int i = 0; i < file->section_count; i++)
        if (strncasecmp(file->sections[i], key, length) == 0 && !file->sections[i][length]) return;
    file->sections = allocated(reallocarray(file->sections, file->section_count + 1, sizeof *file->sections));
    file->sections[file->section_count++] = allocated(strndup(key, length));
}

const char *run_file_section_at(const run_file *file, const char *family, int position)
{
    for (int i = 0; i < file->section_count; i++)
        if (run_in_section(file->sections[i], family) && position-- == 0) return file->sections[i];
    return NULL;
}

void run_file_destroy(run_file *file)
{
    if (!file) return;
    for (int i = 0; i < file->count; i++) {
        free(file->entries[i].key);
        free(file->entries[i].value);
        free(file->entries[i].written);
        free(file->entries[i].input);
    }
    free(file->entries);
    for (int i = 0; i < file->section_count; i++) free(file->sections[i]);
    free(file->sections);
    free(file->parameters.entries);
    free(file->tables.entries);
    free(file->maps.entries);
    run_tables_destroy(file->loaded);
    free(file->parameter_texts);
    free(file->variables);
    free(file->path);
    free(file);
}

const char *run_file_find(const run_file *file, const char *key)
{
    const run_entry *entry = run_entry_find(file, key);
    return entry && *entry->value ? entry->value : NULL;
}

const char *run_file_key_at(const run_file *file, const char *section, int position)
{
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (*entry->value && (!section || run_in_section(entry->key, section)) && position-- == 0) return entry->key;
    return NULL;
}

int run_quoted_length(const char *text)
{
    int length = (int)strnlen(text, QUOTED_BYTES);
    while (length > 0 && ((unsigned char)text[length] & 0xC0) == 0x80) length--;
    return length;
}

hw_status run_line_error(const run_file *file, int line, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (line > 0) return hw_error_set(HW_ERR_ARGUMENT, "%s:%d: %s", file->path, line, text);
    return hw_error_set(HW_ERR_ARGUMENT, "%s: %s", line == FROM_COMMAND_LINE ? "command line" : file->path, text);
}

hw_status run_file_error(const run_file *file, const char *key, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const run_entry *entry = run_entry_find(file, key);
    if (!entry || !*entry->value) return run_line_error(file, FROM_DEFAULT, "%s %s", key, text);
    const char *value = entry->written ? entry->written : entry->value;
    return run_line_error(file, entry->line, "%s = %.*s%s %s", entry->key, run_quoted_length(value), value,
                          strlen(value) > QUOTED_BYTES ? "..." : "", text);
}
