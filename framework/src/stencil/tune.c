/* Threads, tile and depth, where the options leave them open. */
#include "stencil/stencil.h"

#include "core/memory.h"

#include <math.h>

/* A thread with fewer cells than this, or fewer updates of a cell in a round, costs more to wake than it gives. */
enum { LEAST_SHARE = 1024, LEAST_UPDATES = 8192 };

enum { LONGEST_ROW = 2048 };                          /* of a 2D tile */
enum { FEW_LEVELS = 4, LONGEST_STREAMED_ROW = 8448 }; /* 8192 cells and their margins */
enum { MANY_BYTES = 128 };                            /* for each cell */

/* The bytes that a round touches for each cell. */
static hw_index cell_bytes(const hw_stencil *stencil)
{
    hw_index bytes = 0;
    for (int i = 0; i < stencil->field_count; i++)
        bytes += hw_type_size(stencil->fields[i].field->type) * (stencil->fields[i].swaps ? 2 : 1);
    return bytes;
}

/* Among at most `threads`, each with at least `share` cells. */
static void share_block(const hw_grid *grid, hw_index threads, hw_index share, hwi_tuning *tuning)
{
    hw_index block[3];
    for (int axis = 0; axis < 3; axis++) block[axis] = hwi_max(1, hwi_box_width(&grid->owned, axis));
    if (!grid->options.depth) threads = hwi_clamp(hw_box_cells(grid->owned) / share, 1, threads);
    tuning->threads = (int)threads;
    hwi_choose_layout(block, grid->partition.dimensions, threads, (hw_index[3]){0}, tuning->pieces);
}

static bool has_writing_visitor(const hw_stencil *stencil)
{
    bool found = false;
    for (int i = 0; i < stencil->stage_count; i++) found |= stencil->stages[i]->owned_only;
    return found;
}

/* The cells that one step consumes along each axis, at most. */
static void find_reach(const hw_stencil *stencil, hw_index reach[3])
{
    for (int axis = 0; axis < 3; axis++) {
        reach[axis] = 0;
        for (int i = 0; i < stencil->stage_count; i++) reach[axis] += stencil->stages[i]->radius[axis];
    }
}

static hw_index widest_radius(const hw_stencil *stencil, int axis)
{
    hw_index radius = 0;
    for (int i = 0; i < stencil->stage_count; i++) radius = hwi_max(radius, stencil->stages[i]->radius[axis]);
    return radius;
}

/* How many rows of `width` cells fit in level 2 and a core's share of level 3. */
static hw_index count_far_rows(const hw_stencil *stencil, hw_index width)
{
    return (hwi_cache_bytes(2) + hwi_cache_bytes(3)) / (width * cell_bytes(stencil));
}

/* With so many arrays, a row that fits a near cache is over before the hardware has seen it coming. So rows are long
 * and few, and stay in level 3. */
static hw_index choose_tile_of_many_arrays(const hw_stencil *stencil, hw_index tile[3])
{
    tile[0] = hwi_clamp(hwi_box_width(&stencil->grid->owned, 0), 1, LONGEST_ROW);
    tile[1] = 2;
    return hwi_clamp(count_far_rows(stencil, tile[0]), 8, 48);
}

/* The rows that one level hands to the next stay in level 2; long rows pay for each call and keep the hardware
 * prefetchers at work. AVX-512 outruns level 2, so its rows are cut to stay in level 1, unless a visitor has work to do
 * for each tile or a stage reads mostly rows outside it. */
static hw_index choose_tile_2d(const hw_stencil *stencil, hw_index tile[3])
{
    if (cell_bytes(stencil) > MANY_BYTES) return choose_tile_of_many_arrays(stencil, tile);
    const hw_index near = hwi_cache_bytes(1) * 7 / 8 / cell_bytes(stencil),
                   far = hwi_cache_bytes(2) / cell_bytes(stencil);
    const bool wide = widest_radius(stencil, 1) > 1;
    const bool fast =
        hw_options_isa(&stencil->grid->options) == HW_ISA_AVX512 && !has_writing_visitor(stencil) && !wide;
    tile[0] = hwi_clamp((fast ? near / 6 : far / 16) / 16 * 16, 128, LONGEST_ROW);
    const bool narrow = hwi_box_width(&stencil->grid->owned, 0) <= 256;
    tile[1] = fast ? (narrow ? 24 : 4) : (narrow ? 64 : 8);
    return wide ? hwi_clamp(count_far_rows(stencil, tile[0]), 48, 96) : 48;
}

