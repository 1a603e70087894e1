#include "wave/table/tile.h"

#include "core/core.h"
#include "wave/table/skew.h"

enum {
    ROLLING_RING = 3, /* diagonals held when none is needed again */
    SKEWED_RING = 32, /* diagonals copied to or from the rows at a time */
    NARROW_BAND_ROWS = 4096
};

/* The threads that share a band, if several do. */
typedef struct band_team {
    hwi_team_thread *thread;
    hwi_diagonal_done *done;
    void *context;
} band_team;

static bool skewed(const hwi_local_table *table)
{
    return table->form != HW_WAVE_LINE && !table->rolling;
}

static hw_index carried_diagonals(const hwi_local_table *table)
{
    return skewed(table) ? hwi_skew_carried(table->size) : 0;
}

/* Space for the rows -1 to `height`, with row 0 on a cache line. */
static hw_index lane_step(const hwi_local_table *table, hw_index height)
{
    return hwi_round_up((height + 2) * table->size, HWI_LINE);
}

/* 4K aliasing: a load stalls behind a recent store with the same offset in its page. With fewer planes, the recent
 * stores span more bytes. `recent` is under a third of a page, so a padding that separates three diagonals always
 * exists. */
static bool aliases(const hwi_local_table *table, hw_index distance)
{
    enum { PAGE = 4096 };
    const hw_index recent = hwi_max(20 / table->planes, 8) * HWI_LINE;
    return distance > recent && (distance + recent - 1) % PAGE < 2 * recent - 1;
}

/* Unpadded, the diagonals of a band whose height is a power of two would lie just over whole pages apart. */
static hw_index diagonal_step(const hwi_local_table *table, hw_index height)
{
    hw_index step = table->planes * lane_step(table, height);
    while (table->rolling && (aliases(table, step) || aliases(table, 2 * step))) step += HWI_LINE;
    return step;
}

hw_index hwi_wave_band_limit(const hwi_local_table *table, hw_index width)
{
    /* It is the length of a diagonal that must fit the cache, and each band has short diagonals at both ends. */
    return width <= table->band_rows && !skewed(table) ? hwi_max(NARROW_BAND_ROWS, table->band_rows) : table->band_rows;
}

hw_index hwi_wave_scratch_bytes(const hwi_local_table *table, hw_index height, bool shared)
{
    if (table->form == HW_WAVE_LINE) return HWI_LINE;
    if (!shared) height = hwi_min(height, hwi_wave_band_limit(table, 1));
    /* In place there are also the old diagonals and the west edge. */
    const hw_index diagonals = table->rolling                 ? ROLLING_RING
                               : table->form == HW_WAVE_TABLE ? SKEWED_RING
                                                              : 2 * SKEWED_RING + 2;
    return HWI_LINE + (carried_diagonals(table) + diagonals) * diagonal_step(table, height);
}

/* The widest variant whose vectors the band fills, or -1. */
static int choose_variant(const hwi_local_table *table, hw_index height, hw_index width)
{
    /* Each diagonal waits for the stores of the one before, which costs as much as 12 cheap cells done row by row. */
    const hw_index length = hwi_min(height, width),
                   shortest = table->planes == 1 && table->form == HW_WAVE_TABLE ? 12 : 4;
    int variant = length < shortest ? -1 : (int)table->isa;
    while (variant >= 0 && table->kernel->variants[variant].vector_bytes > length * table->size) variant--;
    return variant;
}

hw_index hwi_wave_band_lanes(const hwi_local_table *table, hw_index height, hw_index width)
{
    const int variant = choose_variant(table, height, width);
    return variant < 0 ? 0 : table->kernel->variants[variant].vector_bytes / table->size;
}

