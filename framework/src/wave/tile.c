#include "wave/tile.h"

#include "core/core.h"
#include "wave/skew.h"

enum {
    ROLLING_RING = 3, /* diagonals held when none is needed again */
    SKEWED_RING = 32, /* diagonals copied to or from the rows at a time */
    NARROW_BAND_ROWS = 4096
};

/* The threads that share a band, if several do. */
typedef struct crew {
    hwi_member *member;
    hwi_diagonal_done *done;
    void *context;
} crew;

static bool skewed(const hwi_sheet *sheet)
{
    return sheet->form != HW_WAVE_LINE && !sheet->rolling;
}

static hw_index held_diagonals(const hwi_sheet *sheet)
{
    return skewed(sheet) ? hwi_skew_held(sheet->size) : 0;
}

/* Room for the rows -1 to `height`, with row 0 on a cache line. */
static hw_index lane_step(const hwi_sheet *sheet, hw_index height)
{
    return hwi_round_up((height + 2) * sheet->size, HWI_LINE);
}

/* A load waits for any recent store that has the same offset in its page. With fewer planes, those reach further back.
 * `recent` is under a third of a page, so that three diagonals can always keep their distance. */
static bool aliases(const hwi_sheet *sheet, hw_index distance)
{
    enum { PAGE = 4096 };
    const hw_index recent = hwi_max(20 / sheet->planes, 8) * HWI_LINE;
    return distance > recent && (distance + recent - 1) % PAGE < 2 * recent - 1;
}

/* Unpadded, the diagonals of a band whose height is a power of two would lie just over whole pages apart. */
static hw_index diagonal_step(const hwi_sheet *sheet, hw_index height)
{
    hw_index step = sheet->planes * lane_step(sheet, height);
    while (sheet->rolling && (aliases(sheet, step) || aliases(sheet, 2 * step))) step += HWI_LINE;
    return step;
}

hw_index hwi_wave_band_limit(const hwi_sheet *sheet, hw_index width)
{
    /* It is the length of a diagonal that must fit the cache, and each band pays for two ramps. */
    return width <= sheet->band_rows && !skewed(sheet) ? hwi_max(NARROW_BAND_ROWS, sheet->band_rows) : sheet->band_rows;
}

hw_index hwi_wave_scratch_bytes(const hwi_sheet *sheet, hw_index height, bool shared)
{
    if (sheet->form == HW_WAVE_LINE) return HWI_LINE;
    if (!shared) height = hwi_min(height, hwi_wave_band_limit(sheet, 1));
    /* In place there are also the old diagonals and the west edge. */
    const hw_index diagonals = sheet->rolling                 ? ROLLING_RING
                               : sheet->form == HW_WAVE_TABLE ? SKEWED_RING
                                                              : 2 * SKEWED_RING + 2;
    return HWI_LINE + (held_diagonals(sheet) + diagonals) * diagonal_step(sheet, height);
}

/* The widest variant whose vectors the band fills, or -1. */
static int choose_variant(const hwi_sheet *sheet, hw_index height, hw_index width)
{
    /* However short, a diagonal waits for the stores of the one before. A dozen light cells in a row cost no more. */
    const hw_index length = hwi_min(height, width),
                   shortest = sheet->planes == 1 && sheet->form == HW_WAVE_TABLE ? 12 : 4;
    int variant = length < shortest ? -1 : (int)sheet->isa;
    while (variant >= 0 && sheet->kernel->variants[variant].vector_bytes > length * sheet->size) variant--;
    return variant;
}

hw_index hwi_wave_band_lanes(const hwi_sheet *sheet, hw_index height, hw_index width)
{
    const int variant = choose_variant(sheet, height, width);
    return variant < 0 ? 0 : sheet->kernel->variants[variant].vector_bytes / sheet->size;
}

