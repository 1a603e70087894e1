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

static void print_section(FILE *stream, const run_file *file, const char *section, const char *prefix)
{
    fprintf(stream, "%s%s[%s]\n", ftell(stream) ? "\n" : "", prefix, section);
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++)
        if (*entry->value && run_in_section(entry->key, section))
            print_entry(stream, prefix, entry->key + strlen(section) + 1, entry->value);
}

/* A plain section, or all the named ones that start with its word. */
static void print_family(FILE *stream, const run_file *file, const char *family, bool record)
{
    if (record && strcmp(family, "restart") == 0) return;
    int named = 0;
    for (const char *section; (section = run_file_section_at(file, family, named)); named++)
        print_section(stream, file, section, "");
    if (named == 0) print_section(stream, file, family, record && strcmp(family, "tuning") == 0 ? "# " : "");
}

static char *format_text(const run_file *file, bool record)
{
    char *text;
    size_t length;
    FILE *stream = allocated(open_memstream(&text, &length));
    for (const run_entry *entry = file->entries; entry < file->entries + file->count; entry++) {
        char *family = allocated(strndup(entry->key, strcspn(entry->key, ".")));
        if (run_file_key_at(file, family, 0) == entry->key) print_family(stream, file, family, record);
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