static hwk_band line_band(const hwi_local_table *table, const hwi_wave_tile *tile, hw_index top, hw_index height)
{
    /* The tile at the east end is not skewed: each of its sweeps goes up to the fixed column. */
    const hw_index end = table->columns - 1, width = tile->hi - tile->lo + (tile->hi == end ? top + height - 1 : 0);
    return (hwk_band){.height = height,
                      .width = width,
                      .index = {tile->lo - top, 0, tile->step.sweep + top},
                      .params = table->params,
                      .cells = table->cells,
                      .row_step = table->row_step,
                      .plane_step = table->plane_step,
                      .origin = table->origin,
                      .end = end,
                      .data = {table->data[0], table->data[0]},
                      .data_step = {table->data_step[0], 0},
                      .new_values = tile->scratch,
                      .ring = 1,
                      .parts = 1};
}

static hwk_band table_band(const hwi_local_table *table, const hwi_wave_tile *tile, hw_index top, hw_index height)
{
    const hw_index row = tile->step.row + top, size = table->size, step = lane_step(table, height);
    hwk_band band = {.height = height,
                     .width = tile->hi - tile->lo,
                     .index = {tile->lo, row, tile->step.sweep},
                     .params = table->params,
                     .cells = hwi_local_table_cell(table, table->rolling ? 1 : row - 1, tile->lo),
                     .row_step = table->rolling ? 0 : table->row_step,
                     .plane_step = table->plane_step,
                     .data = {table->data[0] + (table->limit - 1 - tile->lo) * size, table->data[1] + row * size},
                     .data_step = {table->data_step[0], table->data_step[1]},
                     .new_values = tile->scratch + HWI_LINE + carried_diagonals(table) * table->planes * step,
                     .ring = table->rolling ? ROLLING_RING : SKEWED_RING,
                     .diagonal_step = diagonal_step(table, height),
                     .lane_step = step,
                     .parts = 1};
    if (table->form == HW_WAVE_TABLE) {
        band.west = tile->west + (top + 1) * table->planes * size;
        band.east = tile->east + (top + 1) * table->planes * size;
    } else {
        band.old_values = band.new_values + band.ring * band.diagonal_step;
        band.west = band.old_values + (band.ring + 1) * band.diagonal_step;
    }
    return band;
}

static hwk_band make_band(const hwi_local_table *table, const hwi_wave_tile *tile, hw_index top, hw_index height)
{
    hwk_band band = (table->form == HW_WAVE_LINE ? line_band : table_band)(table, tile, top, height);
    band.guard = table->guard;
    return band;
}

static void fetch_west(const hwi_local_table *table, const hwk_band *band)
{
    if (table->form == HW_WAVE_IN_PLACE)
        hwi_local_table_read(table, band->index[1], band->index[0] - 1, band->height, (char *)band->west);
}

/* Diagonals -2 and -1 consist of edge cells. */
static void seed_diagonals(const hwi_local_table *table, const hwk_band *band)
{
    const int size = table->size;
    for (int plane = 0; plane < table->planes && table->form != HW_WAVE_LINE; plane++) {
        char *previous = band->new_values + (band->ring - 1) * band->diagonal_step + plane * band->lane_step;
        hwi_copy_value(previous - size, band->cells + plane * band->plane_step, size);
        hwi_copy_value(previous, band->west + plane * size, size);
        if (table->form == HW_WAVE_TABLE)
            hwi_copy_value(previous - band->diagonal_step - size, band->west + (plane - table->planes) * size, size);
    }
}

/* This thread's rows of the diagonals [first, last). */
static hwi_skew skew_of(const hwi_local_table *table, const hwk_band *band, int plane, hw_index first, hw_index last)
{
    hwi_skew skew = {.rows = band->cells + band->row_step + plane * band->plane_step,
                     .diagonals = band->new_values + plane * band->lane_step,
                     .row_step = band->row_step,
                     .diagonal_step = band->diagonal_step,
                     .top = hwi_max(0, first - band->width),
                     .bottom = hwi_min(band->height, last + 1),
                     .first = first,
                     .last = last,
                     .width = band->width,
                     .size = table->size};
    hwk_thread_rows(band, table->size, &skew.top, &skew.bottom);
    return skew;
}

/* The old values include the column east of the band and the row south of it, but not the corner between them, which
 * another thread may be writing. */
