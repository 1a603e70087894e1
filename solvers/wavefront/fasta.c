#include "wavefront/fasta.h"

#include "wavefront/words.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <zlib.h>

enum { LISTED_NAMES = 10, QUOTED_BYTES = 60, KEPT_BYTES = 1024 };

/* A non-breaking space is the second of these in Latin-1, and both in UTF-8. */
enum { UTF8_LEAD = 0xc2, NO_BREAK_SPACE = 0xa0 };

typedef enum { BLANK, HEADER, COMMENT, LETTERS } line_kind;

typedef struct {
    const char *wanted; /* The record's name, or NULL for the only one. */
    sequence *sequence;
    hw_index capacity, bytes; /* Those of records that are passed over do not count. */

    /* The line so far. */
    line_kind kind;
    line_shape line;
    char start[KEPT_BYTES];
    int kept, stray, previous;

    /* The records so far. Lines are numbered from 1, so 0 means none. */
    hw_index records, second_header, picked_header, first_letters;
    char names[LISTED_NAMES * (QUOTED_BYTES + 8)];
    bool reading, is_pir;
    record_shape shape;
} reader;

static hw_status append(reader *self, int letter)
{
    sequence *sequence = self->sequence;
    if (sequence->length == SEQUENCE_LETTERS)
        return hw_error_set(HW_ERR_ARGUMENT, "is longer than the limit of %d letters.", SEQUENCE_LETTERS);
    if (sequence->length == self->capacity) {
        self->capacity = 2 * self->capacity + 4096;
        char *longer = realloc(sequence->letters, self->capacity);
        if (!longer) return hw_error_set(HW_ERR_MEMORY, "does not fit in memory.");
        sequence->letters = longer;
    }
    sequence->letters[sequence->length++] = (char)toupper(letter);
    line_add_letter(&self->line, letter);
    return HW_OK;
}

static hw_status refuse_byte(const reader *self, int byte)
{
    if (byte == NO_BREAK_SPACE)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has a non-breaking space on line %" PRId64 ", as text from a web page may. Take it out.",
                            self->line.number);
    if (!isprint(byte))
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has the byte 0x%02x on line %" PRId64 ". Save it as plain ASCII or UTF-8 "
                            "text with only letters in the sequence, or compress that with gzip.",
                            byte, self->line.number);
    const char *advice = byte == '-' || byte == '.' ? "Take the gaps of an earlier alignment out."
                         : isdigit(byte)            ? "Take the position numbers out, or start a title with '>'."
                         : byte == '>'              ? "Start each header on a line of its own."
                                                    : "A sequence holds only letters and '*'.";
    return hw_error_set(HW_ERR_ARGUMENT, "has a stray '%c' on line %" PRId64 ". %s", byte, self->line.number, advice);
}

static hw_status refuse_words(hw_index line)
{
    if (!line) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "has words on line %" PRId64 ". Put them on the header's line, after '>', or start their line "
                        "with ';'. If they are sequence, join it into one line without spaces.",
                        line);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Other formats are recognised by a line that comes before any header or letters. */
static hw_status check_format(const reader *self)
{
    static const char *const formats[][2] = {
        {"LOCUS ", "GenBank"},        {"ID   ", "EMBL or UniProt"}, {"@", "FASTQ or SAM"}, {"CLUSTAL", "Clustal"},
        {"# STOCKHOLM", "Stockholm"}, {"#NEXUS", "NEXUS"},          {"!!", "GCG"},         {"##gff", "GFF"}};
    if (self->records > 0 || self->first_letters) return HW_OK;
    for (size_t which = 0; which < sizeof formats / sizeof *formats; which++)
        if (starts_with(self->start, formats[which][0]))
            return hw_error_set(HW_ERR_ARGUMENT, "is in %s format, by line %" PRId64 ". Export or convert it as FASTA.",
                                formats[which][1], self->line.number);
    return HW_OK;
}

