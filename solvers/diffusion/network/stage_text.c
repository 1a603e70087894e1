#include "diffusion/network/stage_text.h"

#include "diffusion/network/stage_words.h"
#include "program/allocate.h"

/* Links: each is the low face of the cell `high`. Both of its cells write it alike, so it is computed once. */

static const conduction *form_of(const writer *self, neighbour high)
{
    return &self->net->form.axes[self->net->order->user[high.axis]];
}

static const axis_links *links_of(const writer *self, neighbour high)
{
    return &self->net->links[self->net->order->user[high.axis]];
}

/* Where a costly law's values are kept, which is with the first axis that has it. NULL for any other law. */
static hw_field *const *kept_values(const network *net, expression law)
{
    if (law_is_local(law) || hw_expression_calls(law) == 0) return NULL;
    for (int place = 0;; place++) {
        const conduction *form = &net->form.axes[place / MOST_LAWS];
        if (place % MOST_LAWS < form->law_count && hw_expression_equal(form->laws[place % MOST_LAWS], law))
            return &net->law_values[place];
    }
}

static void say_conduction_law(const writer *self, expression law, neighbour place_of, neighbour state_of)
{
    hw_field *const *kept = kept_values(self->net, law);
    self->result->needs_laws |= kept != NULL;
    return kept ? say_field(self, kept, state_of) : say_law(self, law, place_of, state_of);
}

static void say_kept_laws(const writer *self)
{
    const network *net = self->net;
    for (int place = 0; place < 3 * MOST_LAWS; place++) {
        const conduction *form = &net->form.axes[place / MOST_LAWS];
        if (place % MOST_LAWS >= form->law_count ||
            kept_values(net, form->laws[place % MOST_LAWS]) != &net->law_values[place])
            continue;
        say_field(self, &net->law_values[place], here);
        say(self, " = ");
        say_law(self, form->laws[place % MOST_LAWS], here, here);
        say(self, "\n");
    }
}

static void say_twice_mean(const writer *self, expression mean, neighbour low, neighbour high)
{
    say(self, "2*");
    say_function(self, mean, 2);
    say(self, "(");
    say_field(self, &self->net->fields[WORK_U], low);
    say(self, ",");
    say_field(self, &self->net->fields[WORK_U], high);
    say(self, ")");
}

static void say_floor(const writer *self, neighbour high, int law, neighbour place_of)
{
    const expression reach = form_of(self, high)->reaches[law];
    say_scalar(self, &self->net->least_share, 0);
    say(self, "*%s(", reach ? "min" : "");
    say_scalar(self, &links_of(self, high)->typical[law], 0);
    if (reach) say(self, ", ");
    if (reach) say_law(self, reach, place_of, place_of);
    say(self, ")");
}

static void say_law_sum(const writer *self, neighbour high, int law, int side, bool is_raised)
{
    const neighbour low = {high.axis, high.offset - 1};
    const expression given = form_of(self, high)->laws[law];
    const bool is_local = law_is_local(given);
    say(self, "%s(", is_raised ? "max" : "");
    if (form_of(self, high)->means[law]) {
        say_twice_mean(self, form_of(self, high)->means[law], low, high);
    } else {
        say_conduction_law(self, given, is_local && side ? high : low, low);
        say(self, " + ");
        say_conduction_law(self, given, is_local && !side ? low : high, high);
    }
    if (is_raised) say(self, ", ");
    if (is_raised) say_floor(self, high, law, side ? high : low);
    say(self, ")");
}

static void say_conductance(const writer *self, neighbour high, bool is_raised)
{
    const conduction *form = form_of(self, high);
    const axis_links *links = links_of(self, high);
    say(self, "%s(", form->form == LINKS_MIXED ? "1/" : "");
    if (form->form == LINKS_UNIFORM)
        say_scalar(self, &links->uniform, 0);
    else
        say_field(self, links->fields, high);
    if (form->form != LINKS_MIXED && form->law_count > 0) {
        say(self, "*");
        say_law_sum(self, high, 0, 0, is_raised);
    }
    for (int law = 0; form->form == LINKS_MIXED && law < form->law_count; law++)
        for (int side = 0; side <= law_is_local(form->laws[law]); side++) {
            say(self, " + (");
            say_field(self, &links->fields[1 + 2 * law + side], high);
            say(self, " > 0 ? ");
            say_field(self, &links->fields[1 + 2 * law + side], high);
            say(self, "/");
            say_law_sum(self, high, law, side, is_raised);
            say(self, " : 0)");
        }
    say(self, ")");
}