static void load_old_values(const hwi_local_table *table, const hwk_band *band, hw_index first, hw_index last)
{
    for (int plane = 0; plane < table->planes; plane++) {
        hwi_skew skew = skew_of(table, band, plane, first, last);
        skew.diagonals += band->old_values - band->new_values;
        skew.last++;
        skew.width++;
        hwi_skew_to_diagonals(&skew);
        skew.width--;
        skew.top = band->height;
        skew.bottom = band->height + 1;
        if (band->part == 0) hwi_skew_to_diagonals(&skew);
    }
}

static void store_new_values(const hwi_local_table *table, const hwk_band *band, hw_index first, hw_index last)
{
    for (int plane = 0; plane < table->planes; plane++) {
        const hwi_skew skew = skew_of(table, band, plane, first, last);
        hwi_skew_to_rows(&skew, table->streamed);
    }
}

static void team_barrier(const band_team *team)
{
    if (team) hwi_team_barrier(team->thread);
}

static void walk_diagonals(const hwi_local_table *table, hwk_band *band, int variant, const band_team *team)
{
    const hw_index count = band->height + band->width - 1, chunk = skewed(table) ? band->ring : count;
    for (hw_index first = 0; first < count; first += chunk) {
        const hw_index last = hwi_min(first + chunk, count);
        if (table->form == HW_WAVE_IN_PLACE) {
            load_old_values(table, band, first, last);
            team_barrier(team);
        }
        for (band->first = first; band->first < last; band->first = band->last) {
            band->last = team ? band->first + 1 : last;
            (table->guard ? table->kernel->checked_diagonals : table->kernel->variants[variant].diagonals)(band);
            if (team && team->done) team->done(team->context);
            team_barrier(team);
        }
        if (skewed(table)) {
            store_new_values(table, band, first, last);
            if (table->streamed && last == count) hwi_skew_finish_streaming();
            team_barrier(team);
        }
    }
}

/* Start the rolling row afresh at the top of a sweep, and pass the corner on to the next strip. */
static void begin_tile(const hwi_local_table *table, const hwi_wave_tile *tile)
{
    if (table->form != HW_WAVE_TABLE) return;
    for (int plane = 0; plane < table->planes && table->rolling && tile->step.row == 1; plane++) {
        char *first_row = hwi_local_table_cell(table, 0, tile->lo) + plane * table->plane_step;
        memcpy(first_row + table->row_step, first_row, (tile->hi - tile->lo) * table->size);
    }
    hwi_local_table_read(table, tile->step.row - 1, tile->hi - 1, 1, tile->east);
}

void hwi_wave_tile_compute(const hwi_local_table *table, const hwi_wave_tile *tile)
{
    begin_tile(table, tile);
    const hw_index rows = tile->step.height, width = tile->hi - tile->lo, limit = hwi_wave_band_limit(table, width);
    hw_index each = rows;
    if (rows > limit) {
        const hw_index bands = (rows + limit - 1) / limit;
        each = hwi_round_up((rows + bands - 1) / bands, HWI_LINE / table->size);
    }
    for (hw_index top = 0; top < rows; top += each) {
        hwk_band band = make_band(table, tile, top, hwi_min(each, rows - top));
        const int variant = choose_variant(table, band.height, width);
        fetch_west(table, &band);
        if (variant < 0) {
            (table->guard ? table->kernel->checked_rows : table->kernel->rows)(&band);
        } else {
            seed_diagonals(table, &band);
            walk_diagonals(table, &band, variant, NULL);
        }
    }
}

void hwi_wave_tile_share(const hwi_local_table *table, const hwi_wave_tile *tile, hwi_team_thread *thread,
                         hwi_diagonal_done *done, void *context)
{
    const band_team team = {thread, done, context};
    hwk_band band = make_band(table, tile, 0, tile->step.height);
    band.part = thread->id;
    band.parts = thread->team_size;
    if (thread->id == 0) {
        begin_tile(table, tile);
        fetch_west(table, &band);
        seed_diagonals(table, &band);
    }
    team_barrier(&team);
    walk_diagonals(table, &band, (int)table->isa, &team);
}