/* The planes that a tile leans back over stay in level 2. If that would leave it too few rows for a deep round, they
 * take a core's share of level 3 too. A step costs memory traffic in proportion to 1 / lean + 1 / rows, so the two are
 * about equal. The tile itself has a few planes, which the next level finds in level 2. */
static hw_index choose_tile_3d(const hw_stencil *stencil, hw_index reach, hw_index tile[3])
{
    tile[0] = hwi_clamp(hwi_box_width(&stencil->grid->owned, 0), 1, HWI_LONGEST_3D_ROW);
    const hw_index near_rows = hwi_cache_bytes(2) / (tile[0] * cell_bytes(stencil));
    const bool roomy = near_rows >= (hwi_level3_is_fast() ? 512 : 128) * reach;
    const hw_index rows = roomy ? near_rows : count_far_rows(stencil, tile[0]);
    const hw_index lean = hwi_clamp((hw_index)sqrt((double)rows) * 2 / 3, 8, hwi_max(16, hwi_min(6 * reach, 32)));
    tile[1] = hwi_clamp(rows / (lean + 2 * reach + 4) / 4 * 4, 8, roomy ? INT32_MAX : 32);
    tile[2] = 4 * (tile[1] + 2 * reach) <= near_rows ? 4 : 2;
    return lean;
}

/* A 1D tile stays in the level 1 cache. Returns how many cells a round may lean back by. */
static hw_index choose_tile(const hw_stencil *stencil, const hw_index reach[3], hw_index tile[3])
{
    const int dimensions = stencil->grid->partition.dimensions;
    hw_index lean = 128;
    tile[0] = tile[1] = tile[2] = 1;
    if (dimensions == 1) tile[0] = hwi_round_up(hwi_cache_bytes(1) * 7 / 8 / cell_bytes(stencil) * 7 / 8, 16);
    if (dimensions == 2) lean = choose_tile_2d(stencil, tile);
    if (dimensions == 3) lean = choose_tile_3d(stencil, hwi_max(1, hwi_max(reach[1], reach[2])), tile);
    /* A tile that spans the block takes its margins too, which would otherwise cost a second pass. */
    if (tile[0] >= hwi_box_width(&stencil->grid->owned, 0) && hwi_partition_joins(&stencil->grid->partition, 0))
        tile[0] += 2 * lean;
    for (int axis = 0; axis < dimensions; axis++)
        if (stencil->grid->options.tile[axis]) tile[axis] = stencil->grid->options.tile[axis];
    return lean;
}

/* Across nodes an exchange takes as long as tens of thousands of updates. This is the halo that costs as much again in
 * cells computed twice, which makes the sum least. It matters only in a small block. */
static hw_index width_for_latency(const hw_grid *grid, const hw_index pieces[3], hw_index reach)
{
    enum { UPDATES_AN_EXCHANGE = 1 << 15 };
    if (grid->on_one_node) return 0;
    hw_index faces = 1;
    for (int axis = 0; axis < 3; axis++)
        if (hwi_partition_joins(&grid->partition, axis))
            faces += 2 * hw_box_cells(grid->owned) / hwi_max(hwi_box_width(&grid->owned, axis), 1);
    const hw_index threads = pieces[0] * pieces[1] * pieces[2];
    return (hw_index)sqrt((double)(threads * reach) * 2 * UPDATES_AN_EXCHANGE / (double)faces);
}

/* Deeper rounds cut memory traffic and messages. They cost cache, ghost cells computed twice, and narrow gaps between
 * the threads, so the halo stays a small part of the block and of each piece. */
static hw_index useful_depth(const hw_grid *grid, const hw_index pieces[3], const hw_index reach[3], hw_index lean)
{
    const hwi_partition *partition = &grid->partition;
    hw_index depth = INT64_MAX;
    for (int axis = 0; axis < partition->dimensions; axis++) {
        const hw_index block = hwi_box_width(&grid->owned, axis);
        const bool one_sided = partition->parts[axis] == 2 && !partition->periodic[axis];
        hw_index width = lean;
        if (hwi_partition_joins(partition, axis))
            width = hwi_min(width, hwi_max(block / (one_sided && partition->dimensions == 3 ? 8 : 16),
                                           hwi_min(width_for_latency(grid, pieces, reach[axis]), block / 3)));
        if (pieces[axis] > 1) width = hwi_min(width, block / pieces[axis] / 8);
        depth = hwi_min(depth, width / hwi_max(reach[axis], 1));
    }
    return depth;
}

