#include "equations/stability/spectrum.h"

#include "equations/discrete/discretiser.h"
#include "equations/stability/eigenvalues.h"

#include <sleef.h>
#include <string.h>

static int matrix_size(const equation_system *system)
{
    return system->method == METHOD_LEAPFROG ? system->field_count : system->unknown_count;
}

static double sine(double angle)
{
    return Sleef_cinz_sind1_u10purec(angle);
}

static double cosine(double angle)
{
    return Sleef_cinz_cosd1_u10purec(angle);
}

/* What a difference multiplies a wave by, on cells of unit width. */
static double complex symbol_of(difference_kind kind, int order, double angle)
{
    const difference_rule *rule = kind == DIFFERENCE_FIRST ? first_difference(order) : second_difference(order);
    if (kind == DIFFERENCE_UPWIND) return 1 - cosine(angle) + sine(angle) * I;
    double sum = 0;
    for (int m = 1; m <= order / 2; m++)
        sum += 2 * rule->weights[m] * (kind == DIFFERENCE_FIRST ? sine(m * angle) : cosine(m * angle) - 1);
    return kind == DIFFERENCE_FIRST ? sum / rule->divisor * I : sum / rule->divisor;
}

/* That of the fastest wave through one cell. */
static double cell_time(const equation_system *system, const spectrum_bounds *bounds)
{
    return sqrt(system->dimensions * -creal(symbol_of(DIFFERENCE_SECOND, system->order, M_PI)) / bounds->radius);
}

double spectrum_crossing_time(const equation_system *system, const spectrum_bounds *bounds)
{
    const hw_index *cells = system->grid.cells;
    return cell_time(system, bounds) * (double)(cells[0] + cells[1] + cells[2]);
}

double spectrum_dispersion(const equation_system *system, const spectrum_bounds *bounds, double frequency)
{
    if (bounds->radius <= 1.001 * bounds->reaction) return 0;
    const double angle = frequency * cell_time(system, bounds);
    if (!(angle < M_PI)) return 1;
    return angle > 1e-4 ? fmax(0, 1 - sqrt(-creal(symbol_of(DIFFERENCE_SECOND, system->order, angle))) / angle) : 0;
}

/* The symbols of one wave, by kind and axis. */
typedef double complex wave_symbols[DIFFERENCE_KINDS][3];

static void set_symbols(const equation_system *system, int axis, double angle, wave_symbols symbols)
{
    const double spacing = system->spacing[axis];
    for (difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++)
        symbols[kind][axis] =
            symbol_of(kind, system->order, angle) / (kind == DIFFERENCE_SECOND ? spacing * spacing : spacing);
}

static double complex multiply_symbols(const coupling *self, wave_symbols symbols)
{
    double complex product = 1;
    for (difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++)
        for (int axis = 0; axis < 3; axis++)
            for (int power = 0; power < self->powers[kind][axis]; power++) product *= symbols[kind][axis];
    return product;
}

static int count_powers(const coupling *self, difference_kind kind)
{
    return self->powers[kind][0] + self->powers[kind][1] + self->powers[kind][2];
}

/* The shortest wave that fits along an axis. */
static double largest_angle(const equation_system *system, int axis)
{
    const double cells = (double)system->grid.cells[axis];
    if (system->grid.periodic[axis]) return 2 * M_PI * floor(cells / 2) / cells;
    for (const unknown *field = system->unknowns; field < system->unknowns + system->field_count; field++)
        if (field->edges[2 * axis].kind == EDGE_FIXED || field->edges[2 * axis + 1].kind == EDGE_FIXED) return M_PI;
    return M_PI * (cells - 1) / cells;
}

static double largest_symbol(const equation_system *system, const coupling *self)
{
    static const double first_maxima[] = {1, 1.3723, 1.586, 1.7307};
    wave_symbols symbols;
    for (int axis = 0; axis < 3; axis++) {
        const bool is_flat = axis >= system->dimensions || largest_angle(system, axis) == 0;
        set_symbols(system, axis, is_flat ? 0 : M_PI, symbols);
        symbols[DIFFERENCE_FIRST][axis] = is_flat ? 0 : first_maxima[system->order / 2 - 1] / system->spacing[axis];
    }
    return fabs(creal(multiply_symbols(self, symbols)));
}

