/* An update's nodes up to translation. The flux through a cell's east face and that through its west face are one
 * *term* at two offsets, so code that covers several cells computes it once for each face. */
#ifndef HWI_TERMS_H
#define HWI_TERMS_H

#include "expression/update.h"

/* A term at an offset, which is 0 along each axis that the term does not vary along. */
typedef struct {
    int term;
    int offset[3];
} hwi_instance;

typedef struct {
    int node;                 /* the first that is an instance of it */
    hwi_instance operands[3]; /* relative to the term */
    int operand_count;
} hwi_update_term;

/* Each term comes after its operands. */
typedef struct {
    const hwi_update *update;
    hwi_update_term *terms;
    int count;
    hwi_instance results[HW_MAX_FIELDS];
} hwi_update_terms;

/* False for want of memory. The caller frees `self->terms` either way. */
bool hwi_terms_find(const hwi_update *update, hwi_update_terms *self);

static inline const hwi_node *hwi_term_node(const hwi_update_terms *terms, int term)
{
    return &terms->update->graph.nodes[terms->terms[term].node];
}

hwi_instance hwi_instance_moved(const hwi_update_terms *terms, hwi_instance instance, const int by[3]);

/* A set of instances, each with a number, that can be cut back to an earlier size. */
typedef struct {
    hwi_instance instance;
    int value;
    int previous; /* the entry before it of the same term, or 0 */
} hwi_instance_entry;

typedef struct {
    hwi_instance_entry *entries; /* from 1 to `count` */
    int *latest;                 /* by term: an entry, or 0 */
    int count, capacity;
    bool out_of_memory;
} hwi_instance_table;

hwi_instance_table hwi_instance_table_create(const hwi_update_terms *terms);
void hwi_instance_table_release(hwi_instance_table *table);

/* The instance's number, or 0 if it has none. Once memory has run out it is 1, so that every search ends. */
int hwi_instance_table_find(const hwi_instance_table *table, hwi_instance instance);
void hwi_instance_table_add(hwi_instance_table *table, hwi_instance instance, int value);
void hwi_instance_table_cut(hwi_instance_table *table, int count);

#endif
