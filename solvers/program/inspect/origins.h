/* For commands/outputs.c alone. Delete this file once that calls hw_dataset_reads_file itself. */
#ifndef SOLVERS_PROGRAM_INSPECT_ORIGINS_H
#define SOLVERS_PROGRAM_INSPECT_ORIGINS_H

#include <halowave/reader.h>

#define origins_include hw_dataset_reads_file

#endif
