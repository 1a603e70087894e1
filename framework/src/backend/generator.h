/* From an update to GNU C for one instruction set. Only numbers and generated names reach the text. No constant or
 * table does: they are passed at run time, so that updates which differ only in their numbers share their code. */
#ifndef HWI_GENERATOR_H
#define HWI_GENERATOR_H

#include "backend/instructions.h"
#include "expression/update.h"

/* `box` is an hw_box. `variables` holds the uniform ones, by hwi_variable_number, and `numbers` each node's number. */
typedef void hwi_generated_function(const void *const *in, void *const *out, const hw_index *box,
                                    const hw_index *stride, const double *variables, const double *numbers,
                                    hwi_function_values *function);

/* The macros that generated functions use. It needs no header. */
extern const char hwi_generated_preamble[];

/* The text that follows the function's name, for free(). NULL for want of memory. */
char *hwi_generate_function(const hwi_update *update, hw_isa isa);

#endif