/* In PIR the header starts with a type, and the next line is a title. */
static bool is_pir_name(const char *name)
{
    static const char *const types[] = {"P1;", "F1;", "D1;", "DL;", "DC;", "RL;", "RC;", "N1;", "N3;", "XX;"};
    for (size_t which = 0; which < sizeof types / sizeof *types; which++)
        if (starts_with(name, types[which])) return true;
    return false;
}

static void list_name(reader *self, const char *name)
{
    const size_t used = strlen(self->names), room = sizeof self->names - used;
    if (self->records <= LISTED_NAMES)
        snprintf(self->names + used, room, "%s%.*s%s", used ? ", " : "", QUOTED_BYTES, *name ? name : "(no name)",
                 strlen(name) > QUOTED_BYTES ? "..." : "");
    else if (self->records == LISTED_NAMES + 1)
        snprintf(self->names + used, room, " and more");
}

static hw_status end_header(reader *self)
{
    const hw_index line = self->line.number;
    if (self->records == 0 && self->first_letters)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has words or letters on line %" PRId64 ", before the header on line %" PRId64
                            ". Take them out, or start their line with ';'.",
                            self->first_letters, line);
    char *name = self->start + 1 + strspn(self->start + 1, " \t");
    name[strcspn(name, " \t\v\f")] = '\0';
    if (++self->records == 2) self->second_header = line;
    list_name(self, name);
    self->reading = self->wanted ? strcmp(name, self->wanted) == 0 : self->records == 1;
    if (!self->reading) return HW_OK;
    if (self->picked_header)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has two records of that name, on lines %" PRId64 " and %" PRId64 ". Rename one.",
                            self->picked_header, line);
    self->picked_header = line;
    self->is_pir = is_pir_name(name);
    return HW_OK;
}

/* Whether a line of so many letters is a word that stands for a missing sequence, or for the end of one. */
static bool is_placeholder(const char *line, hw_index letters)
{
    static const char *const words[] = {"na", "nan", "end"};
    for (size_t which = 0; which < sizeof words / sizeof *words; which++)
        if ((size_t)letters == strlen(words[which]) && strncasecmp(line, words[which], letters) == 0) return true;
    return false;
}

static hw_status end_letters(reader *self)
{
    const hw_index line = self->line.number;
    const bool is_first = !self->first_letters;
    if (is_first) self->first_letters = line;
    if (self->is_pir)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "is in PIR format, so line %" PRId64
                            " is a title of words. Export it as FASTA, or take out "
                            "the type and ';' after '>', the title and the final '*'.",
                            self->picked_header + 1);
    line_end_block(&self->line);
    self->line.is_placeholder = is_placeholder(self->start, self->line.all.letters);
    if (line_is_words(&self->line, is_first)) return refuse_words(line);
    if (self->stray) return refuse_byte(self, self->stray);
    return refuse_words(record_add_line(&self->shape, &self->line));
}

static hw_status end_line(reader *self)
{
    self->start[self->kept] = '\0';
    HW_TRY(check_format(self));
    if (self->kind == HEADER) HW_TRY(end_header(self));
    if (self->kind == LETTERS && self->reading) HW_TRY(end_letters(self));
    self->kind = BLANK;
    self->line = (line_shape){.number = self->line.number + 1};
    self->kept = self->stray = 0;
    return HW_OK;
}

static hw_status take(reader *self, int byte)
{
    const int previous = self->previous;
    self->previous = byte;
    if (byte == '\n' && previous == '\r') return HW_OK;
    if (byte == '\r' || byte == '\n') return end_line(self);
    if (byte == 0) return refuse_byte(self, byte);
    if (self->kind == BLANK && isspace(byte)) return HW_OK;
    if (self->kind == BLANK) self->kind = byte == '>' ? HEADER : byte == ';' || byte == '#' ? COMMENT : LETTERS;
    if (self->kept < KEPT_BYTES - 1) self->start[self->kept++] = (char)byte;
    if (self->kind != LETTERS || !self->reading) return HW_OK;
    if (isalpha(byte) || byte == '*') return append(self, byte);
    if (isspace(byte))
        line_end_block(&self->line);
    else if (!isprint(byte) && byte != UTF8_LEAD)
        return refuse_byte(self, byte);
    else if (!self->stray)
        self->stray = byte;
    return HW_OK;
}

