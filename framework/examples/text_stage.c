/* A front of Fisher's equation u' = u_xx + u (1 - u), with the update written as text.
 * Run: mpiexec -n 2 ./text_stage */
#include "example.h"

enum { CELLS = 800, STEPS = 2500 };

static void apply(hw_grid *grid, const hw_text_stage_desc *desc)
{
    hw_text_stage *stage;
    hw_stencil *stencil;
    check(hw_text_stage_create(grid, desc, &stage));
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, hw_text_stage_describe(stage)));
    check(hw_stencil_run(stencil, 0, desc->steps));
    hw_stencil_destroy(stencil);
    hw_text_stage_destroy(stage);
}

int main(void)
{
    start();
    hw_grid *grid;
    hw_field *u;
    const hw_grid_desc line = {.size = sizeof line, .dimensions = 1, .cells = {CELLS}, .origin = {-30}, .extent = {80}};
    check(hw_grid_create(MPI_COMM_WORLD, &line, NULL, &grid));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));

    const double h = hw_cell_width(&line, 0, 0), dt = 0.4 * h * h;
    hw_text_stage_desc desc = {.size = sizeof desc,
                               .text = "u = (1 + exp(x/sqrt(6)))^-2",
                               .fields = (hw_field *[]){u, NULL},
                               .scalars = (hw_scalar[]){{"dt", &dt, 0}, {"h", &h, 0}},
                               .scalar_count = 2,
                               .steps = 1};
    hw_summary before, after;
    apply(grid, &desc);
    check(hw_field_summarise(u, &before));

    desc.text = "u = u + dt/h^2*(u[-1] - 2*u + u[1]) + dt*u*(1 - u)";
    desc.steps = STEPS;
    apply(grid, &desc);
    check(hw_field_summarise(u, &after));

    hw_field_destroy(u);
    hw_grid_destroy(grid);
    return finish("speed of the front", (after.sum - before.sum) * h / (STEPS * dt), 5 / sqrt(6), 5e-3);
}
