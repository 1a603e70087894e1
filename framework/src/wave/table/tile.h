/* Computing one tile: it is cut into bands, and each band goes along anti-diagonals or, if too thin, row by row. */
#ifndef HWI_WAVE_TILE_H
#define HWI_WAVE_TILE_H

#include "wave/table/local_table.h"
#include "wave/table/steps.h"
#include "wave/team.h"

typedef struct hwi_wave_tile {
    hwi_wave_step step; /* with the sweep as the kernel sees it */
    hw_index lo, hi;
    const char *west; /* a table's edges: the cell in the row above the tile, then one for each row */
    char *east;
    char *scratch;
} hwi_wave_tile;

/* The scratch for tiles of up to `height` rows, or with `shared` for one such tile that a team computes together. */
hw_index hwi_wave_scratch_bytes(const hwi_local_table *table, hw_index height, bool shared);

/* The tallest band in a tile of this width. */
hw_index hwi_wave_band_limit(const hwi_local_table *table, hw_index width);

/* The cells that a band computes at once, or 0 if it goes row by row. */
hw_index hwi_wave_band_lanes(const hwi_local_table *table, hw_index height, hw_index width);

void hwi_wave_tile_compute(const hwi_local_table *table, const hwi_wave_tile *tile);

/* Called by a whole team, which shares each anti-diagonal with a barrier after each. */
typedef void hwi_diagonal_done(void *context);
void hwi_wave_tile_share(const hwi_local_table *table, const hwi_wave_tile *tile, hwi_team_thread *thread,
                         hwi_diagonal_done *done, void *context);

#endif