static hwk_band line_band(const hwi_sheet *sheet, const hwi_wave_tile *tile, hw_index top, hw_index height)
{
    /* The tile at the east end does not lean: each of its sweeps goes up to the fixed column. */
    const hw_index end = sheet->columns - 1, width = tile->hi - tile->lo + (tile->hi == end ? top + height - 1 : 0);
    return (hwk_band){.height = height,
                      .width = width,
                      .index = {tile->lo - top, 0, tile->step.sweep + top},
                      .params = sheet->params,
                      .cells = sheet->cells,
                      .row_step = sheet->row_step,
                      .plane_step = sheet->plane_step,
                      .origin = sheet->origin,
                      .end = end,
                      .data = {sheet->data[0], sheet->data[0]},
                      .data_step = {sheet->data_step[0], 0},
                      .fresh = tile->scratch,
                      .ring = 1,
                      .parts = 1};
}

static hwk_band table_band(const hwi_sheet *sheet, const hwi_wave_tile *tile, hw_index top, hw_index height)
{
    const hw_index row = tile->step.row + top, size = sheet->size, step = lane_step(sheet, height);
    hwk_band band = {.height = height,
                     .width = tile->hi - tile->lo,
                     .index = {tile->lo, row, tile->step.sweep},
                     .params = sheet->params,
                     .cells = hwi_sheet_cell(sheet, sheet->rolling ? 1 : row - 1, tile->lo),
                     .row_step = sheet->rolling ? 0 : sheet->row_step,
                     .plane_step = sheet->plane_step,
                     .data = {sheet->data[0] + (sheet->limit - 1 - tile->lo) * size, sheet->data[1] + row * size},
                     .data_step = {sheet->data_step[0], sheet->data_step[1]},
                     .fresh = tile->scratch + HWI_LINE + held_diagonals(sheet) * sheet->planes * step,
                     .ring = sheet->rolling ? ROLLING_RING : SKEWED_RING,
                     .diagonal_step = diagonal_step(sheet, height),
                     .lane_step = step,
                     .parts = 1};
    if (sheet->form == HW_WAVE_TABLE) {
        band.west = tile->west + (top + 1) * sheet->planes * size;
        band.east = tile->east + (top + 1) * sheet->planes * size;
    } else {
        band.stale = band.fresh + band.ring * band.diagonal_step;
        band.west = band.stale + (band.ring + 1) * band.diagonal_step;
    }
    return band;
}

static hwk_band make_band(const hwi_sheet *sheet, const hwi_wave_tile *tile, hw_index top, hw_index height)
{
    hwk_band band = (sheet->form == HW_WAVE_LINE ? line_band : table_band)(sheet, tile, top, height);
    band.guard = sheet->guard;
    return band;
}

static void fetch_west(const hwi_sheet *sheet, const hwk_band *band)
{
    if (sheet->form == HW_WAVE_IN_PLACE)
        hwi_sheet_read(sheet, band->index[1], band->index[0] - 1, band->height, (char *)band->west);
}

/* Diagonals -2 and -1 consist of edge cells. */
static void seed_diagonals(const hwi_sheet *sheet, const hwk_band *band)
{
    const int size = sheet->size;
    for (int plane = 0; plane < sheet->planes && sheet->form != HW_WAVE_LINE; plane++) {
        char *previous = band->fresh + (band->ring - 1) * band->diagonal_step + plane * band->lane_step;
        hwi_copy_value(previous - size, band->cells + plane * band->plane_step, size);
        hwi_copy_value(previous, band->west + plane * size, size);
        if (sheet->form == HW_WAVE_TABLE)
            hwi_copy_value(previous - band->diagonal_step - size, band->west + (plane - sheet->planes) * size, size);
    }
}

/* This thread's rows of the diagonals [first, last). */
static hwi_skew skew_of(const hwi_sheet *sheet, const hwk_band *band, int plane, hw_index first, hw_index last)
{
    hwi_skew skew = {.rows = band->cells + band->row_step + plane * band->plane_step,
                     .diagonals = band->fresh + plane * band->lane_step,
                     .row_step = band->row_step,
                     .diagonal_step = band->diagonal_step,
                     .top = hwi_max(0, first - band->width),
                     .bottom = hwi_min(band->height, last + 1),
                     .first = first,
                     .last = last,
                     .width = band->width,
                     .size = sheet->size};
    hwk_share(band, sheet->size, &skew.top, &skew.bottom);
    return skew;
}

/* The old values include the column east of the band and the row south of it, but not the corner between them, which
 * another thread may be writing. */
