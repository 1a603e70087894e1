/* A stencil: stages.c describes it, prepare.c allocates for it, run.c takes rounds of steps, sweep.c computes a patch,
 * and accesses.c holds its kernels to what their stages declare. */
#ifndef HWI_STENCIL_H
#define HWI_STENCIL_H

#include "core/checking.h"
#include "field/field.h"
#include "stencil/schedule.h"

#include <halowave/stencil.h>

enum { HWI_MOST_STAGES = 64, HWI_MOST_FIELDS = 64 };

typedef struct {
    hw_field *field;
    bool written;
    bool swaps;                  /* some stage both reads and writes it, so it has two arrays */
    bool carried;                /* a step reads what it held before the step */
    hwi_exchange *single, *deep; /* for a round of one step, and for any round */
    hwi_exchange *active;        /* the current round's, if it has one */
} hwi_member;

typedef struct {
    hw_stage desc;
    hw_kernel kernel;
    hw_tile_function *function;
    hwi_checking checking;
    hwk_reach limit;
    bool uses_old;              /* its outputs count as read, too */
    bool swaps[HW_MAX_FIELDS];  /* by output */
    bool walled[HW_MAX_FIELDS]; /* by input: it changes, so its walls are refilled before each tile */
    hw_box inner;               /* tiles in here reach no wall and need no wrapping */
} hwi_stage;

/* The arrays that a level works on. */
typedef struct {
    const hwi_stage *stage;
    const hwi_layout *layout;
    hw_index step;
    char *in[HW_MAX_FIELDS], *out[HW_MAX_FIELDS];
    hw_index old[HW_MAX_FIELDS]; /* as in hw_tile */
} hwi_level;

typedef struct {
    const hwi_level *level; /* NULL if there is none */
    hw_index cell[3];
    hwk_reach reach;
} hwi_violation;

typedef struct {
    hw_index depth, tile[3], pieces[3];
    int threads;
    bool prefetch;
} hwi_tuning;

struct hw_stencil {
    hw_grid *grid;
    hwi_stage stages[HWI_MOST_STAGES];
    hwi_member members[HWI_MOST_FIELDS];
    int stage_count, member_count;

    int64_t epoch; /* the grid's when it was prepared, or -1 */
    hwi_tuning tuning;
    hwi_level *levels; /* those of the current round */
    hwi_level_shape *shapes;
    hw_index level_count;
    bool exchanging;
    hwi_violation violation; /* the earliest of the current round */
};

/* The ghost width that one step consumes. */
hw_index hwi_stencil_reach(const hw_stencil *stencil);

/* The largest radius with which a field is read, or with which any is if `reading` is NULL. */
hw_index hwi_stencil_radius(const hw_stencil *stencil, const hw_field *reading);

/* Set the stage's `checking`, `limit` and `uses_old`. */
void hwi_stage_inspect(hwi_stage *stage, int dimensions);

/* Local. Fails where a kernel under HWI_CHECK_STEPS would contradict its stage. */
hw_status hwi_stencil_check_steps(const hw_stencil *stencil, hw_index first, hw_index steps);

/* Compute a tile under HWI_CHECK_POINTS. Any thread may call it. */
void hwi_stencil_compute_checked(hw_stencil *stencil, const hwi_level *level, hw_tile tile);

/* Collective. Fails if a point of the last round contradicted its stage, and then fills the written fields with NaN. */
hw_status hwi_stencil_check_round(hw_stencil *stencil);

/* Local. Fails while one of the fields is in the user's hands. */
hw_status hwi_stencil_check_idle(const hw_stencil *stencil);

/* Collective. Every rank gets the same depth. */
hwi_tuning hwi_stencil_tune(const hw_stencil *stencil);

/* Take a patch through all levels of the round. The thread that may call MPI passes `polls`. */
void hwi_stencil_sweep(hw_stencil *stencil, const hwi_span patch[3], bool polls);

#endif
