/* The entry of equations in the table of solvers. */
#include "equations/equations.h"
#include "equations/run.h"
#include "program/allocate.h"
#include "program/compare/halos/halos.h"

#include <stdlib.h>

static const run_key keys[] = {
    {"grid.cells", NULL, "cells along x [y [z]]", KEY_PLAIN},
    {"grid.size", NULL, "length of each axis (default 1 each)", KEY_PLAIN},
    {"grid.origin", NULL, "the grid's low corner (default 0 each)", KEY_PLAIN},
    {"grid.order", "2", "of the derivatives: 2, 4, 6 or 8", KEY_PLAIN},
    {"grid.precision", "double", "double or single", KEY_PLAIN},
    {"grid.geometry", NULL, "only cartesian", KEY_PLAIN},
    {"grid.x", NULL, "refused: graded grids are for diffusion", KEY_PLAIN},
    {"grid.y", NULL, "likewise", KEY_PLAIN},
    {"grid.z", NULL, "likewise", KEY_PLAIN},
    {"maps.*", NULL, "a value for each cell, used like a variable: FILE.tif, FILE.npy or FILE.h5:/DATASET", KEY_FIELD},
    {"equations.*", NULL, "u' = or u'' = an expression in the fields, x y z t, dx dxx laplace diffuse advect and delta",
     KEY_PLAIN},
    {"updates.*", NULL, "in place of equations: u = an expression with offsets, such as u[-1,0]; run in order",
     KEY_PLAIN},
    {"initial.*", NULL, "u, or u' of a second-order field: an expression in x y z, or a map's file (default 0)",
     KEY_FIELD},
    {"boundary.all", "insulated",
     "insulated, closed, periodic, fixed VALUE, [closed] gradient OUTWARDS, absorbing WIDTH; for updates, ghost VALUE",
     KEY_PLAIN},
    {"boundary.*", NULL,
     "the same for xmin to zmax, for FIELD.all, or for FIELD.xmin and so on; values may use x y z t", KEY_PLAIN},
    {"time.scheme", NULL,
     "adaptive, euler, rk4 or leapfrog (default: leapfrog with '', else adaptive, or rk4 with steps)", KEY_PLAIN},
    {"time.end", NULL, "the time to stop at; give this or steps", KEY_ALTERNATIVE},
    {"time.steps", NULL, "how many steps to take", KEY_ALTERNATIVE},
    {"time.step", "auto", "the length of a step; auto is stable and accurate, and 1 for updates", KEY_PLAIN},
    {"time.accuracy", NULL, "the error from time stepping, over a field's range (default 1e-3 if adaptive, else 1e-2)",
     KEY_PLAIN},
    {"output.every", NULL, "time between frames (default: the first and the last state)", KEY_PLAIN},
    {"output.fields", NULL, "peak: also write each cell's largest value so far", KEY_PLAIN},
    {"output.label", NULL, "what the first field is, for plots, such as pressure", KEY_PLAIN},
    {"output.units", NULL, "its units, such as Pa", KEY_PLAIN},
    {"output.length_units", NULL, "those of x, y and z", KEY_PLAIN},
    {"output.time_units", NULL, "those of t, with which the header of a table of t must agree (taken as s)", KEY_PLAIN},
    {"output.title", NULL, "a title for plots", KEY_PLAIN},
    {"probes.*", NULL, "FIELD at POINT, FIELD from POINT to POINT count N, or max, min, mean or total EXPRESSION",
     KEY_PLAIN},
    HALO_COMPARE_KEYS,
    RESTART_KEYS,
    {0},
};

/* Read and plan a run, with no grid, and let `use` look at it. */
static hw_status with_plan(const run_file *file, const hw_options *options,
                           hw_status (*use)(evolution *, const hw_options *))
{
    equations_attempt *self = allocate(1, sizeof *self);
    hw_status status = system_read(file, &self->system);
    if (status == HW_OK) status = evolution_plan(&self->system, &self->state);
    if (status == HW_OK) status = use(&self->state, options);
    equations_release(self);
    free(self);
    return status;
}

/* Where the couplings are numbers, the limit is known without a grid. Otherwise it is checked when the run starts. */
static hw_status check_step(evolution *planned, const hw_options *unused)
{
    (void)unused;
    if (!planned->model.is_steady || planned->first_survey.stage_count > 0) return HW_OK;
    planned->found.bounds = spectrum_bound(planned->system, &planned->model.couplings);
    return step_length_check(planned);
}

static hw_status check(const run_file *file)
{
    HW_TRY(halos_check(file));
    return with_plan(file, NULL, check_step);
}

static hw_status compile(const run_file *file, const hw_options *options)
{
    return with_plan(file, options, evolution_cache);
}

const solver equations_solver = {
    .name = "equations",
    .summary = "your own equations or stencils: reactions, waves, transport",
    .keys = keys,
    .variables = (const char *const[]){"x", "y", "z", "t", NULL},
    .datasets = (const char *const[]){"time", NULL},
    .has_language = true,
    .check = check,
    .run = &equations_run,
    .compile = compile,
    .compare = halos_compare,
    .trial = &equations_trial,
    .tabulate = equations_tabulate,
};
