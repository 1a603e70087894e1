/* What aligning two letters, or leaving a gap, is worth. */
#ifndef SOLVERS_WAVEFRONT_SCORING_H
#define SOLVERS_WAVEFRONT_SCORING_H

#include "program/run_file/run_file.h"

/** A letter's code is its low five bits; '*' takes 0. */
enum { LETTER_CODES = 32 };

typedef struct {
    int32_t match, mismatch;
    int32_t open, extend; /**< A gap of k letters costs open + (k - 1) extend. */
    bool by_matrix;       /**< `match` and `mismatch` are then only the largest and the least score. */
    const int32_t *pairs; /**< The score of codes a and b, at a * LETTER_CODES + b; for free(). */
} scoring;

hw_status scoring_read(const run_file *file, scoring *read);

static inline int letter_code(char letter)
{
    return letter == '*' ? 0 : letter % LETTER_CODES;
}

#endif
