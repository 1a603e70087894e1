/* Apart, the terms' surfaces do not cross, and each is subdivided only where it needs to be. Only terms of one sign are
 * taken apart, so that errors which are small beside the terms are small beside the sum. */
#include "quadrature/terms.h"

enum { MOST_TERMS = 256 };

typedef struct {
    int position;
    double factor;
} term;

static bool have_one_sign(hwi_interval a, hwi_interval b)
{
    return (a.lo >= 0 && b.lo >= 0) || (a.hi <= 0 && b.hi <= 0);
}

/* Move a constant factor out of a term, or part it in two. Returns how many terms it became, or 0. */
static int open_term(const hwi_graph *graph, const hwi_bound *bounds, term *self, term *other)
{
    const hwi_node *node = &graph->nodes[self->position];
    const int a = node->operands[0], b = node->operands[1];
    if (node->operation == HWI_ADD && have_one_sign(bounds[a].value, bounds[b].value)) {
        *other = (term){a, self->factor};
        self->position = b;
        return 2;
    }
    if (node->operation != HWI_MULTIPLY || (bounds[a].axes && bounds[b].axes)) return 0;
    const term rest = {bounds[a].axes ? a : b, self->factor * bounds[bounds[a].axes ? b : a].value.lo};
    if (!isnormal(rest.factor)) return 0;
    *self = rest;
    return 1;
}

double hwi_terms_mean(const hwi_cell_task *task, const hwi_graph *graph, const hwi_region *cell)
{
    const hwi_bound *bounds = task->work->bounds, *whole = &bounds[graph->count - 1];
    if (task->series >= 0 || whole->may_be_nan || !isfinite(whole->value.hi) ||
        !hwi_value_is_allowed(whole->value.lo, task->positive))
        return hwi_cell_mean(task, graph, cell);
    term terms[MOST_TERMS];
    terms[0] = (term){graph->count - 1, 1};
    int count = 1, varying = 0;
    for (int which = 0; which < count; which++) {
        for (int made = 1; made > 0 && count < MOST_TERMS; count += made == 2)
            made = open_term(graph, bounds, &terms[which], &terms[count]);
        varying += bounds[terms[which].position].axes != 0;
    }
    if (varying < 2) return hwi_cell_mean(task, graph, cell);

    const double size = hwi_greater(task->least_size, hwi_mignitude(whole->value)) / varying;
    hwi_cell_task part = *task;
    part.positive = false;
    double sum = 0;
    for (const term *next = terms; next < terms + count && !task->report->obstacle; next++) {
        part.least_size = size / fabs(next->factor);
        sum += next->factor * hwi_cell_mean(&part, &(hwi_graph){graph->nodes, next->position + 1}, cell);
    }
    return sum;
}
