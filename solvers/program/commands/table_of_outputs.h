/* halowave table on several outputs: a row for each, with the keys that differ and the results. */
#ifndef SOLVERS_PROGRAM_COMMANDS_TABLE_OF_OUTPUTS_H
#define SOLVERS_PROGRAM_COMMANDS_TABLE_OF_OUTPUTS_H

#include "program/commands/arguments.h"

/** Print the table, or nothing if a file cannot be read. `shown` are keys that get a column even if they do not differ.
 */
hw_status table_of_outputs_print(command_list paths, command_list shown);

#endif
