/* An update that is ready to run: as generated code where that pays and can be had, and otherwise interpreted. */
#ifndef HWI_EXECUTABLE_H
#define HWI_EXECUTABLE_H

#include "backend/generator.h"
#include "backend/module.h"
#include "backend/tile_interpreter.h"

#include <halowave/text_stage.h>

typedef struct hwi_executable {
    hwi_update update;
    hw_isa isa;
    hwi_generated_function *generated; /* or NULL */
    hwi_module *module;                /* which holds it, unless it was compiled with the program */
    hwi_tile_interpreter *interpreter; /* only where there is no generated code */
    double *numbers;
    hwi_function_values *function;
} hwi_executable;

/* Take the generated code from `precompiled`, which may be NULL, or compile it for `cells` cell updates on this rank.
 * Set `update` and zero the rest first. Collective, and fails for want of memory only. */
hw_status hwi_executable_compile(hwi_executable *self, MPI_Comm comm, const hw_options *options,
                                 const hw_precompiled *precompiled, double cells);

/* The last step of that, for code from elsewhere. Local. */
hw_status hwi_executable_use(hwi_executable *self, hw_isa isa, hwi_generated_function *generated);

/* It releases the update too. */
void hwi_executable_release(hwi_executable *self);

/* `variables` holds the uniform ones, by hwi_variable_number. Any number of threads may call it at once. */
static inline void hwi_executable_run(const hwi_executable *self, const hw_tile *tile, const double *variables)
{
    if (!self->generated) return hwi_tile_interpreter_run(self->interpreter, tile, variables);
    self->generated(tile->in, tile->out, (const hw_index *)&tile->box, tile->stride, variables, self->numbers,
                    self->function);
}

/* Compile into the cache for every instruction set, unless `precompiled` has the code. Needs no MPI. */
void hwi_update_cache(const hwi_update *update, const hw_options *options, const hw_precompiled *precompiled,
                      double cells);

/* What identifies a generated function in an hw_precompiled. */
uint64_t hwi_function_key(const char *function);

#endif
