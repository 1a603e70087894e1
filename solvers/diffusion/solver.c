/* Diffusion's entry in the table of solvers. */
#include "diffusion/diffusion.h"
#include "diffusion/inputs/plan.h"
#include "diffusion/linear/explicit.h"
#include "diffusion/linear/material.h"
#include "diffusion/network/stage.h"
#include "program/compare/halos/halos.h"
#include "program/run/stop_requests.h"

static const run_key keys[] = {
    {"grid.cells", NULL, "cells along x [y [z]]; give this or grid.x", KEY_PLAIN},
    {"grid.size", NULL, "length of each axis (default 1 each)", KEY_PLAIN},
    {"grid.origin", NULL, "the grid's low corner (default 0 each)", KEY_PLAIN},
    {"grid.x", NULL, "in place of cells and size: segments LENGTH:CELLS[:LAST CELL OVER FIRST]", KEY_PLAIN},
    {"grid.y", NULL, "likewise", KEY_PLAIN},
    {"grid.z", NULL, "likewise", KEY_PLAIN},
    {"grid.geometry", NULL, "cartesian (default), cylindrical or spherical: x is the radius, and y a cylinder's axis",
     KEY_PLAIN},
    {"maps.*", NULL, "a value for each cell, used like a variable: FILE.tif, FILE.npy or FILE.h5:/DATASET", KEY_FIELD},
    {"material.conductivity", "1", "a number, an expression in x y z t u, or a map's file; 0 lets no heat cross",
     KEY_FIELD},
    {"material.conductivity_x", NULL, "the same along one axis, overriding conductivity", KEY_FIELD},
    {"material.conductivity_y", NULL, "likewise", KEY_FIELD},
    {"material.conductivity_z", NULL, "likewise", KEY_FIELD},
    {"material.capacity", "1", "density times specific heat, given likewise", KEY_FIELD},
    {"material.source", "0", "heat per volume and time, given likewise", KEY_FIELD},
    {"material.latent_heat", NULL, "heat per volume, taken up evenly between the two values of melting", KEY_FIELD},
    {"material.melting", NULL, "two values of u, the lower first", KEY_PLAIN},
    {"initial.u", "0", "a number, an expression in x y z, or a map's file", KEY_FIELD},
    {"region.*.box", NULL, "the low and the high end along each axis; later regions cover earlier ones", KEY_PLAIN},
    {"region.*.where", NULL, "in place of box: a condition in x y z and maps", KEY_FIELD},
    {"region.*.conductivity", NULL, "as in [material]; a key that is left out keeps the value beneath", KEY_FIELD},
    {"region.*.conductivity_x", NULL, "likewise", KEY_FIELD},
    {"region.*.conductivity_y", NULL, "likewise", KEY_FIELD},
    {"region.*.conductivity_z", NULL, "likewise", KEY_FIELD},
    {"region.*.capacity", NULL, "likewise", KEY_FIELD},
    {"region.*.source", NULL, "likewise", KEY_FIELD},
    {"region.*.latent_heat", NULL, "likewise", KEY_FIELD},
    {"region.*.melting", NULL, "likewise", KEY_PLAIN},
    {"region.*.initial", NULL, "as initial.u", KEY_FIELD},
    {"region.*.power", NULL, "in place of source: the region's whole heat input, spread evenly; may use t and u",
     KEY_PLAIN},
    {"region.*.contact.*", NULL, "resistance times area, where it touches the region of that name", KEY_PLAIN},
    {"region.*.outside", NULL, "the region is no part of the body, and this is the wall between them", KEY_PLAIN},
    {"region.*.xmin", NULL, "a wall for the part of that face which the region touches", KEY_PLAIN},
    {"region.*.xmax", NULL, "likewise", KEY_PLAIN},
    {"region.*.ymin", NULL, "likewise", KEY_PLAIN},
    {"region.*.ymax", NULL, "likewise", KEY_PLAIN},
    {"region.*.zmin", NULL, "likewise", KEY_PLAIN},
    {"region.*.zmax", NULL, "likewise", KEY_PLAIN},
    {"boundary.all", "insulated", "insulated, periodic, fixed VALUE, flux INFLOW or convection FILM AMBIENT",
     KEY_PLAIN},
    {"boundary.xmin", NULL, "the same for one face, overriding all; values are expressions in x y z t u", KEY_PLAIN},
    {"boundary.xmax", NULL, "likewise", KEY_PLAIN},
    {"boundary.ymin", NULL, "likewise", KEY_PLAIN},
    {"boundary.ymax", NULL, "likewise", KEY_PLAIN},
    {"boundary.zmin", NULL, "likewise", KEY_PLAIN},
    {"boundary.zmax", NULL, "likewise", KEY_PLAIN},
    {"time.scheme", "explicit", "adaptive, explicit, backward-euler, crank-nicolson or steady", KEY_PLAIN},
    {"time.end", NULL, "the time to stop at; give this or steps", KEY_ALTERNATIVE},
    {"time.steps", NULL, "how many steps to take", KEY_ALTERNATIVE},
    {"time.step", "auto", "the length of a step; auto, for the explicit scheme, is stable and follows the inputs",
     KEY_PLAIN},
    {"time.accuracy", NULL, "the error of adaptive steps, over the range of u (default 1e-3)", KEY_PLAIN},
    {"time.tolerance", "1e-8", "accuracy of implicit and steady solves: flows are right to 100 times this", KEY_PLAIN},
    {"output.every", NULL, "time between frames (default: the first and the last state)", KEY_PLAIN},
    {"output.fields", NULL, "flux, peak or both: more fields beside u", KEY_PLAIN},
    {"output.label", NULL, "what u is, for plots, such as temperature", KEY_PLAIN},
    {"output.units", NULL, "its units, such as K", KEY_PLAIN},
    {"output.length_units", NULL, "those of x, y and z", KEY_PLAIN},
    {"output.time_units", NULL, "those of t, with which the header of a table of t must agree (taken as s)", KEY_PLAIN},
    {"output.title", NULL, "a title for plots", KEY_PLAIN},
    {"probes.*", NULL, "a point x [y [z]], or max, min, mean or total EXPRESSION [in REGION]; followed at every step",
     KEY_PLAIN},
    HALO_COMPARE_KEYS,
    RESTART_KEYS,
    {0},
};