static hw_index choose_depth(const hw_stencil *stencil, const hw_index reach[3], hw_index useful)
{
    const hw_grid *grid = stencil->grid;
    const bool owned_only = has_writing_visitor(stencil);
    hw_index depth = grid->options.depth ? grid->options.depth : useful;
    for (int axis = 0; axis < 3; axis++)
        if (reach[axis] > 0 && hwi_partition_joins(&grid->partition, axis))
            depth = owned_only ? 1 : hwi_min(depth, hwi_partition_thinnest(&grid->partition, axis) / reach[axis]);
    /* A field that does not change has one array, which cannot hold the walls of two steps. */
    for (const hwi_field_use *use = stencil->fields; use < stencil->fields + stencil->field_count; use++)
        if (!use->changes && use->radius > 0 && hwi_walls_vary_in_time(&use->field->walls)) depth = 1;
    depth = hw_box_cells(grid->owned) > 0 ? hwi_max(depth, 1) : INT64_MAX;
    MPI_Allreduce(MPI_IN_PLACE, &depth, 1, MPI_INT64_T, MPI_MIN, grid->comm);
    return depth;
}

hwi_tuning hwi_stencil_tune(const hw_stencil *stencil)
{
    hwi_tuning tuning = {0};
    share_block(stencil->grid, hw_options_threads(&stencil->grid->options), LEAST_SHARE, &tuning);
    hw_index reach[3];
    find_reach(stencil, reach);
    const hw_index lean = choose_tile(stencil, reach, tuning.tile);
    tuning.depth = choose_depth(stencil, reach, useful_depth(stencil->grid, tuning.pieces, reach, lean));
    const hw_index share = hw_box_cells(stencil->grid->owned) / tuning.threads * cell_bytes(stencil);
    const int dimensions = stencil->grid->partition.dimensions;
    const bool short_rows = dimensions == 1 || (dimensions == 2 && tuning.tile[0] <= 512);
    tuning.prefetch = tuning.depth > 1 && share > hwi_cache_bytes(2) && short_rows;
    return tuning;
}

/* A 2D round of a few levels hands little on in the cache. Its rows are best whole, which the hardware prefetches by
 * itself. */
hwi_tuning hwi_stencil_tune_round(const hw_stencil *stencil, hw_index steps)
{
    const hw_grid *grid = stencil->grid;
    const hw_index levels = steps * stencil->stage_count;
    hwi_tuning tuning = stencil->tuning;
    if (levels * LEAST_SHARE < LEAST_UPDATES) share_block(grid, tuning.threads, LEAST_UPDATES / levels, &tuning);
    const hw_index plane = hwi_box_width(&grid->owned, 0) * hwi_box_width(&grid->owned, 1);
    tuning.shares_gaps =
        grid->partition.dimensions == 3 && (grid->options.depth || plane * levels >= 8 * (hw_index)LEAST_UPDATES);
    const bool streams = grid->partition.dimensions == 2 && levels <= FEW_LEVELS;
    if (streams || levels == 1) tuning.prefetch = false;
    if (streams && !grid->options.tile[0]) tuning.tile[0] = LONGEST_STREAMED_ROW;
    return tuning;
}

/* A 3D kernel takes a row of two planes at a time. It finds its neighbours along y in the level 1 cache only if all the
 * rows that it touches meanwhile fit there. Short strips would lose more by restarting the hardware's prefetching. */
hw_index hwi_stage_choose_strip(const hw_stencil *stencil, const hwi_stage *stage)
{
    enum { PLANES = 2, LEAST_STRIP_BYTES = 1536 };
    if (stencil->grid->partition.dimensions < 3 || stage->radius[1] == 0) return 0;
    hw_index bytes = 0, least_size = HWI_LINE;
    for (const hwi_stage_read *read = stage->reads; read < stage->reads + stage->read_count; read++) {
        const hw_index size = hw_type_size(stencil->fields[read->field].field->type);
        bytes += size * (PLANES * (2 * read->radius[1] + 1) + 2 * read->radius[2]);
        least_size = hwi_min(least_size, size);
    }
    for (int i = 0; i < stage->kernel.outputs; i++) bytes += PLANES * hw_type_size(stage->outputs[i].type);
    const hw_index width = hwi_min(stencil->tuning.tile[0], hwi_box_width(&stencil->grid->owned, 0));
    const hw_index strips = (width * bytes - 1) / hwi_cache_bytes(1) + 1;
    if (strips == 1 || width / strips * least_size < LEAST_STRIP_BYTES) return 0;
    return hwi_round_up((width - 1) / strips + 1, HWI_LINE / least_size);
}
