/* From a resolved run file back to INI text. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <stdlib.h>
#include <string.h>

static void print_entry(FILE *stream, const char *prefix, const char *name, const char *value)
{
    const bool quoted =
        value[run_before_comment(value)] || strchr("\"'", *value) || run_has_invisible(value, strlen(value));
    fprintf(stream, "%s%s = %s", prefix, name, quoted ? "\"" : "");
    for (; *value; value++) {
        if (quoted && *value == '"') fputc('"', stream);
        fputc(*value, stream);
    }
    fputs(quoted ? "\"\n" : "\n", stream);
}

static bool is_printed(const run_entry *entry, bool record)
{
    return *entry->value && (record || entry->line != FROM_DEFAULT);
}

static void print_section(FILE *stream, const run_file *file, const char *section, const char *prefix, bool record)
{
    fprintf(stream, "%s%s[%s]\n", ftell(stream) ? "\n" : "", prefix, section);
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (is_printed(entry, record) && run_in_section(entry->key, section))
            print_entry(stream, prefix, entry->key + strlen(section) + 1, entry->value);
}

/* A plain section, or all the named ones that start with its word. */
static void print_family(FILE *stream, const run_file *file, const char *family, bool record)
{
    if (record && strcmp(family, "restart") == 0) return;
    int named = 0;
    for (const char *section; (section = run_file_section_at(file, family, named)); named++)
        print_section(stream, file, section, "", record);
    if (named == 0) print_section(stream, file, family, record && strcmp(family, "tuning") == 0 ? "# " : "", record);
}

static char *format_text(const run_file *file, bool record)
{
    char *text;
    size_t length;
    FILE *stream = allocated(open_memstream(&text, &length));
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        char *family = allocated(strndup(entry->key, strcspn(entry->key, ".")));
        const run_entry *first = file->entries;
        while (first <= entry && !(is_printed(first, record) && run_in_section(first->key, family))) first++;
        if (first == entry) print_family(stream, file, family, record);
        free(family);
    }
    return allocated(fclose(stream) == 0 ? text : NULL);
}

char *run_file_format(const run_file *file)
{
    return format_text(file, false);
}

char *run_file_record(const run_file *file)
{
    return format_text(file, true);
}

run_file *run_file_recorded_tuning(const char *path, const char *record)
{
    const char *line = record ? strstr(record, "# [tuning]\n") : NULL;
    char *text = allocate(line ? strlen(line) + 1 : 1, 1), *end = text;
    for (size_t length; line && strncmp(line, "# ", 2) == 0; line += length) {
        length = strcspn(line, "\n");
        length += line[length] != '\0';
        end = mempcpy(end, line + 2, length - 2);
    }
    run_file *tuning;
    run_file_parse(path, text, &tuning); /* which keeps the lines before any mistake */
    free(text);
    return tuning;
}
