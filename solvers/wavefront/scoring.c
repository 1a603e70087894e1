#include "wavefront/scoring.h"

#include "program/allocate.h"

#include <string.h>

enum { LARGEST_SCORE = 1000000000 };

/* Henikoff and Henikoff's BLOSUM62, in half bits, as NCBI distributes it. */
static const char amino_acids[] = "ARNDCQEGHILKMFPSTWYVBZX*";
// clang-format off
static const int8_t blosum62[24][24] = {
    {  4, -1, -2, -2,  0, -1, -1,  0, -2, -1, -1, -1, -1, -2, -1,  1,  0, -3, -2,  0, -2, -1,  0, -4},
    { -1,  5,  0, -2, -3,  1,  0, -2,  0, -3, -2,  2, -1, -3, -2, -1, -1, -3, -2, -3, -1,  0, -1, -4},
    { -2,  0,  6,  1, -3,  0,  0,  0,  1, -3, -3,  0, -2, -3, -2,  1,  0, -4, -2, -3,  3,  0, -1, -4},
    { -2, -2,  1,  6, -3,  0,  2, -1, -1, -3, -4, -1, -3, -3, -1,  0, -1, -4, -3, -3,  4,  1, -1, -4},
    {  0, -3, -3, -3,  9, -3, -4, -3, -3, -1, -1, -3, -1, -2, -3, -1, -1, -2, -2, -1, -3, -3, -2, -4},
    { -1,  1,  0,  0, -3,  5,  2, -2,  0, -3, -2,  1,  0, -3, -1,  0, -1, -2, -1, -2,  0,  3, -1, -4},
    { -1,  0,  0,  2, -4,  2,  5, -2,  0, -3, -3,  1, -2, -3, -1,  0, -1, -3, -2, -2,  1,  4, -1, -4},
    {  0, -2,  0, -1, -3, -2, -2,  6, -2, -4, -4, -2, -3, -3, -2,  0, -2, -2, -3, -3, -1, -2, -1, -4},
    { -2,  0,  1, -1, -3,  0,  0, -2,  8, -3, -3, -1, -2, -1, -2, -1, -2, -2,  2, -3,  0,  0, -1, -4},
    { -1, -3, -3, -3, -1, -3, -3, -4, -3,  4,  2, -3,  1,  0, -3, -2, -1, -3, -1,  3, -3, -3, -1, -4},
    { -1, -2, -3, -4, -1, -2, -3, -4, -3,  2,  4, -2,  2,  0, -3, -2, -1, -2, -1,  1, -4, -3, -1, -4},
    { -1,  2,  0, -1, -3,  1,  1, -2, -1, -3, -2,  5, -1, -3, -1,  0, -1, -3, -2, -2,  0,  1, -1, -4},
    { -1, -1, -2, -3, -1,  0, -2, -3, -2,  1,  2, -1,  5,  0, -2, -1, -1, -1, -1,  1, -3, -1, -1, -4},
    { -2, -3, -3, -3, -2, -3, -3, -3, -1,  0,  0, -3,  0,  6, -4, -2, -2,  1,  3, -1, -3, -3, -1, -4},
    { -1, -2, -2, -1, -3, -1, -1, -2, -2, -3, -3, -1, -2, -4,  7, -1, -1, -4, -3, -2, -2, -1, -2, -4},
    {  1, -1,  1,  0, -1,  0,  0,  0, -1, -2, -2,  0, -1, -2, -1,  4,  1, -3, -2, -2,  0,  0,  0, -4},
    {  0, -1,  0, -1, -1, -1, -1, -2, -2, -1, -1, -1, -1, -2, -1,  1,  5, -2, -2,  0, -1, -1,  0, -4},
    { -3, -3, -4, -4, -2, -2, -3, -2, -2, -3, -2, -3, -1,  1, -4, -3, -2, 11,  2, -3, -4, -3, -2, -4},
    { -2, -2, -2, -3, -2, -1, -2, -3,  2, -1, -1, -2, -1,  3, -3, -2, -2,  2,  7, -1, -3, -2, -1, -4},
    {  0, -3, -3, -3, -1, -2, -2, -3, -3,  3,  1, -2,  1, -1, -2, -2,  0, -3, -1,  4, -3, -2, -1, -4},
    { -2, -1,  3,  4, -3,  0,  1, -1,  0, -3, -4,  0, -3, -3, -2,  0, -1, -4, -3, -3,  4,  1, -1, -4},
    { -1,  0,  0,  1, -3,  3,  4, -2,  0, -3, -3,  1, -1, -3, -1,  0, -1, -3, -2, -2,  1,  4, -1, -4},
    {  0, -1, -1, -1, -2, -1, -1, -1, -1, -1, -1, -1, -1, -1, -2,  0,  0, -2, -1, -1, -1, -1, -1, -4},
    { -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4,  1},
};
// clang-format on

/* The letters that the matrix lacks, J, O and U, count as X: any amino acid. */
static int matrix_position(int code)
{
    const char *found = strchr(amino_acids, code == 0 ? '*' : 'A' + code - 1);
    return (int)((found ? found : strchr(amino_acids, 'X')) - amino_acids);
}

static hw_status read_score(const run_file *file, const char *key, int sign, const char *rule, int32_t *score)
{
    int64_t value;
    HW_TRY(run_file_integer(file, key, -LARGEST_SCORE, LARGEST_SCORE, &value));
    *score = (int32_t)value;
    return sign * value >= 0 ? HW_OK : run_file_error(file, key, "has the wrong sign: %s. Use %d.", rule, -*score);
}

hw_status scoring_read(const run_file *file, scoring *read)
{
    static const char cost[] = "it is a cost, which is subtracted";
    int matrix;
    HW_TRY(run_file_choice(file, "wavefront.matrix", (const char *const[]){"none", "blosum62", NULL}, &matrix));
    HW_TRY(read_score(file, "wavefront.match", 1, "it is a score, which is added", &read->match));
    HW_TRY(read_score(file, "wavefront.mismatch", -1, "it is a score, which is added", &read->mismatch));
    HW_TRY(read_score(file, "wavefront.gap_open", 1, cost, &read->open));
    HW_TRY(read_score(file, "wavefront.gap_extend", 1, cost, &read->extend));
    read->by_matrix = matrix != 0;
    if (read->by_matrix) read->match = read->mismatch = 0;
    int32_t *pairs = allocate(LETTER_CODES * LETTER_CODES, sizeof *pairs);
    for (int a = 0; a < LETTER_CODES; a++)
        for (int b = 0; b < LETTER_CODES; b++) {
            const int32_t plain = a == b ? read->match : read->mismatch;
            const int32_t score = read->by_matrix ? blosum62[matrix_position(a)][matrix_position(b)] : plain;
            if (score > read->match) read->match = score;
            if (score < read->mismatch) read->mismatch = score;
            pairs[a * LETTER_CODES + b] = score;
        }
    read->pairs = pairs;
    return HW_OK;
}
