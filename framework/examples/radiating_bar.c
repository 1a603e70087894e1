/* A steel bar with one end at 1000 K, whose other end radiates to a room at 300 K: the benchmark NAFEMS T2.
 * The radiating wall is a function of the cell inside it.
 * Run: mpiexec -n 2 ./radiating_bar */
#include "example.h"

enum { CELLS = 20, STEPS = 6000 };
static const double conductivity = 55.6, radiation = 0.98 * 5.67e-8, hot = 1000, room = 300;

HW_INLINE void conduct(hw_point_f64 p, const double *rate)
{
    double c = HW_IN(p, 0, 0, 0, 0);
    HW_OUT(p, 0) = c + *rate * (HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0) - 2 * c);
}
HW_STENCIL(conduct_kernel, conduct, f64, 1, 1, double);

/* The temperature at which the face radiates what is conducted to it from the cell's centre, by Newton's method. */
static double face_temperature(double cell, double conductance)
{
    double face = cell;
    for (int i = 0; i < 4; i++) {
        const double cube = face * face * face, radiated = radiation * (cube * face - room * room * room * room);
        face -= (radiated - conductance * (cell - face)) / (4 * radiation * cube + conductance);
    }
    return face;
}

static void radiate(void *conductance, const hw_wall_row *row, double *ghosts)
{
    for (hw_index i = 0; i < row->count; i++)
        ghosts[i] = 2 * face_temperature(row->adjacent[i], *(const double *)conductance) - row->inside[i];
}

static double first_guess(void *bar, const hw_index cell[3])
{
    return hot - 500 * hw_cell_centre(bar, 0, cell[0]);
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *u;
    hw_grid_desc bar = {.size = sizeof bar, .dimensions = 1, .cells = {CELLS}, .extent = {0.1}};
    check(hw_grid_create(MPI_COMM_WORLD, &bar, NULL, &grid));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    hw_field_fill(u, first_guess, &bar);

    double conductance = conductivity / (hw_cell_width(&bar, 0, CELLS - 1) / 2);
    const hw_boundary held = {.size = sizeof held, .mirror = -1, .value = 2 * hot};
    const hw_boundary radiating = {.size = sizeof radiating, .ghost_function = radiate, .context = &conductance};
    check(hw_field_set_boundary(u, HW_XMIN, &held));
    check(hw_field_set_boundary(u, HW_XMAX, &radiating));

    hw_stencil *stencil;
    const double rate = 0.4;
    const hw_stage stage = {
        .size = sizeof stage, .kernel = &conduct_kernel, .params = &rate, .inputs = {u}, .outputs = {u}, .radius = 1};
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));
    check(hw_stencil_run(stencil, 0, STEPS));

    hw_summary summary; /* the last cell is the coldest */
    check(hw_field_summarise(u, &summary));
    hw_stencil_destroy(stencil);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    return finish("radiating end", face_temperature(summary.min, conductance), 927.008, 1e-3);
}