static hw_status conclude(reader *self)
{
    HW_TRY(end_line(self));
    if (self->wanted && self->records == 0)
        return hw_error_set(HW_ERR_ARGUMENT, "has no header, and so no record of that name. Give the file alone.");
    if (self->wanted && !self->picked_header)
        return hw_error_set(HW_ERR_ARGUMENT, "has no record of that name. It holds %" PRId64 " record%s: %s.",
                            self->records, self->records == 1 ? "" : "s", self->names);
    if (!self->wanted && self->records > 1)
        return hw_error_set(HW_ERR_ARGUMENT,
                            "has a second record on line %" PRId64 ". Write FILE:NAME to pick one of its %" PRId64
                            ": %s.",
                            self->second_header, self->records, self->names);
    if (self->sequence->length > 0) return refuse_words(record_finish(&self->shape));
    return hw_error_set(HW_ERR_ARGUMENT, "%s.", self->records ? "has a header but no sequence" : "is empty");
}

static hw_status refuse_size(void)
{
    return hw_error_set(
        HW_ERR_ARGUMENT,
        "has more than the limit of %d bytes of text. If it has several records, pick one as FILE:NAME.",
        SEQUENCE_FILE_BYTES);
}

static hw_status check_encoding(const unsigned char *bytes, size_t count)
{
    static const char *const packers[][2] = {
        {"BZh", "bzip2"}, {"\3757zXZ", "xz"}, {"\x28\xb5\x2f\xfd", "zstd"}, {"PK\3\4", "zip"}};
    if (count < 6) return HW_OK;
    for (size_t which = 0; which < sizeof packers / sizeof *packers; which++)
        if (memcmp(bytes, packers[which][0], strlen(packers[which][0])) == 0)
            return hw_error_set(HW_ERR_ARGUMENT, "is compressed with %s. Unpack it, or use gzip.", packers[which][1]);
    const bool marked = memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0;
    if (marked || (!bytes[0] != !bytes[1] && !bytes[2] == !bytes[0] && !bytes[3] == !bytes[1]))
        return hw_error_set(HW_ERR_ARGUMENT, "is UTF-16 text. Save it as UTF-8 or plain ASCII.");
    return HW_OK;
}

static hw_status read_all(gzFile file, reader *self)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    unsigned char bytes[1 << 14];
    int count, code;
    for (bool first = true; (count = gzread(file, bytes, sizeof bytes)) > 0; first = false) {
        if (self->reading && (self->bytes += count) > SEQUENCE_FILE_BYTES) return refuse_size();
        if (first) HW_TRY(check_encoding(bytes, count));
        const int skipped = first && count >= 3 && memcmp(bytes, byte_order_mark, 3) == 0 ? 3 : 0;
        for (int at = skipped; at < count; at++) HW_TRY(take(self, bytes[at]));
    }
    gzerror(file, &code);
    if (code == Z_ERRNO) return hw_error_set(HW_ERR_ARGUMENT, "cannot be read: %s.", strerror(errno));
    if (code != Z_OK) return hw_error_set(HW_ERR_ARGUMENT, "is a gzip file that is damaged or cut short.");
    return conclude(self);
}

hw_status fasta_read(const char *path, const char *name, sequence *read)
{
    *read = (sequence){0};
    struct stat kind;
    if (!name && stat(path, &kind) == 0 && kind.st_size > SEQUENCE_FILE_BYTES) return refuse_size();
    gzFile file = gzopen(path, "rb");
    if (!file) return hw_error_set(HW_ERR_ARGUMENT, "cannot be opened: %s.", strerror(errno));
    const hw_status status =
        read_all(file, &(reader){.wanted = name, .sequence = read, .line.number = 1, .reading = true});
    gzclose(file);
    return status;
}