/* Towards the low cell. Beyond a wall u is that of the cell beside it, so nothing flows there. */
static void say_flow(const writer *self, neighbour high)
{
    say_conductance(self, high, false);
    say(self, "*(");
    say_field(self, &self->net->fields[WORK_U], high);
    say(self, " - ");
    say_field(self, &self->net->fields[WORK_U], (neighbour){high.axis, high.offset - 1});
    say(self, ")");
}

/* Opens "(the link is not on a wall ? ", for the caller to close with " : otherwise)". */
static void say_if_inner(const writer *self, neighbour high)
{
    const heat_problem *problem = self->net->problem;
    const int axis = self->net->order->user[high.axis];
    if (problem_is_periodic(problem, axis))
        say(self, "(%d ? ", problem->shape.cells[axis] > 1);
    else
        say(self, "(%c != %lld ? ", "ijk"[high.axis], high.offset ? (long long)problem->shape.cells[axis] - 1 : 0);
}

/* Lists the cell's own values of the laws that its links have, each between two texts. */
static void say_own_laws(const writer *self, const char *before, const char *after)
{
    const int axes = self->net->form.axes->form == LINKS_UNIFORM ? 1 : self->net->order->dimensions;
    for (int axis = 0; axis < axes; axis++) {
        const conduction *form = form_of(self, (neighbour){axis, 0});
        for (int law = 0; law < form->law_count; law++)
            for (neighbour high = {axis, 0}; high.offset <= (form->form != LINKS_UNIFORM); high.offset++) {
                const int field =
                    form->form == LINKS_MIXED ? 1 + 2 * law + (law_is_local(form->laws[law]) && !high.offset) : 0;
                say(self, "%s(", before);
                if (form->form != LINKS_UNIFORM) {
                    say_if_inner(self, high);
                    say_field(self, &links_of(self, high)->fields[field], high);
                    say(self, " : 0) <= 0 ? 0 : ");
                }
                say_conduction_law(self, form->laws[law], here, here);
                say(self, ")%s", after);
            }
    }
}

/* It is at most 0, and passes a NaN on. */
static void say_least_law(const writer *self)
{
    say(self, "min(0");
    say_own_laws(self, ", ", "");
    say(self, ")");
}

/* Sources */

static void say_amount(const writer *self, int number)
{
    const network *net = self->net;
    const source_term *own = &net->heated.terms[number];
    const input_term *form = &net->form.source.list[number];
    const bool has_field = equation_has_field(&net->form, net->problem, form);
    for (int sample = 0; sample < (form->moves ? net->form.samples : 1); sample++) {
        say(self, "%s", sample ? " + " : "(");
        if (!has_field || form->moves || form->trace.formula)
            say_table(self, "", own->factors[sample], has_field ? "*" : "");
        if (has_field) say_field(self, &own->fields[sample], here);
    }
    say(self, ")");
}

typedef enum { ALL_TERMS, TERMS_WITH_LAWS, SLOPES } source_part;

/* A law need have no value where its profile is 0. */
static void say_sources(const writer *self, source_part part)
{
    const equation *form = &self->net->form;
    for (int number = 0; number < form->source.count; number++) {
        const input_term *next = &form->source.list[number];
        const expression law = part == SLOPES ? next->slope : law_is_dynamic(next->law) ? next->law : NULL;
        if (!law && part != ALL_TERMS) continue;
        const bool may_vanish = law && equation_has_field(form, self->net->problem, next);
        say(self, " + (");
        if (may_vanish) say_amount(self, number);
        if (may_vanish) say(self, " == 0 ? 0 : ");
        say_amount(self, number);
        if (law) say(self, "*");
        if (law) say_law(self, law, here, here);
        say(self, ")");
    }
}

