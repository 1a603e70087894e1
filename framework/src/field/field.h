#ifndef HWI_FIELD_H
#define HWI_FIELD_H

#include "field/wall.h"
#include "grid/grid.h"
#include "halo/exchange.h"

typedef struct {
    void *pages;
    size_t bytes;
    char *cells; /* what a layout's offsets count from */
} hwi_array;

struct hw_field {
    hw_grid *grid;
    char *name;
    hw_type type;
    hw_index declared;  /* the ghost width that the user asked for */
    hw_index ghosts[3]; /* what is allocated, which stencils may widen */
    hwi_layout layout;
    hwi_array now;
    hwi_array spare; /* written by a stage that also reads the field; then the two swap */
    hwi_walls walls;
    int maps;

    hwi_exchange *exchanges;   /* a list of all that were planned */
    const hwi_exchange *fresh; /* the one that filled the ghost cells, if this rank has written nothing since */
    hw_index fresh_radius;     /* how far beyond the walls their rules were then applied */
    struct {
        hwi_exchange *exchange; /* NULL unless between hw_halo_begin and hw_halo_end */
        hw_index width, step;
        hw_shape shape;
    } pending;
};

/* hw_field_map, in the grid's original axes. Any of the strides may then be the one that is 1. Local. */
hw_status hwi_field_map_original(hw_field *field, hw_access access, hw_view *view);

/* The rest are collective. */

/* Widen the ghost cells to exactly `ghosts`, keeping the values, and provide a spare array if asked. */
hw_status hwi_field_reserve(hw_field *field, const hw_index ghosts[3], bool spare);

/* Find or plan the exchange of `width` ghost cells. It stays valid until the grid's epoch changes. */
hw_status hwi_field_exchange(hw_field *field, hw_index width, hw_shape shape, hwi_exchange **exchange);

#endif
