/* From the words of a command line, which a shell's pattern may have made, to the outputs that they mean. */
#ifndef SOLVERS_PROGRAM_COMMANDS_OUTPUT_LIST_H
#define SOLVERS_PROGRAM_COMMANDS_OUTPUT_LIST_H

#include <halowave/base.h>

typedef struct {
    char **paths;
    int count;
} output_list;

/** The order stays, except that cases of a sweep in a shell's order, with OUT_10.h5 before OUT_2.h5, go by number.
 *
 *  An output that is not there yet stands for its .part file. Checkpoints, locks and temporary files are dropped.
 *  Release the list after a failure too. */
hw_status output_list_create(char *const *words, int count, output_list *list);
void output_list_release(output_list *list);

/** Say on standard error if an unfinished run, which is not in the list, is to replace the output at `path`. */
void output_list_note_successor(const output_list *list, const char *path);

/** Do that for each output, and name an unfinished case of their sweep that is not among them. */
void output_list_note_omissions(const output_list *list);

#endif
