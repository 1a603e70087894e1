/* Telling lines of words from lines of sequence. Every letter is some amino acid, so only a line's shape and its
 * neighbours can show that it is a title, the rest of a wrapped header, or a note. */
#ifndef SOLVERS_WAVEFRONT_WORDS_H
#define SOLVERS_WAVEFRONT_WORDS_H

#include <halowave/base.h>
#include <stdbool.h>

typedef struct {
    hw_index letters;
    hw_index bases, foreign, lower; /**< The letters that are ACGTUN, that are no nucleotide code, and in lower case. */
    bool capitalised;               /**< Only the first of several is a capital. */
    bool repeats;                   /**< A letter comes four times running, as in no word. */
} letter_counts;

/** A block is a run of letters between white space. */
typedef struct {
    hw_index number;
    letter_counts all, block; /**< Of the line, and of its last block. */
    hw_index blocks, first_block;
    hw_index nucleotide_letters; /**< In blocks that are nucleotides by themselves. */
    int last_letter, run;        /**< And how many times running it came. */
    bool in_block, uneven;
    bool capitalised;    /**< Its first block is. */
    bool is_placeholder; /**< It is NA, nan or END, which stand for a missing sequence or for its end. */
} line_shape;

/** Zeroed for each record. */
typedef struct {
    line_shape previous, current;
    hw_index nucleotide_letters, other_letters; /**< By the kind of their line. */
    hw_index width;                             /**< The most letters in a line. */
    hw_index foreign_line, lower_line;          /**< The first that may be words, given the rest of the record. */
    bool has_upper_line, has_lower_sequence;
} record_shape;

void line_add_letter(line_shape *line, int letter);
void line_end_block(line_shape *line);

/** Whether a finished line is words whatever its neighbours are. */
bool line_is_words(const line_shape *line, bool is_first);

/** Add a finished line that has letters. These two return the number of a line now known to be words, or 0. */
hw_index record_add_line(record_shape *record, const line_shape *line);
hw_index record_finish(record_shape *record);

#endif
