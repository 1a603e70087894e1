#include "wavefront/words.h"

#include <ctype.h>
#include <limits.h>

enum {
    LONGEST_TITLE = 24, /* in letters, of a title of one word or of equal ones */
    LONGEST_WORD = 15,  /* that is at all common */
    WIDEST_WRAP = 120,  /* that programs use */
    USUAL_BLOCK = 10,   /* as GenBank, EMBL and Swiss-Prot print sequences */
    FEWEST_BASES = 6,   /* fewer may be a peptide's by chance */
    SHORTEST_REPEAT = 4 /* three make a Roman numeral, as in HindIII */
};

static void count_letter(letter_counts *counts, int letter, int run)
{
    enum { BASE = 1, FOREIGN };
    static const char kinds[UCHAR_MAX + 1] = {
        ['A'] = BASE,    ['C'] = BASE,    ['G'] = BASE,    ['T'] = BASE,    ['U'] = BASE,
        ['N'] = BASE,    ['E'] = FOREIGN, ['F'] = FOREIGN, ['I'] = FOREIGN, ['J'] = FOREIGN,
        ['L'] = FOREIGN, ['O'] = FOREIGN, ['P'] = FOREIGN, ['Q'] = FOREIGN, ['Z'] = FOREIGN};
    const char kind = kinds[(unsigned char)toupper(letter)];
    counts->bases += kind == BASE;
    counts->foreign += kind == FOREIGN;
    counts->lower += islower(letter) != 0;
    counts->capitalised = islower(letter) && counts->letters > 0 && counts->lower == counts->letters &&
                          (counts->letters == 1 || counts->capitalised);
    counts->repeats |= run == SHORTEST_REPEAT;
    counts->letters++;
}

void line_add_letter(line_shape *line, int letter)
{
    if (!line->in_block) {
        line->uneven |= line->blocks > 0 && line->block.letters != line->first_block;
        line->blocks++;
        line->block = (letter_counts){0};
        line->last_letter = 0;
        line->in_block = true;
    }
    line->run = letter == line->last_letter ? line->run + 1 : 1;
    line->last_letter = letter;
    count_letter(&line->block, letter, line->run);
}

static bool is_nucleotides(const letter_counts *counts)
{
    return counts->letters > 0 && counts->foreign == 0 && 10 * counts->bases >= 9 * counts->letters;
}

void line_end_block(line_shape *line)
{
    if (!line->in_block) return;
    const letter_counts *block = &line->block;
    if (line->blocks == 1) {
        line->first_block = block->letters;
        line->capitalised = block->capitalised;
    }
    line->uneven |= block->letters > line->first_block; /* the last block may be short, but not long */
    if (is_nucleotides(block)) line->nucleotide_letters += block->letters;
    line->all.letters += block->letters;
    line->all.bases += block->bases;
    line->all.foreign += block->foreign;
    line->all.lower += block->lower;
    line->all.repeats |= block->repeats;
    line->in_block = false;
}

static bool is_short(const line_shape *line)
{
    const bool usual = line->first_block == USUAL_BLOCK && line->all.letters >= 2 * USUAL_BLOCK;
    return line->all.letters > 0 && line->all.letters <= LONGEST_TITLE && !usual;
}

static bool may_be_words(const line_shape *line)
{
    return is_short(line) && !is_nucleotides(&line->all) && !line->all.repeats;
}

/* Only nucleotides are set apart by their meaning, as a primer's restriction site is. */
bool line_is_words(const line_shape *line, bool is_first)
{
    if (line->uneven) return line->nucleotide_letters < line->all.letters;
    if (is_nucleotides(&line->all) || !line->capitalised) return false;
    const bool all_capitalised = line->blocks > 1 && line->all.lower == line->all.letters - line->blocks;
    return all_capitalised || (may_be_words(line) && (is_first || line->blocks > 1));
}

