/* A solver that writes frames, stops on Ctrl-C, SIGTERM or SIGUSR1, and continues after that or after kill -9.
 * Run: mpiexec -n 2 ./restart, interrupt it, and run it again on any number of ranks. Then: halowave plot restart.h5 */
#include "example.h"

enum { CELLS = 101, FRAMES = 11, STEPS_A_FRAME = 200, BATCH = 50 };

HW_INLINE void smooth(hw_point_f64 p, const hw_no_params *unused)
{
    (void)unused;
    double around = HW_IN(p, 0, -1, 0, 0) + HW_IN(p, 0, 1, 0, 0) + HW_IN(p, 0, 0, -1, 0) + HW_IN(p, 0, 0, 1, 0);
    HW_OUT(p, 0) = 0.2 * (HW_IN(p, 0, 0, 0, 0) + around);
}
HW_STENCIL(smooth_kernel, smooth, f64, 1, 1, hw_no_params);

static double spike(void *context, const hw_index cell[3])
{
    (void)context;
    return cell[0] == CELLS / 3 && cell[1] == CELLS / 4;
}

/* Returns whether the run reached its end. */
static int march(hw_stencil *stencil, hw_field *u, hw_stop *stop)
{
    hw_index step = 0, frames;
    hw_output *output;
    const hw_output_desc desc = {.size = sizeof desc,
                                 .path = "restart.h5",
                                 .flags = HW_OUTPUT_RESUME,
                                 .identity = "kernel = smooth\nstart = spike"};
    /* The step is all that a restart needs beside u. The flag also finds it in a file that saved it as a raw state. */
    const hw_value saved_step = {
        .size = sizeof saved_step, .name = "step", .type = HW_I64, .data = &step, .flags = HW_VALUE_WAS_RAW};
    check(hw_output_create(MPI_COMM_WORLD, &desc, &output));
    check(hw_output_add_field(output, u));
    check(hw_output_add_value(output, &saved_step));
    check(hw_output_restore(output, &frames));
    check(hw_output_begin(output, FRAMES));
    if (frames < 0) check(hw_output_write_frame(output, 0, NULL));

    const hw_index last = (FRAMES - 1) * STEPS_A_FRAME;
    for (hw_verdict verdict = HW_CONTINUE; step < last && verdict != HW_STOP;) {
        check(hw_stencil_run(stencil, step, BATCH));
        step += BATCH;
        if (step % STEPS_A_FRAME == 0) check(hw_output_write_frame(output, (double)step, NULL));
        verdict = hw_stop_poll(stop);
        if (verdict != HW_CONTINUE) check(hw_output_checkpoint(output));
    }
    if (step == last) check(hw_output_finish(output));
    hw_output_destroy(output);
    return step == last;
}

int main(void)
{
    start();
    hw_stop *stop;
    const hw_stop_desc limits = {.size = sizeof limits, .wall_seconds = 3600, .checkpoint_seconds = 600};
    check(hw_stop_create(MPI_COMM_WORLD, &limits, &stop));

    hw_grid *grid;
    hw_field *u;
    hw_stencil *stencil;
    const hw_grid_desc square = {.size = sizeof square, .dimensions = 2, .cells = {CELLS, CELLS}};
    check(hw_grid_create(MPI_COMM_WORLD, &square, NULL, &grid));
    check(hw_field_create(grid, "u", HW_F64, 0, &u));
    hw_field_fill(u, spike, NULL);
    const hw_stage stage = {.size = sizeof stage, .kernel = &smooth_kernel, .inputs = {u}, .outputs = {u}, .radius = 1};
    check(hw_stencil_create(grid, &stencil));
    check(hw_stencil_add_stage(stencil, &stage));

    const int done = march(stencil, u, stop);
    hw_summary summary;
    check(hw_field_summarise(u, &summary));
    hw_stencil_destroy(stencil);
    hw_field_destroy(u);
    hw_grid_destroy(grid);
    hw_stop_destroy(stop);
    const int status = finish("total heat", summary.sum, 1, 1e-11);
    return done ? status : HW_EXIT_STOPPED;
}
