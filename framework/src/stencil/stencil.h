/* A stencil: stages.c describes it, prepare.c allocates for it, run.c takes rounds of steps, sweep.c takes a patch
 * through a round, tile.c computes a box of one level, and accesses.c holds kernels to what their stages declare. */
#ifndef HWI_STENCIL_H
#define HWI_STENCIL_H

#include "core/checking.h"
#include "field/field.h"
#include "stencil/schedule.h"

#include <halowave/stencil.h>

enum { HWI_MOST_STAGES = 64, HWI_MOST_FIELDS = 256, HWI_MOST_READS = 2 * HW_MAX_FIELDS };

/* A flag of an hw_kernel that uses only the widths of its tile's box. That may then cross a periodic edge. */
enum { HWI_KERNEL_IGNORES_POSITION = 1 << 30 };

/* The ghost cells of a field that a round reads. */
typedef struct {
    hw_index widths[3];
    hw_shape shape;
    hwi_exchange *exchange; /* NULL where the widths are 0 */
} hwi_round_halo;

/* How a stencil uses a field. */
typedef struct {
    hw_field *field;
    bool changes;                /* a stage writes it, or it rotates */
    bool swaps;                  /* a stage writes it to the spare array */
    bool visited;                /* a visitor lists it */
    bool is_read;                /* by a stage */
    int successor;               /* the field whose values it takes at the end of a step: itself, unless it rotates */
    hw_index radius;             /* the largest with which it is read */
    hwi_round_halo single, deep; /* for a round of one step, and for any round */
    hwi_exchange *active;        /* the current round's exchange, if it has one */
    char *target;                /* the array whose ghost cells that fills */
} hwi_field_use;

/* A field that a stage reads: for its kernel, a source or a wall flow. Fields are numbered as in hw_stencil. */
typedef struct {
    int field;
    hw_index radius[3];
    const hwi_walls *walls; /* set where they must be filled before each tile */
} hwi_stage_read;

typedef struct {
    int field; /* -1 if the values are only reduced */
    hw_type type;
    bool swaps;
} hwi_stage_output;

/* Each of these is a list. */
typedef struct hwi_source hwi_source;
typedef struct hwi_wall_flow hwi_wall_flow;
typedef struct hwi_visitor hwi_visitor;
typedef struct hwi_recording hwi_recording;

typedef struct {
    hw_stage desc; /* with `radii` filled in */
    hw_kernel kernel;
    hw_tile_function *function;
    int number;

    hwi_checking checking;
    hwk_limit limit;
    bool uses_old;      /* its outputs count as read at the point */
    bool may_overwrite; /* an output may be the array of a field that it reads at the point alone */

    hwi_stage_read reads[HWI_MOST_READS]; /* each field once */
    int read_count, input_reads[HW_MAX_FIELDS];
    hwi_stage_output outputs[HW_MAX_FIELDS];
    hwi_source *sources;
    hwi_wall_flow *wall_flows;
    hwi_recording *recordings;
    hwi_visitor *visitors;
    int view_count;  /* for all its visitors */
    bool owned_only; /* a visitor changes its outputs, so no rank can compute another's cells */

    /* Set by hw_stencil_prepare. */
    hw_index radius[3]; /* the largest among the fields that change */
    hw_box inner;       /* tiles in here fill no wall and need no wrapping */
    hw_index strip;     /* a box is computed in strips of about so many cells along x, or whole if 0 */
    bool in_place;      /* some output is written over values that the kernel reads */
    bool kernel_only;   /* away from the walls, a tile is just a call of `function` */
} hwi_stage;

typedef struct {
    char *cells; /* NULL for an output that is only reduced */
    hw_index cell_bytes;
    hw_index old; /* as in hw_tile */
} hwi_operand;

/* These two are for arrays of floats, which are `single`, or doubles. */
static inline bool hwi_operand_is_single(const hwi_operand *operand)
{
    return operand->cell_bytes == sizeof(float);
}

static inline double hwi_load_real(const char *cells, bool single, hw_index offset)
{
    return single ? ((const float *)cells)[offset] : ((const double *)cells)[offset];
}

/* The arrays that a level works on. `outputs` follows `inputs` in memory, and `reads` follows that. */
typedef struct {
    const hwi_stage *stage;
    hwi_operand *inputs, *outputs, *reads;
    hw_view *views;            /* for its visitors */
    hw_index step, round_step; /* the second counts from the start of the round */
} hwi_level;

typedef struct {
    const hwi_level *level; /* NULL if there is none */
    hw_index cell[3];
    hwk_reach reach;
} hwi_violation;

typedef struct {
    hw_index depth, tile[3], pieces[3];
    int threads;
    bool prefetch, shares_gaps;
} hwi_tuning;

struct hw_stencil {
    hw_grid *grid;
    hwi_stage *stages[HWI_MOST_STAGES];
    hwi_field_use fields[HWI_MOST_FIELDS];
    int stage_count, field_count;
    hw_reduction **reductions; /* each once */
    int reduction_count;
    bool rotates;

    int64_t epoch;     /* the grid's when it was prepared, or -1 */
    hwi_tuning tuning; /* for the deepest round */
    hwi_layout layout; /* all fields have its extent, strides and origin */
    char *scratch;     /* for each thread, `scratch_count` arrays for the outputs that are only reduced */
    hw_index scratch_count, scratch_bytes;

    hwi_level *levels; /* those of the current round */
    hwi_operand *operands;
    hw_view *views;
    hwi_level_shape *shapes;
    hw_index level_count;
    hwi_tuning round; /* for that many levels */
    bool exchanging;
    hwi_violation violation; /* the earliest of the current round */
};

