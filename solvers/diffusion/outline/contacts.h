/* Contact resistances between regions, on the links between cells. */
#ifndef SOLVERS_DIFFUSION_OUTLINE_CONTACTS_H
#define SOLVERS_DIFFUSION_OUTLINE_CONTACTS_H

#include "diffusion/outline/body.h"

#include <stdatomic.h>

typedef struct {
    const body_cells *body;
    expression label; /* from regions_label_solid */
    cell_labels labels;
    atomic_char *findings; /* for each pair of regions */
} contact_map;

/** Collective. It does nothing if the problem has no contacts. Release it after a failure too. */
hw_status contacts_create(const body_cells *body, contact_map *self);
void contacts_release(contact_map *self);

/** A link across the low face of one of this rank's cells. */
typedef struct {
    const hw_index *cell;
    int axis;
    double area, length, resistance; /**< True ones. The resistance is that of the materials alone. */
    expression conductivity;         /**< Which it came from. */
} contact_link;

/** What the contacts add to its resistance. Threads may call it at the same time. Local, like the next two. */
double contacts_resistance(const contact_map *self, const contact_link *link);

/** A solid's label, and a bit for each region up to it whose shape holds the point. */
typedef struct {
    int label;
    unsigned char within[(MOST_REGIONS + 7) / 8];
} contact_side;

/** At a point in grid coordinates, with its cell's maps. */
contact_side contacts_side_at(const contact_map *self, const double variables[VARIABLES]);

/** The resistance times area between two sides near such a point; 0 if they have no contact. */
double contacts_between(const contact_map *self, const contact_side sides[2], const double variables[VARIABLES]);

/** Once all links are known, refuse a contact that was negative, or whose regions never touched. Collective. */
hw_status contacts_check(const contact_map *self);

#endif
