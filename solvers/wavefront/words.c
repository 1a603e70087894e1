#include "wavefront/words.h"

#include <ctype.h>
#include <limits.h>

enum {
    LONGEST_TITLE = 24, /* in letters, of a title of one word or of equal ones */
    USUAL_BLOCK = 10,   /* as GenBank, EMBL and Swiss-Prot print sequences */
    FEWEST_BASES = 6    /* fewer may be a peptide's by chance */
};

void line_add_letter(line_shape *line, int letter)
{
    enum { BASE = 1, FOREIGN };
    static const char kinds[UCHAR_MAX + 1] = {
        ['A'] = BASE,    ['C'] = BASE,    ['G'] = BASE,    ['T'] = BASE,    ['U'] = BASE,
        ['N'] = BASE,    ['E'] = FOREIGN, ['F'] = FOREIGN, ['I'] = FOREIGN, ['J'] = FOREIGN,
        ['L'] = FOREIGN, ['O'] = FOREIGN, ['P'] = FOREIGN, ['Q'] = FOREIGN, ['Z'] = FOREIGN};
    if (!line->in_block) {
        line->uneven |= line->blocks > 0 && line->block != line->first_block;
        line->blocks++;
        line->block = 0;
        line->in_block = true;
    }
    if (line->letters++ == 0) line->capitalised = isupper(letter);
    line->block++;
    const char kind = kinds[(unsigned char)toupper(letter)];
    line->bases += kind == BASE;
    line->foreign += kind == FOREIGN;
    line->lower += islower(letter) != 0;
}

void line_end_block(line_shape *line)
{
    if (line->in_block && line->blocks == 1) {
        line->first_block = line->block;
        line->capitalised &= line->block > 1 && line->lower == line->block - 1;
    }
    line->uneven |= line->block > line->first_block; /* the last block may be short, but not long */
    line->in_block = false;
}

static bool is_nucleotides(const line_shape *line)
{
    return line->letters > 0 && line->foreign == 0 && 10 * line->bases >= 9 * line->letters;
}

static bool may_be_words(const line_shape *line)
{
    const bool usual = line->first_block == USUAL_BLOCK && line->letters >= 2 * USUAL_BLOCK;
    return line->letters > 0 && !is_nucleotides(line) && line->letters <= LONGEST_TITLE && !usual;
}

bool line_is_words(const line_shape *line, bool is_first)
{
    if (is_nucleotides(line)) return false;
    const bool all_capitalised = line->capitalised && line->blocks > 1 && line->lower == line->letters - line->blocks;
    return line->uneven || all_capitalised ||
           (may_be_words(line) && line->capitalised && (is_first || line->blocks > 1));
}

/* In a wrapped sequence only the last line is short, and all lines have the same blocks. */
static bool breaks_wrapping(const line_shape *previous, const line_shape *line, const line_shape *next)
{
    if (line->blocks > 1)
        return line->first_block != USUAL_BLOCK &&
               (line->first_block < next->first_block || line->first_block < previous->first_block);
    return is_nucleotides(next) ? line->letters < next->letters : 2 * line->letters <= next->letters;
}

/* Masking lowers the case of any stretch of a line, and keeps the line's width. */
static bool is_masked_protein(const line_shape *previous, const line_shape *line, const line_shape *next)
{
    if (is_nucleotides(previous) || is_nucleotides(next)) return false;
    const bool full_width = line->blocks == 1 && (line->letters == previous->letters || line->letters == next->letters);
    return full_width || line->letters - line->lower > line->blocks;
}

static hw_index judge(record_shape *record, const line_shape *next)
{
    const line_shape *line = &record->current, *previous = &record->previous;
    const bool suspect = may_be_words(line);
    const bool is_name = line->capitalised && previous->letters == 0 && line->letters < next->letters; /* as "Cat" */
    if (is_name || (suspect && breaks_wrapping(previous, line, next))) return line->number;
    *(is_nucleotides(line) ? &record->nucleotide_letters : &record->other_letters) += line->letters;
    if (suspect && line->foreign > 0 && !record->foreign_line) record->foreign_line = line->number;

    if (line->lower == 0)
        record->has_upper_line |= line->letters > 0;
    else if (!suspect || is_masked_protein(previous, line, next))
        record->has_lower_sequence = true;
    else if (!record->lower_line)
        record->lower_line = line->number;
    return 0;
}

hw_index record_add_line(record_shape *record, const line_shape *line)
{
    const hw_index words = judge(record, line);
    record->previous = record->current;
    record->current = *line;
    return words;
}

/* Words have letters that the DNA around them cannot have, or are the only lower case among capitals. */
hw_index record_finish(record_shape *record)
{
    const hw_index words = judge(record, &(line_shape){0});
    if (words) return words;
    const bool nucleotides =
        record->nucleotide_letters >= FEWEST_BASES &&
        (record->other_letters <= record->nucleotide_letters || record->other_letters <= LONGEST_TITLE);
    if (nucleotides && record->foreign_line) return record->foreign_line;
    return record->has_upper_line && !record->has_lower_sequence ? record->lower_line : 0;
}
