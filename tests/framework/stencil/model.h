/* Random stencil problems, and their solution by the plainest loops on whole arrays. */
#ifndef TESTS_STENCIL_MODEL_H
#define TESTS_STENCIL_MODEL_H

#include "../support.h"

enum { FIELDS = 4, STAGES = 3, TAPS = 4, STORED_GHOSTS = 5 };

/* The first output is a weighted sum of taps, alternately on the two inputs, plus a term in the index and the step.
 * The second is the first input minus half the first output. With `partial`, that is stored in a third of the cells
 * and added to another third, and the rest stay as they were. */
typedef struct {
    int offset[TAPS][3];
    double weight[TAPS];
    int inputs[2], outputs[2], output_count, partial, radius;
    hw_shape shape;
} model_stage;

typedef struct {
    hw_grid_desc grid;
    hw_type type;
    int stage_count;
    model_stage stages[STAGES];
    hw_boundary walls[FIELDS][6];
    double *values[FIELDS];
} model;

void model_invent(model *problem, uint64_t *random);
void model_release(model *problem);

/* What a field holds at first, in stored ghost cells too. */
double model_initial(const model *problem, int field, const hw_index index[3]);

/* A cell, or a ghost cell at any distance. */
double model_value(const model *problem, int field, const hw_index index[3], hw_index step);

void model_step(model *problem, hw_index step);

static inline int model_third(hw_index x, hw_index y, hw_index step)
{
    return (int)(x + y + step + 300) % 3;
}

static inline double model_forcing(hw_index x, hw_index y, hw_index z, hw_index step)
{
    return (double)(int)(x + 3 * y + 7 * z + 11 * step) * 0x1p-10;
}

#endif
