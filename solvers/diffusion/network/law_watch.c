#include "diffusion/network/law_watch.h"

#include "diffusion/network/sharp_laws.h"
#include "program/allocate.h"

#include <halowave/quadrature.h>
#include <stdlib.h>
#include <string.h>

/* What a chosen explicit step has to spare. */
static const double peak_share = 0.1;

enum { MOST_BISECTIONS = 8, MOST_BREAKS = 4096 };
/* What a law is watched for: the first three for peaks, and the others for jumps. */
typedef enum { STIFFENS, DRIVES, STORES, HEATS, CONDUCTS } law_role;

/* Breaks are sought along the fourth variable, so u is that one here, and t is the first. */
typedef struct {
    const quantity *given;
    expression formula;
    hw_quadrature *quadrature;
    law_role role;
} watched_law;

struct law_watch {
    const network *net;
    watched_law *laws;
    int count;
    bool is_blind;      /* whether a law may stiffen in a place that none of them shows */
    expression allowed; /* not 0 where all the laws of a cell are; NULL if none has u in it */
};

/* At the grid's middle, and with the maps at 1. */
static hw_status watch(law_watch *self, const quantity *given, expression law, law_role role)
{
    if (!law_is_dynamic(law)) return HW_OK;
    const geometry *shape = &self->net->problem->shape;
    formula_pool *pool = shape->pool;
    expression by[VARIABLES] = {[TIME] = formula_variable(pool, 0), [STATE] = formula_variable(pool, TIME)};
    for (int axis = 0; axis < 3; axis++)
        by[axis] = formula_number(pool, shape->origin[axis] + shape->spacing[axis] * (double)shape->cells[axis] / 2);
    for (int variable = FIRST_MAP; variable < VARIABLES; variable++) by[variable] = formula_number(pool, 1);
    self->laws = allocated(realloc(self->laws, (self->count + 1) * sizeof *self->laws));
    watched_law *added = &self->laws[self->count++];
    *added = (watched_law){given, formula_replace(pool, law, by), .role = role};
    return hw_quadrature_create(added->formula, NULL, &added->quadrature);
}

/* Where the peaks of a law's size matter, or with a `sign` of -1 its dips. One that differs from place to place is
 * watched by its factors in u and t. In a sum, a factor's dip may be the law's peak. */
static hw_status watch_size(law_watch *self, const quantity *given, expression law, int sign, law_role role)
{
    formula_pool *pool = self->net->problem->pool;
    const char *size = sign > 0 ? "abs(a)" : "-abs(a)";
    if (!law_is_dynamic(law)) return HW_OK;
    if (!law_is_local(law)) return watch(self, given, FORMULA(pool, size, law), role);
    hw_products products;
    HW_TRY(hw_expression_expand(law, TIME_SET | STATE_SET, &products));
    self->is_blind |= role == STIFFENS && law_is_dynamic(products.rest);
    hw_status status = products.rest ? watch(self, given, FORMULA(pool, size, law), role) : HW_OK;
    const bool is_sum = role == STIFFENS && products.count + (products.rest != NULL) > 1;
    for (const hw_product *next = products.terms; next < products.terms + products.count && status == HW_OK; next++) {
        status = watch(self, given, FORMULA(pool, is_sum ? "a" : size, next->alone), role);
        if (is_sum && status == HW_OK) status = watch(self, given, FORMULA(pool, "-a", next->alone), role);
    }
    hw_products_release(&products);
    return status;
}

static hw_status watch_features(law_watch *self, const quantity *given, expression law)
{
    if (self->net->problem->scheme != SCHEME_ADAPTIVE || !formula_uses(law, STATE_SET)) return HW_OK;
    HW_TRY(watch(self, given, law, DRIVES));
    return watch(self, given, FORMULA(self->net->problem->pool, "-a", law), DRIVES);
}

static hw_status watch_terms(law_watch *self, const quantity *given, const input_terms *terms)
{
    formula_pool *pool = self->net->problem->pool;
    for (const input_term *next = terms->list; next < terms->list + terms->count; next++) {
        if (!next->slope) continue;
        HW_TRY(watch_features(self, given, next->law));
        const expression trace = next->trace.formula ? next->trace.formula : formula_number(pool, 1);
        HW_TRY(watch_size(self, given, FORMULA(pool, "a*b", next->slope, trace), 1, STIFFENS));
    }
    return HW_OK;
}

