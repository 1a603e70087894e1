#include "diffusion/network/enthalpy.h"

#include "program/allocate.h"

#include <halowave/quadrature.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Block n ends 16^n from the origin. */
enum { BLOCKS = 90, MOST_SEGMENTS = 1 << 15, MOST_BREAKS = 1 << 21, DEEPEST = 60 };

/* How far a segment may stray from the capacity, unless that would take too many of them. */
static const double straightness = 1e-5;

typedef struct {
    enthalpy_segment *segments; /* in rising order */
    int count, reserved;
} block;

struct enthalpy {
    double origin;
    hw_quadrature *values, *slopes; /* with u as their time; NULL for a melting range */
    expression law;
    _Atomic(block *) blocks[2][BLOCKS]; /* below and above the origin */
    enthalpy_segment melting[3], nowhere;
};

hw_status enthalpy_create(expression law, double origin, formula_pool *pool, enthalpy **result)
{
    enthalpy *self = *result = allocate(1, sizeof *self);
    const expression by[VARIABLES] = {[STATE] = formula_variable(pool, TIME)};
    self->origin = origin;
    self->law = formula_replace(pool, law, by);
    self->nowhere = (enthalpy_segment){.capacity = NAN};
    hw_expression *slope;
    HW_TRY(hw_expression_derivative(self->law, TIME, &slope));
    HW_TRY(hw_quadrature_create(formula_keep(pool, slope), NULL, &self->slopes));
    return hw_quadrature_create(self->law, NULL, &self->values);
}

enthalpy *enthalpy_create_melting(const double range[2])
{
    enthalpy *self = allocate(1, sizeof *self);
    self->melting[0] = (enthalpy_segment){-INFINITY, range[0], .at = range[0]};
    self->melting[1] = (enthalpy_segment){range[0], range[1], range[0], .capacity = 1 / (range[1] - range[0])};
    self->melting[2] = (enthalpy_segment){range[1], INFINITY, range[1], .heat = 1};
    return self;
}

void enthalpy_destroy(enthalpy *self)
{
    if (!self) return;
    for (int number = 0; number < 2 * BLOCKS; number++) {
        block *made = atomic_load(&self->blocks[number % 2][number / 2]);
        if (made) free(made->segments);
        free(made);
    }
    hw_quadrature_destroy(self->values);
    hw_quadrature_destroy(self->slopes);
    free(self);
}

typedef struct {
    const enthalpy *table;
    block *made;
    double tolerance, reached;
    int budget;
} tabulation;

static hw_lattice lattice_between(double from, double to)
{
    return (hw_lattice){.origin[TIME] = from, .spacing[TIME] = to - from, .cells = {1, 1, 1, 1}};
}

/* By two Gauss points, which give the integral to the fourth order. */
static void add_segment(const tabulation *self, double from, double to)
{
    block *made = self->made;
    if (made->count == made->reserved)
        made->segments =
            allocated(realloc(made->segments, (made->reserved += made->reserved + 16) * sizeof *made->segments));
    const double middle = from + (to - from) / 2, offset = (to - from) / (2 * sqrt(3));
    const double low = hw_expression_value(self->table->law, (const double[]){0, 0, 0, middle - offset});
    const double high = hw_expression_value(self->table->law, (const double[]){0, 0, 0, middle + offset});
    const bool is_finite = isfinite(low + high), is_straight = fabs(high - low) < 0.5 * fabs(high + low);
    made->segments[made->count++] =
        (enthalpy_segment){from, to, middle, .capacity = is_finite ? (low + high) / 2 : NAN,
                           .slope = is_finite && is_straight ? (high - low) / (2 * offset) : 0};
}

/* The ends are left out of the bounds, as the law may jump there. */
static bool is_straight(const tabulation *self, double from, double to)
{
    const double margin = fmin(0x1p-44 * fmax(fabs(from), fabs(to)), (to - from) / 4);
    const hw_lattice inside = lattice_between(from + margin, to - margin);
    hw_bounds values, slopes;
    if (hw_quadrature_bounds(self->table->values, &inside, &values) != HW_OK) allocated(NULL);
    if (isnan(values.least) || values.least == INFINITY || values.most == -INFINITY) return true;
    const double allowed = self->tolerance * fmax(fabs(values.least), fabs(values.most));
    if (!isfinite(allowed)) return false;
    if (values.most - values.least <= allowed) return true;
    if (hw_quadrature_bounds(self->table->slopes, &inside, &slopes) != HW_OK) allocated(NULL);
    return (slopes.most - slopes.least) * (to - from) <= 8 * allowed &&
           values.most - values.least < allowed / self->tolerance / 2;
}