static double strongest(const coupling *self)
{
    return self->most > -self->least ? self->most : self->least;
}

/* 1 or -1 for a field's coupling with itself through even differences, by the sign of their symbol; otherwise 0. */
static int even_sign(const coupling *self)
{
    const int firsts = count_powers(self, DIFFERENCE_FIRST);
    if (self->row != self->column || firsts % 2 || count_powers(self, DIFFERENCE_UPWIND)) return 0;
    return (firsts / 2 + count_powers(self, DIFFERENCE_SECOND)) % 2 ? -1 : 1;
}

spectrum_bounds spectrum_bound(const equation_system *system, const jacobian *couplings)
{
    enum { ALL, IMAGINARY, REACTION, MATRICES };
    const int size = matrix_size(system);
    double matrices[MATRICES][LARGEST_MATRIX * LARGEST_MATRIX], rows[LARGEST_MATRIX] = {0};
    spectrum_bounds bounds = {0};
    for (int which = 0; which < MATRICES; which++) memset(matrices[which], 0, size * size * sizeof(double));
    for (const coupling *next = couplings->list; next < couplings->list + couplings->count; next++) {
        const int entry = next->row * size + next->column;
        const double strength = fabs(strongest(next)) * largest_symbol(system, next);
        const bool is_own = next->row == next->column,
                   is_reaction = coupling_order(next) == 0 && next->role == COUPLING_WRITTEN;
        if (next->role == COUPLING_FRICTION) {
            bounds.friction = fmax(bounds.friction, strength);
            continue;
        }
        matrices[ALL][entry] += strength;
        rows[next->row] += strength;
        if (!is_own || count_powers(next, DIFFERENCE_FIRST) % 2) matrices[IMAGINARY][entry] += strength;
        if (is_reaction) matrices[REACTION][entry] += strength;
        bounds.roughens |=
            coupling_order(next) > 0 && fmax(even_sign(next) * next->least, even_sign(next) * next->most) > 0;
        if (is_reaction && is_own) bounds.growth = fmax(bounds.growth, next->most);
    }
    for (int i = 0; i < size; i++) {
        bounds.real = fmax(bounds.real, matrices[ALL][i * size + i] - matrices[IMAGINARY][i * size + i]);
        if (rows[i] > rows[bounds.stiffest]) bounds.stiffest = i;
    }
    bounds.radius = eigenvalues_perron_root(size, matrices[ALL]);
    bounds.imaginary = eigenvalues_perron_root(size, matrices[IMAGINARY]);
    bounds.reaction = eigenvalues_perron_root(size, matrices[REACTION]);
    return bounds;
}

void spectrum_bound_terms(const equation_system *system, const jacobian *couplings, const double *sizes, double *terms)
{
    memset(terms, 0, matrix_size(system) * sizeof *terms);
    for (const coupling *next = couplings->list; next < couplings->list + couplings->count; next++)
        terms[next->row] += fabs(strongest(next)) * largest_symbol(system, next) * sizes[next->column];
}

/* A reaction that varies has no least damping, and the accuracy of the steps sees to it. */
static double choose_coefficient(const coupling *self, spectrum_choice choice)
{
    if (self->role == COUPLING_FRICTION) return 0;
    if (!choice.is_weakest || self->least == self->most) return strongest(self);
    if (coupling_order(self) == 0) return 0;
    return even_sign(self) == 0 ? strongest(self) : even_sign(self) < 0 ? self->least : self->most;
}

/* A wave that the equations themselves amplify is held only to not turning too fast. Forward Euler amplifies any
 * undamped wave, which counts where it would double over the run. */
static bool is_stable(const equation_system *system, double complex value, double step, bool is_linear)
{
    const double complex z = (fmin(creal(value), 0) + cimag(value) * I) * step;
    if (system->method == METHOD_LEAPFROG) return creal(z) * step >= -4;
    const double complex gain =
        system->method == METHOD_EULER ? 1 + z : 1 + z * (1 + z / 2 * (1 + z / 3 * (1 + z / 4)));
    const double excess = squared_size(gain) - 1,
                 steps = system->steps >= 0 ? (double)system->steps : system->end / step;
    return excess <= 1e-12 || (squared_size(z) < 1 && !(is_linear && excess * steps > 2 * M_LN2));
}

