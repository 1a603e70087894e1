/* A Poisson problem with a varying coefficient, -div((1 + x) grad u) = 1 on the unit square. The walls across x are
 * held at 0, and the others are insulated.
 * Run: mpiexec -n 2 ./poisson */
#include "example.h"

static const hw_grid_desc square = {.size = sizeof square, .dimensions = 2, .cells = {200, 200}, .extent = {1, 1}};

static double conductivity(void *context, const hw_index cell[3])
{
    (void)context;
    return 1 + hw_cell_centre(&square, 0, cell[0]);
}

static double source(void *context, const hw_index cell[3])
{
    (void)context, (void)cell;
    return 1;
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *k, *b, *u;
    check(hw_grid_create(MPI_COMM_WORLD, &square, NULL, &grid));
    check(hw_field_create(grid, "k", HW_F64, 0, &k));
    check(hw_field_create(grid, "b", HW_F64, 0, &b));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    hw_field_fill(k, conductivity, NULL);
    hw_field_fill(b, source, NULL);

    hw_multigrid *solver;
    hw_solve_report report;
    const hw_multigrid_desc problem = {
        .size = sizeof problem,
        .conductivity.field = k,
        .walls = {[HW_XMIN] = {.kind = HW_DIRICHLET}, [HW_XMAX] = {.kind = HW_DIRICHLET}}};
    check(hw_multigrid_create(grid, &problem, &solver));
    check(hw_multigrid_solve(solver, b, u, NULL, &report));

    hw_multigrid_destroy(solver);
    hw_field_destroy(u);
    hw_field_destroy(b);
    hw_field_destroy(k);
    hw_grid_destroy(grid);
    const double outflow = -report.flows[HW_XMIN] * hw_cell_volume(&square, (hw_index[3]){0});
    return finish("flow out through x = 0", outflow, 1 / log(2) - 1, 1e-5);
}
