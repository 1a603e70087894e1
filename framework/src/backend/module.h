/* Generated C as loaded code: compiled on one rank or taken from the cache, and sent to the others. */
#ifndef HWI_MODULE_H
#define HWI_MODULE_H

#include "core/core.h"

#include <halowave/options.h>

typedef struct hwi_module hwi_module;

/* The C for an instruction set, for free(); NULL for want of memory. It includes no header, calls no library, and
 * defines the one function `hw_generated`. */
typedef char *hwi_source_function(const void *context, hw_isa isa);

/* Load the code for the options' instruction set, which may differ between ranks. Collective.
 *
 * `saved_seconds` is about what it would save each rank over the interpreter. NULL means "interpret": that is too
 * little to repay compiling, or the options say so, or no code could be made or loaded, which hw_compiler_notice then
 * explains. Either all ranks get NULL or none does. The source must be the same on every rank. */
hwi_module *hwi_module_load(MPI_Comm comm, const hw_options *options, double saved_seconds, hwi_source_function *source,
                            const void *context);

/* How many times longer than a module expects it takes to compile a graph of so many nodes. Divide savings by it. */
static inline double hwi_module_slowdown(double nodes)
{
    return 1 + nodes / 50 + nodes * nodes / 6e4;
}

/* Local. Accepts NULL. */
void hwi_module_unload(hwi_module *module);

typedef void hwi_entry(void);
hwi_entry *hwi_module_entry(const hwi_module *module);

/* Put the code for every instruction set of this architecture in the cache, if it repays compiling. Needs no MPI.
 * hw_compiler_notice explains a failure. */
void hwi_module_cache(const hw_options *options, double saved_seconds, hwi_source_function *source,
                      const void *context);

#endif
