/* An update: the new values of some fields at a cell, as one graph over the old values around it. */
#ifndef HWI_UPDATE_H
#define HWI_UPDATE_H

#include "expression/builder.h"

#include <halowave/kernel.h>
#include <halowave/text_stage.h>

/* The bits of a node's `variables`. The first three are the cell's indices. */
enum {
    HWI_UNIFORM_BIT = 3, /* the same in every cell */
    HWI_READ_BIT = 4,    /* variable n of this bit is reads[n] */
    HWI_VARYING = 7 | 1 << HWI_READ_BIT
};

/* The variables of HWI_UNIFORM_BIT. The scalars come last. */
enum { HWI_UNIFORM_STEP, HWI_UNIFORM_TIME, HWI_UNIFORM_SCALARS };

/* The time to compile grows with the square of this, and here reaches about half a minute. */
enum { HWI_MOST_UPDATE_NODES = 4000 };

typedef struct {
    int input;
    int offset[3];
} hwi_read;

/* A field that is read or written. */
typedef struct {
    int field; /* its position among those that the text may name */
    hw_type type;
    hw_index radii[3]; /* of an input: the farthest that it is read along each axis */
} hwi_argument;

typedef struct {
    hwi_graph graph;
    hwi_read *reads;
    int read_count, dimensions;
    bool reads_corners;
    bool single;   /* what depends on a field is computed in single precision, and all else in double */
    bool in_place; /* an output may be the memory of an input, so no cell may be stored twice */
    int input_count, output_count;
    hwi_argument inputs[HW_MAX_FIELDS], outputs[HW_MAX_FIELDS];
    int results[HW_MAX_FIELDS]; /* by output; each has a value that an integer output can hold */
} hwi_update;

/* After the named scalars come those that give a cell's centre, for each axis. The last cell may be narrower. */
enum { HWI_AXIS_ORIGIN, HWI_AXIS_SPACING, HWI_AXIS_LAST_INDEX, HWI_AXIS_LAST_CENTRE, HWI_SCALARS_OF_AN_AXIS };

typedef struct {
    const char *text;
    const hw_parameter *parameters;
    int64_t parameter_count;
    const hw_function *functions;
    int64_t function_count;
    int dimensions;
    const char *const *field_names, *const *scalar_names;
    const hw_type *types;
    int field_count, scalar_count;
    int readable_count; /* the fields from this one on can only be assigned to, and must be */
    bool has_clock, flush_subnormals;
} hwi_update_text;

/* Release the update after a failure too. */
hw_status hwi_update_parse(const hwi_update_text *given, hwi_update *update);

/* Likewise from nodes of a graph, in place of the text. */
hw_status hwi_update_assign(const hwi_update_text *given, const hw_graph *graph, const hw_assignment *assignments,
                            int64_t count, hwi_update *update);

/* For those two. Until the update is finished, a read's `input` is its field, and the results are the builder's nodes.
 */
hw_status hwi_update_add_read(hwi_update *update, hwi_builder *builder, hwi_read read, int *node);
bool hwi_update_sets(const hwi_update *update, int field);
hw_status hwi_update_finish(const hwi_update_text *given, hwi_builder *builder, hwi_update *update);

/* An expression over arrays. The `field` of an input is its variable. */
hw_status hwi_update_from_graph(const hwi_graph *graph, hwi_update *update);

void hwi_update_release(hwi_update *update);

static inline bool hwi_node_is_read(const hwi_node *node)
{
    return node->operation == HWI_VARIABLE && node->variables == 1 << HWI_READ_BIT;
}

static inline bool hwi_varies_along_x(const hwi_node *node)
{
    return node->variables & (1 | 1 << HWI_READ_BIT);
}

static inline const hwi_read *hwi_update_read(const hwi_update *update, const hwi_node *node)
{
    return &update->reads[(int)node->number];
}

static inline bool hwi_update_is_single(const hwi_update *update, const hwi_node *node)
{
    return update->single && node->variables >> HWI_READ_BIT;
}

#endif
