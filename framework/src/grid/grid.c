#include "grid/grid.h"

#include "grid/description.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int dimensions;
    const int *axes;
} transposition;

static hw_status read_order(hw_grid *grid, transposition order)
{
    const hw_grid_desc *original = &grid->original;
    if (order.dimensions < 1 || order.dimensions > original->dimensions || !order.axes)
        return hw_error_set(HW_ERR_ARGUMENT, "a transposed %dD grid needs a list of 1 to %d axes, not %d.",
                            (int)original->dimensions, (int)original->dimensions, order.axes ? order.dimensions : 0);
    bool kept[3] = {false};
    for (int place = 0; place < order.dimensions; place++) {
        const int axis = grid->axes[place] = order.axes[place];
        if (axis < 0 || axis >= original->dimensions || kept[axis])
            return hw_error_set(HW_ERR_ARGUMENT, "axes[%d] = %d is not valid. List axes from 0 to %d, each once.",
                                place, axis, (int)original->dimensions - 1);
        kept[axis] = true;
    }
    for (int axis = 0, place = order.dimensions; axis < 3; axis++) {
        if (kept[axis]) continue;
        if (original->cells[axis] > 1)
            return hw_error_set(HW_ERR_ARGUMENT,
                                "axes lacks %c, which has %" PRId64 " cells. List all of more than one.", "xyz"[axis],
                                original -> cells[axis]);
        grid->axes[place++] = axis;
    }
    return HW_OK;
}

static void transpose(hw_grid *grid, int dimensions)
{
    const hw_options given = grid->options;
    hwi_partition *partition = &grid->partition;
    grid->desc = hwi_description_transpose(&grid->original, dimensions, grid->axes);
    partition->dimensions = dimensions;
    for (int axis = 0; axis < 3; axis++) {
        const int from = grid->axes[axis];
        partition->cells[axis] = grid->desc.cells[axis];
        partition->periodic[axis] = grid->desc.periodic[axis];
        grid->options.layout[axis] = axis < dimensions ? given.layout[from] : 0;
        grid->options.tile[axis] = axis < dimensions ? given.tile[from] : 0;
    }
}

static hw_status check_layout(const hw_grid *grid)
{
    const hw_index *fixed = grid->options.layout;
    const int dimensions = (int)grid->original.dimensions;
    hw_index parts[3];
    if (hwi_choose_layout(grid->original.cells, dimensions, grid->ranks, fixed, parts)) return HW_OK;
    return hw_error_set(HW_ERR_ARGUMENT,
                        "layout = %d %d %d cannot arrange %d ranks on a %dD grid. "
                        "Its product must be the rank count; 0 leaves an axis free.",
                        (int)fixed[0], (int)fixed[1], (int)fixed[2], grid->ranks, dimensions);
}

/* Ranks that the layout puts along an axis that the grid has left out go along its last. */
static void arrange_ranks(hw_grid *grid)
{
    hwi_partition *partition = &grid->partition;
    hw_index *fixed = grid->options.layout;
    if (hwi_choose_layout(partition->cells, partition->dimensions, grid->ranks, fixed, partition->parts)) return;
    fixed[partition->dimensions - 1] = 0;
    hwi_choose_layout(partition->cells, partition->dimensions, grid->ranks, fixed, partition->parts);
}

/* `order` is NULL for the axes as they are. */
static hw_status split(hw_grid *grid, MPI_Comm comm, const hw_grid_desc *desc, const transposition *order,
                       const hw_options *options)
{
    HW_TRY(hwi_description_read(desc, &grid->original));
    const transposition chosen = order ? *order : (transposition){(int)grid->original.dimensions, (int[]){0, 1, 2}};
    HW_TRY(read_order(grid, chosen));
    if (options) grid->options = *options;
    MPI_Comm_rank(comm, &grid->rank);
    MPI_Comm_size(comm, &grid->ranks);
    HW_TRY(check_layout(grid));
    transpose(grid, chosen.dimensions);
    arrange_ranks(grid);
    if (!hwi_partition_cut(&grid->partition)) return hwi_out_of_memory("a grid");
    grid->owned = hwi_partition_block(&grid->partition, grid->rank);
    return HW_OK;
}

/* Ranks that disagreed here would later wait for messages that never come. */
static hw_status check_alike(const hw_grid *grid, MPI_Comm comm)
{
    enum { COUNT = 25 };
    int64_t settings[2 * COUNT] = {grid->desc.dimensions, grid->options.depth, grid->options.overlap,
                                   grid->options.halo};
    for (int axis = 0; axis < 3; axis++) {
        settings[4 + axis] = grid->desc.cells[axis];
        settings[7 + axis] = grid->desc.periodic[axis];
        settings[10 + axis] = grid->partition.parts[axis];
        settings[13 + axis] = grid->axes[axis];
        const double lengths[3] = {grid->desc.origin[axis], grid->desc.extent[axis], grid->desc.spacing[axis]};
        memcpy(&settings[16 + 3 * axis], lengths, sizeof lengths);
    }
    for (int i = 0; i < COUNT; i++) settings[COUNT + i] = ~settings[i];
    MPI_Allreduce(MPI_IN_PLACE, settings, 2 * COUNT, MPI_INT64_T, MPI_MAX, comm);
    for (int i = 0; i < COUNT; i++)
        if (settings[i] != ~settings[COUNT + i])
            return hw_error_set(HW_ERR_ARGUMENT, "the ranks gave hw_grid_create different grids or options.");
    return HW_OK;
}

