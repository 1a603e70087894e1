/* The output that a command is about to write. Local. */
#ifndef SOLVERS_PROGRAM_COMMANDS_OUTPUTS_H
#define SOLVERS_PROGRAM_COMMANDS_OUTPUTS_H

#include "program/run_file/run_file.h"

/** Where the extension of a path's last part starts, or the path's end. */
const char *output_extension(const char *path);

/** The run file's name with .h5, for free(). */
char *output_default(const char *run_path);

/** Whether writing the output may replace or remove the file at `path`, however that is spelt. */
bool output_replaces(const char *output, const char *path);

/** Refuse an output that is no plain file, that is named like a picture, a table or an unfinished run's files, that
 *  would replace or remove a file which the run reads, or, unless `may_exist`, that is there already. */
hw_status output_check(const run_file *file, const char *output, bool may_exist);

/** Refuse an output for compare that holds a run, finished or not: the two commands have one default name. */
hw_status output_spare_run(const char *output);

#endif