static void bisect(tabulation *self, double from, double to, int depth)
{
    const double middle = from + (to - from) / 2;
    if (depth == DEEPEST || to - from <= 0x1p-40 * fabs(middle) || is_straight(self, from, to) || self->budget-- <= 0)
        return add_segment(self, from, to);
    bisect(self, from, middle, depth + 1);
    bisect(self, middle, to, depth + 1);
}

static int reach_break(void *context, double at)
{
    tabulation *self = context;
    block *breaks = self->made;
    if (at > self->reached) add_segment(self, self->reached, at);
    self->reached = fmax(at, self->reached);
    return breaks->count >= MOST_BREAKS;
}

static block *tabulate(const enthalpy *table, double from, double to)
{
    block pieces = {0};
    tabulation self = {table, &pieces, straightness, .reached = from};
    const hw_lattice whole = lattice_between(from, to);
    /* Breaks that cannot be told apart are left to the bisection. */
    if (hw_quadrature_breaks(table->values, &whole, reach_break, &self) == HW_ERR_MEMORY) allocated(NULL);
    add_segment(&self, self.reached, to);
    self.made = allocate(1, sizeof *self.made);
    for (self.budget = -1; self.budget < 0 && self.tolerance < 1e3; self.tolerance *= 16) {
        self.made->count = 0;
        self.budget = MOST_SEGMENTS;
        for (int piece = 0; piece < pieces.count; piece++)
            bisect(&self, pieces.segments[piece].from, pieces.segments[piece].to, 0);
    }
    free(pieces.segments);
    return self.made;
}

static double edge_of(const enthalpy *self, int side, int number)
{
    return self->origin + (number < 0 ? 0 : ldexp(side ? 1 : -1, 4 * number) * fmax(1, 0x1p-20 * fabs(self->origin)));
}

static double finite_or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

/* Heats are added up from the origin outwards. */
static void add_up(block *made, int side, double heat)
{
    for (int number = 0; number < made->count; number++) {
        enthalpy_segment *next = &made->segments[side ? number : made->count - 1 - number];
        next->heat = heat + finite_or_zero(enthalpy_between(next, side ? next->from : next->to, next->at));
        heat = next->heat + finite_or_zero(enthalpy_between(next, next->at, side ? next->to : next->from));
    }
}

static const block *find_block(enthalpy *self, int side, int number)
{
    block *made = atomic_load_explicit(&self->blocks[side][number], memory_order_acquire);
    if (made) return made;
    const block *inner = number > 0 ? find_block(self, side, number - 1) : NULL;
    const double near = edge_of(self, side, number - 1), far = edge_of(self, side, number);
#pragma omp critical(enthalpy)
    if (!(made = atomic_load(&self->blocks[side][number]))) {
        made = tabulate(self, fmin(near, far), fmax(near, far));
        add_up(made, side,
               inner ? finite_or_zero(enthalpy_heat(&inner->segments[side ? inner->count - 1 : 0], near)) : 0);
        atomic_store_explicit(&self->blocks[side][number], made, memory_order_release);
    }
    return made;
}

static bool is_before(double u, double end, bool rising)
{
    return rising ? u < end : u <= end;
}

const enthalpy_segment *enthalpy_search(enthalpy *self, double u, bool rising)
{
    if (!self->values)
        return self->melting + !is_before(u, self->melting[0].to, rising) + !is_before(u, self->melting[1].to, rising);
    if (!(fabs(u) < 1e100)) return &self->nowhere;
    const int side = !is_before(u, self->origin, rising);
    int number = 0;
    while (is_before(u, edge_of(self, side, number), rising) != side) number++;
    const block *found = find_block(self, side, number);
    int first = 0;
    for (int last = found->count - 1; first < last;) {
        const int middle = (first + last) / 2;
        if (is_before(u, found->segments[middle].to, rising))
            last = middle;
        else
            first = middle + 1;
    }
    return &found->segments[first];
}
