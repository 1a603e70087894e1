#include "program/tables/text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

void *table_allocate(size_t count, size_t size)
{
    const double bytes = (double)count * (double)size;
    if (bytes >= 0x1p20 && hw_memory_check_process(bytes, "a table") != HW_OK) return NULL;
    void *memory = calloc(count + 1, size);
    if (!memory) hw_error_set(HW_ERR_MEMORY, "out of memory for a table.");
    return memory;
}

/* Only as many bytes as the file had when it was opened, because a logger may be adding to it. */
static hw_status read_bytes(int file, char **bytes, size_t *size)
{
    struct stat kind;
    if (file < 0 || fstat(file, &kind) != 0) return hw_error_set(HW_ERR_ARGUMENT, "%s.", strerror(errno));
    if (!S_ISREG(kind.st_mode))
        return hw_error_set(HW_ERR_ARGUMENT, "it is not a plain file, which every rank could read.");
    if (kind.st_size > TABLE_BYTES)
        return hw_error_set(HW_ERR_ARGUMENT, "it is over the limit of %d MiB. Keep fewer rows or columns.",
                            TABLE_BYTES >> 20);
    if (!(*bytes = table_allocate(kind.st_size, 1))) return HW_ERR_MEMORY;
    ssize_t got = 0;
    for (*size = 0; (got = read(file, *bytes + *size, kind.st_size - *size)) > 0;) *size += got;
    return got == 0 ? HW_OK : hw_error_set(HW_ERR_ARGUMENT, "%s.", strerror(errno));
}

static hw_status decode_utf16(char **text, size_t *size)
{
    size_t room = *size / 2 * 3;
    char *decoded = table_allocate(room, 1), *from = *text, *to = decoded;
    if (!decoded) return HW_ERR_MEMORY;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    const bool whole = decoder != (iconv_t)-1 && iconv(decoder, &from, size, &to, &room) != (size_t)-1;
    if (decoder != (iconv_t)-1) iconv_close(decoder);
    free(*text);
    *text = decoded;
    *size = to - decoded;
    return whole ? HW_OK : hw_error_set(HW_ERR_ARGUMENT, "its UTF-16 cannot be decoded. Save it as CSV in UTF-8.");
}

static hw_status count_lines(const char *text, int *lines)
{
    for (*lines = 0; *text; text += *text == '\n') {
        if (++*lines > TABLE_LINES)
            return hw_error_set(HW_ERR_ARGUMENT, "it is over the limit of %d lines. Keep fewer rows.", TABLE_LINES);
        text += strcspn(text, "\r\n");
        text += *text == '\r';
    }
    return HW_OK;
}

hw_status text_read(const char *path, char **text, int *lines)
{
    size_t size = 0;
    *text = NULL;
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* a pipe would wait for its writer */
    const hw_status status = read_bytes(file, text, &size);
    if (file >= 0) close(file);
    if (!*text || status != HW_OK) return status;
    if (strncmp(*text, "\xFF\xFE", 2) == 0 || strncmp(*text, "\xFE\xFF", 2) == 0) HW_TRY(decode_utf16(text, &size));
    if (strlen(*text) < size)
        return hw_error_set(HW_ERR_ARGUMENT, "it is binary, as a workbook or an archive is. Save it as CSV in UTF-8.");
    return count_lines(*text, lines);
}

int text_space_length(const char *text)
{
    if (*text != '\xC2' && *text != '\xE2') return *text == ' ' || *text == '\t' || *text == '\n';
    if (strncmp(text, "\xC2\xA0", 2) == 0) return 2;
    return strncmp(text, "\xE2\x80\xAF", 3) == 0 || strncmp(text, "\xE2\x80\x89", 3) == 0 ? 3 : 0;
}

/* The next character in lower case. A byte that is not UTF-8 gives the replacement character. */
enum { REPLACEMENT = 0xFFFD };

static wint_t take_character(const char **text)
{
    static locale_t unicode;
    if (!unicode) unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t usual = uselocale(unicode);
    wchar_t character;
    const size_t bytes = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    const bool valid = bytes >= 1 && bytes <= 4 && character <= 0x10FFFF;
    const wint_t lower = valid ? towlower(character) : REPLACEMENT;
    uselocale(usual);
    *text += valid ? bytes : 1;
    return lower;
}

text_excerpt text_show(const char *cell)
{
    text_excerpt shown = {""};
    char *end = shown.text;
    while (*cell && end < shown.text + sizeof shown.text - sizeof "four...") {
        const char *start = cell;
        const wint_t character = take_character(&cell);
        if (character < ' ' || character == REPLACEMENT)
            *end++ = character == '\n' || character == '\t' ? ' ' : '?';
        else
            end = mempcpy(end, start, cell - start);
    }
    if (*cell) memcpy(end, "...", sizeof "...");
    return shown;
}

static const char *skip_joiners(const char *text)
{
    while (text_space_length(text) || *text == '_') text += *text == '_' ? 1 : text_space_length(text);
    return text;
}

int text_match(const char *cell, const char *name)
{
    if (strcmp(cell, name) == 0) return MATCH_EXACT;
    /* NumPy writes its header as a comment. */
    if (*cell == '#' && *name != '#') cell++;
    while (*(name = skip_joiners(name)))
        if (!*(cell = skip_joiners(cell)) || take_character(&cell) != take_character(&name)) return MATCH_NONE;
    const char *rest = skip_joiners(cell);
    if (!*rest) return MATCH_LETTERS;
    const bool unit = strchr("([{,/", *rest) || strncmp(rest, "\xC2\xB0", 2) == 0 || *rest == '\xB0' ||
                      (rest > cell && strncmp(rest, "in ", 3) == 0);
    return unit ? MATCH_WITHOUT_UNIT : MATCH_NONE;
}
