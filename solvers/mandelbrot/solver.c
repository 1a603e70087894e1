/* The keys of a Mandelbrot run, and the view that they describe. */
#include "mandelbrot/mandelbrot.h"
#include "program/run/loop.h"

#include <float.h>
#include <math.h>

enum { MOST_PIXELS = 1 << 20, MOST_ITERATIONS = 1000000000 };

const char *const mandelbrot_schedules[] = {
    [HW_FARM_DYNAMIC] = "dynamic", [HW_FARM_BLOCK] = "block", [HW_FARM_CYCLIC] = "cyclic", NULL};

static const run_key keys[] = {
    {"mandelbrot.pixels", "1200 1200", "along the real and the imaginary axis", KEY_PLAIN},
    {"mandelbrot.real", "-2 1", "the view's left and right edge", KEY_PLAIN},
    {"mandelbrot.imaginary", "-1.5 1.5", "the view's lower and upper edge", KEY_PLAIN},
    {"mandelbrot.iterations", "256", "the limit; a pixel that reaches it counts as inside", KEY_PLAIN},
    {"mandelbrot.schedule", "dynamic", "how rows are shared among workers: block, cyclic or dynamic", KEY_PLAIN},
    RESTART_KEYS,
    {0},
};

static const char *const range_keys[2] = {"mandelbrot.real", "mandelbrot.imaginary"};

static hw_status read_range(const run_file *file, int axis, mandelbrot_view *view)
{
    double ends[2];
    int count;
    HW_TRY(run_file_numbers(file, range_keys[axis], 2, ends, &count));
    if (count < 2 || ends[0] > ends[1])
        return run_file_error(file, range_keys[axis], "must be two numbers, the lower first.");
    if (ends[0] < -1e100 || ends[1] > 1e100)
        return run_file_error(file, range_keys[axis], "is past the limit of 1e100.");
    view->low[axis] = ends[0];
    view->high[axis] = ends[1];
    return HW_OK;
}

/* Each iteration adds c to numbers of about its own size, whichever part of c is the larger. */
static hw_status check_precision(const run_file *file, const mandelbrot_view *view)
{
    double size = 0.25;
    for (int axis = 0; axis < 2; axis++) size = fmax(size, fmax(fabs(view->low[axis]), fabs(view->high[axis])));
    const double finest = 2 * DBL_EPSILON * size;
    for (int axis = 0; axis < 2; axis++)
        if (mandelbrot_spacing(view, axis) < finest)
            return run_file_error(file, range_keys[axis],
                                  "zooms past double precision: its pixels are %.2g apart, and here doubles tell apart "
                                  "only %.2g. Make the range at least %.2g wide, or use fewer pixels.",
                                  mandelbrot_spacing(view, axis), finest, 1.1 * finest * (double)view->pixels[axis]);
    return HW_OK;
}

hw_status mandelbrot_read(const run_file *file, mandelbrot_view *view)
{
    int count;
    int64_t limit;
    HW_TRY(run_file_integers(file, "mandelbrot.pixels", 1, MOST_PIXELS, 2, view->pixels, &count));
    if (count < 2) return run_file_error(file, "mandelbrot.pixels", "must be two counts, as in 1200 800.");
    for (int axis = 0; axis < 2; axis++) HW_TRY(read_range(file, axis, view));
    HW_TRY(check_precision(file, view));
    HW_TRY(run_file_integer(file, "mandelbrot.iterations", 1, MOST_ITERATIONS, &limit));
    if ((double)limit * (double)(view->pixels[0] * view->pixels[1]) > 0x1p62)
        return run_file_error(file, "mandelbrot.iterations", "on so many pixels is past the limit of 2^62 in all.");
    view->limit = (int32_t)limit;
    return run_file_choice(file, "mandelbrot.schedule", mandelbrot_schedules, &view->schedule);
}

hw_status mandelbrot_claim_output(const solver_job *job, const mandelbrot_view *view, const char *identity,
                                  hw_output **output)
{
    hw_output_desc desc = {.dimensions = 2, .identity = identity};
    hw_dataset counts = {.size = sizeof counts, .name = "iterations", .type = HW_I32, .dimensions = 2};
    for (int axis = 0; axis < 2; axis++) {
        desc.cells[axis] = counts.cells[axis] = view->pixels[axis];
        desc.origin[axis] = view->low[axis];
        desc.spacing[axis] = mandelbrot_spacing(view, axis);
    }
    HW_TRY(run_claim_output(job, desc, output));
    return hw_output_add_dataset(*output, &counts);
}

static hw_status check(const run_file *file)
{
    mandelbrot_view view;
    return mandelbrot_read(file, &view);
}

const solver mandelbrot_solver = {
    .name = "mandelbrot",
    .summary = "escape counts of the Mandelbrot set, on a task farm",
    .keys = keys,
    .datasets = (const char *const[]){"iterations", "x", "y", NULL},
    .check = check,
    .run = &mandelbrot_run,
    .compare = mandelbrot_compare,
    .plot = mandelbrot_plot,
    .tabulate = mandelbrot_tabulate,
};
