/* The spectra of small matrices, against the traces of their powers. */
#include "equations/stability/eigenvalues.h"
#include "../framework/support.h"

enum { MOST = 9 };

/* Some are sparse, and so have repeated and defective eigenvalues. */
static void draw_matrix(uint64_t *state, int size, bool is_positive, double complex *matrix)
{
    const double density = random_unit(state);
    for (int i = 0; i < size * size; i++) {
        const double real = (double)random_between(state, is_positive ? 0 : -2, 2);
        const double imaginary = is_positive ? 0 : (double)random_between(state, -1, 1);
        matrix[i] = random_unit(state) < density ? real + imaginary * I : 0;
    }
}

/* A change of each unknown's unit, which leaves the eigenvalues alone. */
static void change_units(uint64_t *state, int size, const double complex *matrix, double complex *scaled)
{
    double units[MOST];
    for (int i = 0; i < size; i++) units[i] = ldexp(1, (int)random_between(state, -30, 30));
    for (int i = 0; i < size * size; i++) scaled[i] = matrix[i] * (units[i / size] / units[i % size]);
}

static void multiply(int size, double complex *power, const double complex *matrix)
{
    double complex product[MOST * MOST] = {0};
    for (int i = 0; i < size * size; i++)
        for (int k = 0; k < size; k++) product[i] += power[i - i % size + k] * matrix[k * size + i % size];
    memcpy(power, product, sizeof product);
}

static void powers_of_eigenvalues_sum_to_the_traces(void **unused)
{
    (void)unused;
    uint64_t state = 1;
    for (int trial = 0; trial < 2000; trial++) {
        const int size = (int)random_between(&state, 1, MOST);
        double complex matrix[MOST * MOST] = {0}, scaled[MOST * MOST], power[MOST * MOST], values[MOST];
        draw_matrix(&state, size, false, matrix);
        change_units(&state, size, matrix, scaled);
        eigenvalues_find(size, scaled, values);
        memcpy(power, matrix, sizeof power);
        for (int exponent = 1; exponent <= size; exponent++, multiply(size, power, matrix)) {
            double complex difference = 0;
            for (int i = 0; i < size; i++)
                difference += power[i * size + i] - (values[i] == 0 ? 0 : cpow(values[i], exponent));
            if (!(cabs(difference) < 1e-7 * pow(4, exponent)))
                fail_msg("trial %d is off by %g", trial, cabs(difference));
        }
    }
}

static void the_perron_root_bounds_the_eigenvalues_closely(void **unused)
{
    (void)unused;
    uint64_t state = 2;
    for (int trial = 0; trial < 500; trial++) {
        const int size = (int)random_between(&state, 1, MOST);
        double complex matrix[MOST * MOST], scaled[MOST * MOST], values[MOST];
        double entries[MOST * MOST], radius = 0;
        draw_matrix(&state, size, true, matrix);
        change_units(&state, size, matrix, scaled);
        for (int i = 0; i < size * size; i++) entries[i] = creal(scaled[i]);
        eigenvalues_find(size, matrix, values);
        for (int i = 0; i < size; i++) radius = fmax(radius, cabs(values[i]));
        const double root = eigenvalues_perron_root(size, entries);
        if (!(fabs(root - radius) <= 1e-3 * (1 + radius))) fail_msg("trial %d gives %g for %g", trial, root, radius);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(powers_of_eigenvalues_sum_to_the_traces),
                                       cmocka_unit_test(the_perron_root_bounds_the_eigenvalues_closely)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