/* What one thread is computing. */
typedef struct {
    hw_stencil *stencil;
    const hwi_level *level;
    int thread;
    hw_tile tile;
} hwi_worker;

static inline hw_index hwi_cell_offset(const hw_stencil *stencil, const hw_index cell[3])
{
    const hwi_layout *layout = &stencil->layout;
    return layout->origin + cell[0] + cell[1] * layout->stride[1] + cell[2] * layout->stride[2];
}

/* stages.c */

/* The field's number, or `field_count` if the stencil does not use it. */
int hwi_stencil_find_field(const hw_stencil *stencil, const hw_field *field);

/* The field's number, after adding it if it is new. */
int hwi_stencil_add_field(hw_stencil *stencil, hw_field *field);

/* Add a field to those that a stage reads, or widen its radius. Returns its place in `reads`. */
int hwi_stage_add_read(hw_stencil *stencil, hwi_stage *stage, hw_field *field, const hw_index radius[3]);

/* Room for it was made by hwi_stencil_reserve_reductions. NULL is ignored. */
void hwi_stencil_add_reduction(hw_stencil *stencil, hw_reduction *reduction);
hw_status hwi_stencil_reserve_reductions(hw_stencil *stencil, int more);

/* arguments.c: local checks of what users give. Those that take `given` copy it. */

hw_status hwi_stage_read_descriptor(const hw_stencil *stencil, const hw_stage *given, hwi_stage *stage);
hw_status hwi_stencil_check_rotation(const hw_stencil *stencil, hw_field *const levels[], int count);
hw_status hwi_stencil_check_reduction(const hw_stencil *stencil, const hw_reduction *reduction);

/* Fails unless there is a stage, and the stencil can take `count` more fields. NULL ones are ignored. */
hw_status hwi_stencil_check_fields(const hw_stencil *stencil, hw_field *const fields[], int count);

/* Fails unless the latest stage can also read `count` fields, which hold doubles or floats. NULL ones are ignored. */
hw_status hwi_stencil_check_reads(const hw_stencil *stencil, hw_field *const fields[], int count);

/* Which of the latest stage's outputs `field` is. */
hw_status hwi_stencil_find_output(const hw_stencil *stencil, const hw_field *field, int *output);

/* Fails while one of the fields is in the user's hands. */
hw_status hwi_stencil_check_idle(const hw_stencil *stencil);

/* halos.c */

/* Shape and tune a round of `steps` steps. `halos`, unless NULL, gets what it reads of each field's ghosts. */
void hwi_stencil_shape_round(hw_stencil *stencil, hw_index steps, hwi_round_halo halos[]);

/* Local. Fails if, on some ranks, a step would need ghost cells of a stage that is `owned_only`. */
hw_status hwi_stencil_check_margins(const hw_stencil *stencil);

/* accesses.c */

/* Set the stage's `checking`, `limit`, `uses_old` and `may_overwrite`. `radii` gets, for each input, the stage's own
 * radii or less where the kernel is proved to read less. */
void hwi_stage_inspect(hwi_stage *stage, hw_index radii[HW_MAX_FIELDS][3]);

/* Local. Fails where a kernel under HWI_CHECK_STEPS would contradict its stage. */
hw_status hwi_stencil_check_steps(const hw_stencil *stencil, hw_index first, hw_index steps);

/* Compute the worker's tile under HWI_CHECK_POINTS. */
void hwi_worker_compute_checked(hwi_worker *worker);

/* Collective. Fails if a point of the last round contradicted its stage, and then fills the written fields with NaN. */
hw_status hwi_stencil_check_round(hw_stencil *stencil);

/* tune.c */

/* Collective. Every rank gets the same depth. */
hwi_tuning hwi_stencil_tune(const hw_stencil *stencil);

/* Local. The stencil's tuning, adapted to a round of `steps` steps. It has no more threads. */
hwi_tuning hwi_stencil_tune_round(const hw_stencil *stencil, hw_index steps);

/* Local. The stage's `strip`, for the stencil's tuning. */
hw_index hwi_stage_choose_strip(const hw_stencil *stencil, const hwi_stage *stage);

/* sweep.c. Take a patch through all levels of the round. Thread 0 is the one that may call MPI. */
void hwi_stencil_sweep(hw_stencil *stencil, const hwi_span patch[3], int thread);

/* tile.c. Compute any box of the worker's level, with its walls, sources, visitors, receivers and reductions. */
void hwi_worker_compute(hwi_worker *worker, const hw_box *box);

/* Aim the worker's tile at `box`, whose cells are those of `wrapped` in the grid. */
static inline void hwi_worker_aim(hwi_worker *worker, const hw_box *box, const hw_box *wrapped)
{
    const hwi_level *level = worker->level;
    const hwi_stage *stage = level->stage;
    const hw_index offset = hwi_cell_offset(worker->stencil, box->lo);
    hw_tile *tile = &worker->tile;
    tile->box = *wrapped;
    for (int i = 0; i < stage->kernel.inputs; i++)
        tile->in[i] = level->inputs[i].cells + offset * level->inputs[i].cell_bytes;
    for (int i = 0; i < stage->kernel.outputs; i++) {
        const hwi_operand *output = &level->outputs[i];
        if (output->cells) tile->out[i] = output->cells + offset * output->cell_bytes;
        tile->old[i] = output->old;
    }
    tile->step = level->step;
    tile->params = stage->desc.params;
    tile->in_place = stage->in_place;
}

#endif