static void say_potential(const writer *self, neighbour at)
{
    const conduction *form = self->net->form.axes;
    say_field(self, &self->net->fields[WORK_U], at);
    if (form->law_count == 0) return;
    say(self, "*(%.17g + %.17g*", form->potential[0], form->potential[1]);
    say_field(self, &self->net->fields[WORK_U], at);
    say(self, ")");
}

/* The sums of the neighbours' potentials, less the cell's, over axes that have the same conductance. */
static void say_second_difference(const writer *self, int first, int beyond)
{
    /* In a plane, the second pair is the first pair of the next cell along the diagonal, and is computed once. */
    static const neighbour line[] = {{0, -1}, {0, 1}}, cube[] = {{0, -1}, {1, -1}, {1, 1}, {0, 1}, {2, -1}, {2, 1}};
    const int count = 2 * (beyond - first);
    for (int number = 0; number < count; number++) {
        say(self, "%s", number % 2 ? " + " : number ? " + (" : "((");
        say_potential(self, count == 2 ? (neighbour){first, line[number].offset} : cube[number]);
        if (number % 2) say(self, ")");
    }
    say(self, " - %d*(", count);
    say_potential(self, here);
    say(self, "))");
}

static bool has_equal_links(const network *net)
{
    const double *spacing = net->problem->shape.spacing;
    for (int axis = 1; axis < net->order->dimensions; axis++)
        if (spacing[net->order->user[axis]] != spacing[*net->order->user]) return false;
    return true;
}

/* `table` over the capacity, or with an enthalpy just the table, times what follows. */
static void say_factor(const writer *self, const double *table)
{
    const network *net = self->net;
    say_table(self, "", table, "*");
    if (net->form.has_enthalpy) return;
    if (net->form.even_capacity)
        say_scalar(self, &net->per_capacity, 0);
    else
        say_field(self, &net->stored.reciprocals, here);
    say(self, "*");
}

/* The gain times the rate, in the fewest operations. Its rounding is that of u, and not of u's differences. */
static void say_potential_gain(const writer *self)
{
    const network *net = self->net;
    const int together = has_equal_links(net) ? net->order->dimensions : 1;
    for (int axis = 0; axis < net->order->dimensions; axis += together) {
        say(self, "%s", axis ? " + " : "");
        say_factor(self, net->tables.gain);
        say_scalar(self, &links_of(self, (neighbour){axis, 0})->uniform, 0);
        say(self, "*");
        say_second_difference(self, axis, axis + together);
    }
    if (net->form.source.count == 0) return;
    say(self, " + ");
    say_factor(self, net->tables.gain);
    say(self, "(0");
    say_sources(self, ALL_TERMS);
    say(self, ")");
}

static void say_rate(const writer *self)
{
    for (int axis = 0; axis < self->net->order->dimensions; axis++) {
        say(self, "%s(", axis ? " + " : "(");
        say_flow(self, (neighbour){axis, 1});
        say(self, " - ");
        say_flow(self, (neighbour){axis, 0});
        say(self, ")");
    }
    say_sources(self, ALL_TERMS);
    say(self, ")");
}

static void say_heating(const writer *self, bool is_weighted)
{
    const input_terms *source = &self->net->form.source;
    for (int number = 0; number < source->count; number++)
        self->result->has_heating |= law_is_dynamic(source->list[number].law);
    if (!self->result->has_heating) return;
    say(self, "\nheating = ");
    if (is_weighted) say_table(self, "", self->net->tables.weight, "*");
    say(self, "(0");
    say_sources(self, TERMS_WITH_LAWS);
    say(self, ")");
}

/* Stages */

/* A law with a potential is a line, whose root is cheaper to compare with than its value is to find. */
static void say_tripwire(const writer *self)
{
    const conduction *form = self->net->form.axes;
    const double root = -form->potential[0] / (2 * form->potential[1]);
    if (form->has_potential && isfinite(root)) {
        say_work(self, " + (", WORK_U, form->potential[1] > 0 ? " < " : " > ");
        say(self, "%.17g ? ", root);
    } else {
        say(self, " + (0");
        say_own_laws(self, " || ", " < 0");
        say(self, " ? ");
    }
    say_scalar(self, &self->net->tripwire, 0);
    say(self, " : 0)");
}

