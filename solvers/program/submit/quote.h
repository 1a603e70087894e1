/* Users' text in a batch script. The shell and sbatch each have their own rules, and neither may act on the text. */
#ifndef SOLVERS_PROGRAM_SUBMIT_QUOTE_H
#define SOLVERS_PROGRAM_SUBMIT_QUOTE_H

#include <stdbool.h>
#include <stdio.h>

/** Print `text` as one word for bash, on one line, and bare if that is safe. */
void quote_shell(FILE *stream, const char *text);

/** Whether an #SBATCH line can hold `text`: it has no way to write a line break or an empty word. */
bool quote_fits_directive(const char *text);

/** Print such text as one word of an #SBATCH line. */
void quote_directive(FILE *stream, const char *text);

#endif
