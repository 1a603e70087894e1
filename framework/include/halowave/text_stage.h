/** Stages written as text, such as "u = u + rate*(u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4*u)".
 *
 *  The library finds what the text reads, generates C for it and compiles that; see halowave/compiler.h. Compiled or
 *  interpreted, on any instruction set, the bits are the same. docs/text-stages.md has the language. */
#ifndef HALOWAVE_TEXT_STAGE_H
#define HALOWAVE_TEXT_STAGE_H

#include <halowave/clock.h>
#include <halowave/graph.h>
#include <halowave/stencil.h>
#include <stdio.h>

typedef struct hw_text_stage hw_text_stage;

/** A number that is read as the stage runs, so it may change between runs and never causes another compilation. */
typedef struct hw_scalar {
    const char *name;
    const double *values; /**< Not copied. */
    hw_index period;      /**< 0 for one value. Otherwise step n takes values[n modulo period]. */
} hw_scalar;

enum { HW_MAX_SCALARS = 1024 };

/** A name that the text must assign to, in order to give a reduction a value at each cell. */
typedef struct hw_named_reduction {
    const char *name;
    hw_reduction *reduction;
} hw_named_reduction;

/** A node of an hw_graph as the new value of a field. The reductions are numbered after the fields. */
typedef struct hw_assignment {
    int target, node;
} hw_assignment;

/** Kernels that were compiled with your program; see hw_text_stage_write_source. Its members are private. */
typedef struct hw_precompiled {
    int64_t count;
    const uint64_t *keys;
    void (*const *functions)(void);
} hw_precompiled;

typedef struct hw_text_stage_desc {
    size_t size;
    const char *text;         /**< Assignments, each on a line or ended by `;`. All read the values from before. */
    hw_field *const *fields;  /**< Ending with NULL. The stage leaves out those that the text does not name. */
    const char *const *names; /**< Optional: what the text calls the fields, in place of their own names. */
    const hw_scalar *scalars;
    int64_t scalar_count;
    const hw_parameter *parameters;
    int64_t parameter_count;
    const hw_named_reduction *reductions;
    int64_t reduction_count;
    int64_t flags;  /**< 0 or HW_STAGE_FLUSH_SUBNORMALS. */
    hw_index steps; /**< About how many will be taken, or 0 if unknown. Too few to repay compiling are interpreted. */
    const hw_precompiled *precompiled; /**< Optional. */
    const hw_clock *clock;             /**< Optional: it gives the text the time `t`. Not copied. */

    /** Only for the calls that need no grid, where `fields` is NULL and `names` ends with NULL. */
    int64_t dimensions;
    const hw_type *types; /**< NULL if all are HW_F64. */

    const hw_function *functions; /**< For any call. Their arguments may be fields, as in k(x, u[1,0]). */
    int64_t function_count;

    /** In place of `text`: assignments in a graph, whose symbols number the fields and the scalars. It is not kept. */
    const hw_graph *graph;
    const hw_assignment *assignments;
    int64_t assignment_count;
} hw_text_stage_desc;

/** Parse the text, and compile it if that pays. It keeps none of the strings. Collective.
 *
 *  A mistake fails with HW_ERR_ARGUMENT, and a message that gives its place. The lack of a compiler is no failure. */
HW_API hw_status hw_text_stage_create(hw_grid *grid, const hw_text_stage_desc *desc, hw_text_stage **stage);

/** Destroy the stencils that use it first. Local, like the rest. */
HW_API void hw_text_stage_destroy(hw_text_stage *stage);

/** What to give hw_stencil_add_stage. */
HW_API const hw_stage *hw_text_stage_describe(const hw_text_stage *stage);

/** Whether it runs compiled code. */
HW_API int hw_text_stage_is_compiled(const hw_text_stage *stage);

/** Compile the stage into the cache for every instruction set, as before a job on nodes with no compiler.
 *  Needs no MPI. `cells` is the size of the grid: nothing is done if the run is too short to repay compiling. */
HW_API hw_status hw_text_stage_cache(const hw_text_stage_desc *desc, const hw_options *options, double cells);

/** Write C that defines `const hw_precompiled symbol`, with the kernels of `count` stages for every instruction set.
 *  A program that is linked with it, as C and with -O2, runs those at full speed with no compiler. Needs no MPI. */
HW_API hw_status hw_text_stage_write_source(const hw_text_stage_desc *descs, int count, const char *symbol, FILE *file);

#endif
