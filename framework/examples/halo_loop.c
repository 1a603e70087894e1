/* Jacobi iteration written by hand around hw_halo_begin and hw_halo_end, for loops that are not one point at a time.
 * One wall is at 1 and three are at 0, so by symmetry the mean tends to a quarter.
 * Run: mpiexec -n 2 ./halo_loop */
#include "example.h"

enum { CELLS = 31, SWEEPS = 3000 };

static void relax(hw_box box, hw_view from, hw_view to)
{
    for (hw_index y = box.lo[1]; y < box.hi[1]; y++)
        for (hw_index x = box.lo[0]; x < box.hi[0]; x++)
            HW_AT(to, double, x, y, 0) = (HW_AT(from, double, x - 1, y, 0) + HW_AT(from, double, x + 1, y, 0) +
                                          HW_AT(from, double, x, y - 1, 0) + HW_AT(from, double, x, y + 1, 0)) /
                                         4;
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *fields[2];
    hw_view views[2];
    const hw_grid_desc square = {.size = sizeof square, .dimensions = 2, .cells = {CELLS, CELLS}};
    check(hw_grid_create(MPI_COMM_WORLD, &square, NULL, &grid));
    for (int i = 0; i < 2; i++) {
        check(hw_field_create(grid, i ? "odd" : "even", HW_F64, 1, &fields[i]));
        for (int face = HW_XMIN; face <= HW_YMAX; face++) {
            const hw_boundary wall = {.size = sizeof wall, .value = face == HW_XMIN};
            check(hw_field_set_boundary(fields[i], (hw_face)face, &wall));
        }
        check(hw_field_map(fields[i], HW_READ_WRITE, &views[i]));
    }

    hw_box interior, rim[6];
    const int rims = hw_halo_split(grid, 1, &interior, rim);
    const int flushed = hw_subnormals_flush(1); /* they are slow on many processors */
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        const int from = sweep % 2, to = 1 - from;
        check(hw_halo_begin(fields[from], 1, HW_STAR, sweep));
        relax(interior, views[from], views[to]); /* while the messages travel */
        check(hw_halo_end(fields[from]));
        for (int i = 0; i < rims; i++) relax(rim[i], views[from], views[to]);
    }
    hw_subnormals_flush(flushed);

    hw_summary summary;
    check(hw_field_summarise(fields[SWEEPS % 2], &summary));
    for (int i = 0; i < 2; i++) {
        hw_field_unmap(fields[i]);
        hw_field_destroy(fields[i]);
    }
    hw_grid_destroy(grid);
    return finish("mean", summary.sum / (CELLS * CELLS), 0.25, 1e-6);
}