static void load_old_values(const hwi_sheet *sheet, const hwk_band *band, hw_index first, hw_index last)
{
    for (int plane = 0; plane < sheet->planes; plane++) {
        hwi_skew skew = skew_of(sheet, band, plane, first, last);
        skew.diagonals += band->stale - band->fresh;
        skew.last++;
        skew.width++;
        hwi_skew_to_diagonals(&skew);
        skew.width--;
        skew.top = band->height;
        skew.bottom = band->height + 1;
        if (band->part == 0) hwi_skew_to_diagonals(&skew);
    }
}

static void store_new_values(const hwi_sheet *sheet, const hwk_band *band, hw_index first, hw_index last)
{
    for (int plane = 0; plane < sheet->planes; plane++) {
        const hwi_skew skew = skew_of(sheet, band, plane, first, last);
        hwi_skew_to_rows(&skew, sheet->streamed);
    }
}

static void meet(const crew *crew)
{
    if (crew) hwi_team_barrier(crew->member);
}

static void walk_diagonals(const hwi_sheet *sheet, hwk_band *band, int variant, const crew *crew)
{
    const hw_index count = band->height + band->width - 1, chunk = skewed(sheet) ? band->ring : count;
    for (hw_index first = 0; first < count; first += chunk) {
        const hw_index last = hwi_min(first + chunk, count);
        if (sheet->form == HW_WAVE_IN_PLACE) {
            load_old_values(sheet, band, first, last);
            meet(crew);
        }
        for (band->first = first; band->first < last; band->first = band->last) {
            band->last = crew ? band->first + 1 : last;
            (sheet->guard ? sheet->kernel->checked_diagonals : sheet->kernel->variants[variant].diagonals)(band);
            if (crew && crew->done) crew->done(crew->context);
            meet(crew);
        }
        if (skewed(sheet)) {
            store_new_values(sheet, band, first, last);
            if (sheet->streamed && last == count) hwi_skew_finish_streaming();
            meet(crew);
        }
    }
}

/* Start the rolling row afresh at the top of a sweep, and pass the corner on to the next strip. */
static void begin_tile(const hwi_sheet *sheet, const hwi_wave_tile *tile)
{
    if (sheet->form != HW_WAVE_TABLE) return;
    for (int plane = 0; plane < sheet->planes && sheet->rolling && tile->step.row == 1; plane++) {
        char *first_row = hwi_sheet_cell(sheet, 0, tile->lo) + plane * sheet->plane_step;
        memcpy(first_row + sheet->row_step, first_row, (tile->hi - tile->lo) * sheet->size);
    }
    hwi_sheet_read(sheet, tile->step.row - 1, tile->hi - 1, 1, tile->east);
}

void hwi_wave_tile_compute(const hwi_sheet *sheet, const hwi_wave_tile *tile)
{
    begin_tile(sheet, tile);
    const hw_index rows = tile->step.height, width = tile->hi - tile->lo, limit = hwi_wave_band_limit(sheet, width);
    hw_index each = rows;
    if (rows > limit) {
        const hw_index bands = (rows + limit - 1) / limit;
        each = hwi_round_up((rows + bands - 1) / bands, HWI_LINE / sheet->size);
    }
    for (hw_index top = 0; top < rows; top += each) {
        hwk_band band = make_band(sheet, tile, top, hwi_min(each, rows - top));
        const int variant = choose_variant(sheet, band.height, width);
        fetch_west(sheet, &band);
        if (variant < 0) {
            (sheet->guard ? sheet->kernel->checked_rows : sheet->kernel->rows)(&band);
        } else {
            seed_diagonals(sheet, &band);
            walk_diagonals(sheet, &band, variant, NULL);
        }
    }
}

void hwi_wave_tile_share(const hwi_sheet *sheet, const hwi_wave_tile *tile, hwi_member *member, hwi_diagonal_done *done,
                         void *context)
{
    const crew crew = {member, done, context};
    hwk_band band = make_band(sheet, tile, 0, tile->step.height);
    band.part = member->thread;
    band.parts = member->threads;
    if (member->thread == 0) {
        begin_tile(sheet, tile);
        fetch_west(sheet, &band);
        seed_diagonals(sheet, &band);
    }
    meet(&crew);
    walk_diagonals(sheet, &band, (int)sheet->isa, &crew);
}
