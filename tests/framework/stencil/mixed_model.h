/* Random problems with mixed types, radii, rotations, sources, receivers and reductions, and their solution by the
 * plainest loops on whole arrays of doubles. */
#ifndef TESTS_STENCIL_MIXED_MODEL_H
#define TESTS_STENCIL_MIXED_MODEL_H

#include "../support.h"

/* The last field holds doubles or floats, and never changes. The tally is one more, which only visitors use. */
enum { MOST_FIELDS = 70, MOST_STAGES = 3, POINTS = 5, MOST_STEPS = 9, NONE = -1 };

typedef struct {
    int field, offsets[2][3];
    hw_index radius[3];
} mixed_input;

typedef struct {
    int field; /* NONE if it is only reduced */
    hw_type type;
    int reduction;
} mixed_output;

typedef struct {
    int input_count, output_count;
    mixed_input inputs[HW_MAX_FIELDS];
    mixed_output outputs[HW_MAX_FIELDS];
    hw_shape shape;
    bool in_place;

    /* All on output 0. */
    bool point_source, box_source, scaled, recorded;
    int source_reduction;

    /* Two visitors may list output 0, any field and the tally. The first may change the output. */
    int visitor_count, visited_field;
    int64_t visitor_flags;

    int flow_face, flow_field, flow_reduction;
    bool flow_weighted;
    hw_box flow_cells;
} mixed_stage;

typedef struct {
    hw_sum sum;
    double min, max;
} mixed_total;

typedef struct {
    hw_grid_desc grid;
    int field_count, stage_count, level_count; /* the first `level_count` fields rotate */
    hw_type types[MOST_FIELDS];
    hw_boundary walls[MOST_FIELDS][6];
    mixed_stage stages[MOST_STAGES];
    double positions[POINTS][3], factor;

    double *values[MOST_FIELDS], *tally;
    double received[MOST_STAGES][MOST_STEPS][POINTS];
    mixed_total totals[2][MOST_STEPS]; /* by reduction and step of the run */
} mixed_model;

void mixed_invent(mixed_model *model, uint64_t *random);
void mixed_release(mixed_model *model);
void mixed_run(mixed_model *model, hw_index first, hw_index steps);

hw_index mixed_cell_number(const mixed_model *model, const hw_index at[3]);

/* The kernel: output number `output` of a point, given the two values that it reads of each input. */
double mixed_result(const mixed_stage *stage, int output, double taps[][2], const hw_index at[3], hw_index step);

/* Whether the stage's visitors are promised the values that `field` had before it. */
bool mixed_keeps_before(const mixed_stage *stage, int field);

/* A visit to a cell, given output 0 and the visited field before and after. Returns the new value of the output. */
double mixed_visit(const double before[2], const double after[2], hw_index step, double *tally);

double mixed_amplitude(int point, hw_index step);

/* The source in boxes, at a cell. It is 0 outside a box that moves, and in some cells of that. */
double mixed_heating(const mixed_model *model, const hw_index at[3], hw_index step);
hw_box mixed_heated_box(const mixed_model *model, hw_index step);

#endif
