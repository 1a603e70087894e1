#include "quadrature/window.h"

#include "core/box.h"
#include "quadrature/expansion.h"
#include "quadrature/extent.h"
#include "quadrature/smoothness.h"

#include <float.h>
#include <stdlib.h>

/* Windows start at multiples of their length. A longer one shares its set-up among more steps, but has larger boxes. */
enum { WINDOW_STEPS = 32 };

enum { TIME = 1 << HWI_TIME_AXIS, SPACE = TIME - 1 };

/* In each part of a step, a factor's k-th derivative in time is at most 4^-k of its peak. Two points for each part are
 * then right to about 5e-6 of the product's peak. */
static const hwi_smoothness product_limits = {{0x1p-2, 0x1p-4, 0x1p-6, 0x1p-8}, 16, 20000, true};

/* Beside a projected factor the others must be straighter, since all that they bend by meets its rows. */
enum { PROJECTED_PARTS = 4 };

/* A cubic through the means of four intervals is wrong by a fifth of the fourth derivative, where an interval is the
 * unit of time. That is held to 1e-5 of the peak. Fewer cells would not repay the search. */
enum { LONGEST_INTERVAL = WINDOW_STEPS / HWI_INTERVALS, LEAST_INTERPOLATED_CELLS = 2048 };
static const double most_fourth = 5e-5 / (LONGEST_INTERVAL * LONGEST_INTERVAL * LONGEST_INTERVAL * LONGEST_INTERVAL);

/* No product of such factors overflows, and what underflows in one of them is negligible. */
static const double largest_factor = 1e70;

typedef struct {
    hw_quadrature *quadrature;
    hwi_window *window;
    hwi_expansion sum;
    hwi_workspace *work;
    bool crosses_rows; /* in time alone */
} planner;

static bool crosses_rows_in_time(const hwi_graph *graph, const hwi_bound *bounds)
{
    for (int position = 0; position < graph->count; position++)
        if (bounds[position].axes == TIME && hwi_rows_crossed(graph, bounds, position) > 0) return true;
    return false;
}

/* A window is halved while a switch in time alone falls inside it, so that each leg of a path has its own factors. */
static hwi_graph choose_steps(planner *self, const hw_lattice *lattice, hw_index step)
{
    hwi_window *window = self->window;
    window->lattice = *lattice;
    for (hw_index steps = WINDOW_STEPS;; steps /= 2) {
        window->first = step - step % steps;
        window->lattice.cells[HWI_TIME_AXIS] = steps;
        window->lattice.origin[HWI_TIME_AXIS] =
            lattice->origin[HWI_TIME_AXIS] + (double)window->first * lattice->spacing[HWI_TIME_AXIS];
        const hwi_region whole = hwi_lattice_whole(&window->lattice);
        hwi_graph pruned = hwi_graph_narrow(self->work, self->quadrature->graph, &whole, NULL);
        if (steps == 1 || !hwi_has_switch_along(self->work, &pruned, HWI_ALL_AXES, TIME)) return pruned;
        hwi_graph_release(&pruned);
    }
}

static unsigned axes_at(const hwi_factoring *nodes, int position)
{
    return nodes->graph.nodes[position].variables;
}

static void move_factor(hwi_factoring *nodes, int *from, int *to)
{
    *to = hwi_factoring_join(nodes, HWI_MULTIPLY, *to, *from);
    *from = nodes->one;
}

/* The mixed factor takes those of its own axes. The factor of time alone goes to the first that changes anyway,
 * unless it is to be projected. */
static hwi_factors regroup(hwi_factoring *nodes, hwi_factors factors, bool projects)
{
    int *mixed = &factors.of[HWI_MIXED];
    for (int *own = factors.of + 1; own < mixed; own++)
        if (axes_at(nodes, *own) & axes_at(nodes, *mixed) & SPACE) move_factor(nodes, own, mixed);
    for (int *other = factors.of + 1; other <= mixed && !projects; other++)
        if (axes_at(nodes, *other) & TIME) move_factor(nodes, factors.of, other);
    return factors;
}

static void release_factors(hwi_outer_product *term)
{
    for (; term->count > 0; term->count--) free(term->factors[term->count - 1].graph.nodes);
}

static hw_status add_factor(planner *self, int position, hwi_outer_product *term)
{
    hwi_factor *factor = &term->factors[term->count];
    HW_TRY(hwi_factoring_extract(&self->sum.nodes, position, &factor->graph));
    factor->axes = axes_at(&self->sum.nodes, position);
    factor->is_projected = self->crosses_rows && factor->axes == TIME;
    term->count++;
    return HW_OK;
}

static const hwi_bound *bound_of(planner *self, const hwi_factor *factor)
{
    const hwi_region whole = hwi_lattice_whole(&self->window->lattice);
    return hwi_graph_bound(self->work, &factor->graph, &whole);
}

static bool is_moderate(const hwi_bound *bound)
{
    return !bound->may_be_nan && hwi_magnitude(bound->value) < largest_factor;
}

