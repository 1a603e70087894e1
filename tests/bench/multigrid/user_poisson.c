/* The Poisson problem of hypre_poisson.c through the library's public calls.
 * Usage: user_poisson DIMENSIONS N. Prints the largest value, and the seconds of set-up and solve. */
#include "../../../framework/examples/example.h"

#include <stdlib.h>

static double one(void *context, const hw_index cell[3])
{
    (void)context, (void)cell;
    return 1;
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    hw_grid_desc cube = {.size = sizeof cube, .dimensions = atol(argv[1]), .extent = {1, 1, 1}};
    hw_multigrid_desc problem = {.size = sizeof problem, .conductivity.value = 1};
    for (int face = 0; face < 2 * cube.dimensions && face < 6; face++) {
        cube.cells[face / 2] = atol(argv[2]);
        problem.walls[face].kind = HW_DIRICHLET;
    }
    hw_grid *grid;
    hw_field *u;
    hw_multigrid *solver;
    start();
    check(hw_grid_create(MPI_COMM_WORLD, &cube, NULL, &grid));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    hw_field_fill(u, one, NULL);

    MPI_Barrier(MPI_COMM_WORLD);
    const double started = MPI_Wtime();
    check(hw_multigrid_create(grid, &problem, &solver));
    check(hw_multigrid_solve(solver, u, u, NULL, NULL));
    const double seconds = MPI_Wtime() - started;

    int rank;
    hw_summary summary;
    check(hw_field_summarise(u, &summary));
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) printf("%.17g %g\n", summary.max, seconds);
    hw_multigrid_destroy(solver);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    MPI_Finalize();
    return 0;
}