static hw_status watch_walls(law_watch *self)
{
    const heat_problem *problem = self->net->problem;
    problem_wall next;
    for (int position = 0; problem_next_wall(problem, &position, &next);) {
        input_terms terms;
        HW_TRY(watch_size(self, &next.edge->film, next.edge->film.formula, 1, STIFFENS));
        HW_TRY(watch_features(self, &next.edge->film, next.edge->film.formula));
        HW_TRY(equation_split_input(&next.edge->value, problem->pool, &terms));
        HW_TRY(watch_terms(self, &next.edge->value, &terms));
    }
    return HW_OK;
}

static hw_status watch_material(law_watch *self)
{
    const network *net = self->net;
    const heat_problem *problem = net->problem;
    const quantity *capacity = &problem->body.capacity;
    for (const conduction *along = net->form.axes; along < net->form.axes + problem_conductivity_count(problem);
         along++)
        for (int law = 0; law < along->law_count; law++)
            HW_TRY(watch_size(self, along->given, along->laws[law], 1, STIFFENS));
    for (const heat_store *store = net->stored.stores; store < net->stored.stores + net->stored.count; store++)
        HW_TRY(problem->scheme == SCHEME_ADAPTIVE || !formula_uses(store->law, STATE_SET)
                   ? watch_features(self, capacity, store->law)
                   : watch_size(self, capacity, store->law, 1, STORES));
    if (!law_is_dynamic(capacity->formula)) return HW_OK;
    term_list phases;
    HW_TRY(terms_by_phase(capacity, problem->pool, STATE_SET | TIME_SET | MAP_SET, &phases));
    for (const term *next = phases.list; next < phases.list + phases.count; next++)
        HW_TRY(watch_size(self, capacity, next->law, -1, STIFFENS));
    return HW_OK;
}

/* Key by key, so that the one that jumps can be named. */
static hw_status watch_for_jumps(law_watch *self, law_role role)
{
    const heat_problem *problem = self->net->problem;
    for (const statement *next = problem->reader.first; next; next = next->next) {
        const quantity *given = &next->given;
        const char *name = strrchr(given->key, '.') + 1;
        if (!given->uses[STATE] || given->flags & QUANTITY_READING || strcasecmp(name, "capacity") == 0) continue;
        if ((strcasestr(name, "conductivity") != NULL) != (role == CONDUCTS)) continue;
        term_list terms;
        HW_TRY(terms_expand(given, problem->pool, STATE_SET | MAP_SET, &terms));
        for (const term *part = terms.list; part < terms.list + terms.count; part++) {
            expression mean = NULL;
            if (role == CONDUCTS && part->law) HW_TRY(sharp_law_mean(part->law, problem->pool, &mean));
            if (!mean && formula_uses(part->law, STATE_SET)) HW_TRY(watch(self, given, part->law, role));
        }
    }
    return HW_OK;
}

static void require(law_watch *self, const quantity *given, const char *condition)
{
    formula_pool *pool = self->net->problem->pool;
    if (!given->uses[STATE]) return;
    const expression holds = FORMULA(pool, condition, given->formula);
    self->allowed = self->allowed ? FORMULA(pool, "a && b", self->allowed, holds) : holds;
}

hw_status law_watch_create(const network *net, law_watch **result)
{
    const heat_problem *problem = net->problem;
    const substance *body = &problem->body;
    law_watch *self = *result = allocate(1, sizeof *self);
    self->net = net;
    HW_TRY(watch_walls(self));
    HW_TRY(watch_terms(self, &body->source, &net->form.source));
    HW_TRY(watch_material(self));
    HW_TRY(watch_for_jumps(self, HEATS));
    if (problem->scheme == SCHEME_EXPLICIT) return HW_OK;
    HW_TRY(watch_for_jumps(self, CONDUCTS));
    for (int axis = 0; axis < problem_conductivity_count(problem); axis++)
        require(self, &body->conductivity[axis], "a >= 0");
    require(self, &body->capacity, "a >= 0");
    require(self, &body->source, "a == a");
    return maps_load(net->site.maps, self->allowed);
}

void law_watch_destroy(law_watch *self)
{
    if (!self) return;
    for (int number = 0; number < self->count; number++) hw_quadrature_destroy(self->laws[number].quadrature);
    free(self->laws);
    free(self);
}

static double value_at(const watched_law *law, double time, double u)
{
    return hw_expression_value(law->formula, (const double[VARIABLES]){time, [TIME] = u});
}

static hw_lattice lattice_over(const double range[2], double start, double end)
{
    const double width = fmax(range[1] - range[0], fmax(0x1p-40 * fabs(range[0]), 1e-200));
    return (hw_lattice){{start, 0, 0, range[0]}, {end - start, 1, 1, width}, {1, 1, 1, 1}};
}

