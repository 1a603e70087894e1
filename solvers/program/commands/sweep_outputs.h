/* What a sweep will replace, so that no case loses another's input. Local. */
#ifndef SOLVERS_PROGRAM_COMMANDS_SWEEP_OUTPUTS_H
#define SOLVERS_PROGRAM_COMMANDS_SWEEP_OUTPUTS_H

#include "program/run_file/run_file.h"
#include "program/submit/sweep.h"

typedef struct sweep_outputs sweep_outputs;

/** Note the files of all the sweep's outputs that exist now. */
sweep_outputs *sweep_outputs_find(const sweep *cases, const char *stem, const char *extension);
void sweep_outputs_destroy(sweep_outputs *self);

/** Refuse a case's run file that reads one of them. */
hw_status sweep_outputs_spare_inputs(const sweep_outputs *self, const run_file *file);

#endif