/* A uniform box's stable limit is known without a grid. Otherwise the step is checked when the run starts. */
static hw_status check_plan(const heat_problem *self)
{
    const substance *body = &self->body;
    if (!self->is_linear_box) {
        equation *form = formula_pool_allocate(self->pool, 1, sizeof *form);
        HW_TRY(equation_create(self, form));
    }
    const bool is_uniform =
        self->is_linear_box && !quantity_varies(body->conductivity) && !quantity_varies(&body->capacity);
    if (!is_uniform && self->scheme != SCHEME_ADAPTIVE) return HW_OK;
    time_plan plan;
    const hw_status status = plan_create(
        self, NULL,
        is_uniform ? material_uniform_limit(self, body->conductivity->value, body->capacity.value) : INFINITY, &plan);
    plan_release(&plan);
    return status;
}

static hw_status compile(const run_file *file, const hw_options *options)
{
    heat_problem self;
    hw_status status = problem_read(file, &self);
    if (status == HW_OK)
        status = self.is_linear_box ? explicit_cache_kernels(&self, options) : stage_cache(&self, options);
    problem_release(&self);
    return status;
}

static hw_status check(const run_file *file)
{
    HW_TRY(halos_check(file));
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
    .datasets = (const char *const[]){"time", "flux_x", "flux_y", "flux_z", NULL},
    .check = check,
    .run = &diffusion_run,
    .compile = compile,
    .compare = halos_compare,
    .trial = &diffusion_trial,
    .tabulate = diffusion_tabulate,
};