static double shorten_step(const equation_system *system, double complex value, double step, bool is_linear)
{
    const double size = fabs(fmin(creal(value), 0)) + (system->method == METHOD_LEAPFROG ? 0 : fabs(cimag(value)));
    if (size == 0) return step;
    if (step == INFINITY) step = 8 / (system->method == METHOD_LEAPFROG ? sqrt(size) : size);
    if (is_stable(system, value, step, is_linear)) return step;
    double stable = 0;
    for (int round = 0; round < 200 && step - stable > 1e-14 * step; round++) {
        const double middle = (stable + step) / 2;
        *(is_stable(system, value, middle, is_linear) ? &stable : &step) = middle;
    }
    return stable;
}

static void find_eigenvalues(const equation_system *system, const jacobian *couplings, spectrum_choice choice,
                             wave_symbols symbols, double complex *values)
{
    const int size = matrix_size(system);
    double complex matrix[LARGEST_MATRIX * LARGEST_MATRIX];
    memset(matrix, 0, size * size * sizeof *matrix);
    for (const coupling *next = couplings->list; next < couplings->list + couplings->count; next++)
        matrix[next->row * size + next->column] +=
            choice.scale * choose_coefficient(next, choice) * multiply_symbols(next, symbols);
    eigenvalues_find(size, matrix, values);
}

/* Shares of the largest angle. Even differences need only the first three, and x needs no negative ones. */
static const double shares[] = {0,    1,  0.5,   1.0 / 64, 0.125,  0.25,   0.375,     0.625, 0.75,
                                -0.5, -1, -0.25, -0.125,   -0.375, -0.625, -1.0 / 64, -0.75};
enum { EVEN_SHARES = 3, POSITIVE_SHARES = 9, SHARES = sizeof shares / sizeof *shares };

static int count_shares(const jacobian *couplings, int axis)
{
    int count = 1;
    for (const coupling *next = couplings->list; next < couplings->list + couplings->count; next++) {
        if (next->powers[DIFFERENCE_FIRST][axis] || next->powers[DIFFERENCE_UPWIND][axis])
            return axis == 0 ? POSITIVE_SHARES : SHARES;
        if (next->powers[DIFFERENCE_SECOND][axis]) count = EVEN_SHARES;
    }
    return count;
}

spectrum_limits spectrum_examine(const equation_system *system, const jacobian *couplings, spectrum_choice choice)
{
    wave_symbols tables[SHARES], symbols;
    int counts[3];
    for (int axis = 0; axis < 3; axis++) {
        counts[axis] = count_shares(couplings, axis);
        for (int i = 0; i < counts[axis]; i++)
            set_symbols(system, axis, i > 0 ? shares[i] * largest_angle(system, axis) : 0, tables[i]);
    }
    spectrum_limits limits = {INFINITY, 0, 0};
    double uniform_growth = 0;
    double growths[2] = {0}; /* of the other waves, and of those that are the shortest along some axis */
    for (int wave = 0; wave < counts[0] * counts[1] * counts[2]; wave++) {
        double complex values[LARGEST_MATRIX];
        bool is_shortest = false;
        for (int axis = 0, rest = wave; axis < 3; rest /= counts[axis++]) {
            for (int kind = 0; kind < DIFFERENCE_KINDS; kind++)
                symbols[kind][axis] = tables[rest % counts[axis]][kind][axis];
            is_shortest |= fabs(shares[rest % counts[axis]]) == 1;
        }
        find_eigenvalues(system, couplings, choice, symbols, values);
        for (const double complex *value = values; value < values + matrix_size(system); value++) {
            const double real = fmax(creal(*value), 0);
            limits.longest_step = shorten_step(system, *value, limits.longest_step, choice.is_linear);
            limits.radius = fmax(limits.radius, sqrt(squared_size(*value)));
            growths[is_shortest] = fmax(growths[is_shortest], system->method == METHOD_LEAPFROG ? sqrt(real) : real);
        }
        if (wave == 0) uniform_growth = growths[0];
    }
    limits.roughening = growths[1] > growths[0] * (1 + 1e-6) ? growths[1] - uniform_growth : 0;
    return limits;
}
