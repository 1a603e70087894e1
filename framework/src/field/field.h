#ifndef HWI_FIELD_H
#define HWI_FIELD_H

#include "field/wall.h"
#include "grid/grid.h"
#include "halo/exchange.h"

typedef struct {
    void *pages;
    size_t bytes;
    char *cells; /* offset 0 of the layout */
} hwi_array;

struct hw_field {
    hw_grid *grid;
    char *name;
    hw_type type;
    hw_index declared;   /* the ghost width that the user asked for */
    hw_index ghosts[3];  /* what is allocated, which stencils may widen */
    hw_index cell_sizes; /* as in hwi_layout_padded: its own, and those of the fields that share its strides */
    hwi_layout layout;
    hwi_array now;
    hwi_array spare; /* written by a stage that also reads the field; then the two swap */
    hwi_walls walls;
    int maps;

    hwi_exchange *exchanges;   /* a list of all that were planned */
    const hwi_exchange *fresh; /* the last to fill the ghost cells; NULL once this rank has written a cell */
    hw_index fresh_radius;     /* how far beyond the walls their rules were then applied */
    struct {
        hwi_exchange *exchange; /* NULL unless between hw_halo_begin and hw_halo_end */
        hw_index width, step;
        hw_shape shape;
    } pending;
};

static inline char *hwi_field_cell(const hw_field *field, const hw_index index[3])
{
    return field->now.cells + hwi_layout_offset(&field->layout, index);
}

/* hw_field_map, in the grid's original axes. Any of the strides may then be the one that is 1. Local. */
hw_status hwi_field_map_original(hw_field *field, hw_access access, hw_view *view);

/* The rest are collective. */

/* hw_field_create, with ghost cells for the library's own use along each axis. */
hw_status hwi_field_create_with(hw_grid *grid, const char *name, hw_type type, const hw_index ghosts[3],
                                hw_field **created);

/* Give fields of one grid, of any types, the same extent, strides and origin in cells, keeping their values. Each gets
 * at least `ghosts`, and no less than any of them had. A field that is laid out anew loses its spare array. */
hw_status hwi_fields_share_layout(hw_field *const *fields, int count, const hw_index ghosts[3]);

/* Provide the spare array, if the field has none. */
hw_status hwi_field_add_spare(hw_field *field);

/* Find or plan the exchange of `widths[axis]` ghost cells, which may be 0. It stays valid until the grid's epoch
 * changes. */
hw_status hwi_field_plan_exchange(hw_field *field, const hw_index widths[3], hw_shape shape, hwi_exchange **exchange);

#endif