/* Bounds are loose, so a doubtful box is halved along u and t in turn. */
static bool may_exceed(const watched_law *law, hw_lattice box, double level, int bisections)
{
    hw_bounds bounds;
    if (hw_quadrature_bounds(law->quadrature, &box, &bounds) == HW_ERR_MEMORY) allocated(NULL);
    if (!(bounds.most > level)) return false;
    if (bisections == MOST_BISECTIONS) return true;
    const int axis =
        !hw_expression_uses(law->formula, 0) || (hw_expression_uses(law->formula, TIME) && bisections % 2) ? TIME : 0;
    box.spacing[axis] /= 2;
    if (may_exceed(law, box, level, bisections + 1)) return true;
    box.origin[axis] += box.spacing[axis];
    return may_exceed(law, box, level, bisections + 1);
}

static bool has_peak(const law_watch *self, law_role role, const double range[2], double start, double end)
{
    const double margin = 0x1p-41 * end; /* beyond the rounding of a jump's time */
    const double examined = start > margin ? start - margin : margin;
    start += margin;
    end -= margin;
    for (const watched_law *law = self->laws; law < self->laws + self->count && start < end; law++) {
        if (law->role != role) continue;
        double most = -INFINITY;
        for (int corner = 0; corner < 4; corner++)
            most = fmax(most, value_at(law, corner / 2 ? end : examined, range[corner % 2]));
        if (may_exceed(law, lattice_over(range, start, end), most + peak_share * fabs(most) + 1e-150, 0)) return true;
    }
    return false;
}

bool law_watch_has_peak(law_watch *self, const double range[2], double start, double end)
{
    return self->is_blind || has_peak(self, STIFFENS, range, start, end);
}

bool law_watch_has_feature(law_watch *self, const double range[2], double time)
{
    return has_peak(self, DRIVES, range, time * (1 - 0x1p-39), time);
}

hw_status law_watch_check_capacity(law_watch *self, const double range[2], double time)
{
    const quantity *capacity = &self->net->problem->body.capacity;
    const double half = (range[1] - range[0]) / 32;
    for (int window = 0; window < 31; window++) {
        const double low = range[0] + window * half;
        if (!has_peak(self, STORES, (double[]){low, low + 2 * half}, time * (1 - 0x1p-39), time)) continue;
        run_file_error(capacity->file, capacity->key,
                       "has a narrow peak near u = %.4g that also depends on the place or the time, and this scheme "
                       "could step over it. Use scheme = adaptive, or latent_heat, with regions if need be.",
                       low + half);
        return hw_error_set(HW_ERR_FAILED, "%s", hw_error_message());
    }
    return HW_OK;
}

typedef struct {
    const watched_law *law;
    double time, width, found;
    int breaks_left;
} jump_search;

static int check_break(void *context, double u)
{
    jump_search *self = context;
    if (sharp_law_jumps(self->law->formula, (double[VARIABLES]){self->time, [TIME] = u}, TIME, self->width))
        self->found = u;
    return !isnan(self->found) || --self->breaks_left == 0;
}

law_jump law_watch_find_jump(law_watch *self, const double range[2], double time)
{
    const double width = range[1] - range[0], wider[2] = {range[0] - width / 8, range[1] + width / 8};
    const hw_lattice box = lattice_over(wider, time, time);
    for (const watched_law *law = self->laws; law < self->laws + self->count; law++) {
        if (law->role < HEATS) continue;
        jump_search search = {law, time, width, NAN, MOST_BREAKS};
        if (hw_quadrature_breaks(law->quadrature, &box, check_break, &search) == HW_ERR_MEMORY) allocated(NULL);
        if (!isnan(search.found)) return (law_jump){law->given, search.found, law->role == CONDUCTS};
    }
    return (law_jump){0};
}

bool law_watch_is_sharp(law_watch *self, const double range[2], double time)
{
    return has_peak(self, STIFFENS, range, time, time + fmax(0x1p-38 * time, 1e-200)) ||
           law_watch_find_jump(self, range, time).given;
}

void law_watch_hold_back(const law_watch *self, const span *cells, double time, const double *from, double *to)
{
    static const double shares[] = {0.5, 0.125, 0.01, 0};
    bool is_held = self->allowed != NULL;
    for (const double *share = shares; share < shares + sizeof shares / sizeof *shares && is_held; share++) {
        double allowed[SPAN_CELLS];
        maps_evaluate(self->net->site.maps, self->allowed, cells, time, to, allowed);
        is_held = false;
        for (int i = 0; i < cells->count; i++) {
            if (allowed[i] != 0 || !isfinite(to[i])) continue;
            to[i] = from[i] + *share * (to[i] - from[i]);
            is_held = true;
        }
    }
}
