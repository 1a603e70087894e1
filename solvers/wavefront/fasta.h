/* Reading one sequence from a FASTA file, plain or gzipped. */
#ifndef SOLVERS_WAVEFRONT_FASTA_H
#define SOLVERS_WAVEFRONT_FASTA_H

#include <halowave/base.h>

enum { SEQUENCE_LETTERS = 1000000000, SEQUENCE_FILE_BYTES = 1100000000 /* room for line ends */ };

typedef struct {
    char *letters; /**< Capitals and '*', not terminated; for free(), after a failure too. */
    hw_index length;
} sequence;

/** Read the record whose header starts with the word `name`, or with NULL the only record, whose header is optional.
 *
 *  Local. Letter case, white space and comment lines are ignored, and lines of words are refused. The message of a
 *  failure continues a sentence that starts with the file's name. */
hw_status fasta_read(const char *path, const char *name, sequence *read);

#endif
