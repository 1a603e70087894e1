#include "object/array_section.h"

enum { SUBARRAY_NDIMS, SIZES, SUBSIZES, STARTS };
enum { PROCESSES, RANK, DARRAY_NDIMS, GSIZES, DISTRIBS, DARGS, PSIZES };

static long long argument(const hwm_type_contents *contents, int which, int axis)
{
    return hwm_number_at(&contents->arguments[which], axis);
}

static int select_subarray(const hwm_type_contents *contents, int axis, hwm_axis_selection *selection)
{
    long long size = argument(contents, SIZES, axis), length = argument(contents, SUBSIZES, axis);
    long long start = argument(contents, STARTS, axis);
    if (size < 0) return hwm_fail(MPI_ERR_ARG, "array_of_sizes[%d] = %lld is negative", axis, size);
    if (length < 0 || length > size)
        return hwm_fail(MPI_ERR_ARG, "array_of_subsizes[%d] = %lld is not between 0 and array_of_sizes[%d] = %lld",
                        axis, length, axis, size);
    if (start < 0 || start > size - length)
        return hwm_fail(MPI_ERR_ARG, "array_of_starts[%d] = %lld does not keep %lld items within an axis of %lld", axis,
                        start, length, size);
    *selection = (hwm_axis_selection){.size = size, .first = start, .rest = length};
    return MPI_SUCCESS;
}

static int check_process_grid(const hwm_type_contents *contents, int axis_count)
{
    long long processes = argument(contents, PROCESSES, 0), rank = argument(contents, RANK, 0), product = 1;
    if (rank < 0 || rank >= processes)
        return hwm_fail(MPI_ERR_RANK, "rank = %lld is not one of size = %lld processes", rank, processes);
    for (int axis = 0; axis < axis_count && product <= processes; axis++) {
        long long along = argument(contents, PSIZES, axis);
        if (along < 1) return hwm_fail(MPI_ERR_ARG, "array_of_psizes[%d] = %lld is not positive", axis, along);
        product *= along;
    }
    if (product != processes)
        return hwm_fail(MPI_ERR_ARG, "the product of array_of_psizes is not size = %lld", processes);
    return MPI_SUCCESS;
}

/* The process grid is in row-major order whatever the array's. */
static int64_t process_coordinate(const hwm_type_contents *contents, int axis)
{
    int64_t rank = argument(contents, RANK, 0);
    for (int later = (int)argument(contents, DARRAY_NDIMS, 0) - 1; later > axis; later--)
        rank /= argument(contents, PSIZES, later);
    return rank % argument(contents, PSIZES, axis);
}

/* Every distribution is cyclic with some block length. */
static int choose_block(const hwm_type_contents *contents, int axis, int64_t *block)
{
    long long size = argument(contents, GSIZES, axis), processes = argument(contents, PSIZES, axis);
    long long distribution = argument(contents, DISTRIBS, axis), wanted = argument(contents, DARGS, axis);
    long long share = size / processes + (size % processes > 0);
    if (size < 0) return hwm_fail(MPI_ERR_ARG, "array_of_gsizes[%d] = %lld is negative", axis, size);
    if (distribution == MPI_DISTRIBUTE_NONE) {
        *block = size;
        if (processes == 1) return MPI_SUCCESS;
        return hwm_fail(MPI_ERR_ARG, "array_of_psizes[%d] = %lld, but MPI_DISTRIBUTE_NONE needs 1", axis, processes);
    }
    if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
        return hwm_fail(MPI_ERR_ARG, "array_of_distribs[%d] = %lld is not an MPI_DISTRIBUTE_ value", axis,
                        distribution);
    if (wanted == MPI_DISTRIBUTE_DFLT_DARG) {
        *block = distribution == MPI_DISTRIBUTE_BLOCK ? share : 1;
        return MPI_SUCCESS;
    }
    if (wanted < 1) return hwm_fail(MPI_ERR_ARG, "array_of_dargs[%d] = %lld is not positive", axis, wanted);
    if (distribution == MPI_DISTRIBUTE_BLOCK && wanted < share)
        return hwm_fail(MPI_ERR_ARG, "array_of_dargs[%d] = %lld is too small for %lld processes to hold %lld items",
                        axis, wanted, processes, size);
    *block = wanted;
    return MPI_SUCCESS;
}

static int select_distributed(const hwm_type_contents *contents, int axis, hwm_axis_selection *selection)
{
    int64_t block = 0, size = argument(contents, GSIZES, axis), processes = argument(contents, PSIZES, axis);
    int error = choose_block(contents, axis, &block);
    *selection = (hwm_axis_selection){.size = size};
    if (error || size == 0) return error;
    int64_t coordinate = process_coordinate(contents, axis), whole = size / block;
    selection->blocks = whole / processes + (coordinate < whole % processes);
    selection->rest = coordinate == whole % processes ? size % block : 0;
    selection->block = block;
    /* These two stay 0 where they are unused, because only then can they lie beyond the array. */
    if (selection->blocks > 0 || selection->rest > 0) selection->first = coordinate * block;
    if (selection->blocks + (selection->rest > 0) > 1) selection->period = processes * block;
    return MPI_SUCCESS;
}

int hwm_array_section(const hwm_type_contents *contents, hwm_axis_selection **axes, int *axis_count)
{
    bool distributed = contents->combiner == MPI_COMBINER_DARRAY;
    int count = *axis_count = (int)argument(contents, distributed ? DARRAY_NDIMS : SUBARRAY_NDIMS, 0);
    long long order = argument(contents, contents->argument_count - 1, 0);
    *axes = NULL;
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return hwm_fail(MPI_ERR_ARG, "order = %lld is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
    int error = distributed ? check_process_grid(contents, count) : MPI_SUCCESS;
    *axes = hwm_allocate(count, sizeof **axes);
    for (int axis = 0; axis < count && !error; axis++) {
        hwm_axis_selection *selection = &(*axes)[order == MPI_ORDER_C ? count - 1 - axis : axis];
        error =
            distributed ? select_distributed(contents, axis, selection) : select_subarray(contents, axis, selection);
    }
    return error;
}
