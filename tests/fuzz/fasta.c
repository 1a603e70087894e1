/* A sequence that is accepted has exactly the letters of its record's lines that are no comment, and no words. The file
 * is read as one record, and by each of its names. */
#include "wavefront/fasta.h"
#include "harness.h"

#include <ctype.h>

enum { TRIED_NAMES = 4 };

static const char blanks[] = " \t\v\f";

/* The name in a line that is a header, for free(); otherwise NULL. */
static char *name_in(const char *line)
{
    line += strspn(line, blanks);
    if (*line != '>') return NULL;
    line += 1 + strspn(line + 1, " \t");
    return allocated(strndup(line, strcspn(line, " \t\v\f\r\n")));
}

/* Letters that no DNA has come only in blocks of one length, of which the last may be short. */
static void require_even_blocks(const char *line)
{
    if (!strpbrk(line, "EFIJLOPQZefijlopqz")) return;
    const size_t first = strcspn(line += strspn(line, blanks), blanks);
    while (*line) {
        const size_t block = strcspn(line, blanks);
        line += block + strspn(line + block, blanks);
        REQUIRE(*line ? block == first : block <= first);
    }
}

static void compare_with_lines(const sequence *read, const char *wanted, const char *whole)
{
    char *copy = allocated(strdup(whole)), *text = copy;
    hw_index length = 0, records = 0;
    bool inside = !wanted;
    for (char *line; (line = strsep(&text, "\r\n"));) {
        char *name = name_in(line);
        if (name) records += inside = !wanted || strcmp(name, wanted) == 0;
        free(name);
        if (!inside || strchr(">;#", line[strspn(line, blanks)])) continue;
        require_even_blocks(line);
        for (const unsigned char *letter = (unsigned char *)line; *letter; letter++)
            if (!isspace(*letter)) REQUIRE(length < read->length && read->letters[length++] == toupper(*letter));
    }
    REQUIRE(length == read->length && length > 0 && records <= 1);
    free(copy);
}

static void try_record(const char *path, const char *name, const char *text)
{
    sequence read;
    const bool gzipped = strncmp(text, "\x1f\x8b", 2) == 0;
    if (accepted(fasta_read(path, name, &read)) && !gzipped)
        compare_with_lines(&read, name, text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
    free(read.letters);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = as_text(bytes, size);
    const char *path = as_file(bytes, size), *header = text;
    try_record(path, NULL, text);
    for (int tried = 0; tried < TRIED_NAMES && (header = strchr(header, '>')); tried++) {
        char *name = name_in(header++);
        try_record(path, name, text);
        free(name);
    }
    free(text);
    return 0;
}
