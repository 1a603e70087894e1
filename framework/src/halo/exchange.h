/* A planned exchange of one field's ghost cells: one packed message a peer. Nothing is allocated after planning. */
#ifndef HWI_EXCHANGE_H
#define HWI_EXCHANGE_H

#include "grid/grid.h"
#include "grid/layout.h"
#include "halo/plan.h"

typedef struct hwi_exchange hwi_exchange;

/* Find the exchange for a halo's widths and shape in `list`, or plan it there. Planning is collective. */
hw_status hwi_exchange_find(hwi_exchange **list, const hw_grid *grid, const hwi_halo *halo, hw_index cell_bytes,
                            hwi_exchange **found);

/* Collective. */
void hwi_exchange_destroy_all(hwi_exchange *list);

/* Whether it fills all the ghost cells that an exchange of these widths and this shape would. */
bool hwi_exchange_covers(const hwi_exchange *exchange, const hw_index widths[3], hw_shape shape);

/* Copies what it sends, so the caller may overwrite its cells at once. All ranks begin exchanges in the same order. */
void hwi_exchange_begin(hwi_exchange *exchange, const char *cells, const hwi_layout *layout);

/* Let MPI move data, and return whether all has arrived. */
bool hwi_exchange_poll(hwi_exchange *exchange);
void hwi_exchange_wait(hwi_exchange *exchange);

/* Wait, then write the ghost cells. */
void hwi_exchange_end(hwi_exchange *exchange, char *cells, const hwi_layout *layout);

#endif
