#include "equations/time/forcing.h"

#include "program/allocate.h"

#include <halowave/quadrature.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_BREAKS = 10000, DEEPEST_CHOICE = 8 };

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
    int condition, depth; /* under which the present term counts, and of how many choices that is made */
    bool *is_seen;        /* by operator */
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
    if (self->depth > 0) term = TERM(self->system->terms, "a ? b : 0", self->condition, term);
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

static bool find_forcings(void *context, int term, hw_node node);

/* What a choice in t leaves out may be infinite meanwhile. */
static void watch_branches(forcing_watch *self, hw_node choice)
{
    algebra *terms = self->system->terms;
    const int outer = self->depth++ > 0 ? self->condition : ONE;
    for (int branch = 1; branch < 3; branch++) {
        self->condition = TERM(terms, branch == 1 ? "a and b" : "a and not b", outer, choice.operands[0]);
        term_walk(terms, &choice.operands[branch], 1, find_forcings, self);
    }
    self->condition = outer;
    self->depth--;
}

/* Addends are watched apart, so that a large one hides no other. So are factors that vary in space, which is far
 * cheaper. */
static bool find_forcings(void *context, int term, hw_node node)
{
    forcing_watch *self = context;
    algebra *terms = self->system->terms;
    const unsigned uses = term_uses(terms, term);
    const operator_call call = term_call(terms, node);
    if (!(uses & USES_TIME)) return false;
    if (call.count > 0 && self->is_seen[node.symbol.index]) return false;
    if (call.count > 0) self->is_seen[node.symbol.index] = true;
    for (int i = 0; i < call.count; i++) {
        const bool moves = call.kind == OPERATOR_DELTA && term_uses(terms, call.arguments[i]) & USES_TIME;
        if (moves) add_forcing(self, call.arguments[i], 4 * self->system->spacing[i], false); /* a cell in a step */
        term_walk(terms, &(int){term_regroup(terms, call.arguments[i])}, 1, find_forcings, self);
    }
    if (uses & (USES_MAP | USES_FIELD | USES_OPERATOR)) {
        for (int i = 0; i < node.count && node.kind >= HW_NODE_CHOICE; i++)
            if (is_in_time_alone(term_uses(terms, node.operands[i])))
                add_forcing(self, node.operands[i], INFINITY, true);
        const bool is_timed_choice =
            node.kind == HW_NODE_CHOICE && is_in_time_alone(term_uses(terms, node.operands[0]));
        if (!is_timed_choice || self->depth == DEEPEST_CHOICE) return true;
        watch_branches(self, node);
        return false;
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
    *self = (forcing_watch){
        .system = system, .end = end, .is_seen = allocate(algebra_call_count(system->terms), sizeof(bool))};
    for (; self->field < system->field_count && end > 0; self->field++) {
        const unknown *own = &system->unknowns[self->field];
        watch_term(self, system->unknowns[own->partner < 0 ? self->field : own->partner].value, false);
        for (const edge_rule *edge = own->edges; edge < own->edges + 6; edge++)
            if (edge->kind != EDGE_ABSORBING)
                watch_term(self, edge->value, term_uses(system->terms, edge->value) & USES_AXES);
    }
    free(self->is_seen);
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

static bool has_pace(const forcing *each)
{
    return each->range > 0 && each->range < INFINITY;
}

/* 0 if the search fails: it has grown too long, or met no values. */
static double search_pace(const forcing_watch *self, const forcing *each, double start, double end, double share)
{
    const hw_pace_desc desc = {.size = sizeof desc,
                               .lattice = lattice_during(self, each, start, end),
                               .order = 1,
                               .allowance = share * each->range,
                               .longest = end - start,
                               .shortest = 1e-9 * (end - start)};
    double step;
    return hw_quadrature_pace(each->quadrature, &desc, &step) == HW_OK && step > desc.shortest ? step : 0;
}

static double pace_by_halves(const forcing_watch *self, const forcing *each, double start, double end, double share,
                             int halvings)
{
    const double step = search_pace(self, each, start, end, share), middle = (start + end) / 2;
    if (step > 0 || halvings == 0) return step > 0 ? step : end - start;
    return fmin(pace_by_halves(self, each, start, middle, share, halvings - 1),
                pace_by_halves(self, each, middle, end, share, halvings - 1));
}

double forcing_watch_pace(const forcing_watch *self, double end, double share)
{
    double longest = end;
    for (int i = 0; self && i < self->count; i++)
        if (has_pace(&self->list[i])) longest = fmin(longest, pace_by_halves(self, &self->list[i], 0, end, share, 8));
    return longest < end ? longest : INFINITY;
}

/* Bounds are cheap, and show a quiet time however long it is. The search is kept for a short one. */
static double reach_of(const forcing_watch *self, const forcing *each, double start, double length, double usual,
                       double share)
{
    for (int failures = 0; failures < 3; length /= 2) {
        const hw_lattice lattice = lattice_during(self, each, start, start + length);
        hw_bounds bounds;
        if (hw_quadrature_bounds(each->quadrature, &lattice, &bounds) == HW_OK &&
            bounds.most - bounds.least <= share * each->range)
            break;
        if (length > 8 * usual) continue;
        const double step = search_pace(self, each, start, start + length, share);
        if (step > 0) return step < (start + length) - start ? step : length;
        failures++;
    }
    return length;
}

double forcing_watch_reach(const forcing_watch *self, double start, double longest, double usual, double share)
{
    for (int i = 0; self && i < self->count; i++)
        if (has_pace(&self->list[i])) longest = reach_of(self, &self->list[i], start, longest, usual, share);
    return longest;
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
