/* Cartesian topologies. */
#include "api/topology.h"

#include <stdlib.h>

int PMPI_Dims_create(int nnodes, int ndims, int dims[])
{
    hwm_call call = hwm_enter_plain(HWM_HERE);
    HWM_REQUIRE(&call, nnodes > 0, MPI_ERR_ARG, "nnodes = %d is not positive", nnodes);
    HWM_REQUIRE(&call, ndims >= 0, MPI_ERR_DIMS, "ndims = %d is negative", ndims);
    hwm_arg_array(&call, "dims", dims, "ndims", ndims);
    int rest = nnodes, open = 0;
    for (int axis = 0; !call.error && axis < ndims; axis++) {
        HWM_REQUIRE(&call, dims[axis] >= 0, MPI_ERR_DIMS, "dims[%d] = %d is negative: 0 leaves a length to be chosen",
                    axis, dims[axis]);
        HWM_REQUIRE(&call, dims[axis] == 0 || rest % dims[axis] == 0, MPI_ERR_DIMS,
                    "with dims[%d] = %d the given lengths do not divide nnodes = %d", axis, dims[axis], nnodes);
        if (dims[axis] > 0) rest /= dims[axis];
        open += dims[axis] == 0;
    }
    HWM_REQUIRE(&call, open > 0 || rest == 1, MPI_ERR_DIMS,
                "dims multiply to %d, not nnodes = %d: 0 leaves a length to be chosen", nnodes / rest, nnodes);
    if (call.error) return hwm_leave(&call, call.error);

    int *factors = hwm_allocate(open + 1, sizeof *factors);
    hwm_balanced_factors(rest, open, factors);
    for (int axis = 0, used = 0; axis < ndims; axis++)
        if (dims[axis] == 0) dims[axis] = factors[used++];
    free(factors);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Dims_create);

/* Returns the number of ranks in the grid. */
static int arg_shape(hwm_call *call, int ndims, const int dims[], const int periods[])
{
    hwm_arg_intra(call);
    HWM_REQUIRE(call, ndims >= 0, MPI_ERR_DIMS, "ndims = %d is negative", ndims);
    hwm_arg_array(call, "dims", dims, "ndims", ndims);
    hwm_arg_array(call, "periods", periods, "ndims", ndims);
    int64_t ranks = 1;
    for (int axis = 0; !call->error && axis < ndims; axis++) {
        ranks *= dims[axis];
        HWM_REQUIRE(call, dims[axis] > 0, MPI_ERR_DIMS, "dims[%d] = %d is not positive: MPI_Dims_create can choose it",
                    axis, dims[axis]);
        HWM_REQUIRE(call, ranks <= call->comm->size, MPI_ERR_ARG,
                    "dims ask for %s%lld ranks, but the communicator has %d", axis + 1 < ndims ? "at least " : "",
                    (long long)ranks, call->comm->size);
    }
    return (int)ranks;
}

int PMPI_Cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[], int reorder,
                     MPI_Comm *comm_cart)
{
    (void)reorder;
    hwm_call call = hwm_enter_collective(HWM_HERE, comm_old);
    int ranks = arg_shape(&call, ndims, dims, periods);
    hwm_comm *made = hwm_arg_pointer(&call, "comm_cart", comm_cart) ? hwm_leading_ranks(&call, ranks) : NULL;
    if (made) made->topology = hwm_grid_create(ndims, dims, periods, made->rank);
    return hwm_leave_with_comm(&call, made, comm_cart);
}
HWM_ALIAS(Cart_create);

int PMPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    int ranks = arg_shape(&call, ndims, dims, periods);
    if (hwm_arg_pointer(&call, "newrank", newrank))
        *newrank = call.comm->rank < ranks ? call.comm->rank : MPI_UNDEFINED;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Cart_map);

int PMPI_Cartdim_get(MPI_Comm comm, int *ndims)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *grid = hwm_arg_topology(&call, MPI_CART);
    if (hwm_arg_pointer(&call, "ndims", ndims)) *ndims = grid->axes;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Cartdim_get);

/* An array with an entry for each axis. Returns whether the call is still valid. */
static bool arg_per_axis(hwm_call *call, const char *name, const int array[])
{
    return !call->error && hwm_arg_array(call, name, array, "ndims", call->comm->topology->axes);
}

static const hwm_topology *arg_grid_within(hwm_call *call, int maxdims)
{
    const hwm_topology *grid = hwm_arg_topology(call, MPI_CART);
    HWM_REQUIRE(call, maxdims >= grid->axes, MPI_ERR_ARG, "maxdims = %d, but the grid has %d", maxdims, grid->axes);
    return grid;
}

int PMPI_Cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[])
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *grid = arg_grid_within(&call, maxdims);
    if (arg_per_axis(&call, "coords", coords)) {
        hwm_report_array(&call, "dims", dims, "maxdims", maxdims, grid->lengths, grid->axes);
        hwm_report_array(&call, "periods", periods, "maxdims", maxdims, grid->periodic, grid->axes);
        hwm_grid_coordinates(grid, call.comm->rank, coords);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Cart_get);

int PMPI_Cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[])
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *grid = arg_grid_within(&call, maxdims);
    hwm_arg_rank(&call, "rank", rank);
    if (arg_per_axis(&call, "coords", coords)) hwm_grid_coordinates(grid, rank, coords);
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Cart_coords);

int PMPI_Cart_rank(MPI_Comm comm, const int coords[], int *rank)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *grid = hwm_arg_topology(&call, MPI_CART);
    int found = 0;
    arg_per_axis(&call, "coords", coords);
    for (int axis = 0; !call.error && axis < grid->axes; axis++) {
        found = hwm_grid_shift(grid, found, axis, coords[axis]);
        HWM_REQUIRE(&call, found != MPI_PROC_NULL, MPI_ERR_ARG,
                    "coords[%d] = %d lies outside 0 to %d, and that axis is not periodic", axis, coords[axis],
                    grid->lengths[axis] - 1);
    }
    if (hwm_arg_pointer(&call, "rank", rank)) *rank = found;
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Cart_rank);

int PMPI_Cart_shift(MPI_Comm comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    hwm_call call = hwm_enter(HWM_HERE, comm);
    const hwm_topology *grid = hwm_arg_topology(&call, MPI_CART);
    HWM_REQUIRE(&call, direction >= 0 && direction < grid->axes, MPI_ERR_ARG,
                "direction = %d is not one of the grid's %d axes, which count from 0", direction, grid->axes);
    if (hwm_arg_pointer(&call, "rank_source", rank_source) && hwm_arg_pointer(&call, "rank_dest", rank_dest)) {
        *rank_source = hwm_grid_shift(grid, call.comm->rank, direction, -(int64_t)disp);
        *rank_dest = hwm_grid_shift(grid, call.comm->rank, direction, disp);
    }
    return hwm_leave(&call, MPI_SUCCESS);
}
HWM_ALIAS(Cart_shift);

int PMPI_Cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm)
{
    hwm_call call = hwm_enter_collective(HWM_HERE, comm);
    hwm_comm *slice = NULL;
    hwm_arg_topology(&call, MPI_CART);
    if (arg_per_axis(&call, "remain_dims", remain_dims) && hwm_arg_pointer(&call, "newcomm", newcomm))
        call.error = hwm_grid_slice(call.comm, remain_dims, &slice);
    return hwm_leave_with_comm(&call, slice, newcomm);
}
HWM_ALIAS(Cart_sub);