/* In a wrapped sequence only the last line is short, and all lines have the same blocks. */
static bool breaks_wrapping(const line_shape *previous, const line_shape *line, const line_shape *next)
{
    if (line->blocks > 1)
        return line->first_block != USUAL_BLOCK &&
               (line->first_block < next->first_block || line->first_block < previous->first_block);
    return is_nucleotides(&next->all) ? line->all.letters < next->all.letters
                                      : 2 * line->all.letters <= next->all.letters;
}

/* A short last block is a word if it is the only lower case, or if it does not fit a sequence that has no blocks. */
static bool ends_in_word(const line_shape *previous, const line_shape *line, const line_shape *next)
{
    const letter_counts *last = &line->block;
    if (line->blocks < 2 || last->letters >= line->first_block || last->letters > LONGEST_WORD) return false;
    if (is_nucleotides(last) || last->repeats) return false;
    const bool only_lower = line->all.lower == last->lower && previous->all.lower == 0;
    if (only_lower && (last->lower == last->letters || last->capitalised)) return true;
    if (line->blocks > 2 || line->first_block <= USUAL_BLOCK || previous->blocks > 1 || next->blocks > 1) return false;
    return line->nucleotide_letters > 0 || previous->blocks || next->blocks || line->first_block > WIDEST_WRAP;
}

/* Words that fit the alphabet: "Cat" as a title, "cat" before a protein, and "NA" or "END" where no line overflowed.
 */
static bool is_word_in_alphabet(const record_shape *record, const line_shape *next)
{
    const line_shape *line = &record->current;
    const hw_index before = record->previous.all.letters;
    if (line->is_placeholder) return before == 0 || before < record->width || before > WIDEST_WRAP;
    if (before > 0 || line->all.letters >= next->all.letters) return false;
    return line->capitalised || (is_short(line) && !line->all.repeats && next->all.foreign > 0 && !is_short(next) &&
                                 breaks_wrapping(&record->previous, line, next));
}

/* Masking lowers the case of any stretch of a line, and keeps the line's width. */
static bool is_masked_protein(const line_shape *previous, const line_shape *line, const line_shape *next)
{
    if (is_nucleotides(&previous->all) || is_nucleotides(&next->all)) return false;
    const hw_index letters = line->all.letters;
    const bool full_width = line->blocks == 1 && (letters == previous->all.letters || letters == next->all.letters);
    return full_width || line->first_block > LONGEST_WORD || letters - line->all.lower > line->blocks;
}

static void note_alphabet(record_shape *record, const line_shape *line)
{
    const hw_index letters = line->all.letters;
    const bool mostly = 2 * line->nucleotide_letters >= letters;
    const hw_index nucleotides = is_nucleotides(&line->all) ? letters : mostly ? line->nucleotide_letters : 0;
    record->nucleotide_letters += nucleotides;
    record->other_letters += letters - nucleotides;
    if ((mostly || is_short(line)) && line->all.foreign > 0 && !record->foreign_line)
        record->foreign_line = line->number;
}

static void note_case(record_shape *record, const line_shape *line, const line_shape *next)
{
    if (line->all.lower == 0)
        record->has_upper_line |= line->all.letters > 0;
    else if (!may_be_words(line) || is_masked_protein(&record->previous, line, next))
        record->has_lower_sequence = true;
    else if (!record->lower_line)
        record->lower_line = line->number;
}

static hw_index judge(record_shape *record, const line_shape *next)
{
    const line_shape *line = &record->current, *previous = &record->previous;
    if (is_word_in_alphabet(record, next) || ends_in_word(previous, line, next)) return line->number;
    const bool is_note = line->capitalised && is_nucleotides(&previous->all); /* as "Thanks" */
    if (may_be_words(line) && (is_note || breaks_wrapping(previous, line, next))) return line->number;
    note_alphabet(record, line);
    note_case(record, line, next);
    if (line->all.letters > record->width) record->width = line->all.letters;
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
