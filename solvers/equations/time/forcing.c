#include "equations/time/forcing.h"

#include "program/allocate.h"

#include <halowave/quadrature.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_BREAKS = 10000 };

typedef struct {
    int term;
    hw_expression *expression;
    hw_quadrature *quadrature;
    double range;
    int field;       /* the first whose equation or walls have it */
    bool is_sampled; /* fixed steps take its value at single times, even across a jump */
} forcing;

struct forcing_watch {
    const equation_system *system;
    forcing *list;
    int count;
    double end;
    int field; /* while they are listed */
    bool is_sampled;
};

static hw_lattice lattice_during(const forcing_watch *self, const forcing *each, double start, double end)
{
    const equation_system *system = self->system;
    hw_lattice lattice = {.origin[3] = start, .spacing[3] = end - start, .cells = {1, 1, 1, 1}};
    for (int axis = 0; axis < system->dimensions; axis++) {
        if (!hw_expression_uses(each->expression, axis)) continue;
        lattice.origin[axis] = system->grid.origin[axis];
        lattice.spacing[axis] = system->spacing[axis];
        lattice.cells[axis] = system->grid.cells[axis];
    }
    return lattice;
}

static void add_forcing(forcing_watch *self, int term, double widest_range, bool is_sampled)
{
    is_sampled &= (term_uses(self->system->terms, term) & USES_JUMP) != 0;
    for (forcing *next = self->list; next && next < self->list + self->count; next++)
        if (next->term == term && next->range <= widest_range && next->is_sampled >= is_sampled) return;
    self->list = allocated(reallocarray(self->list, self->count + 1, sizeof *self->list));
    forcing *added = &self->list[self->count++];
    *added = (forcing){term, term_express(self->system->terms, term), NULL, 0, self->field, is_sampled};
    if (hw_quadrature_create(added->expression, NULL, &added->quadrature) != HW_OK) allocated(NULL);
    const hw_lattice lattice = lattice_during(self, added, 0, self->end);
    double range[2] = {INFINITY, -INFINITY};
    if (hw_quadrature_range(added->quadrature, &lattice, range) == HW_OK)
        added->range = fmin(range[1] - range[0], widest_range);
}

static bool is_in_time_alone(unsigned uses)
{
    return (uses & (USES_PLACE | USES_CHANGE | USES_OPERATOR)) == USES_TIME;
}

/* Addends are watched apart, so that a large one hides no other. So are factors that vary in space, which is far
 * cheaper. */
static bool find_forcings(void *context, int term, hw_node node)
{
    forcing_watch *self = context;
    algebra *terms = self->system->terms;
    const unsigned uses = term_uses(terms, term);
    const operator_call call =
        term_is_symbol(node, SYMBOL_OPERATOR) ? algebra_call(terms, node.symbol.index) : (operator_call){0};
    if (!(uses & USES_TIME)) return false;
    for (int i = 0; i < call.count; i++) {
        const bool moves = call.kind == OPERATOR_DELTA && term_uses(terms, call.arguments[i]) & USES_TIME;
        if (moves) add_forcing(self, call.arguments[i], 4 * self->system->spacing[i], false); /* a cell in a step */
        term_walk(terms, &(int){term_regroup(terms, call.arguments[i])}, 1, find_forcings, self);
    }
    if (uses & (USES_MAP | USES_FIELD | USES_OPERATOR)) {
        for (int i = 0; i < node.count && node.kind >= HW_NODE_CHOICE; i++)
            if (is_in_time_alone(term_uses(terms, node.operands[i])))
                add_forcing(self, node.operands[i], INFINITY, true);
        return true;
    }
    const bool scales = node.kind == HW_NODE_MULTIPLY &&
                        (uses & USES_AXES || term_node(terms, node.operands[0]).kind == HW_NODE_NUMBER);
    if (scales || (node.kind >= HW_NODE_NEGATE && node.kind <= HW_NODE_SUBTRACT)) return true;
    add_forcing(self, term, INFINITY, self->is_sampled || uses & USES_AXES);
    return false;
}

static void watch_term(forcing_watch *self, int term, bool is_sampled)
{
    self->is_sampled = is_sampled;
    term_walk(self->system->terms, &(int){term_regroup(self->system->terms, term)}, 1, find_forcings, self);
}

