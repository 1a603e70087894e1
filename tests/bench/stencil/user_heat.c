/* The 2D heat step as a user writes it with HW_STENCIL, on default options.
 * Usage: user_heat N STEPS. Prints 1e9 cell updates per second. */
#include "../../../framework/examples/example.h"

#include <stdlib.h>

HW_INLINE void heat(hw_point_f64 p, const double *rate)
{
    const double along = HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0),
                 across = HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0);
    HW_OUT(p, 0) = (1 - 4 * *rate) * HW_IN(p, 0, 0, 0, 0) + *rate * (along + across);
}
HW_STENCIL(heat_kernel, heat, f64, 1, 1, double);

static double ripple(void *context, const hw_index cell[3])
{
    (void)context;
    return 1 + (double)((cell[0] + 7 * cell[1]) % 64);
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    const hw_index n = atol(argv[1]), steps = atol(argv[2]);
    const double rate = 0.2;
    hw_grid *grid;
    hw_field *u;
    hw_stencil *stencil;
    start();
    check(hw_grid_create(MPI_COMM_WORLD, &(hw_grid_desc){sizeof(hw_grid_desc), 2, .cells = {n, n}}, NULL, &grid));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &(hw_stage){sizeof(hw_stage), &heat_kernel, &rate, {u}, {u}, .radius = 1}));
    check(hw_stencil_prepare(stencil));
    hw_field_fill(u, ripple, NULL);

    MPI_Barrier(MPI_COMM_WORLD);
    const double started = MPI_Wtime();
    check(hw_stencil_run(stencil, 0, steps));
    MPI_Barrier(MPI_COMM_WORLD);
    const hw_box mine = hw_grid_owned(grid);
    if (mine.lo[0] + mine.lo[1] == 0) printf("%.3f\n", 1e-9 * n * n * steps / (MPI_Wtime() - started));
    hw_stencil_destroy(stencil);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    MPI_Finalize();
    return 0;
}