/* With an enthalpy u is only copied here, and a visitor sets it. A stage replaces the one before the last, and the two
 * then change places. */
static void say_step(const writer *self, bool has_stages)
{
    const substep_tables *tables = &self->net->tables;
    const bool has_enthalpy = self->net->form.has_enthalpy;
    const work_field state = has_enthalpy ? WORK_HEAT : WORK_U;
    say_work(self, "", has_stages ? WORK_PREVIOUS : state, " = ");
    if (!has_enthalpy) say_work(self, "", has_stages ? WORK_START : WORK_U, " + ");
    say(self, "(");
    for (int back = 0; has_stages && back < 2; back++) {
        say_table(self, "", back ? tables->nu : tables->mu, "*");
        say_work(self, "(", back ? WORK_PREVIOUS : state, "");
        if (!has_enthalpy) say_work(self, " - ", WORK_START, "");
        say(self, ") + ");
    }
    if (has_stages) say_factor(self, tables->gamma);
    if (has_stages) say_work(self, "", WORK_START_RATE, " + ");
    if (self->net->form.axes->has_potential) {
        say_potential_gain(self);
    } else {
        say_factor(self, tables->gain);
        say_rate(self);
    }
    say(self, ")");
    if (!has_stages && self->net->form.conducts_by_law) say_tripwire(self);
    if (has_enthalpy) say_work(self, "\n", WORK_U, " = ");
    if (has_enthalpy) say_work(self, "", WORK_U, "");
    say_heating(self, true);
}

static void say_diagonal(const writer *self)
{
    const network *net = self->net;
    say_work(self, "", WORK_SCRATCH, " = ");
    say_least_law(self);
    say(self, " != 0 ? ");
    say_least_law(self);
    say(self, " : 0");
    for (neighbour high = {0, 0}; high.axis < net->order->dimensions; high.axis += high.offset, high.offset ^= 1) {
        say(self, " + ");
        say_if_inner(self, high);
        say_conductance(self, high, false);
        say(self, " : 0)");
    }
    say_work(self, "\n", WORK_SINK, " = 0*(0");
    say_sources(self, TERMS_WITH_LAWS);
    if (!net->form.heats_by_state) return say(self, ")");
    const bool is_steady = net->problem->scheme == SCHEME_STEADY;
    say(self, ") + %s(abs(0", is_steady ? "max" : "");
    say_sources(self, SLOPES);
    say(self, ") < 1e300 ? -(0");
    say_sources(self, SLOPES);
    say(self, ") : 0");
    if (is_steady) {
        say(self, ", abs(0");
        say_sources(self, TERMS_WITH_LAWS);
        say(self, ")*");
        say_scalar(self, &net->per_trust, 0);
    }
    say(self, ")");
}

static void say_stage(const writer *self, stage_kind kind)
{
    if (kind == STAGE_EULER || kind == STAGE_LEGENDRE) return say_step(self, kind == STAGE_LEGENDRE);
    if (kind == STAGE_DIAGONAL) return say_diagonal(self);
    if (kind == STAGE_LAWS) return say_kept_laws(self);
    say_work(self, "", kind == STAGE_RATE ? WORK_RATE : WORK_SCRATCH, " = ");
    if (kind == STAGE_RATE) {
        say_rate(self);
        return say_heating(self, false);
    }
    const neighbour high = {(kind - STAGE_FACES) % 3, 0};
    say_if_inner(self, high);
    if (kind >= STAGE_FLOWS) say(self, "-");
    if (kind >= STAGE_FLOWS) say_flow(self, high);
    if (kind < STAGE_FLOWS) say_conductance(self, high, true);
    say(self, " : 0)");
}

void stage_text_compose(const network *net, stage_kind kind, stage_text *self)
{
    *self = (stage_text){.desc = {.size = sizeof self->desc,
                                  .names = self->names,
                                  .scalars = self->scalars,
                                  .functions = self->functions,
                                  .flags = HW_STAGE_FLUSH_SUBNORMALS,
                                  .dimensions = net->order->dimensions}};
    size_t length;
    const writer job = {net, self, allocated(open_memstream(&self->text, &length))};
    say_stage(&job, kind);
    self->desc.text = allocated(fclose(job.stream) == 0 ? self->text : NULL);
}