forcing_watch *forcing_watch_create(const equation_system *system, double end)
{
    forcing_watch *self = allocate(1, sizeof *self);
    *self = (forcing_watch){.system = system, .end = end};
    for (; self->field < system->field_count && end > 0; self->field++) {
        const unknown *own = &system->unknowns[self->field];
        watch_term(self, system->unknowns[own->partner < 0 ? self->field : own->partner].value, false);
        for (const edge_rule *edge = own->edges; edge < own->edges + 6; edge++)
            if (edge->kind != EDGE_ABSORBING)
                watch_term(self, edge->value, term_uses(system->terms, edge->value) & USES_AXES);
    }
    if (self->count > 0) return self;
    free(self);
    return NULL;
}

void forcing_watch_destroy(forcing_watch *self)
{
    if (!self) return;
    for (int i = 0; i < self->count; i++) {
        hw_quadrature_destroy(self->list[i].quadrature);
        hw_expression_destroy(self->list[i].expression);
    }
    free(self->list);
    free(self);
}

static int take_break(void *earliest, double time)
{
    *(double *)earliest = time;
    return 1;
}

/* Breaks that cannot be told apart are left to the control of the error. */
static double next_break(const forcing_watch *self, double start, double end, bool only_sampled)
{
    for (int i = 0; self && i < self->count; i++) {
        const hw_lattice lattice = lattice_during(self, &self->list[i], start * (1 + 1e-10), end);
        double found = end;
        if (self->list[i].is_sampled < only_sampled || !(lattice.spacing[3] > 0)) continue;
        if (hw_quadrature_breaks(self->list[i].quadrature, &lattice, take_break, &found) == HW_OK)
            end = found < end * (1 - 1e-10) ? found : end;
    }
    return end;
}

double forcing_watch_next_break(const forcing_watch *self, double start, double end)
{
    return next_break(self, start, end, false);
}

double forcing_watch_briefest(const forcing_watch *self)
{
    double briefest = INFINITY, time = 0;
    for (int count = 0; self && count < MOST_BREAKS; count++) {
        const double next = next_break(self, time, self->end, true);
        if (next == self->end) break;
        briefest = fmin(briefest, next - time);
        time = next;
    }
    return briefest;
}

/* A search that fails is tried on each half of its time. What is left after that has no values, or is out of reach. */
static double pace_of(const forcing_watch *self, const forcing *each, double start, double end, double share,
                      int halvings)
{
    const hw_pace_desc desc = {.size = sizeof desc,
                               .lattice = lattice_during(self, each, start, end),
                               .order = 1,
                               .allowance = share * each->range,
                               .longest = end - start,
                               .shortest = 1e-9 * (end - start)};
    double step;
    if (hw_quadrature_pace(each->quadrature, &desc, &step) == HW_OK && step > desc.shortest) return step;
    if (halvings == 0) return end - start;
    const double middle = (start + end) / 2;
    return fmin(pace_of(self, each, start, middle, share, halvings - 1),
                pace_of(self, each, middle, end, share, halvings - 1));
}

double forcing_watch_pace(const forcing_watch *self, double start, double end, double share)
{
    double longest = end - start;
    for (int i = 0; self && i < self->count; i++)
        if (self->list[i].range > 0 && self->list[i].range < INFINITY)
            longest = fmin(longest, pace_of(self, &self->list[i], start, end, share, start == 0 ? 8 : 2));
    return longest < end - start ? longest : INFINITY;
}

double forcing_watch_pole(const forcing_watch *self, int *field)
{
    double earliest = INFINITY, mean;
    for (int i = 0; self && i < self->count; i++) {
        const forcing *each = &self->list[i];
        const hw_means_desc desc = {.size = sizeof desc,
                                    .lattice = lattice_during(self, each, 0, self->end),
                                    .hi = {1, 1, 1, 1},
                                    .values = &mean};
        hw_means_report report = {0};
        if (hw_expression_variables(each->expression) & USES_AXES ||
            hw_quadrature_means(each->quadrature, &desc, &report) == HW_OK)
            continue;
        const double time = report.place[3];
        const bool is_pole =
            report.obstacle == HW_OBSTACLE_UNBOUNDED ||
            (report.obstacle == HW_OBSTACLE_VALUE && isinf(hw_expression_value(each->expression, report.place)));
        if (!is_pole || !(time > 1e-9 * self->end && time < earliest)) continue;
        earliest = time;
        *field = each->field;
    }
    return earliest;
}
