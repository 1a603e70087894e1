/* Heat stencils as a competent programmer writes them: OpenMP, huge pages, rows in blocks, no time tiling.
 * Usage: plain_stencils heat2d|heat3d|varying|nonlinear N STEPS.
 * Prints 1e9 cell updates a second, for the best block. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GHOSTS = 4, HUGE_PAGE = 2 << 20 };
static long n, row, plane;

/* Each updates the row of n cells that starts at index i. */
typedef void update(double *const fields[4], long i);

static void heat2d(double *const fields[4], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++) next[c] = 0.2 * u[c] + 0.2 * ((u[c - 1] + u[c + 1]) + (u[c - row] + u[c + row]));
}

static void heat3d(double *const fields[4], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++)
        next[c] =
            0.25 * u[c] + 0.125 * ((u[c - 1] + u[c + 1]) + (u[c - row] + u[c + row]) + (u[c - plane] + u[c + plane]));
}

/* The conductances of the faces are worked out beforehand, as halowave's are. */
static void varying(double *const fields[4], long i)
{
    const double *restrict u = fields[0], *restrict west = fields[2], *restrict south = fields[3];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++)
        next[c] = u[c] + west[c] * (u[c - 1] - u[c]) + west[c + 1] * (u[c + 1] - u[c]) +
                  south[c] * (u[c - row] - u[c]) + south[c + row] * (u[c + row] - u[c]);
}

/* Conductivity 1 + u/2, taken at the mean u of each face. */
static void nonlinear(double *const fields[4], long i)
{
    const double *restrict u = fields[0];
    double *restrict next = fields[1];
#pragma omp simd
    for (long c = i; c < i + n; c++) {
        const double here = u[c], west = u[c - 1], east = u[c + 1], south = u[c - row], north = u[c + row];
        const double half = 1 + here / 4;
        next[c] = here + 0.1 * (((half + west / 4) * (west - here) + (half + east / 4) * (east - here)) +
                                ((half + south / 4) * (south - here) + (half + north / 4) * (north - here)));
    }
}

/* Fields start at different places in a page, so that they do not share cache sets. */
static double *create_field(long cells, int number)
{
    const size_t bytes = (cells * sizeof(double) / HUGE_PAGE + 2) * HUGE_PAGE;
    double *field = aligned_alloc(HUGE_PAGE, bytes);
    if (!field) exit(1);
    madvise(field, bytes, MADV_HUGEPAGE);
    field += number * 136;
#pragma omp parallel for
    for (long c = 0; c < cells; c++) field[c] = 0.0625 + (double)(c * (3 + 2 * number) % 64) / 1024;
    return field;
}

static double rate(update *kernel, double *fields[4], long origin, long planes, long steps, long block)
{
    const double start = omp_get_wtime();
    for (long step = 0; step < steps; step++) {
#pragma omp parallel for collapse(2)
        for (long first = 0; first < n; first += block)
            for (long z = 0; z < planes; z++)
                for (long y = first; y < first + block && y < n; y++) kernel(fields, origin + z * plane + y * row);
        double *previous = fields[0];
        fields[0] = fields[1];
        fields[1] = previous;
    }
    return 1e-9 * (double)(n * n * planes * steps) / (omp_get_wtime() - start);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        update *kernel;
        int dimensions, fields;
    } problems[] = {
        {"heat2d", heat2d, 2, 2}, {"heat3d", heat3d, 3, 2}, {"varying", varying, 2, 4}, {"nonlinear", nonlinear, 2, 2}};
    const int count = sizeof problems / sizeof *problems;
    int which = 0;
    while (argc == 4 && which < count && strcmp(argv[1], problems[which].name) != 0) which++;
    if (argc != 4 || which == count) return 2;
    const int cube = problems[which].dimensions == 3;
    n = atol(argv[2]), row = n + 2 * GHOSTS, plane = row * row;
    const long steps = atol(argv[3]), origin = GHOSTS * (1 + row + cube * plane);
    double *fields[4] = {0};
    for (int i = 0; i < problems[which].fields; i++) fields[i] = create_field(plane * (cube ? row : 1), i);

    double best = 0;
    for (long block = 16; block <= 64; block *= 2) {
        const double found = rate(problems[which].kernel, fields, origin, cube ? n : 1, steps, block);
        if (found > best) best = found;
    }
    printf("%.3f\n", best);
    return 0;
}
