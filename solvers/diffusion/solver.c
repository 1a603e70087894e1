/* Diffusion's entry in the table of solvers. */
#include "diffusion/diffusion.h"
#include "diffusion/inputs/plan.h"
#include "diffusion/linear/explicit.h"
#include "diffusion/linear/material.h"
#include "program/run/stop_requests.h"

static const run_key keys[] = {
    {"grid.cells", NULL, "cells along x [y [z]]; required", KEY_PLAIN},
    {"grid.size", NULL, "length of each axis (default 1 each)", KEY_PLAIN},
    {"grid.origin", NULL, "the grid's low corner (default 0 each)", KEY_PLAIN},
    {"material.conductivity", "1", "a number, an expression in x y z, or FILE.h5:/DATASET", KEY_FIELD},
    {"material.capacity", "1", "density times specific heat, given likewise", KEY_FIELD},
    {"material.source", "0", "heat per volume and time, given likewise; may use t", KEY_FIELD},
    {"initial.u", "0", "a number, an expression in x y z, or FILE.h5:/DATASET", KEY_FIELD},
    {"boundary.all", "insulated", "insulated, periodic, fixed VALUE, flux INFLOW or convection FILM AMBIENT",
     KEY_PLAIN},
    {"boundary.xmin", NULL, "the same for one face, overriding all; values are expressions in x y z t", KEY_PLAIN},
    {"boundary.xmax", NULL, "likewise", KEY_PLAIN},
    {"boundary.ymin", NULL, "likewise", KEY_PLAIN},
    {"boundary.ymax", NULL, "likewise", KEY_PLAIN},
    {"boundary.zmin", NULL, "likewise", KEY_PLAIN},
    {"boundary.zmax", NULL, "likewise", KEY_PLAIN},
    {"time.scheme", "explicit", "explicit, backward-euler, crank-nicolson or steady", KEY_PLAIN},
    {"time.end", NULL, "the time to stop at; give this or steps", KEY_ALTERNATIVE},
    {"time.steps", NULL, "how many steps to take", KEY_ALTERNATIVE},
    {"time.step", "auto", "the length of a step; auto, for the explicit scheme, is stable and follows the inputs",
     KEY_PLAIN},
    {"time.tolerance", "1e-8", "accuracy of implicit and steady solves: flows are right to 100 times this", KEY_PLAIN},
    {"output.every", NULL, "time between frames (default: the first and the last state)", KEY_PLAIN},
    {"probes.*", NULL, "a point x [y [z]], walls included, whose value is followed at every step", KEY_PLAIN},
    RESTART_KEYS,
    {0},
};

/* A uniform material's stable limit is known without a grid. Otherwise the step is checked when the run starts. */
static hw_status check_plan(const heat_problem *self)
{
    if (quantity_varies(&self->conductivity) || quantity_varies(&self->capacity)) return HW_OK;
    time_plan plan;
    const hw_status status =
        plan_create(self, material_uniform_limit(self, self->conductivity.value, self->capacity.value), &plan);
    plan_release(&plan);
    return status;
}

static hw_status check(const run_file *file)
{
    heat_problem self;
    hw_status status = problem_read(file, &self);
    if (status == HW_OK) status = check_plan(&self);
    problem_release(&self);
    return status;
}

const solver diffusion_solver = {
    .name = "diffusion",
    .summary = "heat conduction and other diffusion in 1D, 2D and 3D",
    .keys = keys,
    .variables = (const char *const[]){"x", "y", "z", "t", "u", NULL},
    .datasets = (const char *const[]){"time", NULL},
    .check = check,
    .run = &diffusion_run,
    .compile = explicit_cache_kernels,
};
