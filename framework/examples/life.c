/* Conway's Life on bytes, with the population after every step. The R-pentomino settles at 116 cells in generation
 * 1103. Run: mpiexec -n 2 ./life */
#include "example.h"

enum { CELLS = 640, GENERATIONS = 1103 };

HW_INLINE void life(hw_point_u8 p, const hw_no_params *none)
{
    (void)none;
    uint8_t block = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) block += HW_IN(p, 0, dx, dy, 0);
    HW_OUT(p, 0) = block == 3 || (block == 4 && HW_IN(p, 0, 0, 0, 0));
}
HW_STENCIL(life_kernel, life, u8, 1, 1, hw_no_params);

static double pentomino(void *context, const hw_index cell[3])
{
    (void)context;
    const hw_index x = cell[0] - CELLS / 2, y = cell[1] - CELLS / 2;
    return x >= 0 && x < 3 && y >= 0 && y < 3 && ".####..#."[3 * y + x] == '#';
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *alive;
    hw_reduction *population;
    const hw_grid_desc square = {.size = sizeof square, .dimensions = 2, .cells = {CELLS, CELLS}};
    check(hw_grid_create(MPI_COMM_WORLD, &square, NULL, &grid));
    check(hw_field_create(grid, "alive", HW_U8, 0, &alive));
    check(hw_reduction_create(grid, HW_REDUCE_SUM | HW_REDUCE_EACH_STEP, &population));
    hw_field_fill(alive, pentomino, NULL);

    hw_stencil *stencil;
    const hw_stage stage = {.size = sizeof stage,
                            .kernel = &life_kernel,
                            .inputs = {alive},
                            .outputs = {alive},
                            .radius = 1,
                            .shape = HW_BOX,
                            .reductions = {population}};
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));
    check(hw_stencil_run(stencil, 0, GENERATIONS));
    const double last = hw_reduction_read(population)[GENERATIONS - 1].sum;

    hw_stencil_destroy(stencil);
    hw_reduction_destroy(population);
    hw_field_destroy(alive);
    hw_grid_destroy(grid);
    return finish("population", last, 116, 0);
}
