/* The files that writing an output may replace or remove. */
#ifndef SOLVERS_PROGRAM_RUN_OUTPUT_FILES_H
#define SOLVERS_PROGRAM_RUN_OUTPUT_FILES_H

typedef enum { OUTPUT_FINISHED, OUTPUT_PART, OUTPUT_CHECKPOINT, OUTPUT_DRAFT, OUTPUT_LOCK, OUTPUT_FILES } output_file;

/** For free(). The files of an output that is a symbolic link are beside its target. */
char *output_file_path(const char *output, output_file which);

#endif
