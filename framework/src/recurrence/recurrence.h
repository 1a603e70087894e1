/* A recurrence as data: two formulas, and the shape of the sweep that the first describes. */
#ifndef HWI_RECURRENCE_H
#define HWI_RECURRENCE_H

#include "expression/graph.h"
#include "wave/sweep/dependences.h"

#include <halowave/recurrence.h>

enum { HWI_MOST_FORMULA_NODES = 4000 };

/* The variables' bits 0 to 2 are the indices, by axis. Those of this bit are reads, by their `number`. */
enum { HWI_FORMULA_READ_BIT = 3 };

/* The sources are the table, then the maps, and then each sequence along each axis. */
enum { HWI_TABLE_SOURCE, HWI_FIRST_MAP, HWI_FIRST_SEQUENCE = HWI_FIRST_MAP + HW_RECURRENCE_MAX_NAMES };
enum { HWI_RECURRENCE_SOURCES = HWI_FIRST_SEQUENCE + 3 * HW_RECURRENCE_MAX_NAMES };

static inline int hwi_sequence_source(int number, int axis)
{
    return HWI_FIRST_SEQUENCE + 3 * number + axis;
}

static inline int hwi_sequence_number(int source)
{
    return (source - HWI_FIRST_SEQUENCE) / 3;
}

/* -1 for the table or a map. */
static inline int hwi_sequence_axis(int source)
{
    return source < HWI_FIRST_SEQUENCE ? -1 : (source - HWI_FIRST_SEQUENCE) % 3;
}

/* The value of one cell. Read 0 is the cell itself, which is written. */
typedef struct hwi_formula {
    hwi_graph graph;
    hw_type type;
    int result;
    int fault; /* the node that holds where an integer operation has no value, or -1 */
    int read_count;
    hwi_sweep_read reads[HW_SWEEP_MAX_READS];
    bool reads_own; /* read 0 is read too */
} hwi_formula;

struct hw_recurrence {
    hwi_formula rule, start;
    hwi_sweep_shape shape;
    hw_sequence sequences[HW_RECURRENCE_MAX_NAMES]; /* without their names */
    bool uses[HWI_RECURRENCE_SOURCES];
    bool reads_old; /* the cell itself, or a later one */
    hw_dependences dependences;
    hw_dependence list[HW_SWEEP_MAX_READS];
};

static inline bool hwi_is_whole_type(hw_type type)
{
    return type == HW_I32 || type == HW_I64;
}

static inline bool hwi_is_formula_read(const hwi_node *node)
{
    return node->operation == HWI_VARIABLE && node->variables >> HWI_FORMULA_READ_BIT;
}

/* The letter of an axis's index. */
static inline char hwi_index_name(int dimensions, int axis)
{
    return "ijk"[dimensions - 1 - axis];
}

/* language.c: parse the descriptor's rule, or its start, for a table of this shape. */
hw_status hwi_formula_parse(const hw_recurrence_desc *desc, const hwi_sweep_shape *shape, bool is_start,
                            hwi_formula *formula);

/* on_table.c: the form of table whose neighbours the rule has, or 0. */
hw_wave_form hwi_rule_form(const hw_recurrence *recurrence);

/* range.c: set the computed cells of a shape that has the rule's reads, or refuse the rule. */
hw_status hwi_formula_find_range(const hwi_formula *rule, hwi_sweep_shape *shape);

#endif
