/* The batch script of a job. It holds the run file or the program's arguments, so it is complete in itself. */
#ifndef SOLVERS_PROGRAM_SUBMIT_SCRIPT_H
#define SOLVERS_PROGRAM_SUBMIT_SCRIPT_H

#include "program/submit/job.h"

#include <stdio.h>

void script_print(const batch_job *job, FILE *stream);

#endif