/* MPI numbers a Cartesian layout with its last axis fastest, so the axes go in reverse. */
static void connect_ranks(hw_grid *grid, MPI_Comm comm)
{
    const int dimensions = grid->partition.dimensions;
    int parts[3], periodic[3];
    for (int axis = 0; axis < dimensions; axis++) {
        parts[dimensions - 1 - axis] = (int)grid->partition.parts[axis];
        periodic[dimensions - 1 - axis] = grid->partition.periodic[axis];
    }
    MPI_Cart_create(comm, dimensions, parts, periodic, 0, &grid->comm);
    MPI_Comm_set_errhandler(grid->comm, MPI_ERRORS_ARE_FATAL);
    grid->on_one_node = hwi_is_on_one_node(comm);
}

static hw_status create(MPI_Comm comm, const hw_grid_desc *desc, const transposition *order, const hw_options *options,
                        hw_grid **created)
{
    *created = NULL;
    HW_TRY(hwi_require_mpi());
    if (comm == MPI_COMM_NULL) return hw_error_set(HW_ERR_ARGUMENT, "hw_grid_create was given MPI_COMM_NULL.");
    hw_grid *grid = calloc(1, sizeof *grid);
    if (!grid) return hw_error_agree(comm, hwi_out_of_memory("a grid"));
    grid->comm = MPI_COMM_NULL;
    hw_status status = hw_error_agree(comm, split(grid, comm, desc, order, options));
    if (status == HW_OK) status = check_alike(grid, comm);
    if (status != HW_OK) {
        hw_grid_destroy(grid);
        return status;
    }
    connect_ranks(grid, comm);
    *created = grid;
    return HW_OK;
}

hw_status hw_grid_create(MPI_Comm comm, const hw_grid_desc *desc, const hw_options *options, hw_grid **created)
{
    return create(comm, desc, NULL, options, created);
}

hw_status hw_grid_create_transposed(MPI_Comm comm, const hw_grid_desc *desc, int dimensions, const int axes[3],
                                    const hw_options *options, hw_grid **created)
{
    return create(comm, desc, &(transposition){dimensions, axes}, options, created);
}

hw_status hw_grid_coarsen(const hw_grid *fine, const hw_index factor[3], hw_grid **coarse)
{
    *coarse = NULL;
    hw_options options = fine->options;
    const int dimensions = fine->partition.dimensions;
    for (int axis = 0; axis < dimensions; axis++) {
        if (factor[axis] < 1)
            return hw_error_set(HW_ERR_ARGUMENT, "cannot coarsen a grid by %" PRId64 " along %c; use 1 or more.",
                                factor[axis], "xyz"[axis]);
        options.layout[axis] = fine->partition.parts[axis];
    }
    const hw_grid_desc desc = hwi_description_coarsen(&fine->desc, factor);
    HW_TRY(hw_grid_create(fine->comm, &desc, &options, coarse));
    hwi_partition *partition = &(*coarse)->partition;
    for (int axis = 0; axis < dimensions; axis++)
        for (hw_index part = 0; part < partition->parts[axis]; part++)
            partition->cuts[axis][part] = hwi_divide_up(fine->partition.cuts[axis][part], factor[axis]);
    (*coarse)->owned = hwi_partition_block(partition, fine->rank);
    return HW_OK;
}

void hwi_grid_gather(hw_grid *grid)
{
    hwi_partition *partition = &grid->partition;
    for (int axis = 0; axis < 3; axis++)
        for (hw_index part = 1; part < partition->parts[axis]; part++)
            partition->cuts[axis][part] = partition->cells[axis];
    grid->owned = hwi_partition_block(partition, grid->rank);
}

void hw_grid_destroy(hw_grid *grid)
{
    if (!grid) return;
    if (grid->comm != MPI_COMM_NULL) MPI_Comm_free(&grid->comm);
    hwi_partition_release(&grid->partition);
    free(grid);
}

const hw_grid_desc *hw_grid_describe(const hw_grid *grid)
{
    return &grid->desc;
}

const hw_grid_desc *hw_grid_describe_original(const hw_grid *grid)
{
    return &grid->original;
}

MPI_Comm hw_grid_comm(const hw_grid *grid)
{
    return grid->comm;
}

const hw_options *hw_grid_options(const hw_grid *grid)
{
    return &grid->options;
}

hw_box hw_grid_owned(const hw_grid *grid)
{
    return grid->owned;
}

hw_box hw_grid_block(const hw_grid *grid, int rank)
{
    return rank >= 0 && rank < grid->ranks ? hwi_partition_block(&grid->partition, rank) : (hw_box){{0}, {0}};
}
