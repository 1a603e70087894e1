/* From INI text and command-line words to a run file's entries. */
#include "program/allocate.h"
#include "program/run_file/entries.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t";
static const char byte_order_mark[] = "\xEF\xBB\xBF";

typedef struct {
    run_file *file;
    const char *rest;
    char text[RUN_LINE_BYTES + 1]; /* the current line */
    char *section;                 /* the last heading */
    int line;
} parser;

hw_status run_file_read(const char *path, char **text)
{
    *text = allocate(RUN_FILE_BYTES + 2, 1);
    FILE *stream = fopen(path, "rb");
    const size_t length = stream ? fread(*text, 1, RUN_FILE_BYTES + 1, stream) : 0;
    hw_status status = HW_OK;
    if (!stream || ferror(stream))
        status = hw_error_set(HW_ERR_ARGUMENT, "cannot read the run file %s: %s.", path, strerror(errno));
    else if (strlen(*text) < length)
        status = hw_error_set(HW_ERR_ARGUMENT, "%s is binary or UTF-16. A run file is INI text, saved as UTF-8.", path);
    else if (length > RUN_FILE_BYTES)
        status = hw_error_set(HW_ERR_ARGUMENT, "%s is larger than 1 MiB, the limit for a run file.", path);
    if (stream) fclose(stream);
    if (status == HW_OK) return HW_OK;
    free(*text);
    *text = NULL;
    return status;
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) text[--length] = '\0';
    return text + strspn(text, blanks);
}

static bool only_comment(const char *text)
{
    return strchr("#;", text[strspn(text, blanks)]) != NULL; /* also matches the terminator */
}

bool run_has_invisible(const char *text, size_t length)
{
    static const char *const ranges[][2] = {
        {"\xC2\xA0", "\xC2\xA0"},         /* no-break space */
        {"\xC2\xAD", "\xC2\xAD"},         /* soft hyphen */
        {"\xE2\x80\x80", "\xE2\x80\x8F"}, /* typeset and zero-width spaces */
        {"\xE2\x80\xA8", "\xE2\x80\xAF"}, /* marks of direction, and the narrow no-break space */
        {"\xE3\x80\x80", "\xE3\x80\x80"}, /* ideographic space */
        {byte_order_mark, byte_order_mark},
    };
    for (const char *at = text; at < text + length; at++)
        for (size_t i = 0; (unsigned char)*at > '~' && i < sizeof ranges / sizeof *ranges; i++) {
            const size_t bytes = strlen(ranges[i][0]);
            if (strncmp(at, ranges[i][0], bytes) >= 0 && strncmp(at, ranges[i][1], bytes) <= 0) return true;
        }
    return false;
}

size_t run_before_comment(const char *text)
{
    size_t length = 0;
    while (text[length] && !(strchr("#;", text[length]) && (length == 0 || strchr(blanks, text[length - 1])))) length++;
    return length;
}

/* Strip quotes in place; a doubled quote stands for itself. False unless they close and end the value. */
static bool unquote(char *text)
{
    const char quote = *text;
    for (const char *from = text + 1; *from; *text++ = *from++)
        if (*from == quote && *++from != quote) {
            *text = '\0';
            return only_comment(from);
        }
    return false;
}

