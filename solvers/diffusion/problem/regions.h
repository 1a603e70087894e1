/* The [region.NAME] sections: their shapes, walls and contacts. substance.h lays their materials. All calls are local.
 */
#ifndef SOLVERS_DIFFUSION_PROBLEM_REGIONS_H
#define SOLVERS_DIFFUSION_PROBLEM_REGIONS_H

#include "diffusion/problem/wall.h"

enum { MOST_REGIONS = 250, NO_REGION = -1 };

typedef struct {
    int other;
    quantity resistance;
} contact;

typedef struct {
    const char *section, *name;
    const char *shape_key;     /**< Of its box, or of its condition. */
    double box[6];             /**< If it has one. */
    expression where, on_grid; /**< 1 or 0, in true coordinates and in the grid's. */

    wall *outside;  /**< NULL unless the region is no part of the body. */
    wall *walls[6]; /**< NULL where it has none. */
    contact *contacts;
    int contact_count;
    int account; /**< Its place among the regions that have walls, or NO_REGION. */
} region;

typedef struct {
    region *list;
    int count, account_count;
    bool has_outside, has_walls, has_contacts;
} region_list;

/** `walls` are the grid's. */
hw_status regions_read(quantity_reader *reader, const wall walls[6], region_list *self);

/** The key SECTION.NAME, in the pool, if the file has it; else NULL. */
const char *regions_key(const quantity_reader *reader, const char *section, const char *name);

/** The number of the region with that name, in any letter case, or NO_REGION. */
int regions_find(const region_list *self, const char *name);

/** 1 in what later regions leave of one, and 0 elsewhere, in grid coordinates. */
expression regions_uncovered(const region_list *self, formula_pool *pool, int number);

/** 1 in the body and 0 outside it, in grid coordinates; NULL if all is body. */
expression regions_body(const region_list *self, formula_pool *pool);

/* Labels in true coordinates. A region's is its number plus 1. */

/** That of the region that is outside the body there, or else 0. */
expression regions_label_outside(const region_list *self, formula_pool *pool);

/** That of the region whose wall an hw_face has there, or 0 for the grid's own wall, or -1 outside the body. */
expression regions_label_wall(const region_list *self, formula_pool *pool, int face);

/** That of the solid there, or -1 outside the body. A region with no conductivity and no part in a contact, such as
 *  one that only has a power, belongs to the solid beneath it. */
expression regions_label_solid(const region_list *self, const quantity_reader *reader);

#endif
