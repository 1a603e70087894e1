/* The system's C compiler, from source text to the bytes of a shared object. */
#ifndef HWI_COMPILER_H
#define HWI_COMPILER_H

#include "backend/module_bytes.h"

#include <halowave/options.h>

/* All that decides what hwi_compiler_run makes: architecture, command, flags and source. It runs nothing, so a node
 * with no compiler gets the same text. For free(); NULL for want of memory. */
char *hwi_compiler_key(const char *source, hw_isa isa);

/* The object's data are for free(). A failure's message is a clause with the cause, and a sentence with the remedy. */
hw_status hwi_compiler_run(const char *source, hw_isa isa, hwi_bytes *object);

#endif