/* The name in a heading such as [Region.Die] keeps its letter case. */
static char *spell_section(const char *text, size_t length)
{
    char *copy = allocated(strndup(text, length)), *name = copy, *family = strsep(&name, ".");
    for (char *letter = family; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    char *section = allocate_text("%s%s%s", trim(family), name ? "." : "", name ? trim(name) : "");
    free(copy);
    return section;
}

static hw_status add_line(run_file *file, const char *key, char *value, int line)
{
    const run_entry *earlier = run_entry_find(file, key);
    if (key[0] == '.') return run_line_error(file, line, "%s stands before any [section] heading.", key + 1);
    if (earlier) return run_line_error(file, line, "%s is repeated: line %d sets it already.", key, earlier->line);
    if (file->count == RUN_FILE_KEYS) return run_line_error(file, line, "the limit is %d keys.", RUN_FILE_KEYS);
    if (*value != '"' && *value != '\'')
        value[run_before_comment(value)] = '\0';
    else if (!unquote(value))
        return run_line_error(file, line, "the quotes of %s must enclose its whole value.", key);
    value = trim(value);
    if (!*value) return run_line_error(file, line, "%s has no value. Give one or take the line out.", key);
    run_entry_add(file, key, value, line);
    return HW_OK;
}

static hw_status take_pair(parser *state, const char *name, char *value)
{
    if (strpbrk(name, "<>?*&|"))
        return run_line_error(state->file, state->line,
                              "this seems to continue the line above, but a value must be on one line.");
    char *key = allocate_text("%s.%s", state->section ? state->section : "", name);
    const hw_status status = add_line(state->file, key, value, state->line);
    free(key);
    return status;
}

static hw_status take_heading(parser *state, const char *text, size_t length)
{
    free(state->section);
    state->section = spell_section(text, length);
    if (strchr(state->section, '.')) run_section_add(state->file, state->section);
    if (state->file->section_count <= RUN_FILE_KEYS) return HW_OK;
    return run_line_error(state->file, state->line, "the limit is %d sections.", RUN_FILE_KEYS);
}

static hw_status check_line(const parser *state, const char *line)
{
    /* Text pasted from a web page has these, and any other message would show a line that looks right. */
    if (run_has_invisible(line, strcspn(line, "#;\"'")))
        return run_line_error(state->file, state->line,
                              "there is a non-breaking space or another invisible character. Retype the line.");
    const char *bracket = line[strspn(line, blanks)] == '[' ? strchr(line, ']') : NULL;
    if (!bracket || only_comment(bracket + 1)) return HW_OK;
    return run_line_error(state->file, state->line, "a [section] heading needs a line of its own.");
}

static hw_status read_line(parser *state)
{
    /* Files that were joined with cat have one of these at the start of each part. */
    if (strncmp(state->rest, byte_order_mark, strlen(byte_order_mark)) == 0) state->rest += strlen(byte_order_mark);
    const size_t length = strcspn(state->rest, "\r\n");
    state->line++;
    if (length > RUN_LINE_BYTES)
        return run_line_error(state->file, state->line, "the limit for a line is %d bytes.", RUN_LINE_BYTES);
    snprintf(state->text, sizeof state->text, "%.*s", (int)length, state->rest);
    state->rest += length;
    state->rest += *state->rest == '\r';
    state->rest += *state->rest == '\n';
    return check_line(state, state->text);
}

/* The bracket that ends a heading or the separator that ends a key. NULL if a comment or the line's end comes first. */
static char *end_of_name(char *start)
{
    const char *const marks = *start == '[' ? "]" : "=:";
    for (char *at = start; *at && !(isspace((unsigned char)at[0]) && at[1] == ';'); at++)
        if (strchr(marks, *at)) return at;
    return NULL;
}

static hw_status take_line(parser *state)
{
    char *start = trim(state->text);
    while (isspace((unsigned char)*start)) start++;
    if (only_comment(start)) return HW_OK;
    char *end = end_of_name(start);
    if (!end)
        return run_line_error(state->file, state->line,
                              "expected [section], key = value on one line, or a comment that starts with # or ;.");
    if (*start == '[') return take_heading(state, start + 1, end - start - 1);
    *end = '\0';
    return take_pair(state, trim(start), trim(end + 1));
}

hw_status run_file_parse(const char *path, const char *text, run_file **file)
{
    *file = allocate(1, sizeof **file);
    (*file)->entries = allocate(1, sizeof *(*file)->entries); /* so that even an empty file has an end */
    (*file)->path = allocated(strdup(path));
    parser state = {.file = *file, .rest = text};
    hw_status status = HW_OK;
    while (status == HW_OK && *state.rest) {
        status = read_line(&state);
        if (status == HW_OK) status = take_line(&state);
    }
    free(state.section);
    return status;
}

static hw_status set_from_command_line(run_file *file, const char *key, const char *value)
{
    if (strlen(value) > RUN_LINE_BYTES / 2)
        return run_line_error(file, FROM_COMMAND_LINE, "%s is over the limit of %d bytes.", key, RUN_LINE_BYTES / 2);
    run_entry *entry = run_entry_find(file, key);
    if (entry) {
        free(entry->value);
        entry->value = allocated(strdup(value));
        entry->line = FROM_COMMAND_LINE;
        return HW_OK;
    }
    if (file->count >= RUN_FILE_KEYS)
        return run_line_error(file, FROM_COMMAND_LINE, "the limit is %d keys.", RUN_FILE_KEYS);
    run_entry_add(file, key, value, FROM_COMMAND_LINE);
    return HW_OK;
}

hw_status run_file_override(run_file *file, const char *assignment)
{
    const size_t dot = strcspn(assignment, "."), equals = strcspn(assignment, "=");
    if (dot > equals || !assignment[equals])
        return run_line_error(file, FROM_COMMAND_LINE,
                              "'%s' is not of the form section.key=value. Quote a value that has spaces, as in "
                              "'grid.cells=64 64'.",
                              assignment);
    char *copy = allocated(strdup(assignment));
    for (char *letter = copy; (letter = strpbrk(letter, "\r\n"));) *letter = ' ';
    copy[equals] = '\0';
    char *key = spell_section(copy, equals);
    const hw_status status = set_from_command_line(file, key, trim(copy + equals + 1));
    free(key);
    free(copy);
    return status;
}
