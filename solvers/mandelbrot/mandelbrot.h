/* The Mandelbrot solver: escape counts, with one task for each row. */
#ifndef SOLVERS_MANDELBROT_H
#define SOLVERS_MANDELBROT_H

#include "mandelbrot/escape.h"
#include "program/solver.h"

#include <halowave/coordinates.h>
#include <halowave/farm.h>
#include <halowave/output.h>

enum { MANDELBROT_SCHEDULES = 3 };

extern const solver mandelbrot_solver;

/** By hw_farm_schedule. */
extern const char *const mandelbrot_schedules[MANDELBROT_SCHEDULES + 1];

typedef struct {
    hw_index pixels[2];
    double low[2], high[2]; /**< Real, then imaginary. */
    int32_t limit;
    int schedule;
} mandelbrot_view;

hw_status mandelbrot_read(const run_file *file, mandelbrot_view *view);

/** 0 for an empty range, which mandelbrot_read refuses. hw_cell_width would take an extent of 0 as unset. */
static inline double mandelbrot_spacing(const mandelbrot_view *view, int axis)
{
    return (view->high[axis] - view->low[axis]) / (double)view->pixels[axis];
}

static inline double mandelbrot_centre(const mandelbrot_view *view, int axis, hw_index pixel)
{
    const hw_grid_desc line = {.size = sizeof line,
                               .dimensions = 1,
                               .cells = {view->pixels[axis]},
                               .origin = {view->low[axis]},
                               .spacing = {mandelbrot_spacing(view, axis)}};
    return hw_cell_centre(&line, 0, pixel);
}

/** An output with the view's axes, and room for /iterations. `identity` is NULL unless it can be resumed. */
hw_status mandelbrot_claim_output(const solver_job *job, const mandelbrot_view *view, const char *identity,
                                  hw_output **output);

extern const run_methods mandelbrot_run;
hw_status mandelbrot_tabulate(const run_file *file, const hw_reader *output, named_cells *row);
hw_status mandelbrot_compare(solver_job *job);
hw_status mandelbrot_plot(const run_file *file, const char *output, const char *path);

#endif