/* Returns 0 if the factors cannot be taken apart. */
static int choose_points(planner *self, const hwi_outer_product *term)
{
    int changing = 0;
    for (const hwi_factor *factor = term->factors; factor < term->factors + term->count; factor++) {
        if (!is_moderate(bound_of(self, factor))) return 0;
        changing += hwi_factor_changes(factor);
    }
    if (changing < 2) return 1;
    int parts = 1;
    for (const hwi_factor *factor = term->factors; factor < term->factors + term->count && parts > 0; factor++) {
        const int own = hwi_factor_changes(factor) && !factor->is_projected
                            ? hwi_smoothness_parts(self->work, &factor->graph, &product_limits)
                            : 1;
        if (own == 0 || own > parts) parts = own;
    }
    return 2 * parts * (term->factors[0].is_projected ? PROJECTED_PARTS : 1);
}

static int choose_interval(planner *self, const hwi_outer_product *term, const hwi_factor *factor)
{
    hw_index cells = hw_box_cells(term->box) > 0;
    HWI_EACH_AXIS (axis, factor->axes & SPACE) cells *= hwi_box_width(&term->box, axis);
    if (!hwi_factor_changes(factor) || term->points > 1 || cells < LEAST_INTERPOLATED_CELLS ||
        self->window->lattice.cells[HWI_TIME_AXIS] < WINDOW_STEPS)
        return 1;
    const hwi_smoothness limits = {{DBL_MAX, DBL_MAX, DBL_MAX, most_fourth}, LONGEST_INTERVAL / 2, cells / 4, false};
    const int parts = hwi_smoothness_parts(self->work, &factor->graph, &limits);
    return parts > 0 ? LONGEST_INTERVAL / parts : 1;
}

/* The lesser of the sizes in the first and the last step. A mean over the window could be ruled by steps that the
 * caller never takes. */
static double measure(planner *self, const hwi_factor *factor)
{
    const hw_lattice *lattice = &self->window->lattice;
    const double last = (double)(lattice->cells[HWI_TIME_AXIS] - 1);
    hw_lattice step = *lattice;
    step.cells[HWI_TIME_AXIS] = 1;
    self->work->lattice = &step;
    double size = hwi_extent_distance(self->work, &factor->graph, 0, 64);
    step.origin[HWI_TIME_AXIS] += last * step.spacing[HWI_TIME_AXIS];
    if (last > 0 && hwi_factor_changes(factor))
        size = hwi_lesser(size, hwi_extent_distance(self->work, &factor->graph, 0, 64));
    self->work->lattice = lattice;
    return size;
}

static hw_status plan_term(planner *self, hwi_term given, hwi_outer_product *term)
{
    hwi_factoring *nodes = &self->sum.nodes;
    const hwi_factors factors =
        regroup(nodes, given.factors, self->crosses_rows && axes_at(nodes, given.factors.of[0]));
    for (int group = 0; group <= HWI_MIXED; group++)
        if (factors.of[group] != nodes->one) HW_TRY(add_factor(self, factors.of[group], term));
    self->work = hwi_workspace_take(self->quadrature, 0, &self->window->lattice, nodes->graph.count);
    if (!self->work) return hwi_out_of_memory("a quadrature");
    if (term->count < 2 || !(term->points = choose_points(self, term))) {
        release_factors(term);
        term->points = 1;
        HW_TRY(add_factor(self, given.whole, term));
    }
    const hw_index *cells = self->window->lattice.cells;
    term->box = (hw_box){{0}, {cells[0], cells[1], cells[2]}};
    for (hwi_factor *factor = term->factors; factor < term->factors + term->count; factor++) {
        factor->size = measure(self, factor);
        term->box = hwi_box_intersect(term->box, hwi_extent_support(self->work, &factor->graph, factor->size));
    }
    for (hwi_factor *factor = term->factors; factor < term->factors + term->count; factor++) {
        factor->interval = choose_interval(self, term, factor);
        factor->range = bound_of(self, factor)->value;
    }
    return self->work->out_of_memory ? hwi_out_of_memory("a quadrature") : HW_OK;
}

static hw_status plan_terms(planner *self, const hwi_graph *graph)
{
    hwi_window *window = self->window;
    if (self->work->out_of_memory) return hwi_out_of_memory("a quadrature");
    HW_TRY(hwi_expansion_compute(&self->sum, graph));
    window->terms = calloc(self->sum.count + 1, sizeof *window->terms);
    if (!window->terms) return hwi_out_of_memory("a quadrature");
    window->count = self->sum.count;
    for (int which = 0; which < window->count; which++)
        HW_TRY(plan_term(self, self->sum.terms[which], &window->terms[which]));
    return HW_OK;
}

hw_status hwi_window_create(hw_quadrature *quadrature, const hw_lattice *lattice, hw_index step, hwi_window *window)
{
    planner self = {quadrature, window,
                    .sum.nodes = {.groups = {TIME, TIME | 1, TIME | 2, TIME | 4}, .rules = HWI_SPLIT_EXPONENTIALS},
                    .work = hwi_workspace_take(quadrature, 0, &window->lattice, quadrature->graph->count)};
    if (!self.work) return hwi_out_of_memory("a quadrature");
    hwi_graph pruned = choose_steps(&self, lattice, step);
    self.crosses_rows = crosses_rows_in_time(&pruned, self.work->bounds);
    const hw_status status = plan_terms(&self, &pruned);
    hwi_graph_release(&pruned);
    hwi_expansion_release(&self.sum);
    return status;
}

void hwi_window_release(hwi_window *window)
{
    for (int which = 0; which < window->count; which++) release_factors(&window->terms[which]);
    free(window->terms);
    *window = (hwi_window){0};
}
