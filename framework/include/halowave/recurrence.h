/** Wavefronts from text, such as "a[i] == b[j] ? cell[i-1,j-1] + 1 : max(cell[i-1,j], cell[i,j-1])".
 *
 *  The meaning is the serial loop `for sweep, for i, for j, for k: cell[i,j,k] = text`, in place, over the cells whose
 *  references all lie inside the table. The library finds the dependences, chooses the wavefront and the tiles, and
 *  compiles the text; see halowave/compiler.h. docs/recurrences.md has the language.
 *
 *  The last index is contiguous. So boxes, vectors, views and fields have j along axis 0 and i along axis 1, or in 3D
 *  k, j and i along axes 0, 1 and 2. */
#ifndef HALOWAVE_RECURRENCE_H
#define HALOWAVE_RECURRENCE_H

#include <halowave/text_stage.h>
#include <halowave/wave.h>

typedef struct hw_recurrence hw_recurrence;

enum { HW_RECURRENCE_MAX_NAMES = 32 }; /**< Of sequences, and of maps. */

/** NAME[i] is the code of letter i, from 1. The letters are not copied, and are first read when a wave is made. */
typedef struct hw_sequence {
    const char *name, *letters;
    hw_index length; /**< With 0, a mention of the name is refused, and a parameter may take it. */
} hw_sequence;

typedef struct hw_recurrence_desc {
    size_t size;
    const char *text;
    const char *start; /**< Every cell before the first sweep, in i, j, k and the maps. NULL means 0. */
    int64_t type;      /**< HW_F64, HW_F32, HW_I64 or HW_I32. 0 means HW_F64. */
    hw_index rows, columns;
    hw_index layers;        /**< Over 1 makes the table 3D. */
    int64_t all_directions; /**< Non-zero has successive sweeps take each order of rising and falling indices. */
    const hw_sequence *sequences;
    int64_t sequence_count;
    const char *const *maps; /**< Their names, ending with NULL. */
    const hw_parameter *parameters;
    int64_t parameter_count;
    const hw_function *functions;
    int64_t function_count;

    /** Optional: set to 1 for each parameter, function and map that either text uses. */
    uint8_t *used_parameters, *used_functions, *used_maps;
    int64_t *faulty_start; /**< Optional: after a failure, whether the mistake is in `start`. */
} hw_recurrence_desc;

/** Parse and analyse the texts. Local, needs no MPI, and keeps none of the strings.
 *  A mistake, or a recurrence that has no wavefront, fails with HW_ERR_ARGUMENT and the reason. */
HW_API hw_status hw_recurrence_create(const hw_recurrence_desc *desc, hw_recurrence **recurrence);

/** Destroy its waves first. */
HW_API void hw_recurrence_destroy(hw_recurrence *recurrence);

/** The vector from a cell to one that must wait for it, in a forward sweep. */
typedef struct hw_dependence {
    hw_index vector[3];
    int64_t is_flow; /**< The later cell reads the earlier one's new value. */
    int64_t is_anti; /**< The earlier reads the later one's old value. A second table would lift that. */
} hw_dependence;

typedef struct hw_dependences {
    int64_t dimensions, count;
    const hw_dependence *list;
    hw_index wavefront[3]; /**< Cells whose indices give the same sum, times these, are computed together. */
    hw_box computed;
    int64_t carries_state; /**< Whether a sweep's result can depend on the sweeps before it. */
} hw_dependences;

/** Valid as long as the recurrence. */
HW_API const hw_dependences *hw_recurrence_describe(const hw_recurrence *recurrence);

/** Compile it into the cache for every instruction set, if `sweeps` sweeps repay that. Local, and needs no MPI. */
HW_API void hw_recurrence_cache(const hw_recurrence *recurrence, const hw_options *options, hw_index sweeps);

/** Write C that defines `const hw_precompiled symbol`, for a program that is to run at full speed with no compiler.
 *  It serves the recurrence on tables of any size, but one instruction set only: compile
 *  it for that, with -O2 -ffp-contract=off -fno-math-errno. Local, and needs no MPI. */
HW_API hw_status hw_recurrence_write_source(const hw_recurrence *recurrence, hw_isa isa, const char *symbol,
                                            FILE *file);

typedef struct hw_recurrence_wave_desc {
    size_t size;
    const hw_recurrence *recurrence;
    hw_index sweeps;    /**< How many there will be; 0 means 1. After a promise of 1, a second may be refused. */
    int64_t settles;    /**< Non-zero allows hw_wave_settle. `sweeps` is then only a guess. */
    int64_t keep_table; /**< With 0, only the rows from the last computed one on are sure to be kept. */
    int64_t schedule;   /**< As in hw_wave_desc. */
    hw_index block;
    hw_wave_observer *observer;

    /** Fill the field of a map that the texts use, as with hw_field_read. Collective. */
    hw_status (*read_map)(void *context, int map, hw_field *field);
    void *context;

    /** Optional, and ending with NULL: code from hw_recurrence_write_source. */
    const hw_precompiled *const *precompiled;
} hw_recurrence_wave_desc;

/** Make a wave whose cells hold `start`. Of the options, `threads`, `layout`, `isa` and `compile` apply. Collective.
 *
 *  A run fails with HW_ERR_FAILED where an integer is divided by 0 or raised to a negative power. */
HW_API hw_status hw_recurrence_wave_create(MPI_Comm comm, const hw_recurrence_wave_desc *desc,
                                           const hw_options *options, hw_wave **wave);

/** The table as a field, for hw_output_add_field, or NULL if no sweep needs those before it. Collective.
 *
 *  It is the same field each time, named "cell", and now holds the present table. The next run goes on from whatever it
 *  holds by then. So call this before each checkpoint and before a restore. */
HW_API hw_status hw_recurrence_wave_field(hw_wave *wave, hw_field **field);

#endif
